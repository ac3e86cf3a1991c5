/* Keys for the instruction that made an access. */
#pragma once

#include "analysis/keys/key.h"

extern const struct hl_key hl_symbol_key, hl_symbol_offset_key, hl_dso_key, hl_source_line_key,
    hl_source_file_key, hl_instruction_key;

/* Like `sym`, but code without a symbol is one row instead of one for each address. */
extern const struct hl_key hl_function_key;

/* Likewise, but functions that share a name stay apart. */
extern const struct hl_key hl_distinct_function_key;

/* The value of `srcline` for a position in a backing, which may be NULL. */
const char *hl_source_line_label(struct hl_resolver *resolver, const struct hl_backing *backing,
                                 uint64_t position);
