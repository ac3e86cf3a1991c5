/* libpfm4's PMUs "perf" and "perf_raw": the events that the kernel itself defines. */
#pragma once

#include "event/libpfm/attributes.h"

/* An event takes one mask from each of its groups. */
struct hl_generic_mask {
    const char *name;
    uint64_t code;
    unsigned group;
    bool is_default;
    const char *description; /* NULL for a tracepoint */
};

struct hl_generic_event {
    struct hl_span name; /* terminated */
    uint64_t code;
    const char *same_as; /* an event with its masks, or NULL */
    const struct hl_generic_mask *masks;
    size_t mask_count;
    uint32_t type;
    bool precise;
};

/* In libpfm4's order, so that their indexes are the same. Tracepoints come from the machine. */
extern const struct hl_generic_event hl_generic_events[];
extern const size_t hl_generic_event_count;

/* NULL when there is none. */
const struct hl_generic_event *hl_find_generic_event(struct hl_span name);

/* `core_levels` are those that the CPU's own counters can tell apart. */
uint64_t hl_generic_modifiers(const struct hl_generic_event *event, unsigned core_levels,
                              enum hl_layer layer);

struct hl_generic_encoding {
    const struct hl_generic_event *event; /* the one that another name stands for */
    uint64_t config;
    struct hl_attributes attributes;
};

/* `rest` is what follows the event's name. On failure the attributes tell why. */
bool hl_encode_generic(struct hl_generic_encoding *encoding, const struct hl_generic_event *event,
                       uint64_t accepted, struct hl_span rest);

/* The one event of perf_raw, made from its name: r1d1. */
bool hl_make_raw_event(struct hl_span name, struct hl_generic_event *event);
