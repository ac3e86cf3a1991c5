/* Splits a data file into statements; data/README.md has the syntax. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

struct hl_word {
    const char *key;
    const char *value; /* after the equals sign, or NULL */
};

struct hl_statement {
    const char *path;
    size_t line;
    const char *keyword;
    const char *rest; /* all that follows the keyword, as it stands */
    const char *description;
    const struct hl_word *words;
    size_t word_count;
};

struct hl_statements HL_ARRAY_OF(struct hl_statement);

/* Appends the statements that follow the version line. Their text lives in `arena`. */
bool hl_read_statements(const char *path, struct hl_arena *arena, struct hl_statements *statements,
                        struct hl_error *error);

/* Joins two pieces with a space, or gives the second if the first is NULL or empty. */
const char *hl_join_text(struct hl_arena *arena, const char *first, const char *second);
