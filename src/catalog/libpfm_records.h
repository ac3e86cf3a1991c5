/*
 * libpfm4's tables as the catalog stores them, under the rules of records.h. They have a version of
 * their own, so that releases without them still read the rest. Numbers and flags never change.
 */
#pragma once

#include "catalog/records.h"

#define HL_LIBPFM_TABLES_VERSION 1

/* PMUs whose registers and modifiers are laid out alike. */
enum hl_libpfm_scheme {
    HL_SCHEME_PLAIN, /* a code and nothing else: POWER, RAPL, the uncore of Arm servers */
    HL_SCHEME_INTEL_CORE,
    HL_SCHEME_NEHALEM_UNCORE,
    HL_SCHEME_INTEL_SERVER_UNCORE,
    HL_SCHEME_AMD,
    HL_SCHEME_ARM,
    HL_SCHEME_COUNT,
};

enum hl_libpfm_pmu_flag {
    HL_PMU_IS_UNCORE = 1 << 0,
    HL_PMU_IS_DEFAULT = 1 << 1,    /* stands in for a CPU that has no table */
    HL_PMU_IS_SUPERSEDED = 1 << 2, /* a later name has taken over */
    HL_PMU_TAKES_RAW_MASKS = 1 << 3,
    HL_PMU_CANNOT_SAMPLE = 1 << 4,
    HL_PMU_MARKS_SPECULATION = 1 << 5, /* so that an event without the mark has none */
    HL_PMU_EDGE_NEEDS_THRESHOLD = 1 << 6,
    HL_PMU_SAMPLES_ALL_IN_HARDWARE = 1 << 7,
    HL_PMU_HAS_OCCUPANCY = 1 << 8,   /* a power control unit */
    HL_PMU_FILTERS_TOR = 1 << 9,     /* Skylake's CHA, which counts nothing with a filter of zero */
    HL_PMU_NARROW_OFFCORE = 1 << 10, /* 16 bits instead of 38 */
    HL_PMU_TAKES_HYPERVISOR = 1 << 11, /* perf_events' h */
    HL_PMU_TAKES_NO_PERF_MODIFIERS = 1 << 12,
};

/* Of events and masks. An event needs a mask from each of its groups, and ORs them together. */
enum hl_libpfm_row_flag {
    HL_ROW_DEFAULT = 1 << 0,
    HL_ROW_ALONE = 1 << 1,             /* in its group */
    HL_ROW_OPTIONAL_GROUP = 1 << 2,    /* its group may go without a mask */
    HL_ROW_ONE_GROUP = 1 << 3,         /* an event that takes masks from any one group */
    HL_ROW_LAST_GROUP = 1 << 4,        /* excludes the groups after its own */
    HL_ROW_ONLY_WITH_GROUP_0 = 1 << 5, /* excludes the other groups, except the first */
    HL_ROW_NEEDS_GROUP = 1 << 6,       /* needs a mask from `needed_group` */
    HL_ROW_SETS_SELECT = 1 << 7,       /* the mask's low byte replaces the event's */
    HL_ROW_WHOLE_CODE = 1 << 8, /* the mask has the whole config, and config1 as its first filter */
    HL_ROW_OFFCORE = 1 << 9,    /* the event's masks go to an offcore response register */
    HL_ROW_FRONTEND = 1 << 10,  /* or to the front-end register */
    HL_ROW_TAKES_LDLAT = 1 << 11,
    HL_ROW_TAKES_FE_THRES = 1 << 12,
    HL_ROW_TAKES_NO_MODIFIERS = 1 << 13,
    HL_ROW_ALWAYS_FILTERS = 1 << 14, /* the first filter is a code even when it is zero */
    HL_ROW_PRECISE = 1 << 15,
    HL_ROW_HAS_PRECISE_MASK = 1 << 16,
    HL_ROW_SPECULATIVE = 1 << 17,
    HL_ROW_DEPRECATED = 1 << 18,
    HL_ROW_INCOMPLETE = 1 << 19, /* does not encode without a modifier or another mask */
    HL_ROW_IBS_FETCH = 1 << 20,
    HL_ROW_IBS_OP = 1 << 21,
    HL_ROW_FILTER_IN_SELECT = 1 << 22, /* the first filter is the upper half of the config */
    HL_ROW_NO_LETTER_MASK = 1 << 23,   /* so that u and k need no search among its masks */
};

#define HL_LIBPFM_GROUP_LIMIT 8
#define HL_LIBPFM_NUMBER_LIMIT 1024 /* of a PMU: an event's index has ten bits for it */

struct hl_libpfm_origin_record {
    uint32_t version;
    uint32_t source;
    uint32_t licence;
    uint32_t number_limit; /* the release's PFM_PMU_MAX */
};

/* In the order in which libpfm4 tries them. The instances of a unit share their events. */
struct hl_libpfm_pmu_record {
    uint32_t name;
    uint32_t description;
    uint32_t kernel_names; /* separated by commas; empty for a CPU's only kind of core */
    uint32_t architecture;
    uint32_t cpus; /* identifiers, separated by spaces, where the table has them */
    uint32_t number;
    uint32_t scheme;
    uint32_t flags;
    uint32_t levels; /* that it can tell apart, as PFM_PLM0 and its kin */
    uint32_t counters;
    uint32_t fixed_counters;
    uint32_t most_codes;
    struct hl_range events;
};

/* One without a name belongs to another model, and keeps the later ones in their places. */
struct hl_libpfm_event_record {
    uint32_t name;
    uint32_t description;
    uint32_t same_as; /* an event with masks and modifiers */
    uint32_t flags;
    uint32_t modifiers; /* sets of modifiers have a bit for each place in the scheme's list */
    uint32_t needed_modifiers;
    uint32_t group_count;
    struct hl_wide code;
    struct hl_range masks;
};

struct hl_libpfm_mask_record {
    uint32_t name;
    uint32_t description;
    uint32_t same_as; /* masks and modifiers of the same event */
    uint32_t flags;
    uint32_t fixed_modifiers; /* that its code sets */
    uint32_t needed_modifiers;
    uint32_t group;
    uint32_t needed_group;
    struct hl_wide code;
    struct hl_wide filters[2]; /* on the uncore, `low` has the bits to set and `high` to clear */
};
