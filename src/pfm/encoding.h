/* An event string, looked up among the PMUs that are in use and encoded for one layer. */
#pragma once

#include "event/libpfm/hardware.h"
#include "event/libpfm/imported.h"
#include "pfm/table.h"

struct hl_pfm_encoding {
    /* In. */
    enum hl_layer layer;
    unsigned default_levels;

    /* Out. */
    const struct hl_pfm_pmu *pmu;
    const struct hl_pfm_event *event; /* never another name for one; NULL for an imported one */
    int index;
    unsigned pmu_levels; /* that the PMU can tell apart */
    unsigned levels;     /* in force; the caller sets them */
    struct hl_attributes *attributes;

    /* `generic` when the event is, and otherwise `hardware`. */
    union {
        struct hl_hardware_encoding hardware;
        struct hl_generic_encoding generic;
    };
    struct hl_generic_event raw_event;
    struct hl_libpfm_pmu imported_pmu;
    struct hl_imported_encoding imported;
};

/* Success means that the event exists. Whether it encoded, the attributes say. */
pfm_err_t hl_pfm_look_up(struct hl_pfm_library *library, const char *text,
                         struct hl_pfm_encoding *encoding);

/* The code of the attributes' fault, if it arose in `last` or earlier. */
pfm_err_t hl_pfm_fault(const struct hl_attributes *attributes, enum hl_stage last);

/* The modifiers that an event takes. */
uint64_t hl_pfm_modifiers(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                          const struct hl_pfm_event *event, enum hl_layer layer);
