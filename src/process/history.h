/*
 * Which threads there were, what they were called and what they had mapped, at every moment of a
 * recording. It is built once from changes that may arrive in any order, and is then immutable:
 * any thread may ask about any moment.
 */
#pragma once

#include "base/error.h"
#include "process/space.h"
#include "sample/sample.h"

enum { HL_HISTORY_MOST_CHANGES = 1 << 26 };

/* A thread for as long as its name and address space stay the same. */
struct hl_thread {
    uint32_t pid;
    uint32_t tid;
    const char *name; /* NULL when never recorded */
    const struct hl_space *space;
    struct hl_validity validity;
};

enum hl_change_kind {
    HL_CHANGE_FORK,
    HL_CHANGE_NAME,
    HL_CHANGE_MAP,
    HL_CHANGE_KERNEL_MAP,
    HL_CHANGE_KERNEL_CODE, /* `text` names the code at `start` */
    HL_CHANGE_KERNEL_CODE_GONE,
};

/* Exits are not changes: samples arrive after them, and are still the thread's. */
struct hl_change {
    enum hl_change_kind kind;
    struct hl_instant when;
    uint32_t pid;
    uint32_t tid;
    const char *text; /* a name or a path */

    uint32_t parent_pid;
    uint32_t parent_tid;
    bool already_running; /* the recorder made the fork up, and lists the mappings itself */

    uint64_t start;
    uint64_t length;
    uint64_t offset;
    uint64_t device;
    uint64_t inode;
    uint8_t build_id[HL_BACKING_ID_SIZE];
    uint8_t build_id_size;
    bool executable;
    bool writable;
    bool shared;
    bool huge_pages;
};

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

size_t hl_history_backing_count(const struct hl_history *history);
const struct hl_backing *hl_history_backing(const struct hl_history *history, size_t index);
