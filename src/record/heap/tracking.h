/*
 * Heap tracking for a launched command. Samples are matched with the tracker's log as both arrive,
 * so the recording grows with the samples and not with the allocations.
 *
 * Samples must be timed by CLOCK_MONOTONIC_RAW. After each pass over the ring buffers, and at least
 * as often as hl_heap_tracking_patience says, call hl_heap_tracking_drain.
 */
#pragma once

#include "base/error.h"
#include "base/packer.h"
#include "base/warnings.h"

enum { HL_HEAP_LONGEST_PATIENCE_NS = 10000000 };

struct hl_heap_tracking;

/* A failure, such as a missing tracker library, is no reason not to record. */
struct hl_heap_tracking *hl_heap_tracking_start(const char *program, struct hl_error *error);

/* For the command: this process's environment with what loads the tracker, or NULL if it is unsafe.
 */
char *const *hl_heap_tracking_environment(const struct hl_heap_tracking *tracking);

/* In any order within a pass. `address` is 0 for a sample that has none. */
void hl_heap_tracking_sample(struct hl_heap_tracking *tracking, uint32_t pid, uint64_t time,
                             uint64_t address);
void hl_heap_tracking_fork(struct hl_heap_tracking *tracking, uint32_t pid, uint64_t time,
                           uint32_t parent);
void hl_heap_tracking_exec(struct hl_heap_tracking *tracking, uint32_t pid, uint64_t time,
                           const char *name);

/*
 * For samples that come late: those from `time` on may be missing still. The log waits for them
 * while it has room, and one that it did not wait for names no object.
 */
void hl_heap_tracking_await(struct hl_heap_tracking *tracking, uint64_t time);

/* In nanoseconds. It shortens as the log fills. */
int64_t hl_heap_tracking_patience(const struct hl_heap_tracking *tracking);

/* Both append records to `out`. Running out of memory ends the tracking, with a notice. */
void hl_heap_tracking_drain(struct hl_heap_tracking *tracking, struct hl_packer *out);
void hl_heap_tracking_finish(struct hl_heap_tracking *tracking, struct hl_packer *out,
                             struct hl_warnings *notices);

void hl_heap_tracking_free(struct hl_heap_tracking *tracking);
