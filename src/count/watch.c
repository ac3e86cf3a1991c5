#include "count/watch.h"

/* Nothing signals the end of a task that is not our child, so it is looked for this often. */
enum { TASK_CHECK_NANOSECONDS = 20000000 };

static bool any_task_runs(const struct hl_watch *watch)
{
    for (size_t i = 0; i < watch->processes->count; i++) {
        if (hl_machine_process_runs(watch->machine, watch->processes->items[i]))
            return true;
    }
    for (size_t i = 0; i < watch->threads->count; i++) {
        if (hl_machine_thread_runs(watch->machine, watch->threads->items[i]))
            return true;
    }
    return false;
}

static bool watches_tasks(const struct hl_watch *watch)
{
    return !watch->workload && watch->processes->count + watch->threads->count > 0;
}

static void take_interrupts(struct hl_watch *watch)
{
    for (;;) {
        struct hl_interrupt interrupt = hl_interrupts_take(watch->interrupts);
        if (interrupt.signal_number == 0)
            return;
        if (interrupt.signal_number == SIGCHLD)
            continue;
        watch->interrupt_count++;
        if (watch->workload && !interrupt.from_terminal)
            hl_workload_signal(watch->workload, interrupt.signal_number);
    }
}

/* A command may take its time over the first interrupt; a second one does not wait for it. */
bool hl_watch_has_ended(struct hl_watch *watch)
{
    take_interrupts(watch);
    if (watch->workload)
        return hl_workload_poll(watch->workload) || watch->interrupt_count > 1;
    return watch->interrupt_count > 0 || (watches_tasks(watch) && !any_task_runs(watch));
}

bool hl_watch_until(struct hl_watch *watch, uint64_t deadline)
{
    struct hl_machine *machine = watch->machine;
    while (!hl_watch_has_ended(watch)) {
        uint64_t now = hl_machine_now(machine);
        if (now >= deadline)
            return false;
        int64_t timeout = deadline - now > INT64_MAX ? -1 : (int64_t)(deadline - now);
        if (watches_tasks(watch) && (timeout < 0 || timeout > TASK_CHECK_NANOSECONDS))
            timeout = TASK_CHECK_NANOSECONDS;
        struct pollfd signals = {.fd = watch->interrupts->descriptor, .events = POLLIN};
        hl_machine_poll(machine, &signals, 1, timeout);
    }
    return true;
}
