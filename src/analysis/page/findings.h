/* What a reader should know first, in sentences. */
#pragma once

#include "analysis/page/results.h"

enum hl_finding_topic {
    HL_FINDING_VERDICT,
    HL_FINDING_DATA,
    HL_FINDING_ADVICE,
    HL_FINDING_CODE,
    HL_FINDING_LEVEL,
    HL_FINDING_SHARING,
    HL_FINDING_BASIS,
};

#define HL_WHOLE_RECORDING SIZE_MAX

struct hl_finding {
    size_t event; /* or HL_WHOLE_RECORDING */
    enum hl_finding_topic topic;
    const char *text;
};

struct hl_findings HL_ARRAY_OF(struct hl_finding);

/* False when memory runs out. */
bool hl_find_findings(struct hl_findings *findings, const struct hl_page_results *results);

/* Those of one event, and those of the whole recording. */
struct hl_table *hl_findings_table(const struct hl_findings *findings, size_t event);

/* What the event's shares are of: "time", "latency" and the like. */
const char *hl_cost_word(const struct hl_scan *scan, size_t event);
