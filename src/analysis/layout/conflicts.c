#include "analysis/layout/conflicts.h"

enum { MOST_THREADS = 32, FEWEST_SAMPLES = 10, LEAST_PERCENT = 5 };

struct thread {
    struct hl_visitor sums;
    uint8_t *ops; /* for each member */
};

static int compare_threads(const void *left_pointer, const void *right_pointer)
{
    const struct thread *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(right->sums.cost, left->sums.cost);
    return order != 0 ? order : HL_COMPARE(left->sums.thread, right->sums.thread);
}

static void sum_threads(const struct hl_visits *visits, struct thread *threads)
{
    for (const struct hl_visit *visit = visits->items; visit < visits->items + visits->count;
         visit++) {
        for (size_t at = 0; at < visit->visitor_count; at++) {
            const struct hl_visitor *visitor = &visit->visitors[at];
            struct hl_visitor *sum = &threads[visitor->thread].sums;
            *sum = sum->samples == 0
                       ? *visitor
                       : (struct hl_visitor){visitor->thread, sum->samples + visitor->samples,
                                             sum->cost + visitor->cost,
                                             hl_times_join(sum->times, visitor->times),
                                             HL_MIN(sum->least_hash, visitor->least_hash)};
        }
    }
    hl_sort(threads, visits->thread_count, sizeof(*threads), compare_threads);
}

static void find_ops(const struct hl_type *type, const struct hl_visits *visits,
                     struct thread *thread)
{
    uint64_t used[HL_MOST_ORDERED_MEMBERS] = {0}, written[HL_MOST_ORDERED_MEMBERS] = {0};
    for (const struct hl_visit *visit = visits->items; visit < visits->items + visits->count;
         visit++) {
        uint64_t cost = 0;
        for (size_t at = 0; at < visit->visitor_count; at++)
            cost +=
                visit->visitors[at].thread == thread->sums.thread ? visit->visitors[at].cost : 0;
        for (size_t at = 0; at < visit->touch_count; at++) {
            const struct hl_touch *touch = &visit->touches[at];
            used[touch->member] += touch->is_certain ? cost : 0;
            written[touch->member] += touch->is_certain && touch->op & HL_OP_STORE ? cost : 0;
        }
    }
    uint64_t least = HL_MAX(thread->sums.cost * LEAST_PERCENT / 100, 1);
    for (size_t member = 0; member < type->declared_count; member++)
        thread->ops[member] =
            (used[member] >= least ? HL_OP_LOAD : 0) | (written[member] >= least ? HL_OP_STORE : 0);
}

static bool share_objects(const struct hl_visitor *one, const struct hl_visitor *other)
{
    return one->least_hash == other->least_hash && one->least_hash != UINT64_MAX &&
           hl_times_overlap(one->times, other->times);
}

static void add_pairs(const uint8_t *writer, const uint8_t *user, bool *pairs,
                      struct hl_conflicts *conflicts)
{
    size_t count = conflicts->member_count;
    for (size_t one = 0; one < count; one++) {
        conflicts->has_common_writes |= (writer[one] & user[one] & HL_OP_STORE) != 0;
        if (!(writer[one] & HL_OP_STORE) || user[one] & HL_OP_STORE)
            continue;
        for (size_t other = 0; other < count; other++) {
            /* A thread that reads the written member fetches its line anyway. */
            bool is_apart = user[one] ? user[other] & ~writer[other] & HL_OP_STORE : user[other];
            if (is_apart) {
                pairs[one * count + other] = pairs[other * count + one] = true;
                conflicts->pairs = pairs;
            }
        }
    }
}

static void find_shared_line(const struct hl_subject *subject, const struct hl_visits *visits,
                             struct hl_conflicts *conflicts)
{
    struct hl_extent used[HL_MOST_ORDERED_MEMBERS];
    bool is_written[HL_MOST_ORDERED_MEMBERS] = {0};
    for (size_t member = 0; member < conflicts->member_count; member++)
        used[member] = (struct hl_extent){UINT64_MAX, 0};
    for (const struct hl_visit *visit = visits->items; visit < visits->items + visits->count;
         visit++) {
        for (const struct hl_touch *touch = visit->touches;
             touch < visit->touches + visit->touch_count; touch++) {
            struct hl_extent *sum = &used[touch->member];
            if (touch->is_anywhere)
                continue;
            *sum = (struct hl_extent){HL_MIN(sum->first, touch->extent.first),
                                      HL_MAX(sum->last, touch->extent.last)};
            is_written[touch->member] |= touch->op & HL_OP_STORE;
        }
    }
    for (size_t one = 0; one < conflicts->member_count; one++) {
        for (size_t other = 0; is_written[one] && other < conflicts->member_count; other++) {
            if (!hl_members_conflict(conflicts, one, other) || used[other].first == UINT64_MAX)
                continue;
            uint64_t lower = HL_MIN(used[one].last, used[other].last);
            uint64_t upper = HL_MAX(used[one].first, used[other].first);
            if (hl_same_line_share(lower, upper, subject->starts) > 0) {
                conflicts->has_shared_line = true;
                conflicts->written = one;
                conflicts->used = other;
                return;
            }
        }
    }
}

bool hl_conflicts_find(const struct hl_subject *subject, const struct hl_visits *visits,
                       struct hl_arena *arena, struct hl_conflicts *conflicts)
{
    size_t members = subject->type->declared_count;
    *conflicts = (struct hl_conflicts){.member_count = members};
    if (visits->thread_count < 2)
        return true;
    struct thread *threads = hl_arena_alloc(arena, visits->thread_count, sizeof(*threads));
    uint8_t *ops = hl_arena_alloc(arena, MOST_THREADS, members);
    bool *pairs = hl_arena_alloc(arena, members * members, sizeof(*pairs));
    if (!threads || !ops || !pairs)
        return false;
    sum_threads(visits, threads);
    for (size_t one = 0; one < HL_MIN(visits->thread_count, MOST_THREADS) &&
                         threads[one].sums.samples >= FEWEST_SAMPLES;
         one++) {
        threads[one].ops = ops + one * members;
        find_ops(subject->type, visits, &threads[one]);
        for (size_t other = 0; other < one; other++) {
            if (!share_objects(&threads[one].sums, &threads[other].sums))
                continue;
            add_pairs(threads[one].ops, threads[other].ops, pairs, conflicts);
            add_pairs(threads[other].ops, threads[one].ops, pairs, conflicts);
        }
    }
    find_shared_line(subject, visits, conflicts);
    return true;
}
