/* The changes that a history is built from, and a thread as they leave it. */
#pragma once

#include "process/space.h"
#include "sample/sample.h"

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
    HL_CHANGE_MEMORY_NAME, /* `text` is the path of a marker: see machine/memory_marker.h */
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
    bool anonymous; /* whatever `text` says; see hl_mmap_is_anonymous */
    bool is_exec;   /* the name comes with a new program, which has none of the old mappings */
};
