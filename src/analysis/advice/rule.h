/* A rule looks at the evidence, and proposes advice of one kind wherever that supports it. */
#pragma once

#include "analysis/advice/suspects.h"
#include "analysis/footprint/verdict.h"
#include "analysis/layout/layout.h"

/* Less than this at stake is not worth a change. */
enum { HL_LEAST_ADVISED_PERCENT = 5 };

/* Its texts are labels. */
struct hl_advice_item {
    const char *kind;
    const struct hl_data_identity *identity; /* a value of the key `data`; may be NULL */
    const char *data;                        /* likewise */
    const char *field, *line;                /* of the costliest access; likewise */
    const char *text;
    double percent; /* of the event: the cost that the change works on, not what it saves */
    double gain;    /* the part of that which such a change tends to save; only for ranking */
};

struct hl_advice_items HL_ARRAY_OF(struct hl_advice_item);

/* All of one event. */
struct hl_advice_evidence {
    const struct hl_scan *scan;
    size_t event;
    bool is_measured; /* by hardware; otherwise levels are the timer's estimates */
    struct hl_suspects suspects;
    const struct hl_fault_costs *faults;
    const struct hl_cost_verdict *verdict; /* may be NULL */
    const struct hl_layouts *layouts;
};

/* False when memory runs out. */
typedef bool hl_advice_rule(const struct hl_advice_evidence *evidence,
                            struct hl_advice_items *items);

/* With the suspect's names. */
struct hl_advice_item hl_advice_on(const struct hl_suspect *suspect, const char *kind,
                                   double percent, double gain);

/* Adds the item with that text, and frees the buffer. */
bool hl_propose(const struct hl_advice_evidence *evidence, struct hl_advice_items *items,
                struct hl_advice_item item, struct hl_buffer *text);

/* " at book.c:35 (struct order.price)", as far as that is known. */
void hl_add_hot_access(struct hl_buffer *text, const struct hl_suspect *suspect);

/* " (64 MiB, so 0.47% of all cost for each MiB)", if its size is known. */
void hl_add_cost_per_size(struct hl_buffer *text, const struct hl_suspect *suspect, double percent);
