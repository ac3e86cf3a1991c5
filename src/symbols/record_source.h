/* The pieces of a record's declaration as source text, to be put together in another order. */
#pragma once

#include "base/arena.h"
#include "symbols/types.h"

enum hl_language {
    HL_LANGUAGE_OTHER,
    HL_LANGUAGE_C,
    HL_LANGUAGE_CXX,
    HL_LANGUAGE_RUST,
    HL_LANGUAGE_GO
};

struct hl_member_source {
    const char *text;   /* "const char *name", or the name of a base; without a separator */
    const char *access; /* "public", "protected" or "private" */
};

struct hl_record_source {
    enum hl_language language;
    const char *name; /* without its scopes */
    bool is_class;
    bool is_typedef;                  /* only a typedef names it */
    bool has_other_members;           /* functions, types or static data, which are not given */
    const char *inner_types;          /* of C: those that it defines in passing, as whole lines */
    const char *virtual_functions;    /* likewise */
    struct hl_member_source *members; /* one for each of the type's `declared` */
};

/*
 * Holds the lock of the type's object. The language is HL_LANGUAGE_OTHER for a record that cannot
 * be written. False when memory runs out.
 */
bool hl_record_source_read(const struct hl_type *record, struct hl_arena *arena,
                           struct hl_record_source *source);
