/* What the vendors' top-down metrics stand for, in plain words. */
#pragma once

enum hl_cause_kind {
    HL_CAUSE_AS_PARENT,
    HL_CAUSE_USEFUL,   /* work, not a loss */
    HL_CAUSE_CODE,     /* a profile of cycles shows where */
    HL_CAUSE_BRANCHES, /* a profile of mispredictions does */
    HL_CAUSE_BACK_END, /* memory, unless its children say otherwise */
    HL_CAUSE_MEMORY,
    HL_CAUSE_MEMORY_LEVEL, /* narrow enough to ask which data it is */
};

struct hl_cause {
    const char *metrics; /* separated by spaces, and without Intel's "tma_" */
    const char *words;   /* to follow "limited by"; NULL for a metric that is not listed */
    enum hl_cause_kind kind;
};

/* Never NULL. */
const struct hl_cause *hl_cause_of(const char *metric);
