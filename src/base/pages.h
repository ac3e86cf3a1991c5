/* Memory for tables that are read at random, where misses of the TLB would cost as much as the
 * rest. */
#pragma once

#include <stddef.h>

enum { HL_CACHE_LINE = 64 };

/* Zeroed, and on huge pages if it is large enough. Give it back with free. NULL when there is none.
 */
void *hl_allocate_table(size_t count, size_t item_size);

/*
 * For a table that is replaced by a larger one: it takes memory only as it is written, and gives
 * back its first `size` bytes before it is unmapped.
 */
void *hl_map_pages(size_t count, size_t item_size);
void hl_release_pages(void *pages, size_t size);
void hl_unmap_pages(void *pages, size_t size);
