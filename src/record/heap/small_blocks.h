/*
 * The small blocks of one process, by address. There can be hundreds of millions, arriving as fast
 * as malloc runs, so each is four bytes in an array that mirrors its page.
 */
#pragma once

#include "record/heap/tree.h"

enum { HL_SMALL_MOST_SITES = 1 << 19, HL_SMALL_RECENT_TWIGS = 256 };

/* What holds an address. */
struct hl_holder {
    uint64_t start;
    uint64_t size;
    uint32_t site;   /* for what is no block: HL_SITE_FREED or HL_SITE_UNTRACKED */
    bool hit_before; /* this very allocation, not an earlier one in the same place */
};

/* A zeroed one, with `lost` set, is empty. */
struct hl_small_blocks {
    /* Hears of each live block that another displaces, or that is hidden. */
    void (*lost)(void *context, uint32_t site, uint64_t size, bool is_hidden);
    void *context;
    struct hl_tree pages;
    bool has_hidden_blocks;
    struct hl_recent_twig {
        uint64_t number;
        const struct hl_tree_node *twig; /* not shared with another process */
    } recent[HL_SMALL_RECENT_TWIGS];
};

/* The size is below HL_LOG_LARGE_SIZE. It displaces the blocks that began inside it. */
bool hl_small_blocks_add(struct hl_small_blocks *blocks, uint64_t start, uint64_t size,
                         uint32_t site);

/* Starts loading what an addition or removal there will need. Heaps are far larger than caches. */
void hl_small_blocks_prefetch(struct hl_small_blocks *blocks, uint64_t start);

/* Marks the live block that begins there as freed, and gives what it was. */
bool hl_small_blocks_remove(struct hl_small_blocks *blocks, uint64_t start,
                            struct hl_holder *block);

/* Forgets the blocks that begin in the range, and marks it as untracked. */
bool hl_small_blocks_hide(struct hl_small_blocks *blocks, uint64_t start, uint64_t size);

/* Finds the block at the address, live or freed, or else a hidden page, and marks it as hit. */
bool hl_small_blocks_hit(struct hl_small_blocks *blocks, uint64_t address,
                         struct hl_holder *holder);

/* For a fork. The copy is empty before. */
void hl_small_blocks_share(struct hl_small_blocks *copy, struct hl_small_blocks *original);

void hl_small_blocks_free(struct hl_small_blocks *blocks);
