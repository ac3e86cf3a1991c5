/* What a path leaves behind in the registers and flags. A sample without it came another way. */
#pragma once

#include "record/timer/rewind.h"

enum { HL_MOST_TRACES = 4 };

/* The operands are registers as they were sampled, or constants. */
struct hl_trace {
    enum {
        HL_TRACE_COMPARED,  /* the flags are those of comparing `left` with `right` */
        HL_TRACE_ZERO_FLAG, /* they say whether `left` is 0 */
        HL_TRACE_FITS,      /* `left` has no more than its bits */
        HL_TRACE_EQUAL,     /* `left` is `right` plus `offset` */
        HL_TRACE_BRANCHED,  /* `condition` holds between `left` and `right` */
    } kind;
    struct hl_operand left, right;
    uint64_t offset;
    uint8_t condition; /* enum hl_condition */
};

struct hl_traces {
    uint16_t conditions; /* a bit for each enum hl_condition that must hold */
    size_t count;
    struct hl_trace items[HL_MOST_TRACES];
};

struct hl_traces hl_traces_of(const struct hl_rewind *rewind);

bool hl_traces_match(const struct hl_traces *traces, const struct hl_sampled_registers *sampled,
                     const struct hl_timer_registers *registers);
