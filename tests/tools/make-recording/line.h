/*
 * A line of a script: a verb, then NAME=VALUE words. Values have %XX escapes; numbers are decimal
 * or 0x hex, lists have commas, and bytes are hex digits. Any mistake ends the program.
 */
#pragma once

#include "base/arena.h"
#include "sample/sample.h"

struct line {
    const char *verb;
    struct word {
        const char *name, *value;
        bool used;
    } words[48];
    size_t count;
    struct hl_arena *arena; /* holds what the getters return */
};

_Noreturn void die(const char *format, ...) HL_PRINTF(1, 2);

/* Takes `text` apart in place. False for a blank line. */
bool line_parse(struct line *line, char *text, struct hl_arena *arena);
void line_check_all_used(const struct line *line);

const char *line_text(struct line *line, const char *name, const char *otherwise);
uint64_t line_number(struct line *line, const char *name, uint64_t otherwise);
uint32_t line_u32(struct line *line, const char *name, uint32_t otherwise);
struct hl_words line_words(struct line *line, const char *name);
struct hl_bytes line_bytes(struct line *line, const char *name);

/* A list of the names that `name_of` gives to bits. */
uint64_t line_bits(struct line *line, const char *name, const char *(*name_of)(unsigned bit));
