#include "count/job.h"

#include <math.h>

#include "count/literals.h"
#include "count/mean.h"
#include "count/open.h"
#include "count/state.h"
#include "count/tool_events.h"
#include "count/watch.h"

#define NEVER UINT64_MAX

enum { ELAPSED, USER, SYSTEM, TIME_COUNT };

struct runner {
    const struct hl_count_job *job;
    struct hl_count_outcome *outcome;
    struct hl_counters *counters;
    struct hl_evaluator *evaluator;
    struct hl_target target;
    bool interrupted;

    /* For each counter of each scope. */
    struct hl_reading *readings;
    struct hl_mean *means;
    size_t reading_count;
    struct hl_mean times[TIME_COUNT];

    /* The run in progress, on the machine's clock. */
    uint64_t start;
    uint64_t interval_start;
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
    *target = (struct hl_target){job->breakdown, job->inherit, counts_the_command(job)};
    if (counts_the_command(job)) /* Each run puts its own process here. */
        return hl_target_add_thread(target, job->machine, 0, error);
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
    runner->counters = hl_counters_new(job->machine, job->plan, job->counters_flags, error);
    if (!runner->counters || !make_target(runner, error))
        return false;
    runner->reading_count = runner->target.scopes.count * hl_counters_list(runner->counters)->count;
    runner->readings = calloc(runner->reading_count + 1, sizeof(*runner->readings));
    runner->means = calloc(runner->reading_count + 1, sizeof(*runner->means));
    return (runner->readings && runner->means) || hl_fail_memory(error);
}

/* Hands `readings` to the sink, scope by scope. */
static bool deliver(struct runner *runner, struct hl_occasion occasion, struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    const struct hl_counter_list *list = hl_counters_list(runner->counters);
    if (!runner->evaluator)
        runner->evaluator =
            hl_evaluator_new(job->metrics, list->items, list->count, job->evaluator_flags, error);
    if (!runner->evaluator)
        return false;

    for (size_t scope = 0; scope < runner->target.scopes.count; scope++) {
        occasion.scope = runner->target.scopes.items[scope].label;
        occasion.cgroup = runner->target.scopes.items[scope].cgroup;
        struct hl_results results;
        if (!hl_evaluator_run(runner->evaluator, runner->readings + scope * list->count, &occasion,
                              &results, error) ||
            !job->sink.add(job->sink.context, &results, &occasion, error))
            return false;
    }
    return job->sink.end_interval(job->sink.context, error);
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
    const struct hl_raw_counts *tallies = hl_counters_read(runner->counters, error);
    if (!tallies)
        return false;
    struct hl_raw_counts *before = &runner->at_interval_start;
    hl_counters_sum(runner->counters, before->count > 0 ? before->items : NULL, tallies->items,
                    runner->readings);
    occasion->elapsed = seconds(now - runner->interval_start);
    add_tool_readings(runner, occasion);

    runner->interval_start = now;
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
    return deliver(runner, occasion, error);
}

static bool add_to_means(struct runner *runner, struct hl_occasion occasion, struct hl_error *error)
{
    if (!take_readings(runner, &occasion, error))
        return false;
    for (size_t i = 0; i < runner->reading_count; i++)
        hl_mean_add(&runner->means[i], &runner->readings[i]);
    return true;
}

static void add_times(struct runner *runner, const struct hl_occasion *occasion)
{
    const double times[TIME_COUNT] = {seconds(runner->interval_start - runner->start),
                                      occasion->user, occasion->system};
    for (size_t i = 0; i < TIME_COUNT; i++) {
        if (!isnan(times[i]))
            hl_mean_add(&runner->times[i], &(struct hl_reading){HL_READING_COUNTED, times[i]});
    }
}

/* Returns when the run is over. `*all_delivered` says that no partial interval is left. */
static bool follow_run(struct runner *runner, struct hl_watch *watch, bool *all_delivered,
                       struct hl_error *error)
{
    const struct hl_count_job *job = runner->job;
    uint64_t limit = job->time_limit > 0 ? runner->start + job->time_limit : NEVER;
    for (uint64_t delivered = 0; !*all_delivered;) {
        /* Ticks keep to their schedule; those that were missed are not made up for. */
        uint64_t into_run = runner->interval_start - runner->start;
        uint64_t tick = job->interval > 0
                            ? runner->start + (into_run / job->interval + 1) * job->interval
                            : NEVER;
        if (hl_watch_until(watch, HL_MIN(tick, limit)) || limit <= tick)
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

    runner->at_interval_start.count = 0;
    runner->start = runner->interval_start = hl_machine_now(job->machine);
    if (!hl_counters_start(runner->counters, error))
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

    struct hl_workload workload;
    struct hl_workload_options options = {
        .arguments = job->command,
        .interrupts = job->interrupts,
        .hands_over_pipes = job->hands_over_pipes && is_last,
        .has_time_limit = job->time_limit > 0 || job->interval_limit > 0,
    };
    bool counted = hl_workload_prepare(&workload, &options, error) &&
                   count_run(runner, &workload, pass, error);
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
    return deliver(runner, runner->outcome->whole, error);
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
    counted = counted && (job->interval > 0 || deliver_means(&runner, error));

    if (runner.evaluator)
        hl_evaluator_free(runner.evaluator);
    hl_counters_free(runner.counters);
    hl_target_free(&runner.target);
    hl_array_free(&runner.at_interval_start);
    free(runner.readings);
    free(runner.means);
    return counted;
}
