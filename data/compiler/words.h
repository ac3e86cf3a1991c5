/* Gives the words of a statement their meanings, from a table. */
#pragma once

#include "statement.h"

struct hl_word_rule {
    const char *key;
    /* A word with a value goes to one of these. */
    const char **text;
    unsigned *number;
    /* A word without one sets `flag` in `flags`. */
    unsigned *flags;
    unsigned flag;
};

/*
 * Applies every word after the name. Those that no rule knows are an error, unless `others` is
 * given: it is called for each of them.
 */
struct hl_word_rules {
    const struct hl_word_rule *rules;
    size_t count;
    bool (*others)(const struct hl_word *word, void *context, struct hl_error *error);
    void *context;
};

bool hl_apply_words(const struct hl_statement *statement, struct hl_word_rules rules,
                    struct hl_error *error);
