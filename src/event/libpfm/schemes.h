/* What differs between the families of PMUs in libpfm4's tables: modifiers, and the last step. */
#pragma once

#include "event/libpfm/registers.h"

struct hl_scheme {
    const struct hl_modifier_rule *modifiers;
    unsigned modifier_count;
    uint32_t level_modifiers;   /* which those of perf_events replace */
    unsigned mask_shift;        /* of the unit mask within a mask's code */
    bool completes_every_group; /* even for an event that takes masks from only one */
    bool levels_exclude;        /* the bit of a level is set to leave that level out */
    uint64_t (*select)(const struct hl_libpfm_event *event); /* NULL: it is the event's code */
    /* Makes the codes and configs, once masks and modifiers are in the registers. */
    bool (*finish)(struct hl_imported_encoding *encoding);
};

extern const struct hl_scheme hl_schemes[HL_SCHEME_COUNT];

static inline const struct hl_scheme *hl_scheme_of(const struct hl_libpfm_pmu *pmu)
{
    return &hl_schemes[pmu->is.scheme];
}

/* Where a modifier of the PMU is, for this event. */
struct hl_bits hl_bits_of_modifier(const struct hl_imported_encoding *encoding, unsigned modifier);

/* AMD's g, which the kernel sets from exclude_host. */
bool hl_asks_for_guests(const struct hl_imported_encoding *encoding);
