/*
 * The data of one C file and its headers: macros, enumerations, and variables with initializers in
 * braces. Nothing is compiled or run. Functions are passed over, and values are read on request.
 */
#pragma once

#include "base/buffer.h"
#include "import/libpfm/c/preprocessor.h"

struct hl_c_variable {
    const struct hl_token *name;
    struct hl_tokens inside; /* its braces */
    uint64_t item_count;
};

struct hl_c_unit {
    struct hl_preprocessor preprocessor;
    struct hl_names constant_names;
    HL_ARRAY(uint64_t) constants;
    struct hl_names variable_names;
    HL_ARRAY(struct hl_c_variable) variables;
};

/*
 * Reads the file of `sources` with this number, after the directives in `prelude`. `unit` must be
 * freed even if this fails. `work` counts towards HL_C_WORK_LIMIT for as long as it is in use.
 */
bool hl_c_unit_read(struct hl_c_unit *unit, const struct hl_libpfm_sources *sources, size_t file,
                    const char *prelude, size_t *work, struct hl_error *error);
void hl_c_unit_free(struct hl_c_unit *unit);

/* NULL when there is none. */
const struct hl_c_variable *hl_c_variable(const struct hl_c_unit *unit, struct hl_span name);

/* The value of a macro or an enumerator, or 0 when there is none. */
uint64_t hl_c_constant(struct hl_c_unit *unit, const char *name);

/* One item of an initializer: VALUE, [INDEX] = VALUE, .FIELD = VALUE or .FIELD[INDEX] = VALUE */
struct hl_c_item {
    struct hl_span field;
    struct hl_tokens index;
    struct hl_tokens value; /* never empty */
};

/* Takes the next item. False after the last. */
bool hl_c_next_item(struct hl_tokens *inside, struct hl_c_item *item);

/* These read a value. */
bool hl_c_number(const struct hl_c_unit *unit, struct hl_tokens value, uint64_t *number,
                 struct hl_error *error);
bool hl_c_string(struct hl_tokens value, struct hl_buffer *text, struct hl_error *error);
bool hl_c_braces(struct hl_tokens value, struct hl_tokens *inside, struct hl_error *error);
