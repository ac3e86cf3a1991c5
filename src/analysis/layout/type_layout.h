/* One record: its rows, and the advice on it. */
#pragma once

#include "analysis/access.h"

enum hl_layout_row_kind {
    HL_LAYOUT_FIELD, /* the deeper rows after it are its members */
    HL_LAYOUT_GROUP, /* a base or an unnamed record: those rows are fields of the type itself */
    HL_LAYOUT_HOLE,
};

/* Offsets count from the start of the whole type. */
struct hl_layout_row {
    enum hl_layout_row_kind kind;
    const struct hl_member *member; /* NULL for a hole */
    const char *name;               /* NULL for a hole or a group */
    unsigned depth;
    uint64_t offset, size; /* a bit field has its first byte and the size of its type, as in gdb */
    uint64_t new_offset;   /* in the proposed order; HL_NO_OFFSET for a hole */
    uint64_t split_offset; /* in its part of the proposed split, if there is one */
    double percent;        /* members that share a byte share its cost equally */
    bool is_used;          /* by hot code, sampled or not */
    bool is_read, is_written;  /* likewise */
    unsigned readers, writers; /* threads that are known to */
    bool is_cold;              /* the proposed split moves it out */
};

struct hl_layout_advice {
    const char *kind; /* "reorder" or "split" */
    const char *text; /* one sentence, which names the type */
    const char *declaration;
    uint64_t size;                    /* afterwards; for a split, of the hot part */
    uint64_t cold_size;               /* of a split's other part */
    double lines_before, lines_after; /* that a visit to one object touches: an estimate */
};

struct hl_type_layout {
    const struct hl_type *type;
    uint64_t samples;
    double percent;                      /* of the event: the share at stake */
    const struct hl_data_identity *data; /* its costliest value of hl_data_key; NULL without any */
    const struct hl_layout_row *rows;
    size_t row_count;
    size_t threads; /* that have samples on it */

    /* Objects start `first_start` bytes into a line, plus any multiple of `start_step`. */
    uint32_t first_start, start_step;
    bool knows_starts; /* from addresses; otherwise these follow from the alignment */
    /* That a visit touches, and would if each object started a line. Estimates; 0 without visits.
     */
    double lines, lines_if_aligned;

    const char *finding;               /* the first advice's text, or why there is none */
    struct hl_layout_advice advice[2]; /* the better one first */
    size_t advice_count;
    const char *caution; /* what the change could break; NULL without advice */
};
