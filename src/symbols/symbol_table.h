/* Symbols in address order, with one name for each address. A zeroed table is empty. */
#pragma once

#include "base/array.h"
#include "symbols/values.h"

struct hl_symbol_table HL_ARRAY_OF(struct hl_symbol);

/* Which of several symbols at one address gives it its name. */
enum hl_alias_rule {
    HL_ALIAS_BEST,   /* the one that perf shows */
    HL_ALIAS_LATEST, /* the one added last: JIT compilers reuse their memory */
};

/* Makes a table that was filled in any order ready for lookups. False when memory runs out. */
bool hl_symbol_table_finish(struct hl_symbol_table *table, enum hl_alias_rule rule);

/* Merges two finished tables. Where they overlap, `top` wins. False when memory runs out. */
bool hl_symbol_table_overlay(struct hl_symbol_table *table, const struct hl_symbol_table *top);

const struct hl_symbol *hl_symbol_table_find(const struct hl_symbol_table *table, uint64_t address);
