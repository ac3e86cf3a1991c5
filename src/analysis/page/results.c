#include "analysis/page/results.h"

#include "analysis/keys/address.h"
#include "analysis/keys/data.h"
#include "analysis/keys/task.h"
#include "analysis/scan/summary.h"

enum { OBJECTS = 1000, LAYOUTS = 24, CONTENDED_LINES = 400, FEWEST_ROWS = 5 };

static void collect_tables(struct hl_page_results *results)
{
    struct hl_scan *scan = results->scan;
    results->evidence = hl_collect_row_evidence(scan, HL_KEYS(&hl_data_key));
    results->layouts = hl_collect_layouts(scan, &(struct hl_layout_options){.top = LAYOUTS});
    results->heat = hl_collect_heat(scan);
    if (scan->session->recording->features.memory.count > 0)
        results->nodes = hl_collect_ranking(scan, HL_KEYS(&hl_node_key, &hl_data_node_key), 0, 0);
    if (results->steps && results->steps->by_callers)
        results->stacks = hl_collect_stacks(scan, HL_STACKS_BY_SYMBOL);
}

struct hl_page_results hl_collect_page_results(struct hl_scan *scan, unsigned parts)
{
    struct hl_page_results results = {scan};
    results.objects = hl_collect_ranking(scan, HL_KEYS(&hl_data_key), HL_SUM_LATENCY, OBJECTS);
    if (!results.objects)
        return results;
    results.steps = hl_collect_steps(scan, results.objects->grouping);
    if (parts & HL_PAGE_FINDINGS) {
        results.advice = hl_collect_advice(scan, results.objects->grouping);
        results.sharing = hl_collect_sharing(scan, &(struct hl_sharing_options){CONTENDED_LINES});
    }
    results.verdicts = results.advice ? results.advice->verdicts : hl_collect_cost_verdicts(scan);
    if (parts & HL_PAGE_TABLES)
        collect_tables(&results);
    return results;
}

size_t hl_rows_for_event(const struct hl_page_results *results, size_t rows)
{
    return HL_MAX(rows / HL_MAX(hl_sampled_events(results->scan), 1), FEWEST_ROWS);
}

size_t hl_object_count(const struct hl_page_results *results, size_t event)
{
    if (hl_event_summary(results->scan, event, HL_MATCHED_SAMPLES).kind == HL_MEASURE_CODE)
        return 0;
    return results->objects->events[event].rows.count;
}

const struct hl_data_identity *hl_object_at(const struct hl_page_results *results, size_t event,
                                            size_t rank)
{
    const struct hl_ranking *objects = results->objects;
    return hl_key_identity(
        hl_row_value(objects->grouping, objects->events[event].rows.items[rank].row, 0));
}

struct hl_value hl_object_rank(const struct hl_page_results *results, size_t event,
                               const struct hl_data_identity *data)
{
    for (size_t rank = 0, count = hl_object_count(results, event); rank < count; rank++) {
        if (hl_object_at(results, event, rank) == data)
            return hl_unsigned(rank);
    }
    return HL_NULL;
}

size_t hl_leading_object(const struct hl_page_results *results, size_t event)
{
    size_t rank = 0, count = hl_object_count(results, event);
    while (rank < count && !hl_is_named_data(hl_object_at(results, event, rank)))
        rank++;
    return rank;
}

const struct hl_cost_verdict *hl_event_verdict(const struct hl_page_results *results, size_t event)
{
    for (size_t at = 0; at < results->verdicts->list.count; at++) {
        if (results->verdicts->list.items[at].event == event)
            return &results->verdicts->list.items[at];
    }
    return NULL;
}
