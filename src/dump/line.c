#include "dump/line.h"

#include <stdlib.h>

#include "print/escape.h"

static void add_in_json(struct hl_dump_line *line, char character)
{
    if (line->json)
        hl_buffer_add_char(line->out, character);
}

void hl_dump_hex_value(struct hl_dump_line *line, uint64_t value)
{
    char *next = hl_buffer_reserve(line->out, HL_DUMP_ROOM);
    if (!next)
        return;
    size_t quotes = line->json;
    *next = '"';
    next = hl_write_hex(mempcpy(next + quotes, "0x", 2), value, 0);
    *next = '"';
    hl_dump_end_field(line, next + quotes);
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
    hl_dump_name(line, name);
    add_in_json(line, '"');
    char *next = hl_buffer_reserve(line->out, 2 * bytes.size + HL_MOST_HEX_DIGITS);
    if (!next)
        return;
    size_t i = 0;
    for (; bytes.size - i >= sizeof(uint32_t); i += sizeof(uint32_t))
        next = hl_write_hex32(next, hl_load_u32(bytes.data + i, !HL_HOST_IS_BIG_ENDIAN));
    for (; i < bytes.size; i++)
        next = hl_write_hex(next, bytes.data[i], 2);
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
