/* A PMU as the encoder sees it: the machine's own, or the catalog's standing in for it. */
#pragma once

#include "catalog/pmus.h"
#include "event/event.h"
#include "machine/pmu.h"

/* A value's bits go, lowest first, into the set bits of `mask`. */
struct hl_format_field {
    struct hl_span name; /* terminated */
    unsigned word;
    uint64_t mask;
    uint64_t largest;
};

/* The fields that the encoder itself has to know, whatever each PMU calls them. */
enum hl_field_role {
    HL_FIELD_UMASK,
    HL_FIELD_EDGE,
    HL_FIELD_INVERT,
    HL_FIELD_CMASK,
    HL_FIELD_ANY_THREAD,
    HL_FIELD_THRESHOLD,
    HL_FIELD_IN_TX,
    HL_FIELD_IN_TX_CP,
    HL_FIELD_LOAD_LATENCY,
    HL_FIELD_FRONTEND,
    HL_FIELD_OFFCORE,
    HL_FIELD_ROLE_COUNT,
};

struct hl_event_target {
    const char *name;
    enum hl_event_kind kind;
    uint32_t type;
    bool type_known;
    bool present;
    const struct hl_pmu *real;    /* NULL unless sysfs describes it */
    const struct hl_model *model; /* whose events it counts */
    const char *cpus;
    const struct hl_format_field *fields;
    size_t field_count;
    const struct hl_format_field *roles[HL_FIELD_ROLE_COUNT]; /* NULL where it has none */
};

/* These have a fixed type and no fields, and every machine has them. */
extern const struct hl_event_target hl_software_target;
extern const struct hl_event_target hl_tracepoint_target;
extern const struct hl_event_target hl_breakpoint_target;
extern const struct hl_event_target hl_tool_target;

/* NULL when memory runs out. `name` must outlive the target. `pmu` is NULL for one of no fields. */
struct hl_event_target *hl_target_of_machine(struct hl_arena *arena, const struct hl_model *model,
                                             const struct hl_pmu *pmu);
struct hl_event_target *hl_target_of_catalog(struct hl_arena *arena, const struct hl_model *model,
                                             const char *name, const struct hl_catalog_pmu *pmu);

/* NULL when there is none. */
const struct hl_format_field *hl_target_field(const struct hl_event_target *target,
                                              struct hl_span name);

/* Whether an entry of the catalog is one of this PMU's. */
bool hl_target_counts(const struct hl_event_target *target, const struct hl_catalog_event *entry);

/* The word that "config" or "config1" to "config4" names, or -1. */
int hl_config_word(struct hl_span name);

uint64_t hl_field_place(const struct hl_format_field *field, uint64_t value);
uint64_t hl_field_value(const struct hl_format_field *field, const uint64_t words[HL_CONFIG_WORDS]);

/* Sets the bits of an entry's terms. On failure returns the term that this PMU has no room for. */
const struct hl_catalog_term *hl_target_place_terms(const struct hl_event_target *target,
                                                    const struct hl_catalog_event *entry,
                                                    uint64_t whole[HL_CONFIG_WORDS],
                                                    uint64_t fields[HL_CONFIG_WORDS]);
