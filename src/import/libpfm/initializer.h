/* The fields of one struct in libpfm4's sources. The first fault sticks, and later reads give 0. */
#pragma once

#include "catalog/compile/sections.h"
#include "import/libpfm/c/unit.h"

#define HL_INITIALIZER_FIELD_LIMIT 48

struct hl_initializer {
    const struct hl_c_unit *unit;
    const struct hl_token *start;
    struct hl_c_item fields[HL_INITIALIZER_FIELD_LIMIT];
    size_t count;
    uint64_t read; /* a bit for each field */
    bool failed;
    struct hl_error *error;
};

void hl_initializer_open(struct hl_initializer *entry, const struct hl_c_unit *unit,
                         struct hl_tokens inside, struct hl_error *error);

/* A field that is left out is 0 or "". */
uint64_t hl_initializer_number(struct hl_initializer *entry, const char *field, uint64_t largest);
uint32_t hl_initializer_text(struct hl_initializer *entry, const char *field,
                             struct hl_sections *sections);

/* For a field that is an array, where `index` is a number or a name as the source spells it. */
uint64_t hl_initializer_element(struct hl_initializer *entry, const char *field, const char *index);

/* The function or variable that a field names, or "". `index` may be NULL. */
struct hl_span hl_initializer_symbol(struct hl_initializer *entry, const char *field,
                                     const char *index);

/* The array that a field names. NULL when the field is left out or the entry has failed. */
const struct hl_c_variable *hl_initializer_array(struct hl_initializer *entry, const char *field);

/* Fails on a field that nothing has read, since it may change what the entry means. */
bool hl_initializer_close(struct hl_initializer *entry);

#define hl_initializer_fail(entry, ...)                                                     \
    ((void)((entry)->failed ||                                                              \
            hl_fail_on_token((entry)->error, HL_ERROR_INPUT, (entry)->start, __VA_ARGS__)), \
     (entry)->failed = true)
