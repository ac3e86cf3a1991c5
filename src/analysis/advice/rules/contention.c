#include "analysis/advice/rules/contention.h"

#define GAIN 0.8

bool hl_advise_contention(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    /* `sharing` lists them all, so the costliest is enough. */
    const struct hl_suspect *costliest = NULL;
    for (size_t at = 0; at < evidence->suspects.count; at++) {
        const struct hl_suspect *suspect = &evidence->suspects.items[at];
        if (!costliest || suspect->contended > costliest->contended)
            costliest = suspect;
    }
    if (!costliest || costliest->contended < HL_LEAST_ADVISED_PERCENT)
        return true;
    struct hl_buffer text = {0};
    hl_buffer_add_text(&text, "Threads on different CPUs take its cache lines from each other");
    hl_add_hot_access(&text, costliest);
    hl_buffer_add_text(&text,
                       ". `hwlens sharing` tells whether padding or alignment would end that.");
    return hl_propose(evidence, items,
                      hl_advice_on(costliest, "sharing", costliest->contended, GAIN), &text);
}
