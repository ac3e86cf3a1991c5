#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>

#define UTF8_MARK "\xef\xbb\xbf"

static bool starts_with(const struct hl_buffer *bytes, const char *mark)
{
    return bytes->size >= strlen(mark) && memcmp(bytes->data, mark, strlen(mark)) == 0;
}

bool hl_is_utf16(const struct hl_buffer *bytes)
{
    return starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff");
}

static bool convert_utf16(struct hl_buffer *text, const char *name, struct hl_error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return hl_fail_errno(error, "cannot convert %s from UTF-16", name);
    struct hl_buffer plain = {0};
    size_t in_left = text->size, out_left = text->size / 2 * 3;
    char *in = text->data, *out = hl_buffer_reserve(&plain, out_left);
    bool done = out || hl_fail_memory(error);
    /* EINVAL is a file cut inside a character, which loses only that one. */
    if (done && iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1 && errno != EINVAL)
        done = hl_fail(error, HL_ERROR_INPUT, "%s starts as UTF-16 but is not", name);
    iconv_close(converter);
    hl_buffer_free(done ? text : &plain);
    if (done) {
        plain.size = (size_t)(out - plain.data);
        *text = plain;
    }
    return done;
}

bool hl_decode_text(struct hl_buffer *text, const char *name, struct hl_error *error)
{
    if (starts_with(text, UTF8_MARK)) {
        text->size -= strlen(UTF8_MARK);
        memmove(text->data, text->data + strlen(UTF8_MARK), text->size);
    }
    return !hl_is_utf16(text) || convert_utf16(text, name, error);
}
