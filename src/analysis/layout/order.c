#include "analysis/layout/order.h"

enum {
    MOST_WEIGHED_VISITS = 64,
    MOST_GROUPING_VISITS = 64,
    MOST_LEAD_INS = 32,
    MALLOC_ALIGNMENT = 16
};

/* Functions that are called one after another may visit the same object, which no sample shows. */
static const double weight_of_lines_in_use = 0.3;
/* These only settle ties. */
static const double weight_of_size = 0.01, weight_of_first_start = 0.02;

static double mean_lines(const struct hl_type *type, const struct hl_visits *visits,
                         const uint64_t *offsets, uint64_t size, struct hl_starts starts)
{
    double lines = 0, cost = 0;
    for (size_t at = 0; at < HL_MIN(visits->count, MOST_WEIGHED_VISITS); at++) {
        const struct hl_visit *visit = &visits->items[at];
        lines += (double)visit->cost * hl_visit_lines(visit, type, offsets, size, starts);
        cost += (double)visit->cost;
    }
    return cost > 0 ? lines / cost : 0;
}

double hl_present_lines(const struct hl_type *type, const struct hl_visits *visits,
                        struct hl_starts starts)
{
    uint64_t offsets[HL_MOST_ORDERED_MEMBERS];
    for (size_t at = 0; at < type->declared_count; at++)
        offsets[at] = type->declared[at].offset;
    return mean_lines(type, visits, offsets, type->size, starts);
}

/* What the candidates are made from and judged by. */
struct search {
    const struct hl_order_problem *problem;
    const struct hl_member *members;
    struct hl_member_order hot, cold; /* without those that stay put or have no size */
    struct hl_touches in_use;
};

static void start_search(struct search *search, const struct hl_order_problem *problem)
{
    const struct hl_record_frame *frame = problem->frame;
    *search = (struct search){problem, frame->type->declared};
    for (size_t at = frame->pinned; at + frame->has_tail < frame->fields.count; at++) {
        uint16_t member = frame->fields.items[at];
        struct hl_member_order *list = problem->is_hot[member] ? &search->hot : &search->cold;
        if (search->members[member].size > 0)
            list->items[list->count++] = member;
    }
    for (size_t number = 0; number < problem->visits->count; number++) {
        const struct hl_visit *visit = &problem->visits->items[number];
        for (size_t at = 0; visit->is_concurrent && at < visit->touch_count; at++) {
            struct hl_touch touch = visit->touches[at];
            touch.is_certain = true;
            if (problem->is_hot[touch.member] && !touch.is_anywhere)
                hl_touches_add(&search->in_use, touch);
        }
    }
}

static void judge(const struct search *search, struct hl_order *order)
{
    const struct hl_order_problem *problem = search->problem;
    const struct hl_type *type = problem->frame->type;
    struct hl_starts starts = problem->starts;
    if (order->size != type->size && (problem->is_element || starts.step > MALLOC_ALIGNMENT))
        starts = hl_starts_resized(starts, order->size);
    struct hl_visit all = {.touches = search->in_use.items, .touch_count = search->in_use.count};
    order->lines = mean_lines(type, problem->visits, order->packing.offsets, order->size, starts);
    order->lines_in_use = hl_visit_lines(&all, type, order->packing.offsets, order->size, starts);
}

void hl_order_present(const struct hl_order_problem *problem, struct hl_order *order)
{
    const struct hl_record_frame *frame = problem->frame;
    struct search search;
    start_search(&search, problem);
    hl_packing_start(&order->packing, frame);
    for (size_t at = frame->pinned; at < frame->fields.count; at++)
        hl_packing_add(&order->packing, frame->fields.items[at]);
    order->size = frame->type->size;
    judge(&search, order);
}

/* Stable. `ranks` has one for each member. */
static void sort_by_rank(struct hl_member_order *list, const uint64_t *ranks)
{
    for (size_t next = 1; next < list->count; next++) {
        uint16_t moved = list->items[next];
        size_t at = next;
        for (; at > 0 && ranks[list->items[at - 1]] < ranks[moved]; at--)
            list->items[at] = list->items[at - 1];
        list->items[at] = moved;
    }
}

static void sort_by_alignment(const struct search *search, struct hl_member_order *list)
{
    uint64_t ranks[HL_MOST_ORDERED_MEMBERS];
    for (size_t at = 0; at < list->count; at++) {
        const struct hl_member *member = &search->members[list->items[at]];
        ranks[list->items[at]] = member->bits ? 0 : member->alignment;
    }
    sort_by_rank(list, ranks);
}

/*
 * Sorts by the set of visits that use a field, read as a Gray code: fields that two visits share
 * then lie between those of each alone. Large members, which visits use only part of, come last.
 */
static void sort_by_visits(const struct search *search, struct hl_member_order *list)
{
    const struct hl_order_problem *problem = search->problem;
    uint64_t ranks[HL_MOST_ORDERED_MEMBERS] = {0};
    for (size_t number = 0; number < HL_MIN(problem->visits->count, MOST_GROUPING_VISITS);
         number++) {
        const struct hl_visit *visit = &problem->visits->items[number];
        for (size_t at = 0; at < visit->touch_count; at++) {
            if (!visit->touches[at].is_anywhere)
                ranks[visit->touches[at].member] |= UINT64_C(1) << (63 - number);
        }
    }
    uint64_t is_small[HL_MOST_ORDERED_MEMBERS];
    for (size_t at = 0; at < list->count; at++) {
        size_t member = list->items[at];
        for (unsigned shift = 1; shift < 64; shift *= 2)
            ranks[member] ^= ranks[member] >> shift;
        is_small[member] = search->members[member].size < problem->starts.line;
    }
    sort_by_rank(list, ranks);
    sort_by_rank(list, is_small);
}

/* Later members of the list, and then cold ones, fill the holes. */
static void add_all(const struct search *search, struct hl_packing *packing,
                    const struct hl_member_order *list)
{
    for (size_t at = 0; at < list->count; at++) {
        if (hl_packing_has(packing, list->items[at]))
            continue;
        uint64_t bit = hl_packing_next(packing, list->items[at]);
        hl_packing_fill(packing, list, bit);
        hl_packing_fill(packing, &search->cold, bit);
        hl_packing_add(packing, list->items[at]);
    }
}

/* Go pads after a last field of no size, so these come first. */
static void start_candidate(const struct search *search, struct hl_packing *packing)
{
    const struct hl_record_frame *frame = search->problem->frame;
    hl_packing_start(packing, frame);
    for (size_t at = frame->pinned; at + frame->has_tail < frame->fields.count; at++) {
        if (search->members[frame->fields.items[at]].size == 0)
            hl_packing_add(packing, frame->fields.items[at]);
    }
}

static void end_candidate(const struct search *search, struct hl_order *order)
{
    const struct hl_record_frame *frame = search->problem->frame;
    if (frame->has_tail && frame->pinned < frame->fields.count)
        hl_packing_add(&order->packing, frame->fields.items[frame->fields.count - 1]);
    order->size = hl_packing_size(&order->packing);
}

static double score_of(const struct search *search, const struct hl_order *order)
{
    const struct hl_type *type = search->problem->frame->type;
    struct hl_starts first = search->problem->starts;
    first.step = first.line;
    struct hl_visit all = {.touches = search->in_use.items, .touch_count = search->in_use.count};
    return order->lines + weight_of_lines_in_use * order->lines_in_use +
           weight_of_first_start * hl_visit_lines(&all, type, order->packing.offsets, 0, first) +
           weight_of_size * (double)order->size / (double)type->size;
}

static bool keeps_conflicts_apart(const struct search *search, const struct hl_packing *packing)
{
    const struct hl_order_problem *problem = search->problem;
    size_t count = problem->conflicts->pairs ? problem->conflicts->member_count : 0;
    for (size_t one = 0; one < count; one++) {
        uint64_t clear =
            hl_next_line(packing->offsets[one] + search->members[one].size - 1, problem->starts);
        for (size_t other = 0; other < count; other++) {
            if (hl_members_conflict(problem->conflicts, one, other) &&
                packing->offsets[other] >= packing->offsets[one] && packing->offsets[other] < clear)
                return false;
        }
    }
    return true;
}

static void keep_if_best(const struct search *search, struct hl_order *order, struct hl_order *best)
{
    if (order->size == 0 || order->size > search->problem->frame->type->size ||
        !keeps_conflicts_apart(search, &order->packing))
        return;
    judge(search, order);
    if (best->size == 0 || score_of(search, order) < score_of(search, best))
        *best = *order;
}

/* Completes a packing with the hot fields and then the cold. */
static void try_after(const struct search *search, const struct hl_packing *lead_in,
                      struct hl_order *best)
{
    const struct hl_record_frame *frame = search->problem->frame;
    struct hl_member_order tight = search->cold;
    sort_by_alignment(search, &tight);
    const struct hl_member_order *tails[] = {&search->cold, &tight};
    for (size_t at = 0; at < HL_COUNT(tails); at++) {
        struct hl_order order = {*lead_in};
        add_all(search, &order.packing, &search->hot);
        add_all(search, &order.packing, tails[at]);
        end_candidate(search, &order);
        keep_if_best(search, &order, best);
        /* A smaller size could move later elements off the start of their lines. */
        if (order.size != 0 && order.size < frame->type->size && !frame->has_tail) {
            hl_packing_pad(&order.packing, frame->type->size);
            order.size = hl_packing_size(&order.packing);
            keep_if_best(search, &order, best);
        }
    }
}

static void try_lead_ins(const struct search *search, struct hl_order *best)
{
    struct hl_starts starts = search->problem->starts;
    struct hl_packing packing;
    start_candidate(search, &packing);
    try_after(search, &packing, best);

    uint64_t boundary =
        hl_round_up(hl_packing_bytes(&packing) + starts.first, starts.step) - starts.first;
    for (size_t tried = 0; tried < MOST_LEAD_INS && boundary < search->problem->frame->type->size;
         tried++, boundary += starts.step) {
        start_candidate(search, &packing);
        hl_packing_fill(&packing, &search->cold, 8 * boundary);
        try_after(search, &packing, best);
    }
    start_candidate(search, &packing);
    for (size_t at = 0; at < search->cold.count; at++) {
        hl_packing_add(&packing, search->cold.items[at]);
        if (at < MOST_LEAD_INS || at + 1 == search->cold.count)
            try_after(search, &packing, best);
    }
}

bool hl_order_best(const struct hl_order_problem *problem, struct hl_order *order)
{
    struct search search;
    start_search(&search, problem);
    order->size = 0;
    sort_by_alignment(&search, &search.hot);
    struct hl_member_order tight = search.hot;
    sort_by_visits(&search, &search.hot);
    try_lead_ins(&search, order);
    if (memcmp(tight.items, search.hot.items, tight.count * sizeof(*tight.items)) != 0) {
        search.hot = tight;
        try_lead_ins(&search, order);
    }
    return order->size != 0;
}

static bool conflicts_with_any(const struct search *search, size_t member,
                               const struct hl_member_order *group)
{
    for (size_t at = 0; at < group->count; at++) {
        if (hl_members_conflict(search->problem->conflicts, member, group->items[at]))
            return true;
    }
    return false;
}

/* Adds the waiting members that can share lines with the group and with each other. */
static void extend_group(const struct search *search, struct hl_member_order *waiting,
                         struct hl_member_order *group)
{
    size_t kept = 0;
    for (size_t at = 0; at < waiting->count; at++) {
        uint16_t member = waiting->items[at];
        if (conflicts_with_any(search, member, group))
            waiting->items[kept++] = member;
        else
            group->items[group->count++] = member;
    }
    waiting->count = kept;
}

static void leave_line(const struct search *search, struct hl_packing *packing)
{
    /* After a rebuild, only the alignment is sure. */
    struct hl_starts starts = search->problem->starts;
    starts.first = 0;
    starts.step = HL_MIN(search->problem->frame->type->alignment, starts.line);
    uint64_t clear = hl_next_line(hl_packing_bytes(packing) - 1, starts);
    hl_packing_fill(packing, &search->cold, 8 * clear);
    hl_packing_pad(packing, clear);
}

bool hl_order_padded(const struct hl_order_problem *problem, struct hl_order *order)
{
    struct search search;
    start_search(&search, problem);
    sort_by_alignment(&search, &search.hot);
    sort_by_visits(&search, &search.hot);
    struct hl_packing *packing = &order->packing;
    start_candidate(&search, packing);
    struct hl_member_order waiting = search.hot, group = {0};
    for (size_t member = 0; member < problem->frame->type->declared_count; member++) {
        if (hl_packing_has(packing, member))
            group.items[group.count++] = (uint16_t)member;
    }
    while (waiting.count > 0) {
        extend_group(&search, &waiting, &group);
        add_all(&search, packing, &group);
        group.count = 0;
        if (waiting.count > 0 || problem->is_element)
            leave_line(&search, packing);
    }
    add_all(&search, packing, &search.cold);
    end_candidate(&search, order);
    if (order->size == 0)
        return false;
    judge(&search, order);
    const struct hl_conflicts *conflicts = problem->conflicts;
    return packing->offsets[conflicts->written] != search.members[conflicts->written].offset ||
           packing->offsets[conflicts->used] != search.members[conflicts->used].offset;
}

bool hl_order_split(const struct hl_order_problem *problem, struct hl_order *hot,
                    struct hl_record_frame *cold_frame, struct hl_order *cold)
{
    struct search search;
    start_search(&search, problem);
    if (search.cold.count == 0 || problem->frame->has_tail || problem->frame->has_virtual_base)
        return false;
    sort_by_alignment(&search, &search.hot);
    sort_by_alignment(&search, &search.cold);
    *cold_frame = (struct hl_record_frame){problem->frame->type, search.cold};
    hl_packing_start(&cold->packing, cold_frame);
    for (size_t member = 0; member < cold_frame->type->declared_count; member++)
        cold->packing.offsets[member] = HL_NO_OFFSET;
    add_all(&search, &cold->packing, &search.cold);
    search.cold.count = 0;
    start_candidate(&search, &hot->packing);
    add_all(&search, &hot->packing, &search.hot);
    if (hl_packing_size(&hot->packing) == 0)
        return false;

    struct hl_order *parts[] = {hot, cold};
    for (size_t at = 0; at < HL_COUNT(parts); at++) {
        parts[at]->size =
            hl_round_up(hl_packing_bytes(&parts[at]->packing), parts[at]->packing.alignment);
        judge(&search, parts[at]);
    }
    hot->lines += cold->lines;
    return true;
}
