/*
 * What a catalog holds: PMUs, events and metrics. Lookups fill these in, and the builder takes
 * them. Their strings point into the catalog and live as long as it does. A string that is absent
 * is "", never NULL.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hl_catalog_image;

/* Where an entry is stored, which leads to its parts. For the catalog's own use. */
struct hl_entry_place {
    const struct hl_catalog_image *image;
    uint32_t table;
    uint32_t first_part;
};

/* The values of all flags and enumerations in this file are stored, and never change. */

/* The modifiers of libpfm4's syntax that belong to the PMU rather than to perf_events. */
enum hl_libpfm_modifier {
    HL_LIBPFM_KERNEL = 1 << 0,     /* k */
    HL_LIBPFM_USER = 1 << 1,       /* u */
    HL_LIBPFM_EDGE = 1 << 2,       /* e */
    HL_LIBPFM_INVERT = 1 << 3,     /* i */
    HL_LIBPFM_CMASK = 1 << 4,      /* c */
    HL_LIBPFM_ANY_THREAD = 1 << 5, /* t, on a core PMU */
    HL_LIBPFM_LDLAT = 1 << 6,      /* ldlat */
    HL_LIBPFM_INTX = 1 << 7,       /* intx */
    HL_LIBPFM_INTXCP = 1 << 8,     /* intxcp */
    HL_LIBPFM_FE_THRES = 1 << 9,   /* fe_thres */
    HL_LIBPFM_THRESHOLD = 1 << 10, /* t, on an uncore PMU */
};

enum hl_catalog_pmu_flag {
    HL_CATALOG_PMU_CORE = 1 << 0,       /* counts for a task, and takes the generic events */
    HL_CATALOG_PMU_UNCORE = 1 << 1,     /* counts for a socket or another shared unit */
    HL_CATALOG_PMU_NUMBERED = 1 << 2,   /* the kernel's names end in an instance: uncore_imc_0 */
    HL_CATALOG_PMU_KNOWN_TYPE = 1 << 3, /* `type` is the same on every machine */
    HL_CATALOG_PMU_GENERIC = 1 << 4,    /* hardware, hw_cache, tool: never in sysfs */
};

/* A PMU as the kernel would describe it, for a CPU that is not present. */
struct hl_catalog_pmu {
    const char *name; /* the kernel's, without an instance number */
    const char *description;
    unsigned flags;
    uint32_t type;
    unsigned counters; /* general ones for each hardware thread; 0 when not known */
    unsigned fixed_counters;
    unsigned field_count;
    struct hl_entry_place place;
};

/* A file of sysfs's format/. A value's bits go, lowest first, into the set bits of `bits`. */
struct hl_catalog_field {
    const char *name;
    const char *description;
    unsigned word; /* 0 for config, 1 for config1, and so on to 4 */
    uint64_t bits;
};

/* Names a field of the PMU, or a whole word: config, config1, config2. */
struct hl_catalog_term {
    const char *name;
    uint64_t value;
};

enum hl_catalog_event_flag {
    HL_CATALOG_NEEDS_MASK = 1 << 0,     /* counts nothing until a mask is chosen */
    HL_CATALOG_DEFAULT_MASK = 1 << 1,   /* the mask taken when none is given */
    HL_CATALOG_ALONE = 1 << 2,          /* a mask that cannot be combined; others are OR-ed */
    HL_CATALOG_PRECISE = 1 << 3,        /* can be sampled precisely (PEBS) */
    HL_CATALOG_ONLY_PRECISE = 1 << 4,   /* works only when sampled precisely */
    HL_CATALOG_DATA_ADDRESS = 1 << 5,   /* precise samples carry a data address */
    HL_CATALOG_SPECULATIVE = 1 << 6,    /* counts work that may never retire */
    HL_CATALOG_OVERRIDES_CODE = 1 << 7, /* a mask that replaces its event's code */
    HL_CATALOG_FIXED_ONLY = 1 << 8,     /* libpfm4 confines it to a fixed counter */
    HL_CATALOG_TAKES_LDLAT = 1 << 9,    /* the ldlat term is a default that users may replace */
    HL_CATALOG_TAKES_FE_THRES = 1 << 10,
    HL_CATALOG_PER_PACKAGE = 1 << 11, /* one reading for each package */
    HL_CATALOG_PER_CORE = 1 << 12,
    HL_CATALOG_DEPRECATED = 1 << 13,
    HL_CATALOG_EXPERIMENTAL = 1 << 14,
    HL_CATALOG_ALIAS = 1 << 15,        /* another name for `same_as`, or a mask of such an event */
    HL_CATALOG_KERNEL_ALIAS = 1 << 16, /* stands in for a file of sysfs's events/; sysfs wins */
    HL_CATALOG_ADDS_MASKS = 1 << 17,   /* is no event itself: its masks join the vendor's event */
    /* libpfm.so.4 hides it until there are vendor tables: PAPI crashes on half a preset. */
    HL_CATALOG_BESIDE_VENDORS = 1 << 18,
};

#define HL_CATALOG_MOST_TERMS 12
#define HL_CATALOG_FIRST_FIXED_COUNTER 32

/*
 * An event, or one unit mask of an event. A mask is complete: it has its event's terms, counters
 * and modifiers as well as its own. Vendor tables are arranged in the same way, by the first dot
 * of each name.
 */
struct hl_catalog_event {
    const char *name; /* the vendor's spelling: MEM_LOAD_RETIRED, MEM_LOAD_RETIRED.L1_HIT */
    const char *mask; /* the part of `name` after the first dot */
    const char *pmu;  /* the kernel's name without an instance, or "" for the core PMU(s) */
    const char *description;
    const char *details;
    const char *topic;
    const char *same_as; /* the event, or the mask of the same event, that this one repeats */
    const char *unit;    /* a scale, then a unit: "6.103515625e-5MiB" */
    const char *compat;  /* a regular expression that the PMU's `identifier` file must match */
    const char *errata;
    bool imported;
    unsigned flags;
    unsigned modifiers;        /* that it accepts; 0 when the table does not say */
    unsigned fixed_modifiers;  /* that its terms set, so that another value is an error */
    uint64_t counters;         /* that can hold it, fixed ones from bit 32; 0 when not known */
    uint32_t extra_register;   /* the first MSR that can hold its config1, or 0 */
    uint64_t period;           /* the suggested sampling period, or 0 */
    double retirement_latency; /* the vendor's mean in cycles, or 0 */
    unsigned mask_count;
    unsigned term_count;
    struct hl_catalog_term terms[HL_CATALOG_MOST_TERMS];
    struct hl_entry_place place;
};

struct hl_catalog_metric {
    const char *name;
    const char *formula;   /* in the language of perf's metric files; "" if it cannot be measured */
    const char *threshold; /* a formula that is true when the value deserves attention */
    const char *groups;    /* separated by semicolons */
    const char *unit;      /* a scale, then a unit: "100%" */
    const char *constraint; /* as in perf: NO_GROUP_EVENTS and so on */
    const char *description;
    const char *details;
    const char *note;             /* to be shown beside every value, or in place of one */
    const char *pmu;              /* "" for the core PMU; cpu_core or cpu_atom on a hybrid CPU */
    const char *compat;           /* as for events */
    const char *default_group;    /* perf's DefaultMetricgroupName */
    const char *ungrouped_within; /* perf's MetricgroupNoGroup */
    bool imported;
};

struct hl_catalog_group {
    const char *name;
    const char *description;
};

/* What libpfm4 calls one PMU of one model. */
struct hl_libpfm_name {
    const char *name; /* skx_unc_imc0 */
    const char *pmu;  /* uncore_imc */
    int instance;     /* 0, or -1 when the kernel's name has no number */
};
