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

enum hl_finding_kind {
    HL_FINDING_VARIABLE,
    HL_FINDING_THREAD_LOCAL,
    HL_FINDING_UNPLACED, /* a variable outside functions that has no location */
    HL_FINDING_RECORD,
};

struct hl_finding {
    enum hl_finding_kind kind;
    uint64_t key;  /* an address, an offset in the thread's block, or a qualified name's hash */
    uint64_t size; /* of a record */
    const uint8_t *entry;
};

/* Offsets are from the start of the unit. */
struct hl_outline_scope {
    uint32_t start, end;
    uint32_t parent; /* its index plus one, or 0 for the unit */
};

struct hl_unit_outline {
    const uint8_t *unit;
    /* The namespaces, and the classes and functions that are directly in one or in the unit. */
    const struct hl_outline_scope *scopes;
    size_t scope_count;
    const uint32_t *functions; /* all that have code, at any depth */
    size_t function_count;
};

/* Zeroed is ready. The results are those of the last unit. */
struct hl_skimmer {
    HL_ARRAY(struct hl_finding) findings;
    HL_ARRAY(uint64_t) references; /* offsets in .debug_info */
    uint64_t location_list;        /* the offset of any one in .debug_loclists, or HL_NO_POSITION */
    size_t head_size;              /* of the header and the unit's own entry */
    bool is_type_unit;
    bool refers_to_other_units;
    bool is_damaged;

    struct hl_abbreviation_cache abbreviations;
    HL_ARRAY(struct hl_declared_name) declared;
    HL_ARRAY(struct hl_outline_scope) scopes;
    HL_ARRAY(uint32_t) functions;
};

/* Each fills in its list, and is false when memory runs out. */
bool hl_skim_definitions(struct hl_skimmer *skimmer, const struct hl_raw_unit *unit);
bool hl_skim_references(struct hl_skimmer *skimmer, const struct hl_raw_unit *unit);
bool hl_skim_outline(struct hl_skimmer *skimmer, const struct hl_raw_unit *unit,
                     struct hl_arena *arena, struct hl_unit_outline *outline);

/* The key of a record. `scope` is that of the namespace or class around it, or 0. */
uint64_t hl_hash_scoped_name(uint64_t scope, const char *name);

void hl_skimmer_free(struct hl_skimmer *skimmer);
