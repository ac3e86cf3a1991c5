#include "analysis/advice/rules/reuse.h"

#include <inttypes.h>

#include "analysis/data/identify.h"

/* Allocators keep smaller blocks for reuse themselves, so their faults come from growth. */
enum { SMALLEST_RETURNED_BLOCK = 32 << 10 };
/* An array that grows by doubling allocates twice its peak. */
enum { LEAST_TURNOVER = 4 };
/* The cure is cheap and sure, and also saves the unmapping, which is not counted here. */
enum { LEAST_PERCENT = 2, LEAST_SAMPLES = 10 };

bool hl_is_churned(const struct hl_data_object *object)
{
    const struct hl_source_site *site = object->site;
    return object->kind == HL_DATA_ALLOCATION && site->peak_bytes > 0 &&
           site->freed >= LEAST_TURNOVER && site->bytes / site->peak_bytes >= LEAST_TURNOVER &&
           site->bytes / SMALLEST_RETURNED_BLOCK >= site->count;
}

/* A pool has a suspect for each type in it. */
static bool is_first_of_object(const struct hl_suspects *suspects, size_t index)
{
    for (size_t at = 0; at < index; at++) {
        if (suspects->items[at].data->object == suspects->items[index].data->object)
            return false;
    }
    return true;
}

bool hl_advise_reuse(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    const struct hl_scan *scan = evidence->scan;
    for (size_t at = 0; at < evidence->suspects.count; at++) {
        const struct hl_suspect *suspect = &evidence->suspects.items[at];
        const struct hl_data_object *object = suspect->data->object;
        struct hl_fault_cost cost = hl_fault_cost_of(evidence->faults, evidence->event, object);
        double percent = hl_percent(cost.weight, scan->totals.events[evidence->event].weight);
        if (cost.samples < LEAST_SAMPLES || percent < LEAST_PERCENT || !hl_is_churned(object) ||
            !is_first_of_object(&evidence->suspects, at))
            continue;
        struct hl_buffer text = {0};
        hl_buffer_format(&text,
                         "Its page faults take %s%.0f%% of the time. It was allocated and freed "
                         "%s%" PRIu64 " times: reuse it.",
                         cost.is_estimated ? "an estimated " : "", percent,
                         object->site->accuracy == HL_SIZE_ESTIMATED ? "at least " : "",
                         object->site->freed);
        struct hl_advice_item item = {"reuse", suspect->data,
                                      hl_data_label(&scan->resolver->labeler, object),
                                      .percent = percent, .gain = 1};
        if (!hl_propose(evidence, items, item, &text))
            return false;
    }
    return true;
}
