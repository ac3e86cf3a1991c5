/* Writes one record's fields straight into a buffer, as name=value text or as a JSON object. */
#pragma once

#include "base/buffer.h"
#include "base/digits.h"
#include "sample/sample.h"

struct hl_dump_line {
    struct hl_buffer *out;
    bool json;
    bool needs_comma;
};

/* Enough for a name's punctuation and any number. */
enum { HL_DUMP_ROOM = 32 };

/* These are inline so that the length of a literal name is known when compiling. */
static HL_ALWAYS_INLINE char *hl_dump_begin_field(struct hl_dump_line *line, const char *name)
{
    size_t length = strlen(name);
    char *next = hl_buffer_reserve(line->out, length + HL_DUMP_ROOM);
    if (!next)
        return NULL;
    if (!line->json) {
        *next = ' ';
        return mempcpy(mempcpy(next + 1, name, length), "=", 1);
    }
    if (line->needs_comma)
        *next++ = ',';
    line->needs_comma = true;
    *next = '"';
    return mempcpy(mempcpy(next + 1, name, length), "\":", 2);
}

static HL_ALWAYS_INLINE void hl_dump_end_field(struct hl_dump_line *line, const char *end)
{
    line->out->size = (size_t)(end - line->out->data);
}

/* For a value that the caller appends. */
static HL_ALWAYS_INLINE void hl_dump_name(struct hl_dump_line *line, const char *name)
{
    char *next = hl_dump_begin_field(line, name);
    if (next)
        hl_dump_end_field(line, next);
}

static HL_ALWAYS_INLINE void hl_dump_number(struct hl_dump_line *line, const char *name,
                                            uint64_t value)
{
    char *next = hl_dump_begin_field(line, name);
    if (next)
        hl_dump_end_field(line, hl_write_decimal(next, value, 0));
}

void hl_dump_hex_value(struct hl_dump_line *line, uint64_t value);

static HL_ALWAYS_INLINE void hl_dump_hex(struct hl_dump_line *line, const char *name,
                                         uint64_t value)
{
    hl_dump_name(line, name);
    hl_dump_hex_value(line, value);
}

/* Process, thread and CPU numbers, where all ones is -1. */
static HL_ALWAYS_INLINE void hl_dump_id(struct hl_dump_line *line, const char *name, uint32_t value)
{
    char *next = hl_dump_begin_field(line, name);
    if (next)
        hl_dump_end_field(line, value == UINT32_MAX ? mempcpy(next, "-1", 2)
                                                    : hl_write_decimal(next, value, 0));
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
