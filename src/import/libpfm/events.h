/* Reads the events and masks of one PMU into the catalog's sections. */
#pragma once

#include "base/warnings.h"
#include "import/libpfm/corrections.h"
#include "import/libpfm/dialects.h"

#define HL_LIBPFM_ROW_LIMIT 500000 /* events and masks in all */

struct hl_table_reader {
    /* In. */
    struct hl_c_unit *unit;
    const struct hl_dialect *dialect;
    struct hl_sections *sections;
    struct hl_warnings *warnings;
    uint64_t number;                          /* of the PMU: some rows are for one Intel model, */
    uint64_t revision;                        /* or for some revisions of an AMD family */
    const struct hl_corrections *corrections; /* may be NULL */

    /* Out. */
    struct hl_range events;
    size_t broken;
    bool is_particular; /* another PMU would get other rows from the same table */

    struct hl_bit_map flags;
    struct hl_bit_map modifiers;
    struct hl_mask_records masks; /* of the event at hand */
};

/*
 * Adds a table to `events`, in places that are libpfm4's. Of a further one, only the names that are
 * new are added. A broken row is left out with a warning.
 */
bool hl_read_table(struct hl_table_reader *reader, const struct hl_c_variable *table,
                   struct hl_error *error);

/* After the last table. */
bool hl_finish_tables(struct hl_table_reader *reader, struct hl_error *error);

/* Notes a broken entry and goes on, unless `error` must end the import. */
bool hl_leave_out(struct hl_warnings *warnings, size_t *broken, const struct hl_error *error);
