/*
 * Keeps the programs that ran in perf's build-ID cache, so that a recording still has its names
 * after they have been rebuilt or their container is gone. Each is opened through its process as
 * soon as it is mapped. The system's own files are left to its packages.
 */
#pragma once

#include "base/packer.h"
#include "base/warnings.h"
#include "record/cache_entry.h"
#include "sample/record.h"

enum hl_kept_binaries {
    HL_KEEP_NONE,
    HL_KEEP_UNREACHABLE, /* those that their paths do not lead to from here */
    HL_KEEP_ALL,
};

/* Zeroed keeps none. */
struct hl_binary_cache {
    enum hl_kept_binaries policy;
    struct hl_buffer root;
    struct hl_map seen;    /* mapped files, to whether they were dealt with */
    struct hl_map parents; /* of processes */
    HL_ARRAY(struct hl_pending_copy) copies;
    uint64_t bytes_taken;
    struct hl_string_list failures;
    struct hl_arena arena;
};

void hl_binary_cache_start(struct hl_binary_cache *cache, enum hl_kept_binaries policy);

/* Takes records in time order, and may add one to `out`. Without memory a file is just not kept. */
void hl_binary_cache_note(struct hl_binary_cache *cache, const struct hl_record *record,
                          struct hl_packer *out);

/* Copies for a few milliseconds at most, so that the rings do not overflow. */
void hl_binary_cache_work(struct hl_binary_cache *cache);

void hl_binary_cache_finish(struct hl_binary_cache *cache, struct hl_warnings *notices);

void hl_binary_cache_free(struct hl_binary_cache *cache);
