/* The live objects of one program in one process, and which of them the samples hit. */
#pragma once

#include "record/heap/sites.h"
#include "record/heap/spans.h"

struct hl_tracked_program {
    struct hl_sites sites;
    struct hl_small_blocks small;
    struct hl_spans large;
    struct hl_spans regions;    /* mappings, stacks and thread-local data */
    struct hl_map hits;         /* objects that are not written yet, by their start */
    struct hl_map thread_sites; /* IDs, by thread and module; made only when one is hit */

    uint32_t parent_pid;
    uint64_t birth; /* a stamp */
    bool is_nested; /* in a PID namespace of its own */
    bool was_sampled;
    bool has_blocks;
    bool defines_malloc;
    uint64_t unlogged; /* an estimate of the allocations that a flood hid */
};

/* A new program, or with `parent` a fork of that one. NULL when memory runs out. */
struct hl_tracked_program *hl_program_new(struct hl_heap_store *store, uint32_t process,
                                          struct hl_tracked_program *parent);

/* If memory runs out in these, the store says so. */
void hl_program_apply(struct hl_tracked_program *program, const struct hl_log_entry *entries,
                      size_t count);
void hl_program_hit(struct hl_tracked_program *program, uint64_t address, uint64_t time);

/* Writes the objects hit so far, so that a recorder that is killed leaves them in the file. */
void hl_program_flush(struct hl_tracked_program *program);

/* Also writes the final totals of every site, if any sample fell in the program. */
void hl_program_finish(struct hl_tracked_program *program);

void hl_program_free(struct hl_tracked_program *program);
