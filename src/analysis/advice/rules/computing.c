#include "analysis/advice/rules/computing.h"

/* Such as fields that threads share, which the verdict takes for cached data. */
static bool has_large_stake(const struct hl_advice_items *items)
{
    enum { LARGE_PERCENT = 15 };
    for (size_t at = 0; at < items->count; at++) {
        if (items->items[at].percent >= LARGE_PERCENT)
            return true;
    }
    return false;
}

bool hl_advise_computing(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    const struct hl_cost_verdict *verdict = evidence->verdict;
    if (!verdict || verdict->bound != HL_NOT_MEMORY_BOUND || has_large_stake(items))
        return true;
    /* It is ranked by the time that other work could save. */
    double percent = verdict->computing + verdict->cached - verdict->in_l3;
    struct hl_advice_item item = {"not memory-bound", .percent = percent, .gain = 1};
    struct hl_buffer text = {0};
    const struct hl_suspect *costliest = evidence->suspects.items;
    if (evidence->suspects.count > 0 && costliest->percent >= HL_LEAST_ADVISED_PERCENT &&
        (costliest->footprint.fits == HL_FITS_L1 || costliest->footprint.fits == HL_FITS_L2)) {
        item = hl_advice_on(costliest, item.kind, item.percent, item.gain);
        hl_buffer_format(&text,
                         "It has %.0f%% of the samples, but probably fits %s: they stand for the "
                         "work around its accesses. ",
                         costliest->percent, hl_fit_name(costliest->footprint.fits));
    }
    hl_buffer_format(&text,
                     "An estimated %.0f%% of the time goes to computing and to the nearest caches, "
                     "so moving data will gain little. Look at the code: `hwlens annotate`.",
                     percent);
    return hl_propose(evidence, items, item, &text);
}
