#include "analysis/ranking.h"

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
        order = hl_key_compare(grouping->keys.items[i], hl_row_value(grouping, left->row, i),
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

bool hl_rank(struct hl_ranking *ranking, const struct hl_grouping *grouping, size_t event_count,
             enum hl_sum by, size_t top, struct hl_error *error)
{
    *ranking = (struct hl_ranking){calloc(event_count + 1, sizeof(*ranking->events)), 0};
    if (!ranking->events)
        return hl_fail_memory(error);
    ranking->event_count = event_count;
    top = top ? top : SIZE_MAX;
    for (struct hl_tally_walk walk = {&grouping->tally}; hl_tally_next(&walk);) {
        struct hl_ranked_row row = {hl_row_sum(grouping, walk.row, by), walk.row};
        if (!consider(&ranking->events[hl_row_event(walk.row)], grouping, top, row))
            return hl_fail_memory(error);
    }
    for (size_t i = 0; i < event_count; i++)
        keep_best(&ranking->events[i], grouping, top);
    return true;
}

void hl_ranking_free(struct hl_ranking *ranking)
{
    for (size_t i = 0; i < ranking->event_count; i++)
        hl_array_free(&ranking->events[i].rows);
    free(ranking->events);
    *ranking = (struct hl_ranking){0};
}
