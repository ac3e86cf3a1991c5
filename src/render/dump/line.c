#include "render/dump/line.h"

#include <stdlib.h>

#include "render/escape.h"

static void add_in_json(struct hl_dump_line *line, char character)
{
    if (line->json)
        hl_buffer_add_char(line->out, character);
}

void hl_dump_hex_value(struct hl_dump_line *line, uint64_t value)
{
    add_in_json(line, '"');
    hl_buffer_add_text(line->out, "0x");
    hl_buffer_add_hex(line->out, value, 0);
    add_in_json(line, '"');
}

void hl_dump_flag(struct hl_dump_line *line, const char *name, bool holds)
{
    if (holds) {
        hl_dump_name(line, name);
        hl_buffer_add_text(line->out, "true");
    }
}

void hl_dump_word(struct hl_dump_line *line, const char *name, const char *word)
{
    hl_dump_name(line, name);
    add_in_json(line, '"');
    hl_buffer_add_text(line->out, word);
    add_in_json(line, '"');
}

void hl_dump_text(struct hl_dump_line *line, const char *name, const char *text, size_t size)
{
    char *terminated = strndup(text, size);
    if (!terminated) {
        line->out->failed = true;
        return;
    }
    hl_dump_name(line, name);
    hl_escape_json(line->out, terminated);
    free(terminated);
}

void hl_dump_bytes(struct hl_dump_line *line, const char *name, struct hl_bytes bytes)
{
    static const char digits[] = "0123456789abcdef";
    hl_dump_name(line, name);
    add_in_json(line, '"');
    char *next = hl_buffer_reserve(line->out, 2 * bytes.size);
    if (!next)
        return;
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        *next++ = digits[byte >> 4];
        *next++ = digits[byte & 15];
    }
    line->out->size += 2 * bytes.size;
    add_in_json(line, '"');
}

void hl_dump_words(struct hl_dump_line *line, const char *name, const struct hl_words *words)
{
    hl_dump_name(line, name);
    add_in_json(line, '[');
    for (size_t i = 0; i < words->count; i++) {
        if (i > 0)
            hl_buffer_add_char(line->out, ',');
        hl_dump_hex_value(line, hl_word_at(words, i));
    }
    add_in_json(line, ']');
}

void hl_dump_begin_list(struct hl_dump_line *line, const char *name)
{
    if (line->json) {
        hl_dump_name(line, name);
        hl_buffer_add_char(line->out, '[');
        line->needs_comma = false;
    }
}

void hl_dump_begin_item(struct hl_dump_line *line, const char *label)
{
    if (line->json) {
        hl_buffer_add_text(line->out, line->needs_comma ? ",{" : "{");
        line->needs_comma = false;
    } else {
        hl_buffer_add_text(line->out, "\n  ");
        hl_buffer_add_text(line->out, label);
    }
}

void hl_dump_end_item(struct hl_dump_line *line)
{
    add_in_json(line, '}');
    line->needs_comma = true;
}

void hl_dump_end_list(struct hl_dump_line *line)
{
    add_in_json(line, ']');
    line->needs_comma = true;
}
