/* Encodes an event of the catalog from libpfm4's masks and modifiers. Nothing here allocates. */
#pragma once

#include "catalog/events.h"
#include "event/libpfm/attributes.h"
#include "event/target.h"

struct hl_hardware_encoding {
    /* In. */
    const struct hl_event_target *target;
    const struct hl_catalog_event *event;
    enum hl_layer layer;
    bool ignores_default_mask;

    /* Out. */
    struct hl_attributes attributes;
    struct hl_catalog_event chosen; /* the first mask, or else the event */
    uint64_t words[HL_CONFIG_WORDS];
    bool has_extra_register;
    uint64_t load_latency; /* in force, or 0 */
    uint64_t frontend_threshold;
    struct hl_catalog_term misfit; /* for HL_FAULT_NO_FIELD */
};

/* Finds an event by name among those of one PMU. Another name for an event gives that event. */
bool hl_find_hardware_event(const struct hl_event_target *target, struct hl_span name,
                            struct hl_catalog_event *event);

/* The entry that counts under one of libpfm4's names. `mask` may be "". */
bool hl_find_namesake(const struct hl_event_target *target, const char *event, const char *mask,
                      struct hl_catalog_event *entry);

uint64_t hl_hardware_modifiers(const struct hl_event_target *target,
                               const struct hl_catalog_event *event, enum hl_layer layer);

/* The privilege levels that the PMU can tell apart. */
unsigned hl_hardware_levels(const struct hl_event_target *target);

/* The mask that is taken when none is given. */
bool hl_hardware_default_mask(const struct hl_catalog_event *event, struct hl_catalog_event *mask);

/* The field that holds a modifier of the PMU. NULL for the others, and when it has none. */
const struct hl_format_field *hl_field_of_modifier(const struct hl_event_target *target,
                                                   enum hl_modifier modifier);

/* `rest` is what follows the event's name. On failure the attributes tell why. */
bool hl_encode_hardware(struct hl_hardware_encoding *encoding, struct hl_span rest);
