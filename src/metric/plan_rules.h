/*
 * What a PMU can count at one time. These are the rules by which the kernel's drivers accept and
 * schedule a group, with each vendor's reduced to the same few kinds of demand.
 */
#pragma once

#include <linux/perf_event.h>

#include "base/buffer.h"
#include "catalog/model.h"
#include "event/event.h"

enum hl_counter_rules {
    HL_RULES_UNKNOWN,   /* each event is a group, and the kernel shares out what there is */
    HL_RULES_UNLIMITED, /* software events and tracepoints */
    HL_RULES_PLAIN,
    HL_RULES_UNCORE,
    HL_RULES_INTEL,
    HL_RULES_AMD,
    HL_RULES_ARM,
    HL_RULES_POWER,
};

/* Counters are bits: the general ones from 0, then these. */
enum { HL_FIRST_FIXED_COUNTER = 32, HL_FIRST_TOPDOWN_COUNTER = 48 };

struct hl_capacity {
    enum hl_counter_rules rules;
    unsigned general;
    unsigned fixed;
    bool watchdog; /* the NMI watchdog counts cycles on this PMU */
};

/* Registers beside the counters. Events that want the same value can share one. */
enum hl_shared_register {
    HL_REGISTER_NONE,
    HL_REGISTER_OFFCORE,
    HL_REGISTER_LOAD_LATENCY,
    HL_REGISTER_FRONTEND,
    HL_REGISTER_FILTER, /* an uncore unit's filter, POWER's threshold */
    HL_REGISTER_COUNT,
};

struct hl_demand {
    uint64_t counters; /* any one of these; 0 when it needs none */
    bool paired;       /* and a second one */
    enum hl_shared_register shared_register;
    uint64_t register_value;
    /* Fields of the config that the PMU has only once, so that events must agree on them. */
    uint64_t common_bits;
    uint64_t config;
};

enum hl_fit {
    HL_FITS,
    HL_FIT_LACKS_COUNTERS,
    HL_FIT_LACKS_WATCHDOG_COUNTER, /* it would fit, were the watchdog off */
    HL_FIT_LACKS_REGISTER,
    HL_FIT_DISAGREES,
};

/* One that each driver turns into an event of its own CPU. */
static inline bool hl_event_is_generic(const struct hl_event *event)
{
    return event->type_known &&
           (event->attr.type == PERF_TYPE_HARDWARE || event->attr.type == PERF_TYPE_HW_CACHE);
}

/* Of the PMU that the event is on. `model` may be NULL. */
struct hl_capacity hl_capacity_of(const struct hl_model *model, const struct hl_event *event,
                                  bool nmi_watchdog);
struct hl_demand hl_demand_of(const struct hl_capacity *capacity, const struct hl_event *event);

static inline bool hl_capacity_is_limited(const struct hl_capacity *capacity)
{
    return capacity->rules >= HL_RULES_PLAIN;
}

/* Intel's top-down shares are read through the slots event, which must lead their group. */
static inline bool hl_demand_is_topdown(const struct hl_demand *demand)
{
    return demand->counters >> HL_FIRST_TOPDOWN_COUNTER != 0;
}

static inline bool hl_demand_is_slots(const struct hl_demand *demand)
{
    return demand->counters == UINT64_C(1) << (HL_FIRST_FIXED_COUNTER + 3);
}

/* As the vendor's manual calls it: "3", "fixed 1", "PMC5". */
void hl_counter_name(struct hl_buffer *out, const struct hl_capacity *capacity, int counter);
