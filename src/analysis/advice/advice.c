#include "analysis/advice/advice.h"

#include "analysis/advice/rules/computing.h"
#include "analysis/advice/rules/contention.h"
#include "analysis/advice/rules/cxl.h"
#include "analysis/advice/rules/flatten.h"
#include "analysis/advice/rules/huge_pages.h"
#include "analysis/advice/rules/interchange.h"
#include "analysis/advice/rules/numa.h"
#include "analysis/advice/rules/prefetch.h"
#include "analysis/advice/rules/records.h"
#include "analysis/advice/rules/reuse.h"
#include "analysis/scan/summary.h"

enum { MOST_RECORDS = 5, LEAST_PROMISED_PERCENT = 2 };

static hl_advice_rule *const rules[] = {
    hl_advise_contention, hl_advise_records,    hl_advise_flatten, hl_advise_interchange,
    hl_advise_prefetch,   hl_advise_huge_pages, hl_advise_reuse,   hl_advise_numa,
    hl_advise_cxl,        hl_advise_computing, /* last, since it yields to the others */
};

/* Shares of different events do not compare. Latencies make loads outweigh stores. */
static bool choose_event(const struct hl_scan *scan, size_t *chosen)
{
    uint64_t most = 0;
    for (size_t at = 0; at < scan->totals.event_count; at++) {
        struct hl_event_summary event = hl_event_summary(scan, at, HL_MATCHED_SAMPLES);
        if ((event.kind == HL_MEASURE_TIME || event.kind == HL_MEASURE_ACCESSES) &&
            event.totals.weight > most) {
            most = event.totals.weight;
            *chosen = at;
        }
    }
    return most > 0;
}

static const struct hl_cost_verdict *verdict_on(const struct hl_cost_verdicts *verdicts,
                                                size_t event)
{
    for (size_t at = 0; at < verdicts->list.count; at++) {
        if (verdicts->list.items[at].event == event)
            return &verdicts->list.items[at];
    }
    return NULL;
}

static double promise_of(const struct hl_advice_item *item)
{
    return item->percent * item->gain;
}

static int compare_by_promise(const void *left_pointer, const void *right_pointer)
{
    const struct hl_advice_item *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(promise_of(right), promise_of(left));
    order = order != 0 ? order : strcmp(left->text, right->text);
    return order != 0 || !left->data || !right->data ? order : strcmp(left->data, right->data);
}

static bool finish(struct hl_collector *collector)
{
    struct hl_advice *advice = (struct hl_advice *)collector;
    struct hl_advice_evidence evidence = {collector->scan, .faults = advice->sources.faults,
                                          .layouts = advice->layouts};
    if (!choose_event(collector->scan, &evidence.event))
        return true;
    advice->event = evidence.event;
    evidence.is_measured =
        collector->scan->session->measures[evidence.event].kind != HL_MEASURE_TIME;
    evidence.verdict = verdict_on(advice->verdicts, evidence.event);
    bool done = hl_find_suspects(&evidence.suspects, &advice->sources, evidence.event);
    for (size_t at = 0; done && at < HL_COUNT(rules); at++)
        done = rules[at](&evidence, &advice->items);
    hl_suspects_free(&evidence.suspects);
    hl_array_sort(&advice->items, compare_by_promise);
    const struct hl_advice_item *items = advice->items.items;
    advice->items.count = hl_partition_point(at, HL_MIN(advice->items.count, HL_MOST_ADVICE),
                                             promise_of(&items[at]) >= LEAST_PROMISED_PERCENT);
    return done;
}

static void free_advice(struct hl_collector *collector)
{
    hl_array_free(&((struct hl_advice *)collector)->items);
}

const struct hl_advice *hl_collect_advice(struct hl_scan *scan, const struct hl_grouping *by_data)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_advice), .finish = finish, .free = free_advice};
    struct hl_advice *advice = hl_scan_add(scan, &ops, 0);
    if (!advice)
        return NULL;
    advice->verdicts = hl_collect_cost_verdicts(scan);
    advice->sources = (struct hl_suspect_sources){by_data, hl_collect_footprints(scan),
                                                  hl_collect_fault_costs(scan)};
    advice->layouts = hl_collect_layouts(
        scan, &(struct hl_layout_options){.top = MOST_RECORDS,
                                          .least_percent = HL_LEAST_ADVISED_PERCENT});
    return advice;
}

struct hl_table *hl_advice_table(const struct hl_advice *advice)
{
    static const struct hl_column columns[] = {{"kind"}, {"data"},  {"percent"},
                                               {"text"}, {"field"}, {"srcline"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; advice && at < advice->items.count; at++) {
        const struct hl_advice_item *item = &advice->items.items[at];
        hl_table_add(table, hl_text(item->kind), hl_text(item->data), hl_real(item->percent),
                     hl_text(item->text), hl_text(item->field), hl_text(item->line));
    }
    return table;
}
