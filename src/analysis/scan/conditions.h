/*
 * --where: KEY=VALUE keeps the samples whose key is shown as that value, and KEY~TEXT those where
 * the text is a part of it. A sample must meet every condition, but values for one key are
 * alternatives. NAME@0xADDRESS is one of the symbols that share a name.
 */
#pragma once

#include "analysis/keys/key.h"

enum { HL_MOST_CONDITIONS = 64 };

struct hl_key_condition {
    const char *written; /* as the user has it */
    const struct hl_key *key;
    bool is_part;
    const char *text, *unescaped; /* the second has bytes for \xNN, as text output shows them */
    bool is_number;
    uint64_t number;       /* HL_NO_NUMBER for a value that is not known */
    uint64_t alternatives; /* a bit for each condition that can stand in for it, itself included */
    const char *symbol;    /* the unescaped NAME of NAME@0xADDRESS, or NULL */
    uint64_t symbol_address;

    /* Set these afterwards to select a row of this session, whatever others share its text. */
    bool is_exact;
    struct hl_key_value value;
};

struct hl_conditions HL_ARRAY_OF(struct hl_key_condition);

bool hl_conditions_add(struct hl_conditions *conditions, const char *text, struct hl_arena *arena,
                       struct hl_error *error);

/* enum hl_need */
unsigned hl_conditions_needs(const struct hl_conditions *conditions);

/* Moves the accesses that match to the front, and returns how many. Counts into `matches`. */
size_t hl_conditions_partition(const struct hl_conditions *conditions, struct hl_resolver *resolver,
                               struct hl_access *accesses, size_t count, uint64_t *matches);
