/* What one process has allocated from each call stack, and how that gets into the recording. */
#pragma once

#include "process/heap_records.h"
#include "record/heap/clock.h"
#include "record/heap/stacks.h"
#include "record/heap/tree.h"

/* What all processes share. */
struct hl_heap_store {
    struct hl_heap_writer writer;
    struct hl_stamp_clock clock;
    uint64_t now; /* the stamp of the entry or sample in hand */
    uint32_t last_site_id;
    bool failed; /* for lack of memory */
};

/* A site is a node of `stacks`. */
struct hl_sites {
    struct hl_heap_store *store;
    struct hl_stacks *stacks;
    uint32_t process;  /* its number in the log */
    uint32_t pid;      /* 0 until it is known */
    bool misses_frees; /* of small blocks, which then count as live until they are displaced */
    struct hl_tree totals;
    struct hl_recent_totals {
        uint32_t site;
        struct hl_site_totals *totals; /* not shared with another process */
    } recent[512];
    HL_ARRAY(uint32_t) used, hit;
};

/* Each gives what the site's total of blocks, and its bytes, rise or fall by. */
void hl_sites_allocated(struct hl_sites *sites, uint32_t site, uint64_t count, uint64_t bytes);
void hl_sites_freed(struct hl_sites *sites, uint32_t site, uint64_t count, uint64_t bytes);

/* For a flood: allocations that a sample stands for, and a block whose free will not be seen. */
void hl_sites_sampled(struct hl_sites *sites, uint32_t site, uint64_t count, uint64_t bytes);
void hl_sites_forgotten(struct hl_sites *sites, uint32_t site, uint64_t bytes);

/* For a site that was hit: its ID in the recording, where it is written at first; 0 on failure. */
uint32_t hl_sites_id(struct hl_sites *sites, uint32_t site);

/* Write the totals so far: of the sites that were hit since the last time, or of all. */
void hl_sites_write_hit(struct hl_sites *sites);
void hl_sites_write_all(struct hl_sites *sites);

/* For a fork. The child's live bytes are its parent's, and its other totals start from zero. */
void hl_sites_share(struct hl_sites *child, struct hl_sites *parent);

void hl_sites_free(struct hl_sites *sites);
