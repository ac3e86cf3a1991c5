/* Puts one table's events in their stored order: each event, followed by its masks. */
#pragma once

#include "catalog/compile/sections.h"

struct hl_family_member {
    struct hl_event_record record;
    uint32_t family; /* families count from 0 in the order of their first appearance */
    uint32_t arrival;
};

/* Zeroed, there are none. */
struct hl_families {
    HL_ARRAY(struct hl_family_member) members;
    struct hl_names keys;
};

/* A mask's record has its `mask_offset`. */
void hl_families_add(struct hl_families *families, struct hl_sections *sections,
                     const struct hl_event_record *record);

/* Appends the records to the section of events, and leaves `families` empty. */
void hl_families_store(struct hl_families *families, struct hl_sections *sections);

void hl_families_free(struct hl_families *families);
