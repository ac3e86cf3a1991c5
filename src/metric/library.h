/* The metrics that can be asked for: a model's and the user's. A zeroed library is empty. */
#pragma once

#include "base/error.h"
#include "base/names.h"

/* Every member but the name may be NULL. Without an expression, `note` says why. */
struct hl_metric_definition {
    const char *name;
    const char *expression;
    const char *groups;     /* separated by ';' */
    const char *scale_unit; /* a factor, then the unit: "100%" */
    const char *threshold;
    const char *constraint; /* "NO_GROUP_EVENTS"... */
    const char *pmu;        /* on hybrid CPUs, the kind of core that it is for */
    const char *description;
    const char *note;   /* shown beside every value */
    const char *compat; /* a pattern for the identifier of the uncore PMU that it is for */
    bool from_user;
    bool is_built_in;
};

struct hl_library_entry {
    struct hl_metric_definition definition;
    uint32_t next_of_name; /* the same name on another PMU, or HL_NO_NAME */
    bool replaced;         /* by a user's definition */
    bool is_spare;         /* a vendor has the like, which "all" and TopdownL1 or L2 then mean */
    /* Parsed on first use. */
    const struct hl_expression *expression;
    const struct hl_expression *threshold;
};

struct hl_metric_library {
    HL_ARRAY(struct hl_library_entry) entries;
    struct hl_names names;            /* in lower case */
    HL_ARRAY(uint32_t) first_of_name; /* by the number of the name */
    struct hl_arena arena;
};

/*
 * The strings of a user's definition are copied; others must outlive the library. A user's
 * definition replaces any of the same name; among the rest, the first for each PMU stands.
 */
bool hl_metric_library_add(struct hl_metric_library *library,
                           const struct hl_metric_definition *definition, struct hl_error *error);

/* The entry that `name` means in a formula for `pmu` (may be NULL), or HL_NO_NAME. Any case. */
uint32_t hl_metric_library_find(const struct hl_metric_library *library, const char *name,
                                const char *pmu);

/* Parses an entry's formula and threshold, once. */
bool hl_metric_library_parse(struct hl_metric_library *library, uint32_t index,
                             struct hl_error *error);

bool hl_metric_in_group(const struct hl_metric_definition *definition, const char *group);

/*
 * Whether -M GROUP means this entry. Case matters only where it tells a built-in group from a
 * vendor's, as with our flops and Intel's Flops.
 */
bool hl_metric_library_selects(const struct hl_metric_library *library, uint32_t entry,
                               const char *group);

void hl_metric_library_free(struct hl_metric_library *library);
