/* What a reader should know first, in sentences. */
#pragma once

#include "analysis/results/overview.h"
#include "analysis/sharing/sharing.h"

struct hl_finding {
    const char *event; /* NULL when it is about the whole recording */
    const char *text;
};

struct hl_findings HL_ARRAY_OF(struct hl_finding);

/* False when memory runs out. */
bool hl_find_findings(struct hl_findings *findings, const struct hl_overview *overview,
                      const struct hl_sharing *sharing);
