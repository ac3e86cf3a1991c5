/* The rows of one key in two recordings. Those that end up with one name are compared. */
#pragma once

#include "analysis/collect/rows.h"

enum hl_side { HL_BEFORE, HL_AFTER, HL_SIDES };

struct hl_side_row {
    enum hl_side side;
    const char *name;
    const char *note; /* on how it was matched; may be NULL */
    struct hl_sums sums;
    struct hl_key_value place; /* by the key that its matching asks for */
};

struct hl_side_rows {
    HL_ARRAY(struct hl_side_row) list;
    const struct hl_session *sessions[HL_SIDES];
    const struct hl_key *key;
    struct hl_arena *texts; /* for new names and notes */
};

/* For a key whose labels alone would match the wrong rows. */
struct hl_matching {
    struct hl_key place_key;                   /* the name of its value is a backing, or NULL */
    bool (*rename)(struct hl_side_rows *rows); /* false when memory runs out */
};

static inline struct hl_object *hl_side_row_binary(const struct hl_side_rows *rows,
                                                   const struct hl_side_row *row)
{
    const struct hl_backing *backing = hl_pointer_in(row->place.name);
    return backing ? hl_session_object(rows->sessions[row->side], backing) : NULL;
}
