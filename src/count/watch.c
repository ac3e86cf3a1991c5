#include "count/watch.h"

/* Nothing signals the end of a task that is not our child, so it is looked for this often. */
enum { TASK_CHECK_NANOSECONDS = 20000000 };

bool hl_watched_tasks_run(const struct hl_watch *watch)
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
        /* What the other signals mean is for the command to say. */
        watch->interrupt_count += interrupt.asks_to_end || (!watch->workload && interrupt.is_fatal);
        if (watch->workload)
            hl_workload_pass_on(watch->workload, interrupt);
    }
}

bool hl_watch_has_ended(struct hl_watch *watch)
{
    take_interrupts(watch);
    if (watch->workload) {
        hl_workload_stop_along(watch->workload);
        return hl_workload_poll(watch->workload);
    }
    return watch->interrupt_count > 0 || (watches_tasks(watch) && !hl_watched_tasks_run(watch));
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
        watch->polled[0] = (struct pollfd){.fd = watch->interrupts->descriptor, .events = POLLIN};
        if (hl_machine_poll(machine, watch->polled, 1 + watch->polled_beside, timeout) >
            (watch->polled[0].revents != 0))
            return false;
    }
    return true;
}
