#include "print/escape.h"

static bool is_printable_ascii(char character)
{
    return character >= ' ' && character <= '~';
}

/* Eight at a time: a byte below the range borrows into its top bit, and one above it carries. */
size_t hl_printable_length(struct hl_span text)
{
    const uint64_t each = UINT64_MAX / 0xff;
    size_t length = 0;
    for (uint64_t word; text.length - length >= sizeof(word); length += sizeof(word)) {
        memcpy(&word, text.text + length, sizeof(word));
        if (((word - each * ' ') | (word + each) | word) & each * 0x80)
            break;
    }
    while (length < text.length && is_printable_ascii(text.text[length]))
        length++;
    return length;
}

/* Characters that move the cursor, break the line or reorder what follows. */
static bool acts_on_display(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f) ||
           (code_point >= 0x2028 && code_point <= 0x202e) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

static void add_byte_escape(struct hl_buffer *out, const char *prefix, char byte)
{
    hl_buffer_add_text(out, prefix);
    hl_buffer_add_hex(out, (uint8_t)byte, 2);
}

static void escape_span(struct hl_buffer *out, struct hl_span span)
{
    for (const char *next = span.text, *end = next + span.length; next < end;) {
        size_t plain = hl_printable_length((struct hl_span){next, (size_t)(end - next)});
        hl_buffer_add(out, next, plain);
        next += plain;
        if (next == end)
            return;

        uint32_t code_point;
        size_t size = hl_utf8_decode(next, (size_t)(end - next), &code_point);
        if (size > 0 && !acts_on_display(code_point)) {
            hl_buffer_add(out, next, size);
            next += size;
        } else {
            add_byte_escape(out, "\\x", *next++);
        }
    }
}

void hl_escape_terminal(struct hl_buffer *out, const char *text)
{
    escape_span(out, hl_span_of(text));
}

static bool is_plain_in_json(char character)
{
    return is_printable_ascii(character) && character != '"' && character != '\\' &&
           character != '<';
}

/* Returns how many bytes of `text` it took. */
static size_t add_json_character(struct hl_buffer *out, const char *text)
{
    uint32_t code_point;
    size_t size = hl_utf8_decode(text, strnlen(text, 4), &code_point);
    if (size == 0) {
        add_byte_escape(out, "\\\\x", *text);
        return 1;
    }
    if (code_point == '"' || code_point == '\\') {
        hl_buffer_add_char(out, '\\');
        hl_buffer_add_char(out, *text);
    } else if (code_point == '<' || acts_on_display(code_point)) {
        hl_buffer_add_text(out, "\\u");
        hl_buffer_add_hex(out, code_point, 4);
    } else {
        hl_buffer_add(out, text, size);
    }
    return size;
}

void hl_escape_json(struct hl_buffer *out, const char *text)
{
    hl_buffer_add_char(out, '"');
    while (*text) {
        const char *start = text;
        while (is_plain_in_json(*text))
            text++;
        hl_buffer_add(out, start, (size_t)(text - start));
        if (*text)
            text += add_json_character(out, text);
    }
    hl_buffer_add_char(out, '"');
}

static bool looks_like_formula(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@", *text);
}

void hl_escape_csv(struct hl_buffer *out, const char *text)
{
    /* Spreadsheets in many locales split at semicolons too. */
    bool quoted = strpbrk(text, ",;\"") != NULL;
    if (quoted)
        hl_buffer_add_char(out, '"');
    if (looks_like_formula(text))
        hl_buffer_add_char(out, '\'');
    struct hl_span rest = hl_span_of(text);
    for (struct hl_span piece; hl_span_split(&rest, '"', &piece);) {
        escape_span(out, piece);
        if (rest.text)
            hl_buffer_add_text(out, "\"\"");
    }
    if (quoted)
        hl_buffer_add_char(out, '"');
}
