#include "import/counts/basic_topdown.h"

#include "metric/evaluator.h"
#include "metric/hierarchy.h"

/* Values of the vendor's lower levels that other counts may give by the way. */
enum { MOST_BY_PRODUCTS = 8 };

static bool basic_says_more(const struct hl_results *results)
{
    struct {
        size_t top, second;
    } basic = {0}, vendors = {0};
    size_t lower = 0;
    for (size_t at = 0; at < results->count; at++) {
        const struct hl_metric *metric = results->items[at].metric;
        if (!metric || results->items[at].reading.state != HL_READING_COUNTED)
            continue;
        const struct hl_metric_definition *definition = &metric->definition;
        bool is_basic = hl_metric_in_group(definition, HL_BASIC_GROUP);
        (is_basic ? &basic : &vendors)->top += hl_metric_in_group(definition, HL_TOP_LEVEL_GROUP);
        (is_basic ? &basic : &vendors)->second += hl_metric_in_group(definition, "TopdownL2");
        lower += hl_metric_in_group(definition, "TopdownL3") ||
                 hl_metric_in_group(definition, "TopdownL4");
    }
    if (basic.top > vendors.top)
        return lower <= MOST_BY_PRODUCTS;
    return lower == 0 && basic.top + basic.second > vendors.top + vendors.second;
}

bool hl_consider_basic_topdown(struct hl_metric_set *set, struct hl_metric_library *library,
                               const struct hl_counts_place *place, struct hl_error *error)
{
    size_t count_before = set->metrics.count;
    for (uint32_t entry = 0; entry < library->entries.count; entry++) {
        const struct hl_library_entry *candidate = &library->entries.items[entry];
        if (!candidate->replaced && hl_metric_in_group(&candidate->definition, HL_BASIC_GROUP) &&
            !hl_metric_set_add_entry(set, library, entry, error))
            return false;
    }
    if (set->metrics.count == count_before)
        return true;
    struct hl_evaluator *evaluator =
        hl_evaluator_new(set, place->counters, place->count, HL_EVALUATE_ONLY_POSSIBLE, error);
    struct hl_results results;
    bool done = evaluator &&
                hl_evaluator_run(evaluator, place->readings, &place->occasion, &results, error);
    if (done && !basic_says_more(&results))
        set->metrics.count = count_before;
    hl_evaluator_free(evaluator);
    return done;
}
