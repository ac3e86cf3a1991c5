/*
 * Keeps the programs that ran in perf's build-ID cache, so that a recording still has its names
 * after they have been rebuilt. The system's own files are left to its packages.
 */
#pragma once

#include "base/names.h"
#include "base/warnings.h"
#include "perfdata/records.h"

/* Zeroed is empty. */
struct hl_binary_cache {
    struct hl_names paths;
};

/* One that there is no memory for is just not kept. */
void hl_binary_cache_note(struct hl_binary_cache *cache, const struct hl_mmap_record *mmap);

void hl_binary_cache_store(const struct hl_binary_cache *cache, struct hl_warnings *notices);

void hl_binary_cache_free(struct hl_binary_cache *cache);
