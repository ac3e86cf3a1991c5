/*
 * Where a core stops when the timer interrupts a stalled access, and how a recording stores what
 * was found: a property for each kind of core, of words that a space separates.
 *
 *   version 1   1, `after`, `on` or `unknown`, the core's ID, the three counts below, the CPUs
 *
 * Later versions keep the meaning of these, and add words at the end.
 */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

#define HL_PROPERTY_TIMER_STOP "timer stop"

enum hl_timer_stop { HL_STOPS_AFTER, HL_STOPS_ON, HL_STOP_UNKNOWN };

/* Samples of a loop with one slow load: on it, just after it, and anywhere in the loop. */
struct hl_stop_counts {
    uint64_t on, after, all;
};

struct hl_stop_finding {
    enum hl_timer_stop stop;
    struct hl_stop_counts counts;
    struct hl_span core, cpus; /* without spaces */
};

const char *hl_timer_stop_name(enum hl_timer_stop stop);

void hl_stop_finding_format(struct hl_buffer *out, const struct hl_stop_finding *finding);

/* The spans point into `text`. */
bool hl_stop_finding_parse(const char *text, struct hl_stop_finding *finding);
