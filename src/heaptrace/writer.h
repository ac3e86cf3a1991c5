/* This process's side of the log. Nothing here allocates, takes a lock or changes errno. */
#pragma once

#include "heaptrace/callers.h"
#include "record/heap/log.h"

#define HL_INTERPOSE __attribute__((visibility("default")))

/* Opens the log on first use. False while that is too early, and for good if there is none. */
bool hl_tracker_is_on(void);

uint64_t hl_tracker_stamp(void);

/* `frame` may be 0 for none. */
void hl_tracker_log(enum hl_log_kind kind, uint64_t stamp, uintptr_t address, size_t size,
                    uintptr_t frame);

/* Logs a new block or mapping with its call stack, and returns `address`. NULL is not logged. */
void *hl_tracker_created(enum hl_log_kind kind, void *address, size_t size, struct hl_call call);

/* Whether the release of this block must be logged. It errs towards yes. */
bool hl_tracker_may_be_large(const void *address);

/* Call before the block is handed back, when another thread may get its address. */
void hl_tracker_freeing(const void *address);

/* In the child of a fork, which must not write to its parent's block. */
void hl_tracker_forked(void);
