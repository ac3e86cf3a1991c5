#include "analysis/layout/visits.h"

enum {
    MOST_VISITS = 1024,
    MAIN_VISITS = 8, /* the costliest, for which other functions are searched too */
    MOST_UNROLLING = 32,
    CHEAPEST_MISS = 10, /* times the cost of a hit */
    /* Fields are hot from these percentages of the type's cost. */
    HOT_BESIDE_COSTLIEST = 1,
    HOT_AT_OTHER_TIMES = 5,
    COSTLIEST_SET_UP = 25,
    LEAST_FOR_CALLERS = 15,
};

/* Each event counts by its number of samples, since their weights have different units. */
static uint64_t cost_of(const struct hl_scan *scan, const struct hl_record_use *use)
{
    const struct hl_event_totals *event = &scan->totals.events[use->event];
    const double precision = 1024;
    return (uint64_t)(precision * (double)event->samples * (double)use->weight /
                      (double)HL_MAX(event->weight, 1));
}

static int compare_sites(const struct hl_placed_use *left, const struct hl_placed_use *right)
{
    const struct hl_record_use *one = left->use, *other = right->use;
    const uint64_t keys[][2] = {
        {left->offset, right->offset},
        {one->instruction ? one->instruction->address : 0,
         other->instruction ? other->instruction->address : 0},
        {left->is_member, right->is_member},
        {one->op, other->op},
        {one->width.size, other->width.size},
        {one->is_indexed, other->is_indexed},
    };
    for (size_t at = 0; at < HL_COUNT(keys); at++) {
        if (keys[at][0] != keys[at][1])
            return HL_COMPARE(keys[at][0], keys[at][1]);
    }
    return one->binary == other->binary
               ? 0
               : strcmp(hl_object_path(one->binary), hl_object_path(other->binary));
}

static int compare_uses(const void *left_pointer, const void *right_pointer)
{
    const struct hl_placed_use *left = left_pointer, *right = right_pointer;
    int order = compare_sites(left, right);
    order = order != 0 ? order : HL_COMPARE(right->use->samples, left->use->samples);
    order = order != 0 ? order : HL_COMPARE(left->use->times.first, right->use->times.first);
    return order != 0 ? order : HL_COMPARE(left->use->tid, right->use->tid);
}

static int compare_visits(const void *left_pointer, const void *right_pointer)
{
    const struct hl_visit *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(right->cost, left->cost);
    return order != 0 ? order : compare_sites(&left->sampled, &right->sampled);
}

struct gathering {
    const struct hl_scan *scan;
    struct hl_visits *visits;
    struct hl_visitor *next_visitor;
    struct hl_map threads, costs;
};

/* Uses come site by site. */
static bool add_use(struct gathering *gathering, const struct hl_placed_use *placed)
{
    const struct hl_record_use *use = placed->use;
    struct hl_visits *visits = gathering->visits;
    const void *thread = hl_map_insert(&gathering->threads, &(uint64_t){use->tid}, NULL);
    uint64_t *sum =
        hl_map_insert(&gathering->costs, &(uint64_t){(uintptr_t)use->instruction}, NULL);
    if (!thread || !sum)
        return false;
    if (visits->count == 0 || compare_sites(placed, &visits->items[visits->count - 1].sampled) != 0)
        visits->items[visits->count++] =
            (struct hl_visit){*placed, .visitors = gathering->next_visitor, .times = use->times};
    struct hl_visit *visit = &visits->items[visits->count - 1];
    uint64_t cost = cost_of(gathering->scan, use);
    *gathering->next_visitor++ =
        (struct hl_visitor){(uint32_t)hl_map_index_of(&gathering->threads, thread), use->samples,
                            cost, use->times, use->least_hash};
    visit->visitor_count++;
    visit->cost += cost;
    visit->times = hl_times_join(visit->times, use->times);
    *sum += cost;
    visits->cost += cost;
    visits->samples += use->samples;
    visits->in_arrays += placed->is_member ? 0 : use->in_arrays;
    return true;
}

static bool steps_through_elements(const struct hl_record_use *use, uint64_t size)
{
    uint64_t step = use->instruction ? (uint64_t)llabs(use->instruction->context.step) : 0;
    return step != 0 && size != 0 && step % size == 0 && step / size <= MOST_UNROLLING;
}

/* It only stores, and is over before the main work, or starts after it. */
static bool only_sets_up(const struct hl_visit *visit, uint64_t all_cost)
{
    return !visit->is_concurrent && visit->cost * 100 < all_cost * COSTLIEST_SET_UP &&
           hl_visit_op(visit, (struct hl_bit_extent){0, UINT64_MAX}, true) ==
               (HL_ANY_USE | HL_OP_STORE);
}

static bool describe_visits(const struct hl_subject *subject, const struct hl_map *costs,
                            struct hl_arena *arena, struct hl_visits *visits)
{
    size_t kept = 0;
    for (size_t at = 0; at < HL_MIN(visits->count, MOST_VISITS); at++) {
        struct hl_visit visit = visits->items[at];
        struct hl_touches touches;
        struct hl_touch_request request = {subject,
                                           visit.sampled,
                                           visit.cost,
                                           costs,
                                           .follows_calls = at < MAIN_VISITS,
                                           .searches_callers = visit.cost * 100 >=
                                                               visits->cost * LEAST_FOR_CALLERS};
        bool is_blind = !hl_touches_find(&request, &touches);
        if (touches.count == 0)
            continue;
        visit.touch_count = touches.count;
        visit.touches = hl_arena_copy(arena, touches.items, touches.count * sizeof(*touches.items));
        if (!visit.touches)
            return false;
        visit.is_sweep = !visit.sampled.is_member &&
                         steps_through_elements(visit.sampled.use, subject->type->size);
        visit.is_concurrent = kept == 0 || hl_times_overlap(visit.times, visits->items[0].times);
        if (only_sets_up(&visit, visits->cost))
            continue;
        visits->blind_cost += is_blind ? visit.cost : 0;
        visits->items[kept++] = visit;
    }
    visits->count = kept;
    visits->data = kept > 0 ? visits->items[0].sampled.use->data : NULL;
    return true;
}

/*
 * A distant caller, or a function called through a pointer, finds the object's line in the cache.
 * It has few samples even if it runs in each visit, so one is evidence enough.
 */
static bool add_cached_neighbours(const struct hl_subject *subject, const struct hl_visits *visits,
                                  struct hl_visit *visit, struct hl_arena *arena)
{
    struct hl_touches touches = {.count = visit->touch_count};
    memcpy(touches.items, visit->touches, touches.count * sizeof(*touches.items));
    for (const struct hl_visit *other = visit + 1; other < visits->items + visits->count; other++) {
        bool is_cheap = other->cost * CHEAPEST_MISS < visit->cost;
        for (size_t at = 0;
             is_cheap && hl_times_overlap(other->times, visit->times) && at < other->touch_count;
             at++)
            hl_touches_add_hidden(&touches, other->touches[at], subject->starts);
    }
    visit->touch_count = touches.count;
    visit->touches = hl_arena_copy(arena, touches.items, touches.count * sizeof(*touches.items));
    return visit->touches != NULL;
}

bool hl_visits_find(const struct hl_scan *scan, const struct hl_subject *subject,
                    struct hl_arena *arena, struct hl_visits *visits)
{
    size_t count = subject->uses.count;
    *visits = (struct hl_visits){hl_arena_alloc(arena, count + 1, sizeof(*visits->items))};
    struct gathering gathering = {scan, visits,
                                  hl_arena_alloc(arena, count + 1, sizeof(struct hl_visitor)),
                                  hl_map_make(1, 0), hl_map_make(1, sizeof(uint64_t))};
    bool done = visits->items && gathering.next_visitor;
    hl_array_sort(&subject->uses, compare_uses);
    for (size_t at = 0; done && at < count; at++)
        done =
            subject->uses.items[at].use->is_fault || add_use(&gathering, &subject->uses.items[at]);
    hl_sort(visits->items, visits->count, sizeof(*visits->items), compare_visits);
    visits->thread_count = gathering.threads.count;
    done = done && describe_visits(subject, &gathering.costs, arena, visits);
    for (size_t at = 0; done && at < HL_MIN(visits->count, MAIN_VISITS); at++)
        done = add_cached_neighbours(subject, visits, &visits->items[at], arena);
    hl_map_free(&gathering.threads);
    hl_map_free(&gathering.costs);
    return done;
}

unsigned hl_visit_op(const struct hl_visit *visit, struct hl_bit_extent bits, bool only_certain)
{
    unsigned op = 0;
    for (size_t at = 0; at < visit->touch_count; at++) {
        const struct hl_touch *touch = &visit->touches[at];
        if (hl_bits_overlap(touch->bits, bits) && touch->is_certain >= only_certain)
            op |= HL_ANY_USE | touch->op;
    }
    return op;
}

unsigned hl_hot_op(const struct hl_visits *visits, struct hl_bit_extent bits)
{
    static const unsigned ops[] = {HL_ANY_USE, HL_OP_LOAD, HL_OP_STORE};
    uint64_t heat[HL_COUNT(ops)] = {0};
    for (size_t at = 0; at < visits->count; at++) {
        const struct hl_visit *visit = &visits->items[at];
        unsigned op = hl_visit_op(visit, bits, false);
        uint64_t added =
            visit->cost * 100 / (visit->is_concurrent ? HOT_BESIDE_COSTLIEST : HOT_AT_OTHER_TIMES);
        for (size_t kind = 0; kind < HL_COUNT(ops); kind++)
            heat[kind] += op & ops[kind] ? added : 0;
    }
    unsigned hot = 0;
    for (size_t kind = 0; kind < HL_COUNT(ops); kind++)
        hot |= heat[kind] > 0 && heat[kind] >= visits->cost ? ops[kind] : 0;
    return hot;
}

double hl_visit_lines(const struct hl_visit *visit, const struct hl_type *type,
                      const uint64_t *offsets, uint64_t size, struct hl_starts starts)
{
    struct hl_extent extents[HL_MOST_TOUCHES];
    size_t count = 0;
    double anywhere = 0;
    for (size_t at = 0; at < visit->touch_count; at++) {
        const struct hl_touch *touch = &visit->touches[at];
        if (offsets[touch->member] == HL_NO_OFFSET)
            continue;
        uint64_t shift = offsets[touch->member] - type->declared[touch->member].offset;
        if (touch->is_anywhere)
            anywhere++;
        else
            extents[count++] =
                (struct hl_extent){touch->extent.first + shift, touch->extent.last + shift};
    }
    return anywhere + hl_lines_touched(extents, count, starts, visit->is_sweep ? size : 0);
}
