#include "count/thread_marks.h"

#include <string.h>

#include "count/open.h"
#include "count/state.h"

static struct hl_marking_thread *find_thread(const struct hl_thread_marks *marks, pid_t tid)
{
    const size_t *index =
        marks->threads.count > 0 ? hl_map_find(&marks->by_tid, &(uint64_t){(uint32_t)tid}) : NULL;
    return index ? &marks->threads.items[*index] : NULL;
}

static struct hl_marking_thread *add_thread(struct hl_thread_marks *marks, pid_t tid,
                                            const char *label)
{
    if (marks->by_tid.key_words == 0)
        marks->by_tid = hl_map_make(1, sizeof(size_t));
    size_t width = marks->model->open.count;
    struct hl_raw_count *room = hl_arena_alloc(&marks->arena, 2 * width + 1, sizeof(*room));
    struct hl_marking_thread thread = {tid, hl_arena_string(&marks->arena, label)};
    size_t *index = room && thread.label && hl_array_reserve(&marks->threads, 1)
                        ? hl_map_insert(&marks->by_tid, &(uint64_t){(uint32_t)tid}, NULL)
                        : NULL;
    if (!index)
        return NULL;
    thread.in_any = (struct hl_counted_region){.at_start = room, .totals = room + width};
    *index = marks->threads.count++;
    marks->threads.items[*index] = thread;
    return &marks->threads.items[*index];
}

/* A region's totals have a place for each open event of the model. */
static bool check_same_events(const struct hl_counters *own, const struct hl_counters *model,
                              struct hl_error *error)
{
    bool same = own->open.count == model->open.count;
    for (size_t i = 0; same && i < own->open.count; i++)
        same = own->open.items[i].counter == model->open.items[i].counter;
    return same ||
           hl_fail(error, HL_ERROR_UNSUPPORTED, "the kernel refused a thread some of the events");
}

static struct hl_marking_thread *start_counting(struct hl_thread_marks *marks, pid_t tid,
                                                struct hl_error *error)
{
    const struct hl_counters *model = marks->model;
    struct hl_target target = {HL_BREAKDOWN_THREAD};
    struct hl_marking_thread *thread = NULL;
    struct hl_counters *own = hl_counters_new(model->machine, model->plan,
                                              model->flags & ~(unsigned)HL_COUNT_ONLY_TIME, error);
    if (own && hl_target_add_thread(&target, model->machine, tid, error) &&
        hl_counters_open(own, &target, HL_EVERY_PASS, error) &&
        check_same_events(own, model, error) && hl_counters_start(own, error) &&
        !(thread = find_thread(marks, tid)) &&
        !(thread = add_thread(marks, tid, target.scopes.items[0].label)))
        hl_error_set_memory(error);
    hl_target_free(&target);
    if (thread)
        thread->regions.counters = own;
    else
        hl_counters_free(own);
    return thread;
}

static void stop_counting(const struct hl_thread_marks *marks, struct hl_marking_thread *thread)
{
    if (thread->regions.counters != marks->model)
        hl_counters_free(thread->regions.counters);
    thread->regions.counters = marks->model;
    thread->in_any.start_time = 0;
    memset(thread->in_any.at_start, 0, marks->model->open.count * sizeof(*thread->in_any.at_start));
}

/* The thread's counters run just while it is in a region, and the end has read them. */
static void add_up_to_end(struct hl_marking_thread *thread)
{
    const struct hl_counters *counters = thread->regions.counters;
    struct hl_counted_region *in_any = &thread->in_any;
    uint64_t now = hl_counters_time(counters);
    in_any->elapsed += now - in_any->start_time;
    in_any->start_time = now;
    hl_counters_add_growth(counters, in_any->at_start, counters->tallies.items, in_any->totals);
    for (size_t at = 0; at < counters->tallies.count; at++)
        in_any->at_start[at] = counters->tallies.items[at];
    in_any->ends++;
}

bool hl_thread_marks_apply(struct hl_thread_marks *marks, const struct hl_mark *mark,
                           struct hl_error *error)
{
    struct hl_marking_thread *thread = find_thread(marks, mark->thread);
    bool is_known = thread && hl_regions_find(&thread->regions, mark->name);
    if (mark->is_end && !is_known)
        return hl_fail(error, HL_ERROR_USAGE, "the region '%.200s' has not begun in that thread",
                       mark->name);
    if (!is_known && marks->region_count == HL_MOST_REGIONS)
        return hl_fail(error, HL_ERROR_LIMIT, "all threads together have at most %d regions",
                       HL_MOST_REGIONS);
    if (!mark->is_end && (!thread || thread->depth == 0) &&
        !(thread = start_counting(marks, mark->thread, error)))
        return false;

    bool applied =
        (mark->is_end ? hl_region_end : hl_region_begin)(&thread->regions, mark->name, error);
    if (applied) {
        thread->depth = mark->is_end ? thread->depth - 1 : thread->depth + 1;
        marks->region_count += !is_known;
    }
    if (applied && mark->is_end)
        add_up_to_end(thread);
    if (thread->depth == 0)
        stop_counting(marks, thread);
    return applied;
}

void hl_thread_marks_free(struct hl_thread_marks *marks)
{
    for (size_t at = 0; at < marks->threads.count; at++) {
        stop_counting(marks, &marks->threads.items[at]);
        hl_regions_free(&marks->threads.items[at].regions);
    }
    hl_array_free(&marks->threads);
    hl_map_free(&marks->by_tid);
    hl_arena_free(&marks->arena);
}
