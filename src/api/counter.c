/* Counters of this thread or process, which run from opening to closing. */
#include "api/counter.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "api/boundary.h"
#include "api/metrics.h"
#include "count/literals.h"
#include "count/open.h"
#include "count/regions.h"
#include "count/tool_events.h"
#include "machine/policy.h"
#include "machine/tasks.h"
#include "metric/planner.h"
#include "metric/rows.h"

enum { MOST_OPENINGS = 8 };

struct hwlens_counter {
    struct hl_cpu cpu;
    struct hl_api_metrics metrics;
    struct hl_plan plan;
    struct hl_target target;
    struct hl_counters *counters;
    struct hl_regions regions;
    bool *is_unforked; /* on a page that a fork wipes, since getpid() costs more than rdpmc */

    bool counts_all_threads;
    pthread_mutex_t lock; /* only for those */
    pthread_t owner;      /* these two only for one thread */
    int64_t others_time;
};

static bool plan(struct hwlens_counter *counter, const struct hwlens_counter_options *options,
                 struct hl_error *cause)
{
    struct hl_cpu *cpu = &counter->cpu;
    struct hl_metric_set *set = &counter->metrics.set;
    set->context = hl_metric_context_make();
    hl_literals_from_machine(&set->context, cpu->machine, NULL);
    if (options->metrics && !hl_api_metrics_select(&counter->metrics, cpu, options->metrics, cause))
        return false;
    hl_metric_set_keep_compatible(set, cpu->machine);

    const char *events = options->events || options->metrics ? options->events : HL_USUAL_EVENTS,
               *faulty;
    struct hl_plan_request request = {cpu->encoder, cpu->model,
                                      &events,      events != NULL,
                                      set,          hl_machine_has_nmi_watchdog(cpu->machine)};
    return hl_plan_make(&counter->plan, &request, &faulty, cause);
}

static int64_t nanoseconds_of(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool open_own_thread(struct hwlens_counter *counter, struct hl_error *cause)
{
    counter->owner = pthread_self();
    /* In this order it is no less than the CPU time that other threads have had. */
    int64_t own_time = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
    counter->others_time = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID) - own_time;
    if (!hl_target_add_thread(&counter->target, counter->cpu.machine, 0, cause) ||
        !hl_counters_open(counter->counters, &counter->target, HL_EVERY_PASS, cause))
        return false;
    hl_counters_read_directly(counter->counters);
    return true;
}

static bool open_threads(struct hwlens_counter *counter, const struct hl_task_list *threads,
                         struct hl_error *cause)
{
    hl_target_free(&counter->target);
    counter->target = (struct hl_target){.inherit = true};
    for (size_t at = 0; at < threads->count; at++) {
        if (!hl_target_add_thread(&counter->target, counter->cpu.machine, threads->items[at],
                                  cause))
            return false;
    }
    return hl_counters_open(counter->counters, &counter->target, HL_EVERY_PASS, cause);
}

/* A thread that is born meanwhile inherits some events, all or none, so opening starts again. */
static bool open_all_threads(struct hwlens_counter *counter, struct hl_error *cause)
{
    struct hl_machine *machine = counter->cpu.machine;
    struct hl_task_list threads = {0};
    size_t opened = 0;
    bool done = hl_machine_add_threads(machine, getpid(), &threads, cause);
    for (int tries = 0; done && opened < threads.count && tries < MOST_OPENINGS; tries++) {
        opened = threads.count;
        done = open_threads(counter, &threads, cause) &&
               hl_machine_add_threads(machine, getpid(), &threads, cause);
    }
    if (opened < threads.count)
        hl_warn(&counter->metrics.warnings,
                "threads kept starting while the counter was opened, and %zu may be uncounted",
                threads.count - opened);
    hl_array_free(&threads);
    return done;
}

static bool start(struct hwlens_counter *counter, uint64_t flags, struct hl_error *cause)
{
    if (flags & ~HWLENS_COUNT_ALL_THREADS)
        return hl_fail(cause, HL_ERROR_UNSUPPORTED,
                       "flags has a bit that hwlens " HWLENS_VERSION " does not know");
    void *page =
        mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return hl_fail_memory(cause);
    madvise(page, sizeof(bool), MADV_WIPEONFORK);
    counter->is_unforked = page;
    *counter->is_unforked = true;
    counter->counts_all_threads = flags & HWLENS_COUNT_ALL_THREADS;
    counter->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    counter->counters = hl_counters_new(counter->cpu.machine, &counter->plan, 0, cause);
    counter->regions.counters = counter->counters;
    return counter->counters &&
           (counter->counts_all_threads ? open_all_threads : open_own_thread)(counter, cause) &&
           hl_counters_start(counter->counters, cause) &&
           hl_counters_read(counter->counters, cause);
}

struct hwlens_counter *hl_api_counter_open(const struct hwlens_counter_options *options,
                                           const struct hl_cpu_choice *cpu,
                                           struct hwlens_error *error)
{
    struct hl_error cause;
    struct hwlens_counter_options given;
    struct hwlens_counter *counter = calloc(1, sizeof(*counter));
    if ((counter || hl_fail_memory(&cause)) &&
        hl_api_options(&given, sizeof(given), options, &cause) &&
        hl_cpu_load(cpu, &counter->cpu, &counter->metrics.warnings, &cause) &&
        plan(counter, &given, &cause) && start(counter, given.flags, &cause))
        return counter;
    hwlens_counter_close(counter);
    return hl_api_null(error, &cause);
}

struct hwlens_counter *hwlens_counter_open(const struct hwlens_counter_options *options,
                                           struct hwlens_error *error)
{
    return hl_api_counter_open(options, &(struct hl_cpu_choice){0}, error);
}

void hwlens_counter_close(struct hwlens_counter *counter)
{
    if (!counter)
        return;
    if (counter->is_unforked)
        munmap(counter->is_unforked, sizeof(bool));
    hl_counters_free(counter->counters);
    hl_target_free(&counter->target);
    hl_plan_free(&counter->plan);
    hl_api_metrics_free(&counter->metrics);
    hl_cpu_close(&counter->cpu);
    hl_regions_free(&counter->regions);
    free(counter);
}

/* After a fork, the lock may be held by a thread that is not there. */
static bool check_process(const struct hwlens_counter *counter, struct hl_error *cause)
{
    return *counter->is_unforked ||
           hl_fail(cause, HL_ERROR_USAGE, "this counter belongs to the process that opened it");
}

static bool check_call(const struct hwlens_counter *counter, const char *name,
                       struct hl_error *cause)
{
    if (!hl_api_require(counter, "counter", cause) || !hl_api_require(name, "name", cause))
        return false;
    if (counter->counts_all_threads)
        return check_process(counter, cause);
    return (*counter->is_unforked && pthread_equal(counter->owner, pthread_self())) ||
           hl_fail(cause, HL_ERROR_USAGE,
                   "this counter counts the thread that opened it; open one in each thread and "
                   "process, or with HWLENS_COUNT_ALL_THREADS");
}

/* Returns the state of cancellation, which must not strike in a read while the lock is held. */
static int lock(struct hwlens_counter *counter)
{
    int cancel_state = 0;
    if (counter->counts_all_threads) {
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        pthread_mutex_lock(&counter->lock);
    }
    return cancel_state;
}

static void unlock(struct hwlens_counter *counter, int cancel_state)
{
    if (counter->counts_all_threads) {
        pthread_mutex_unlock(&counter->lock);
        pthread_setcancelstate(cancel_state, NULL);
    }
}

static int change_region(struct hwlens_counter *counter, hl_region_change *change, const char *name,
                         struct hwlens_error *error)
{
    struct hl_error cause;
    if (!check_call(counter, name, &cause))
        return hl_api_fail(error, &cause);
    int cancel_state = lock(counter);
    bool changed = change(&counter->regions, name, &cause);
    unlock(counter, cancel_state);
    return changed ? HWLENS_OK : hl_api_fail(error, &cause);
}

int hwlens_region_begin(struct hwlens_counter *counter, const char *name,
                        struct hwlens_error *error)
{
    return change_region(counter, hl_region_begin, name, error);
}

int hwlens_region_end(struct hwlens_counter *counter, const char *name, struct hwlens_error *error)
{
    return change_region(counter, hl_region_end, name, error);
}

/* Those that have ended show in the process's CPU time, and the rest in its list of threads. */
static bool has_had_other_threads(const struct hwlens_counter *counter)
{
    if (!pthread_equal(counter->owner, pthread_self()))
        return true;
    int64_t all_time = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID);
    if (all_time - nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) > counter->others_time)
        return true;
    struct hl_task_list threads = {0};
    struct hl_error ignored;
    hl_machine_add_threads(counter->cpu.machine, getpid(), &threads, &ignored);
    bool has_others = threads.count > 1;
    hl_array_free(&threads);
    return has_others;
}

static struct hl_table *new_results(const struct hwlens_counter *counter)
{
    static const struct hl_column shown[] = {{"name", "Name"},
                                             {"value", "Value"},
                                             {"unit", "Unit"},
                                             {"coverage", "Coverage"},
                                             {"note", "Note", HL_COLUMN_OPTIONAL}};
    struct hl_table *table = hl_result_table_new(0);
    for (size_t at = 0; table && at < table->columns.count; at++) {
        struct hl_column *column = &table->columns.items[at];
        column->style = HL_COLUMN_DATA_ONLY;
        for (size_t i = 0; i < HL_COUNT(shown); i++)
            *column = strcmp(column->key, shown[i].key) == 0 ? shown[i] : *column;
    }
    hl_table_add_column(table, (struct hl_column){"region", "Region", HL_COLUMN_GROUP});
    hl_table_add_column(table, (struct hl_column){"calls", "Calls"});
    hl_table_add_fact(table, (struct hl_column){"threads", "Threads counted"},
                      hl_text(counter->counts_all_threads ? "all" : "one"));
    hl_table_add_warnings(table, &counter->metrics.warnings);
    hl_table_add_warnings(table, &counter->plan.warnings);
    hl_table_add_warnings(table, hl_counters_warnings(counter->counters));
    if (!table)
        return NULL;
    hl_regions_warn_of_open(&counter->regions, &table->warnings);
    if (!counter->counts_all_threads && has_had_other_threads(counter))
        hl_warn(&table->warnings,
                "these are the counts of one thread, and the process has had others; "
                "HWLENS_COUNT_ALL_THREADS counts them too");
    return table;
}

static bool add_rows(struct hl_table *table, const struct hwlens_counter *counter,
                     struct hl_evaluator *evaluator, struct hl_reading *readings, uint32_t number,
                     struct hl_error *cause)
{
    const struct hl_counted_region *region = &counter->regions.list.items[number];
    uint64_t calls = counter->counts_all_threads ? region->ends : region->outermost_ends;
    struct hl_occasion occasion = hl_occasion_make();
    occasion.elapsed = (double)region->elapsed / 1e9;
    hl_counters_sum(counter->counters, NULL, region->totals, readings);
    hl_set_tool_readings(counter->counters, &counter->metrics.set.context, &occasion, readings);
    struct hl_results results;
    if (!hl_evaluator_run(evaluator, readings, &occasion, &results, cause))
        return false;

    size_t first = table->row_count, last_column = table->columns.count - 1;
    hl_result_table_add(table, 0, &results, &occasion);
    for (size_t row = first; row < table->row_count; row++) {
        hl_table_set(table, row, last_column - 1,
                     hl_text(hl_names_text(&counter->regions.names, number)));
        hl_table_set(table, row, last_column, hl_unsigned(calls));
    }
    hl_results_warn(&results, &table->warnings);
    return true;
}

struct hwlens_table *hwlens_counter_results(struct hwlens_counter *counter,
                                            struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(counter, "counter", &cause) ||
        (counter->counts_all_threads && !check_process(counter, &cause)))
        return hl_api_null(error, &cause);
    int cancel_state = lock(counter);
    const struct hl_counter_list *list = hl_counters_list(counter->counters);
    struct hl_table *table = new_results(counter);
    struct hl_reading *readings = calloc(list->count + 1, sizeof(*readings));
    struct hl_evaluator *evaluator =
        (table && readings) || hl_fail_memory(&cause)
            ? hl_evaluator_new(&counter->metrics.set, list->items, list->count, 0, &cause)
            : NULL;
    bool done = evaluator != NULL;
    for (uint32_t number = 0; done && number < counter->regions.list.count; number++)
        done = counter->regions.list.items[number].outermost_ends == 0 ||
               add_rows(table, counter, evaluator, readings, number, &cause);
    unlock(counter, cancel_state);
    hl_evaluator_free(evaluator);
    free(readings);
    if (!done)
        hl_table_free(table);
    return hl_api_table(done ? hl_table_finish(table, &cause) : NULL, error, &cause);
}
