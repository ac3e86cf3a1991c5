/* Builds one event on one PMU from the definition of a name and the terms that were typed. */
#pragma once

#include "event/request.h"

/* What a name stands for on one PMU. */
struct hl_definition {
    const char *place;                    /* of the name in the string, for errors */
    const struct hl_catalog_event *entry; /* either this, */
    const struct hl_pmu_alias *alias;     /* or this, or with neither a config of its own: */
    uint64_t config;
    bool generic; /* the config is that of `generic_type`, which the kernel translates */
    enum hl_attr_type generic_type;
};

/* Whether the entry is a generic hardware or cache event, and which. */
bool hl_entry_is_generic(const struct hl_catalog_event *entry, enum hl_attr_type *type);

/* Looks a name up on one PMU. `entry` is room for the definition to point to. */
bool hl_find_definition(const struct hl_event_target *target, struct hl_span name,
                        struct hl_catalog_event *entry, struct hl_definition *definition);

/* Appends the event. `definition` is NULL when the terms say it all; they may then hold a name. */
bool hl_build_event(struct hl_request *request, const struct hl_event_target *target,
                    const struct hl_definition *definition, const struct hl_terms *terms);

/* Explains the term that hl_target_place_terms gave back, and returns false. */
bool hl_refuse_entry(struct hl_request *request, const char *place,
                     const struct hl_event_target *target, const char *event,
                     const struct hl_catalog_term *term);
