#include "print/width.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

#include "print/escape.h"

/* Our output is always UTF-8. Loaded at the first character beyond ASCII, so most runs skip it. */
static locale_t utf8_locale;

static void load_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t character_width(uint32_t code_point)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8_locale);
    locale_t before = uselocale(utf8_locale);
    int width = wcwidth((wchar_t)code_point);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

/* Walks as far as `*columns` allow, and leaves the columns used there. Returns the bytes. */
static size_t walk(const char *text, size_t length, size_t *columns)
{
    size_t at = hl_printable_length((struct hl_span){text, HL_MIN(length, *columns)}), used = at;
    while (at < length) {
        uint32_t code_point;
        size_t size = hl_utf8_decode(text + at, length - at, &code_point);
        size_t width = size > 1 ? character_width(code_point) : 1;
        if (width > *columns - used)
            break;
        used += width;
        at += HL_MAX(size, 1);
    }
    *columns = used;
    return at;
}

size_t hl_text_width(const char *text, size_t length)
{
    size_t columns = SIZE_MAX;
    walk(text, length, &columns);
    return columns;
}

size_t hl_text_fitting(const char *text, size_t length, size_t columns)
{
    return walk(text, length, &columns);
}
