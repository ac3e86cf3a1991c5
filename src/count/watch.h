/* Waiting, while something is measured, for a moment in time or for the end of the run. */
#pragma once

#include "event/encoder.h"
#include "machine/machine.h"
#include "machine/tasks.h"
#include "machine/workload.h"

/* A run ends with its command if it has one, else with its tasks or at an interrupt. */
struct hl_watch {
    struct hl_machine *machine;
    struct hl_interrupts *interrupts;
    const struct hl_task_list *processes;
    const struct hl_task_list *threads;
    struct hl_workload *workload; /* NULL when there is no command */
    unsigned interrupt_count;
    struct pollfd polled[4]; /* the first is for the interrupts */
    size_t polled_beside;
};

bool hl_watched_tasks_run(const struct hl_watch *watch);

/* Never blocks. */
bool hl_watch_has_ended(struct hl_watch *watch);
/*
 * True when the run has ended. False when the deadline (on the machine's clock) came first, or one
 * of the `polled_beside` descriptors that follow the first of `polled` is ready.
 */
bool hl_watch_until(struct hl_watch *watch, uint64_t deadline);
