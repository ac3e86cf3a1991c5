/* The macros of the C preprocessor, with # and ##. Those with a variable list of arguments stay. */
#pragma once

#include "base/names.h"
#include "import/libpfm/c/tokens.h"

/* Tokens that one import may handle. A release of libpfm4 takes about a tenth of them. */
#define HL_C_WORK_LIMIT 200000000

struct hl_macro {
    struct hl_tokens parameters; /* with their commas */
    struct hl_tokens body;
    bool is_defined;
    bool takes_arguments;
    bool is_expanding;
};

/* Zero it, and set `work`. The tokens of definitions must outlive it. */
struct hl_macros {
    size_t *work; /* done so far */
    struct hl_names names;
    HL_ARRAY(struct hl_macro) list; /* for each of the names */
    unsigned depth;
    struct hl_arena arena;
};

/* Counts work, and fails past the limit. */
bool hl_c_spend(size_t *work, size_t tokens, struct hl_error *error);

/* `line` is what follows #define. */
bool hl_macros_define(struct hl_macros *macros, struct hl_tokens line, struct hl_error *error);

/* NULL when it is not defined. */
struct hl_macro *hl_macros_find(const struct hl_macros *macros, struct hl_span name);

/* Appends to `output`. */
bool hl_macros_expand(struct hl_macros *macros, struct hl_tokens input,
                      struct hl_token_list *output, struct hl_error *error);

void hl_macros_free(struct hl_macros *macros);
