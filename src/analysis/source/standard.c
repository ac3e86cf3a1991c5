#include "analysis/source/standard.h"

#include "sample/call_chain.h"

static bool claim(const struct hl_features *features, const struct hl_recorded_event *event,
                  struct hl_measure *measure)
{
    (void)features;
    /* With --call-graph dwarf, perf asks even a clock for an address, and it never has one. */
    if (hl_attr_is_clock(&event->attr) && hl_layout_has_stack_copy(&event->layout))
        measure->kind = HL_MEASURE_CODE;
    return true;
}

const struct hl_sample_source hl_standard_source = {.claim = claim};
