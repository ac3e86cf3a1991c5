#include "count/job.h"

#include <math.h>
#include <unistd.h>

#include "count/delivery.h"
#include "count/gates.h"
#include "count/literals.h"
#include "count/mean.h"
#include "count/open.h"
#include "count/state.h"
#include "count/tool_events.h"
#include "count/watch.h"

#define NEVER UINT64_MAX

enum { ELAPSED, USER, SYSTEM, TIME_COUNT };
enum { POLL_CONTROL = 1, POLL_MARKS, POLL_THREADS, LAST_POLLED = POLL_THREADS };

struct runner {
    const struct hl_count_job *job;
    struct hl_count_outcome *outcome;
    struct hl_counters *counters;
    struct hl_target target;
    struct hl_delivery delivery;
    struct hl_marks marks;
    struct hl_thread_counts threads;
    bool interrupted;

    /* For each counter of each scope. */
    struct hl_reading *readings;
    struct hl_mean *means;
    size_t reading_count;
    struct hl_mean times[TIME_COUNT];

    /* The run in progress, on the machine's clock. */
    uint64_t start;
    uint64_t interval_start;
    uint64_t counted_before_interval;
    struct hl_raw_counts at_interval_start;
};

static double seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static bool counts_the_command(const struct hl_count_job *job)
{
    return job->cpus.count + job->processes.count + job->threads.count == 0;
}

static bool add_tasks(struct runner *runner, struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    struct hl_task_list threads = {0};
    bool added =
        hl_machine_list_threads(job->machine, &job->processes, &job->threads, &threads, error);
    for (size_t i = 0; added && i < threads.count; i++)
        added = hl_target_add_thread(&runner->target, job->machine, threads.items[i], error);
    hl_array_free(&threads);
    return added;
}

static bool make_target(struct runner *runner, struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    struct hl_target *target = &runner->target;
    if (counts_the_command(job)) { /* Each run puts its own process here. */
        if (!runner->marks.by_thread)
            *target = (struct hl_target){HL_BREAKDOWN_NONE, job->inherit, job->delay == 0,
                                         .reports_threads = job->breakdown == HL_BREAKDOWN_THREAD};
        return hl_target_add_thread(target, job->machine, 0, error);
    }
    *target = (struct hl_target){job->breakdown, job->inherit};
    if (job->cpus.count == 0)
        return add_tasks(runner, error);
    if (job->cgroups.count == 0)
        return hl_target_add_cpus(target, job->machine, &job->cpus, NULL, error);
    for (size_t i = 0; i < job->cgroups.count; i++) {
        if (!hl_target_add_cpus(target, job->machine, &job->cpus, job->cgroups.items[i], error))
            return false;
    }
    return true;
}

static bool prepare(struct runner *runner, struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    runner->marks.by_thread = job->counts_regions && job->breakdown == HL_BREAKDOWN_THREAD;
    unsigned flags = job->counters_flags | (runner->marks.by_thread ? HL_COUNT_ONLY_TIME : 0);
    runner->counters = hl_counters_new(job->machine, job->plan, flags, error);
    if (!runner->counters || !make_target(runner, error))
        return false;
    if (job->control)
        job->control->switches_only_all = runner->target.reports_threads;
    runner->delivery = (struct hl_delivery){job->sink, job->metrics, job->evaluator_flags,
                                            runner->counters, &runner->target};
    runner->reading_count = runner->target.scopes.count * hl_counters_list(runner->counters)->count;
    runner->readings = calloc(runner->reading_count + 1, sizeof(*runner->readings));
    runner->means = calloc(runner->reading_count + 1, sizeof(*runner->means));
    return (runner->readings && runner->means) || hl_fail_memory(error);
}

static void add_tool_readings(struct runner *runner, const struct hl_occasion *occasion)
{
    size_t width = hl_counters_list(runner->counters)->count;
    for (size_t scope = 0; scope < runner->target.scopes.count; scope++)
        hl_set_tool_readings(runner->counters, &runner->job->metrics->context, occasion,
                             runner->readings + scope * width);
}

/* Fills `readings` with what was counted since the last call, and sets the elapsed time. */
static bool take_readings(struct runner *runner, struct hl_occasion *occasion,
                          struct hl_error *error)
{
    uint64_t now = hl_machine_now(runner->job->machine);
    uint64_t counted = hl_counters_time(runner->counters);
    const struct hl_raw_counts *tallies = hl_counters_read(runner->counters, error);
    if (!tallies)
        return false;
    struct hl_raw_counts *before = &runner->at_interval_start;
    hl_counters_sum(runner->counters, before->count > 0 ? before->items : NULL, tallies->items,
                    runner->readings);
    if ((runner->job->control || runner->job->delay > 0) &&
        counted == runner->counted_before_interval)
        hl_readings_set_disabled(runner->readings, runner->reading_count);
    occasion->elapsed = seconds(counted - runner->counted_before_interval);
    add_tool_readings(runner, occasion);

    runner->interval_start = now;
    runner->counted_before_interval = counted;
    before->count = 0;
    for (size_t i = 0; i < tallies->count; i++) {
        if (!hl_array_push(before, tallies->items[i]))
            return hl_fail_memory(error);
    }
    return true;
}

static bool deliver_interval(struct runner *runner, struct hl_error *error)
{
    struct hl_occasion occasion = hl_occasion_make();
    if (!take_readings(runner, &occasion, error))
        return false;
    occasion.time = seconds(runner->interval_start - runner->start);
    const struct hl_result_sink *sink = &runner->job->sink;
    return hl_deliver_scopes(&runner->delivery, runner->readings, occasion, NULL, error) &&
           sink->end_interval(sink->context, error);
}

static bool add_to_means(struct runner *runner, struct hl_occasion occasion, struct hl_error *error)
{
    if (!take_readings(runner, &occasion, error))
        return false;
    for (size_t i = 0; i < runner->reading_count; i++)
        hl_mean_add(&runner->means[i], &runner->readings[i]);
    return !runner->job->counts_regions ||
           hl_marks_add_run(&runner->marks, &runner->job->metrics->context, runner->readings,
                            &runner->outcome->warnings) ||
           hl_fail_memory(error);
}

static void add_times(struct runner *runner, const struct hl_occasion *occasion)
{
    const double times[TIME_COUNT] = {seconds(runner->counted_before_interval), occasion->user,
                                      occasion->system};
    for (size_t i = 0; i < TIME_COUNT; i++) {
        if (!isnan(times[i]))
            hl_mean_add(&runner->times[i], &(struct hl_reading){HL_READING_COUNTED, times[i]});
    }
}

static void list_polled(const struct runner *runner, struct hl_watch *watch)
{
    const struct hl_count_job *job = runner->job;
    const int descriptors[] = {
        [POLL_CONTROL] = job->control ? job->control->commands : -1,
        [POLL_MARKS] = job->counts_regions ? runner->marks.listener.descriptor : -1,
        [POLL_THREADS] = runner->target.reports_threads ? runner->threads.descriptor : -1,
    };
    for (size_t at = 1; at <= LAST_POLLED; at++) {
        watch->polled[at] = (struct pollfd){.fd = descriptors[at], .events = POLLIN};
        if (descriptors[at] >= 0)
            watch->polled_beside = at;
    }
}

/* Serves the control pipe, marks and ending threads until the deadline or the end of the run. */
static bool wait_until(struct runner *runner, struct hl_watch *watch, uint64_t deadline,
                       bool *has_ended, struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    struct hl_warnings *warnings = &runner->outcome->warnings;
    const struct pollfd *polled = watch->polled;
    do {
        list_polled(runner, watch);
        *has_ended = hl_watch_until(watch, deadline);
        if ((polled[POLL_CONTROL].revents &&
             !hl_control_serve(job->control, runner->counters, warnings, error)) ||
            (polled[POLL_MARKS].revents && !hl_marks_serve(&runner->marks, warnings, error)) ||
            (polled[POLL_THREADS].revents && !hl_thread_counts_drain(&runner->threads, error)))
            return false;
    } while (!*has_ended && hl_machine_now(job->machine) < deadline);
    return true;
}

/* Returns when the run is over. `*all_delivered` says that no partial interval is left. */
static bool follow_run(struct runner *runner, struct hl_watch *watch, bool *all_delivered,
                       struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    bool has_ended = false;
    if (job->delay > 0 && job->delay != HL_UNTIL_ENABLED) {
        if (!wait_until(runner, watch, runner->start + job->delay, &has_ended, error))
            return false;
        runner->start = runner->interval_start = hl_machine_now(job->machine);
        if (!has_ended && !hl_switch_all_events(runner->counters, true, error))
            return false;
    }
    uint64_t limit = job->time_limit > 0 ? runner->start + job->time_limit : NEVER;
    for (uint64_t delivered = 0; !has_ended && !*all_delivered;) {
        /* Ticks keep to their schedule; those that were missed are not made up for. */
        uint64_t into_run = runner->interval_start - runner->start;
        uint64_t tick = job->interval > 0
                            ? runner->start + (into_run / job->interval + 1) * job->interval
                            : NEVER;
        if (!wait_until(runner, watch, HL_MIN(tick, limit), &has_ended, error))
            return false;
        if (has_ended || limit <= tick)
            return true;
        if (!deliver_interval(runner, error))
            return false;
        *all_delivered = ++delivered == job->interval_limit;
    }
    return true;
}

static void note_exit(struct runner *runner, const struct hl_workload *workload)
{
    struct hl_count_outcome *outcome = runner->outcome;
    if (outcome->exit_status == 0)
        outcome->exit_status = workload->exit_status;
    if (workload->signal_number != 0)
        hl_warn(&outcome->warnings, HL_ENDED_BY_SIGNAL, workload->name, workload->signal_number,
                strsignal(workload->signal_number));
}

static bool finish_run(struct runner *runner, const struct hl_workload *workload,
                       bool all_delivered, struct hl_error *error)
{
    struct hl_occasion occasion = hl_occasion_make();
    if (workload && workload->finished) {
        note_exit(runner, workload);
        if (counts_the_command(runner->job)) {
            occasion.user = seconds(workload->user_time);
            occasion.system = seconds(workload->system_time);
        }
    }
    /* Part of a run would spoil the mean of whole ones. */
    if (runner->interrupted && runner->times[ELAPSED].count > 0)
        return true;
    if (runner->job->interval == 0 ? !add_to_means(runner, occasion, error)
                                   : !all_delivered && !deliver_interval(runner, error))
        return false;
    add_times(runner, &occasion);
    return true;
}

static bool count_run(struct runner *runner, struct hl_workload *workload, uint32_t pass,
                      struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    if (workload && counts_the_command(job))
        runner->target.sites.items[0].attachment.pid = workload->pid;
    if (!hl_counters_open(runner->counters, &runner->target, pass, error))
        return false;
    hl_warnings_merge(&runner->outcome->warnings, hl_counters_warnings(runner->counters));

    if (workload && runner->target.reports_threads &&
        !hl_thread_counts_open(&runner->threads, runner->counters, workload->pid, error))
        return false;

    runner->at_interval_start.count = runner->counted_before_interval = 0;
    runner->start = runner->interval_start = hl_machine_now(job->machine);
    if (job->delay == 0 && !hl_counters_start(runner->counters, error))
        return false;
    if (workload && !hl_workload_release(workload, error)) {
        runner->outcome->exit_status = workload->exit_status;
        return false;
    }

    struct hl_watch watch = {job->machine, job->interrupts, &job->processes, &job->threads,
                             workload};
    bool all_delivered = false;
    if (!follow_run(runner, &watch, &all_delivered, error))
        return false;
    runner->interrupted = watch.interrupt_count > 0;
    return hl_counters_stop(runner->counters, error) &&
           finish_run(runner, workload, all_delivered, error);
}

static bool run_once(struct runner *runner, uint32_t pass, bool is_last, struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    if (!job->command)
        return count_run(runner, NULL, pass, error);

    if (job->rewinds_input && lseek(STDIN_FILENO, job->input_start, SEEK_SET) < 0)
        return hl_fail(error, HL_ERROR_SYSTEM, "cannot rewind standard input");
    struct hl_workload workload;
    struct hl_workload_options options = {
        .arguments = job->command,
        .interrupts = job->interrupts,
        .hands_over_pipes = job->hands_over_pipes && is_last,
        .has_time_limit = job->time_limit > 0 || job->interval_limit > 0,
        .shares_memory = true,
    };
    if (job->counts_regions) {
        if (!hl_marks_begin_run(&runner->marks, runner->counters, error))
            return false;
        options.environment = runner->marks.listener.environment.items;
    }
    bool counted = hl_workload_prepare(&workload, &options, error) &&
                   count_run(runner, &workload, pass, error);
    if (job->counts_regions)
        hl_marks_end_run(&runner->marks);
    hl_workload_end(&workload);
    return counted;
}

static bool run_all(struct runner *runner, struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    struct hl_count_outcome *outcome = runner->outcome;
    uint32_t pass_count = job->in_passes ? job->plan->pass_count : 1;
    for (; outcome->runs < job->runs; outcome->runs++) {
        for (uint32_t pass = 0; pass < pass_count; pass++) {
            bool is_last = outcome->runs + 1 == job->runs && pass + 1 == pass_count;
            if (!run_once(runner, job->in_passes ? pass : HL_EVERY_PASS, is_last, error))
                return false;
            if (!runner->interrupted)
                continue;
            if (job->runs > 1 || pass_count > 1)
                hl_warn(&outcome->warnings, "interrupted: the counts are those of %u of %llu runs",
                        runner->times[ELAPSED].count, (unsigned long long)job->runs * pass_count);
            return true;
        }
    }
    return true;
}

static void summarize_times(struct runner *runner)
{
    struct hl_count_outcome *outcome = runner->outcome;
    double *times[TIME_COUNT] = {&outcome->whole.elapsed, &outcome->whole.user,
                                 &outcome->whole.system};
    for (size_t i = 0; i < TIME_COUNT; i++)
        *times[i] = runner->times[i].count > 0 ? runner->times[i].value : NAN;
    struct hl_reading elapsed = hl_mean_reading(&runner->times[ELAPSED]);
    outcome->elapsed_spread = elapsed.has_spread ? elapsed.spread : NAN;
}

static bool deliver_means(struct runner *runner, struct hl_error *error)
{
    for (size_t i = 0; i < runner->reading_count; i++)
        runner->readings[i] = hl_mean_reading(&runner->means[i]);
    return (runner->marks.by_thread ||
            hl_deliver_scopes(&runner->delivery, runner->readings, runner->outcome->whole,
                              runner->job->counts_regions ? HL_WHOLE_RUN_SCOPE : NULL, error)) &&
           hl_deliver_regions(&runner->delivery, &runner->marks, runner->readings, error);
}

/* The command is gone by now, so the threads that a time limit ended have reported too. */
static bool deliver_threads(struct runner *runner, struct hl_error *error)
{
    struct hl_count_outcome *outcome = runner->outcome;
    return hl_thread_counts_finish(&runner->threads, &outcome->warnings, error) &&
           hl_deliver_threads(&runner->delivery, &runner->threads, outcome->whole.elapsed,
                              runner->readings, error);
}

bool hl_count(const struct hl_count_job *job, struct hl_count_outcome *outcome,
              struct hl_error *error)
{
    struct runner runner = {.job = job, .outcome = outcome};
    outcome->whole = hl_occasion_make();
    hl_warnings_merge(&outcome->warnings, &job->plan->warnings);
    bool counted = prepare(&runner, error) && run_all(&runner, error) &&
                   hl_machine_check(job->machine, &outcome->warnings, error);
    summarize_times(&runner);
    outcome->interrupted = runner.interrupted;
    if (counted && job->interval == 0)
        counted =
            (runner.target.reports_threads ? deliver_threads : deliver_means)(&runner, error) &&
            job->sink.end_interval(job->sink.context, error);

    hl_delivery_free(&runner.delivery);
    hl_marks_free(&runner.marks);
    hl_thread_counts_close(&runner.threads);
    hl_counters_free(runner.counters);
    hl_target_free(&runner.target);
    hl_array_free(&runner.at_interval_start);
    free(runner.readings);
    free(runner.means);
    return counted;
}
