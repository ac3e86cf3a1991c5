/* Where each variable and each record is defined, as skimming found it. */
#pragma once

#include "symbols/dwarf/skim.h"

/* Zeroed is empty. */
struct hl_definitions {
    struct hl_map by_key;
    HL_ARRAY(struct hl_finding) thread_locals; /* several may claim one offset */
};

struct hl_definition {
    const uint8_t *entry; /* the first in its file */
    uint64_t size;
    bool is_ambiguous; /* records of different sizes have this name */
};

/* Adds the skimmer's findings. Units may come in any order. False when memory runs out. */
bool hl_definitions_add(struct hl_definitions *definitions, const struct hl_skimmer *skimmer);

const struct hl_definition *hl_definitions_find(const struct hl_definitions *definitions,
                                                enum hl_finding_kind kind, uint64_t key);

void hl_definitions_free(struct hl_definitions *definitions);
