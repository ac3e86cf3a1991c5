#include "analysis/collect/ranking.h"

#include "analysis/keys/value.h"

/* Candidates gather up to this many beyond the top before the worst are dropped. */
enum { FEWEST_SPARE_ROWS = 1024 };

static int compare_rows(const void *left_pointer, const void *right_pointer, void *context)
{
    const struct hl_ranked_row *left = left_pointer, *right = right_pointer;
    const struct hl_grouping *grouping = context;
    if (left->weight != right->weight)
        return HL_COMPARE(right->weight, left->weight);
    int order = 0;
    for (size_t i = 0; order == 0 && i < grouping->keys.count; i++)
        order = hl_key_compare(grouping->collector.scan->resolver, grouping->keys.items[i],
                               hl_row_value(grouping, left->row, i),
                               hl_row_value(grouping, right->row, i));
    return order;
}

static void keep_best(struct hl_event_ranking *event, const struct hl_grouping *grouping,
                      size_t top)
{
    if (event->rows.count > 1)
        qsort_r(event->rows.items, event->rows.count, sizeof(*event->rows.items), compare_rows,
                (void *)grouping);
    if (event->rows.count > top) {
        event->left_out += event->rows.count - top;
        event->rows.count = top;
    }
}

static bool consider(struct hl_event_ranking *event, const struct hl_grouping *grouping, size_t top,
                     struct hl_ranked_row candidate)
{
    /* Once rows have been dropped, the first `top` are in order, and the last is the bar. */
    if (event->left_out > 0 &&
        compare_rows(&candidate, &event->rows.items[top - 1], (void *)grouping) > 0) {
        event->left_out++;
        return true;
    }
    if (!hl_array_push(&event->rows, candidate))
        return false;
    if (event->rows.count > top && event->rows.count - top >= HL_MAX(top, FEWEST_SPARE_ROWS))
        keep_best(event, grouping, top);
    return true;
}

static bool finish(struct hl_collector *collector)
{
    struct hl_ranking *ranking = (struct hl_ranking *)collector;
    const struct hl_grouping *grouping = ranking->grouping;
    size_t event_count = collector->scan->totals.event_count;
    ranking->events = calloc(event_count + 1, sizeof(*ranking->events));
    if (!ranking->events)
        return false;
    for (struct hl_tally_walk walk = {&grouping->tally}; hl_tally_next(&walk);) {
        struct hl_sums sums = hl_row_sums(grouping, walk.row);
        struct hl_ranked_row row = {
            grouping->inclusive_offset ? sums.inclusive_weight : sums.weight, walk.row};
        if (!consider(&ranking->events[hl_row_event(walk.row)], grouping, ranking->top, row))
            return false;
    }
    for (size_t i = 0; i < event_count; i++)
        keep_best(&ranking->events[i], grouping, ranking->top);
    return true;
}

static void free_ranking(struct hl_collector *collector)
{
    struct hl_ranking *ranking = (struct hl_ranking *)collector;
    for (size_t i = 0; ranking->events && i < collector->scan->totals.event_count; i++)
        hl_array_free(&ranking->events[i].rows);
    free(ranking->events);
}

const struct hl_ranking *hl_collect_ranking(struct hl_scan *scan, struct hl_key_list keys,
                                            unsigned extra_sums, size_t top)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_ranking), .finish = finish, .free = free_ranking};
    struct hl_ranking *ranking = hl_scan_add(scan, &ops, 0);
    if (ranking) {
        ranking->grouping = hl_collect_grouping(scan, keys, extra_sums);
        ranking->top = top ? top : SIZE_MAX;
    }
    return ranking;
}
