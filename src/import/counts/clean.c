#include "import/counts/clean.h"

#define ESCAPE '\033'

/* What locales put between thousands, and web pages between columns. */
static const struct {
    uint32_t code_point;
    const char *plain;
} look_alikes[] = {
    {0x00a0, " "}, {0x202f, " "}, {0x2009, " "}, {0x2008, " "}, {0x2007, " "},
    {0x2019, "'"}, {0x066c, "'"}, {0x066b, "."}, {0x200b, ""},  {0xfeff, ""},
};

static bool is_plain(struct hl_span line)
{
    unsigned odd = 0;
    for (size_t at = 0; at < line.length; at++) {
        unsigned char byte = (unsigned char)line.text[at];
        odd |= (unsigned)(byte >= 0x80) | (unsigned)(byte < ' ' && byte != '\t');
    }
    return !odd;
}

/* Copies or replaces the first character or colour sequence of `rest`, and returns its size. */
static size_t clean_character(struct hl_span rest, struct hl_buffer *clean)
{
    size_t size = 1;
    if (rest.text[0] == ESCAPE && rest.length > 1 && rest.text[1] == '[') {
        while (size < rest.length && !hl_is_letter(rest.text[size]))
            size++;
        return HL_MIN(size + 1, rest.length);
    }
    uint32_t code_point = (unsigned char)rest.text[0]; /* what is not UTF-8 is taken as Latin-1 */
    size = hl_utf8_decode(rest.text, rest.length, &code_point);
    size += size == 0;
    for (size_t at = 0; code_point >= 0x80 && at < HL_COUNT(look_alikes); at++) {
        if (look_alikes[at].code_point == code_point) {
            hl_buffer_add_text(clean, look_alikes[at].plain);
            return size;
        }
    }
    hl_buffer_add(clean, rest.text, rest.text[0] ? size : 0);
    return size;
}

struct hl_span hl_clean_line(struct hl_span line, struct hl_buffer *clean)
{
    if (is_plain(line))
        return line;
    clean->size = 0;
    for (const char *at = line.text; at < hl_span_end(line);)
        at += clean_character(hl_span_between(at, hl_span_end(line)), clean);
    return (struct hl_span){hl_buffer_string(clean), clean->size};
}
