/* Writes one record's fields straight into a buffer, as name=value text or as a JSON object. */
#pragma once

#include "base/buffer.h"
#include "sample/sample.h"

struct hl_dump_line {
    struct hl_buffer *out;
    bool json;
    bool needs_comma;
};

/* Inline, so that the length of a literal name is known when compiling. */
static HL_ALWAYS_INLINE void hl_dump_name(struct hl_dump_line *line, const char *name)
{
    size_t length = strlen(name);
    char *start = hl_buffer_reserve(line->out, length + sizeof(",\"\":"));
    if (!start)
        return;
    char *next = start;
    if (line->json && line->needs_comma)
        *next++ = ',';
    *next++ = line->json ? '"' : ' ';
    next = (char *)mempcpy(next, name, length);
    *next++ = line->json ? '"' : '=';
    if (line->json)
        *next++ = ':';
    line->out->size += (size_t)(next - start);
    line->needs_comma = true;
}

void hl_dump_hex_value(struct hl_dump_line *line, uint64_t value);

static HL_ALWAYS_INLINE void hl_dump_hex(struct hl_dump_line *line, const char *name, uint64_t value)
{
    hl_dump_name(line, name);
    hl_dump_hex_value(line, value);
}

static HL_ALWAYS_INLINE void hl_dump_number(struct hl_dump_line *line, const char *name,
                                            uint64_t value)
{
    hl_dump_name(line, name);
    hl_buffer_add_decimal(line->out, value, 0);
}

/* Process, thread and CPU numbers, where all ones is -1. */
static HL_ALWAYS_INLINE void hl_dump_id(struct hl_dump_line *line, const char *name, uint32_t value)
{
    hl_dump_name(line, name);
    hl_buffer_add_signed(line->out, value == UINT32_MAX ? -1 : (int64_t)value);
}

/* Shown only when it holds. */
void hl_dump_flag(struct hl_dump_line *line, const char *name, bool holds);

/* A word of ours, with nothing to escape and no spaces. */
void hl_dump_word(struct hl_dump_line *line, const char *name, const char *word);

/* Text from anywhere, quoted and escaped. It ends at a NUL or after `size` bytes. */
void hl_dump_text(struct hl_dump_line *line, const char *name, const char *text, size_t size);

void hl_dump_bytes(struct hl_dump_line *line, const char *name, struct hl_bytes bytes);
void hl_dump_words(struct hl_dump_line *line, const char *name, const struct hl_words *words);

/* In text each item gets an indented line, so lists come after a record's other fields. */
void hl_dump_begin_list(struct hl_dump_line *line, const char *name);
void hl_dump_begin_item(struct hl_dump_line *line, const char *label);
void hl_dump_end_item(struct hl_dump_line *line);
void hl_dump_end_list(struct hl_dump_line *line);
