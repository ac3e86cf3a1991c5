/*
 * The many spellings of one event, reduced to one, with no help from a catalog: cpu/EV,cmask=0x1/u,
 * ev/cmask=1/u and cpu/EV:u,cmask=1/ all have the same key.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"

enum hl_key_modifier {
    HL_KEY_USER = 1 << 0,
    HL_KEY_KERNEL = 1 << 1,
    HL_KEY_HYPERVISOR = 1 << 2,
    HL_KEY_GUEST = 1 << 3,
    HL_KEY_HOST = 1 << 4,
    HL_KEY_NOT_IDLE = 1 << 5,
    HL_KEY_RETIRE_LATENCY = 1 << 6,
};
#define HL_KEY_PRIVILEGE (HL_KEY_USER | HL_KEY_KERNEL | HL_KEY_HYPERVISOR)

struct hl_event_key {
    const char *pmu;    /* in lower case, without "uncore_"; "" where it tells nothing, as "cpu" */
    const char *event;  /* in lower case, then the terms, sorted and in decimal */
    unsigned modifiers; /* only those that change what is counted */
    bool is_raw;        /* given by its code, not by a name */

    /* As written. */
    struct hl_span written_pmu;
    struct hl_span written_name; /* without PMU, terms and modifiers; empty when raw */
};

/* `pmu` may be NULL, and gives way to one in the name. False when memory runs out. */
bool hl_event_key_parse(const char *name, const char *pmu, struct hl_arena *arena,
                        struct hl_event_key *key);

/* The generic event that counts the same as this key's `event`, or NULL. */
const char *hl_event_key_generic(const char *event);

/* Whether the PMU is that of one kind of core, of which a CPU may have several. */
bool hl_is_core_type(const char *pmu);

/* The length of a PMU's name without its instance: that of "imc" for "imc_3". */
size_t hl_pmu_family_length(struct hl_span pmu);
