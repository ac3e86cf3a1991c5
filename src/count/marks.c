#include "count/marks.h"

#include <string.h>

#include "count/state.h"
#include "count/tool_events.h"

/* A pair of marks adds up to a tenth of a millisecond to its region. */
enum { SHORTEST_EXACT_NANOSECONDS = 1000000 };

bool hl_marks_begin_run(struct hl_marks *marks, struct hl_counters *counters,
                        struct hl_error *error)
{
    marks->current = (struct hl_regions){counters};
    marks->of_threads = (struct hl_thread_marks){counters};
    marks->has_had_mark = false;
    marks->process = 0;
    if (hl_mark_listener_open(&marks->listener, error))
        return true;
    hl_mark_listener_close(&marks->listener);
    return false;
}

/* Every region counts every thread, which misleads when threads are at different work. */
static void check_overlap(struct hl_marks *marks, const struct hl_mark *mark,
                          struct hl_warnings *warnings)
{
    const struct hl_regions *regions = &marks->current;
    uint32_t number = hl_names_find(&regions->names, mark->name, strlen(mark->name));
    if (marks->process != 0 && marks->process != mark->process)
        hl_warn(warnings, "several processes mark regions; a region counts all of them, for as "
                          "long as any is inside it; --per-thread tells them apart");
    marks->process = mark->process;
    if (!mark->is_end) {
        marks->last_begun = number;
        marks->last_beginner = mark->thread;
    } else if (number != marks->last_begun && mark->thread != marks->last_beginner &&
               regions->list.items[marks->last_begun].depth > 0) {
        hl_warn(warnings,
                "threads were in different regions at once; a region counts every "
                "thread, so each has some of the others' work; --per-thread tells them apart");
    }
}

static bool apply(struct hl_marks *marks, const struct hl_mark *mark, struct hl_error *error)
{
    if (!*mark->name)
        return hl_fail(error, HL_ERROR_USAGE, "the region has no name");
    if (!marks->by_thread)
        return (mark->is_end ? hl_region_end : hl_region_begin)(&marks->current, mark->name, error);
    if (!hl_mark_listener_shares_ids(&marks->listener, mark))
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "--per-thread cannot find a thread of another PID namespace");
    return hl_thread_marks_apply(&marks->of_threads, mark, error);
}

bool hl_marks_serve(struct hl_marks *marks, struct hl_warnings *warnings, struct hl_error *error)
{
    struct hl_mark mark;
    if (!hl_mark_listener_take(&marks->listener, &mark))
        return true;
    marks->has_had_mark = true;
    bool applied = apply(marks, &mark, error);
    hl_mark_listener_release(&marks->listener);
    if (!applied && error->kind == HL_ERROR_MEMORY)
        return false;
    if (!applied)
        hl_warn(warnings, "a mark is ignored: %s", error->message);
    else if (!marks->by_thread)
        check_overlap(marks, &mark, warnings);
    return true;
}

static struct hl_marked_region *find_or_add(struct hl_marks *marks, const char *name,
                                            size_t reading_count)
{
    uint32_t number = hl_names_add(&marks->names, name, strlen(name));
    if (number == marks->regions.count) {
        struct hl_marked_region region = {
            .counts = hl_arena_alloc(&marks->arena, reading_count + 1, sizeof(*region.counts))};
        if (!region.counts || !hl_array_push(&marks->regions, region))
            return NULL;
    }
    return number == HL_NO_NAME ? NULL : &marks->regions.items[number];
}

static bool add_region(struct hl_marks *marks, const char *name,
                       const struct hl_counted_region *counted,
                       const struct hl_metric_context *context, struct hl_reading *readings)
{
    const struct hl_counters *counters = marks->current.counters;
    size_t width = counters->list.count, reading_count = counters->scope_count * width;
    struct hl_marked_region *region = find_or_add(marks, name, reading_count);
    if (!region)
        return false;

    struct hl_occasion occasion = hl_occasion_make();
    occasion.elapsed = (double)counted->elapsed / 1e9;
    hl_counters_sum(counters, NULL, counted->totals, readings);
    if (counted->elapsed == 0)
        hl_readings_set_disabled(readings, reading_count);
    for (size_t scope = 0; scope < counters->scope_count; scope++)
        hl_set_tool_readings(counters, context, &occasion, readings + scope * width);
    for (size_t i = 0; i < reading_count; i++)
        hl_mean_add(&region->counts[i], &readings[i]);
    struct hl_reading calls = hl_reading_make(counted->ends, counted->elapsed, counted->elapsed, 1);
    hl_mean_add(&region->calls, &calls);
    hl_mean_add(&region->elapsed, &(struct hl_reading){HL_READING_COUNTED, occasion.elapsed});
    return true;
}

/* A region that has ended, of one thread or of all. */
struct ended_region {
    uint32_t name; /* numbered in the order of their first use */
    const struct hl_marking_thread *thread;
    const struct hl_counted_region *counted;
};

struct ended_regions {
    HL_ARRAY(struct ended_region) list;
    struct hl_names names;
};

static bool list_ended(struct ended_regions *ended, const struct hl_regions *regions,
                       const struct hl_marking_thread *thread, struct hl_warnings *warnings)
{
    hl_regions_warn_of_open(regions, warnings);
    for (uint32_t number = 0; number < regions->list.count; number++) {
        const struct hl_counted_region *counted = &regions->list.items[number];
        const char *name = hl_names_text(&regions->names, number);
        struct ended_region region = {hl_names_add(&ended->names, name, strlen(name)), thread,
                                      counted};
        if (region.name == HL_NO_NAME ||
            (counted->outermost_ends > 0 && !hl_array_push(&ended->list, region)))
            return false;
        if (counted->elapsed > 0 && counted->elapsed / counted->ends < SHORTEST_EXACT_NANOSECONDS)
            hl_warn(warnings,
                    "the region '%.200s' takes under a millisecond a call, so the marks' own cost "
                    "shows in its counts",
                    name);
    }
    return true;
}

static int compare_ended(const void *left_item, const void *right_item)
{
    const struct ended_region *left = left_item, *right = right_item;
    return left->name != right->name || !left->thread
               ? HL_COMPARE(left->name, right->name)
               : HL_COMPARE(left->thread->tid, right->thread->tid);
}

/* Regions may nest, so their sum is no total. */
static bool add_thread_totals(struct hl_marks *marks, const struct hl_metric_context *context,
                              struct hl_reading *readings)
{
    for (size_t at = 0; at < marks->of_threads.threads.count; at++) {
        const struct hl_marking_thread *thread = &marks->of_threads.threads.items[at];
        const char *scope = hl_arena_format(&marks->arena, HL_WHOLE_RUN_SCOPE "/%s", thread->label);
        if (thread->in_any.ends > 0 &&
            !(scope && add_region(marks, scope, &thread->in_any, context, readings)))
            return false;
    }
    return true;
}

bool hl_marks_add_run(struct hl_marks *marks, const struct hl_metric_context *context,
                      struct hl_reading *readings, struct hl_warnings *warnings)
{
    struct ended_regions ended = {0};
    bool added = add_thread_totals(marks, context, readings) &&
                 list_ended(&ended, &marks->current, NULL, warnings);
    for (size_t at = 0; added && at < marks->of_threads.threads.count; at++) {
        const struct hl_marking_thread *thread = &marks->of_threads.threads.items[at];
        added = list_ended(&ended, &thread->regions, thread, warnings);
    }
    if (!marks->has_had_mark)
        hl_warn(warnings, "the command marked no region; it must call hwlens_mark_begin and "
                          "hwlens_mark_end, with " HL_MARKS_VARIABLE
                          " in its environment and in this network namespace");
    struct hl_buffer scope = {0};
    hl_array_sort(&ended.list, compare_ended);
    for (size_t at = 0; added && at < ended.list.count; at++) {
        const struct ended_region *region = &ended.list.items[at];
        scope.size = 0;
        hl_buffer_format(&scope, HL_REGION_SCOPE "%s", hl_names_text(&ended.names, region->name));
        if (region->thread)
            hl_buffer_format(&scope, "/%s", region->thread->label);
        added = !scope.failed &&
                add_region(marks, hl_buffer_string(&scope), region->counted, context, readings);
    }
    hl_buffer_free(&scope);
    hl_array_free(&ended.list);
    hl_names_free(&ended.names);
    return added;
}

void hl_marks_end_run(struct hl_marks *marks)
{
    hl_mark_listener_close(&marks->listener);
    hl_thread_marks_free(&marks->of_threads);
    hl_regions_free(&marks->current);
}

void hl_marks_free(struct hl_marks *marks)
{
    hl_names_free(&marks->names);
    hl_array_free(&marks->regions);
    hl_arena_free(&marks->arena);
}
