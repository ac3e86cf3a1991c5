/*
 * The PMUs that libpfm4 4.13 numbers, for as long as its own tables are not imported. Instances of
 * one unit make a family, which shares its events. What a name means, the catalog says; a name that
 * it does not know has no events.
 */
#pragma once

#include <perfmon/pfmlib.h>
#include <stdbool.h>
#include <stddef.h>

enum hl_family_flag {
    HL_FAMILY_EXACT = 1 << 0,      /* the built-in table is libpfm4's, name for name */
    HL_FAMILY_SUPERSEDED = 1 << 1, /* never detected: a later name has taken over */
};

struct hl_family {
    pfm_pmu_t first;
    const char *name;
    unsigned char instances; /* 0 for a name without a number */
    pfm_pmu_type_t type;
    unsigned char counters;
    unsigned char fixed_counters;
    unsigned char most_codes;
    unsigned flags;
    const char *architecture;
    const char *description;
};

/* In the order in which libpfm4 tries them, which LIBPFM_FORCE_PMU and bare names depend on. */
extern const struct hl_family hl_families[];
extern const size_t hl_family_count;
