/* Counters run from opening to closing. A region is the sum of the differences of two readings. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "api/boundary.h"
#include "api/metrics.h"
#include "count/literals.h"
#include "count/open.h"
#include "count/tool_events.h"
#include "machine/policy.h"
#include "metric/planner.h"
#include "metric/rows.h"

enum { MOST_REGIONS = 1 << 16, LONGEST_NAME = 4096 };

struct region {
    uint64_t calls;
    uint64_t depth; /* it may be entered again before it ends, as in recursion */
    uint64_t start_time, elapsed;
    struct hl_raw_count *at_start, *totals;
};

struct hwlens_counter {
    struct hl_cpu cpu;
    struct hl_api_metrics metrics;
    struct hl_plan plan;
    struct hl_target target;
    struct hl_counters *counters;
    size_t open_count;
    pthread_t owner;
    bool *is_unforked; /* on a page that a fork wipes, since getpid() costs more than rdpmc */

    struct hl_names names;
    HL_ARRAY(struct region) regions; /* one for each name */
    struct hl_arena arena;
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

static bool start(struct hwlens_counter *counter, struct hl_error *cause)
{
    counter->owner = pthread_self();
    void *page =
        mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return hl_fail_memory(cause);
    madvise(page, sizeof(bool), MADV_WIPEONFORK);
    counter->is_unforked = page;
    *counter->is_unforked = true;
    counter->counters = hl_counters_new(counter->cpu.machine, &counter->plan, 0, cause);
    if (!counter->counters ||
        !hl_target_add_thread(&counter->target, counter->cpu.machine, 0, cause) ||
        !hl_counters_open(counter->counters, &counter->target, HL_EVERY_PASS, cause))
        return false;
    hl_counters_read_directly(counter->counters);
    const struct hl_raw_counts *first = hl_counters_start(counter->counters, cause)
                                            ? hl_counters_read(counter->counters, cause)
                                            : NULL;
    counter->open_count = first ? first->count : 0;
    return first != NULL;
}

struct hwlens_counter *hwlens_counter_open(const struct hwlens_counter_options *options,
                                           struct hwlens_error *error)
{
    struct hl_error cause;
    struct hwlens_counter_options given;
    struct hwlens_counter *counter = calloc(1, sizeof(*counter));
    if ((counter || hl_fail_memory(&cause)) &&
        hl_api_options(&given, sizeof(given), options, &cause) &&
        hl_cpu_load(&(struct hl_cpu_choice){0}, &counter->cpu, &counter->metrics.warnings,
                    &cause) &&
        plan(counter, &given, &cause) && start(counter, &cause))
        return counter;
    hwlens_counter_close(counter);
    return hl_api_null(error, &cause);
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
    hl_names_free(&counter->names);
    hl_array_free(&counter->regions);
    hl_arena_free(&counter->arena);
    free(counter);
}

static bool check_call(const struct hwlens_counter *counter, const char *name,
                       struct hl_error *cause)
{
    if (!hl_api_require(counter, "counter", cause) || !hl_api_require(name, "name", cause))
        return false;
    if (strnlen(name, LONGEST_NAME + 1) > LONGEST_NAME)
        return hl_fail(cause, HL_ERROR_LIMIT,
                       "the region's name is longer than the limit of %d bytes", LONGEST_NAME);
    return (*counter->is_unforked && pthread_equal(counter->owner, pthread_self())) ||
           hl_fail(cause, HL_ERROR_USAGE,
                   "this counter counts the thread that opened it; open one in each thread and "
                   "process");
}

static bool add_region(struct hwlens_counter *counter, const char *name, struct hl_error *cause)
{
    if (counter->regions.count == MOST_REGIONS)
        return hl_fail(cause, HL_ERROR_LIMIT, "a counter has at most %d regions", MOST_REGIONS);
    struct hl_raw_count *room =
        hl_arena_alloc(&counter->arena, 2 * counter->open_count + 1, sizeof(*room));
    return (room && hl_array_reserve(&counter->regions, 1) &&
            hl_names_add(&counter->names, name, strlen(name)) != HL_NO_NAME &&
            hl_array_push(
                &counter->regions,
                (struct region){.at_start = room, .totals = room + counter->open_count})) ||
           hl_fail_memory(cause);
}

/* The counters are read last here and first at the end, to count as little of this as can be. */
int hwlens_region_begin(struct hwlens_counter *counter, const char *name,
                        struct hwlens_error *error)
{
    struct hl_error cause;
    if (!check_call(counter, name, &cause))
        return hl_api_fail(error, &cause);
    uint32_t number = hl_names_find(&counter->names, name, strlen(name));
    if (number == HL_NO_NAME && !add_region(counter, name, &cause))
        return hl_api_fail(error, &cause);
    struct region *region =
        &counter->regions.items[number == HL_NO_NAME ? counter->regions.count - 1 : number];
    if (region->depth == 0) {
        region->start_time = hl_machine_now(counter->cpu.machine);
        const struct hl_raw_counts *now = hl_counters_read(counter->counters, &cause);
        if (!now)
            return hl_api_fail(error, &cause);
        for (size_t at = 0; at < now->count; at++)
            region->at_start[at] = now->items[at];
    }
    region->depth++;
    return HWLENS_OK;
}

int hwlens_region_end(struct hwlens_counter *counter, const char *name, struct hwlens_error *error)
{
    struct hl_error cause;
    const struct hl_raw_counts *now =
        check_call(counter, name, &cause) ? hl_counters_read(counter->counters, &cause) : NULL;
    if (!now)
        return hl_api_fail(error, &cause);
    uint32_t number = hl_names_find(&counter->names, name, strlen(name));
    struct region *region = number == HL_NO_NAME ? NULL : &counter->regions.items[number];
    if (!region || region->depth == 0) {
        hl_error_set(&cause, HL_ERROR_USAGE, HL_NO_POSITION, "the region '%s' has not begun", name);
        return hl_api_fail(error, &cause);
    }
    if (--region->depth > 0)
        return HWLENS_OK;
    region->calls++;
    region->elapsed += hl_machine_now(counter->cpu.machine) - region->start_time;
    hl_counters_add_growth(counter->counters, region->at_start, now->items, region->totals);
    return HWLENS_OK;
}

static bool add_rows(struct hl_table *table, const struct hwlens_counter *counter,
                     struct hl_evaluator *evaluator, struct hl_reading *readings, uint32_t number,
                     struct hl_error *cause)
{
    const struct region *region = &counter->regions.items[number];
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
        hl_table_set(table, row, last_column - 1, hl_text(hl_names_text(&counter->names, number)));
        hl_table_set(table, row, last_column, hl_unsigned(region->calls));
    }
    hl_results_warn(&results, &table->warnings);
    return true;
}

struct hwlens_table *hwlens_counter_results(struct hwlens_counter *counter,
                                            struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(counter, "counter", &cause))
        return hl_api_null(error, &cause);
    const struct hl_counter_list *list = hl_counters_list(counter->counters);
    struct hl_table *table = hl_result_table_new(0);
    hl_table_add_column(table, (struct hl_column){"region"});
    hl_table_add_column(table, (struct hl_column){"calls"});
    hl_table_add_warnings(table, &counter->metrics.warnings);
    hl_table_add_warnings(table, &counter->plan.warnings);
    hl_table_add_warnings(table, hl_counters_warnings(counter->counters));

    struct hl_reading *readings = calloc(list->count + 1, sizeof(*readings));
    struct hl_evaluator *evaluator =
        (table && readings) || hl_fail_memory(&cause)
            ? hl_evaluator_new(&counter->metrics.set, list->items, list->count, 0, &cause)
            : NULL;
    bool done = evaluator != NULL;
    for (uint32_t number = 0; done && number < counter->regions.count; number++)
        done = counter->regions.items[number].calls == 0 ||
               add_rows(table, counter, evaluator, readings, number, &cause);
    hl_evaluator_free(evaluator);
    free(readings);
    if (!done)
        hl_table_free(table);
    return hl_api_table(done ? hl_table_finish(table, &cause) : NULL, error, &cause);
}
