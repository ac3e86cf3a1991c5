/*
 * The small blocks of one process, by address. There can be hundreds of millions, arriving as fast
 * as malloc runs, so each is four bytes in an array that mirrors its page.
 */
#pragma once

#include "base/map.h"

enum { HL_SMALL_MOST_SITES = 1 << 19 };

/* What holds an address. */
struct hl_holder {
    uint64_t start;
    uint64_t size;
    uint32_t site;
    bool hit_before; /* this very allocation, not an earlier one in the same place */
};

/* A zeroed one is empty. */
struct hl_small_blocks {
    struct hl_map pages;
    uint64_t recent_number;
    struct hl_shadow_page *recent; /* not shared with another process */
};

/* The size is below HL_LOG_LARGE_SIZE. It displaces the blocks that began inside it. */
bool hl_small_blocks_add(struct hl_small_blocks *blocks, uint64_t start, uint64_t size,
                         uint32_t site);

/* Finds the block at the address and marks it as hit. */
bool hl_small_blocks_hit(struct hl_small_blocks *blocks, uint64_t address,
                         struct hl_holder *holder);

/* For a fork. The pages are shared until one side changes them. */
bool hl_small_blocks_copy(struct hl_small_blocks *copy, struct hl_small_blocks *original);

void hl_small_blocks_free(struct hl_small_blocks *blocks);
