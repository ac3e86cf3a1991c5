/*
 * Joins the processes of the log, which have numbers, with those of the samples, which have pids,
 * and keeps the program of each from its start to its end.
 */
#pragma once

#include "record/heap/omissions.h"
#include "record/heap/program.h"

enum { HL_RECENT_ARRIVALS = 256 };

/* Something that the kernel has told of. */
struct hl_task_event {
    enum { HL_TASK_SAMPLED, HL_TASK_FORKED, HL_TASK_EXECUTED, HL_TASK_GONE } kind;
    uint32_t pid;
    uint64_t time;
    union {
        uint64_t address; /* 0 for a sample that has none */
        uint32_t parent;
        char name[HL_TASK_NAME_SIZE];
    };
};

struct hl_task_events HL_ARRAY_OF(struct hl_task_event);

struct hl_tracked_processes {
    struct hl_heap_store *store;
    struct hl_log_reader *reader;
    uint64_t own_namespace;
    struct hl_map by_pid;
    struct hl_tree by_number;
    HL_ARRAY(uint32_t) without_pid;
    uint32_t arrivals[HL_RECENT_ARRIVALS]; /* a ring of the pids that last forked or executed */
    size_t arrival_count;
    bool has_nested;
    struct hl_omissions omissions;
};

void hl_processes_start(struct hl_tracked_processes *processes, struct hl_heap_store *store,
                        struct hl_log_reader *reader);

/* In the order in which they happened. If memory runs out, the store says so. */
void hl_processes_apply_batch(struct hl_tracked_processes *processes,
                              const struct hl_log_batch *batch);
void hl_processes_apply_event(struct hl_tracked_processes *processes,
                              const struct hl_task_event *event);

/* Flushes every program, and adds an event for each process that is found to be gone. */
void hl_processes_tidy(struct hl_tracked_processes *processes, struct hl_task_events *events);

/* Writes and ends every program. */
void hl_processes_finish(struct hl_tracked_processes *processes);

void hl_processes_free(struct hl_tracked_processes *processes);
