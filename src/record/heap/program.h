/* The live allocations of one program in one process, and which of them the samples hit. */
#pragma once

#include "process/heap_records.h"
#include "record/heap/clock.h"
#include "record/heap/log_reader.h"
#include "record/heap/spans.h"

/* What all programs share. */
struct hl_heap_store {
    struct hl_heap_writer writer;
    struct hl_stamp_clock clock;
    uint32_t last_site_id;
};

/* Zeroed, with `pid` set, it is a program that has allocated nothing. */
struct hl_tracked_program {
    uint32_t pid;
    struct hl_map sites;
    size_t recent_site;
    struct hl_small_blocks small;
    struct hl_spans large;
    struct hl_spans regions; /* mappings, stacks and thread-local data */
    struct hl_map hits;      /* objects that are not written yet, by their start */
};

/* Each returns false when memory runs out. */
bool hl_program_apply(struct hl_tracked_program *program, const struct hl_log_entry *entry,
                      struct hl_heap_store *store);
bool hl_program_hit(struct hl_tracked_program *program, uint64_t address, uint64_t time,
                    struct hl_heap_store *store);

/* Gives an empty child its parent's objects. Its own totals start from zero. */
bool hl_program_inherit(struct hl_tracked_program *child, struct hl_tracked_program *parent);

/* Writes the objects hit so far, so that a recorder that is killed leaves them in the file. */
void hl_program_flush(struct hl_tracked_program *program, struct hl_heap_store *store);

/* Also writes the final totals of every site, and leaves the program empty. */
void hl_program_end(struct hl_tracked_program *program, struct hl_heap_store *store);

void hl_program_free(struct hl_tracked_program *program);
