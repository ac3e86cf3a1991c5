/*
 * Which threads there were, what they were called and what they had mapped, at every moment of a
 * recording. It is built once from changes that may arrive in any order, and is then immutable:
 * any thread may ask about any moment.
 */
#pragma once

#include "base/error.h"
#include "process/change.h"

enum { HL_HISTORY_MOST_CHANGES = 1 << 26 };

struct hl_history;

struct hl_history *hl_history_new(struct hl_error *error);
bool hl_history_add(struct hl_history *history, const struct hl_change *change,
                    struct hl_error *error);

/* Replays the changes in order. Questions may be asked only after this. */
bool hl_history_seal(struct hl_history *history, struct hl_error *error);

void hl_history_free(struct hl_history *history);

/* A moment, and the times that are sure to fall in it whatever their position. */
struct hl_moment_span {
    uint32_t moment;
    uint64_t first_time;
    uint64_t time_count;
};

struct hl_moment_span hl_history_moment(const struct hl_history *history, struct hl_instant when);

/* A thread that no record mentions has no name, and its process's mappings if there are any. */
struct hl_thread hl_history_thread(const struct hl_history *history, uint32_t pid, uint32_t tid,
                                   uint32_t moment);

const struct hl_space *hl_history_kernel(const struct hl_history *history);

/* The largest power of two that divides the bounds of every vDSO; 0 when there is none. */
uint64_t hl_history_vdso_alignment(const struct hl_history *history);

size_t hl_history_backing_count(const struct hl_history *history);
const struct hl_backing *hl_history_backing(const struct hl_history *history, size_t index);
