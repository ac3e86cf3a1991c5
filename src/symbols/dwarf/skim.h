/*
 * Steps through a unit's raw bytes to see what it defines and what it refers to. Unlike libdw it
 * needs only that unit in memory, and remembers nothing of it.
 */
#pragma once

#include "symbols/dwarf/abbreviations.h"

struct hl_raw_unit {
    const struct hl_dwarf_sections *sections;
    struct hl_cursor bytes;     /* with the header; they may be a copy */
    const uint8_t *place;       /* where libdw sees them */
    bool is_in_debug_types;     /* which has a header of its own in DWARF 4 */
    struct hl_cursor addresses; /* for a split unit, its part of the binary's .debug_addr */
};

enum hl_finding_kind { HL_FINDING_VARIABLE, HL_FINDING_THREAD_LOCAL, HL_FINDING_RECORD };

struct hl_finding {
    enum hl_finding_kind kind;
    uint64_t key;  /* an address, an offset in the thread's block, or a qualified name's hash */
    uint64_t size; /* of a record */
    const uint8_t *entry;
};

/* Zeroed is ready. The results are those of the last unit. */
struct hl_skimmer {
    HL_ARRAY(struct hl_finding) findings;
    HL_ARRAY(uint64_t) references; /* offsets in .debug_info */
    size_t head_size;              /* of the header and the unit's own entry */
    bool is_type_unit;
    bool refers_to_other_units;
    bool is_damaged;

    struct hl_abbreviation_cache abbreviations;
    HL_ARRAY(struct hl_declared_record) declared;
};

/* Each fills in its list, and is false when memory runs out. */
bool hl_skim_definitions(struct hl_skimmer *skimmer, const struct hl_raw_unit *unit);
bool hl_skim_references(struct hl_skimmer *skimmer, const struct hl_raw_unit *unit);

/* The key of a record. `scope` is that of the namespace or class around it, or 0. */
uint64_t hl_hash_scoped_name(uint64_t scope, const char *name);

void hl_skimmer_free(struct hl_skimmer *skimmer);
