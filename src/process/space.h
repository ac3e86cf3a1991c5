/*
 * An address space through time. Nothing is ever cut or copied: an address belongs to the latest
 * mapping made over it, and a forked space asks its parent, as of the fork, about the rest.
 */
#pragma once

#include "base/array.h"
#include "process/mapping.h"
#include "process/moment.h"

/* Addresses and moments that all have the same answer. */
struct hl_region {
    uint64_t start;
    uint64_t last;
    struct hl_validity validity;
    const struct hl_mapping *mapping; /* NULL where nothing is mapped */
};

static inline bool hl_region_holds(const struct hl_region *region, uint64_t address,
                                   uint32_t moment)
{
    return address - region->start <= region->last - region->start &&
           hl_valid_at(region->validity, moment);
}

/* One process's, or the kernel's. A process ID that is used again gets a new one. */
struct hl_space {
    uint32_t index; /* counts from 0 within a history */
    uint32_t pid;
    const struct hl_space *parent; /* NULL unless it began as a copy */
    uint32_t fork_moment;
    struct hl_space *names; /* the ranges that the program has named, as mappings; or NULL */

    /* The rest is private. */
    const struct hl_movable_text *movable;
    HL_ARRAY(struct hl_layer) layers;
    struct hl_space_tree *tree;
};

struct hl_region hl_space_find(const struct hl_space *space, uint64_t address, uint32_t moment);

/* For building: add in order of time, then seal. Both are false when memory runs out. */
bool hl_space_add(struct hl_space *space, const struct hl_mapping *mapping);
bool hl_space_remove(struct hl_space *space, uint64_t start, uint64_t last, uint32_t moment);
bool hl_space_seal(struct hl_space *space, struct hl_arena *arena);

void hl_space_free(struct hl_space *space);
