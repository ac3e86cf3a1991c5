/* The encoder's state, and that of one call to it, as the parts of the encoder share them. */
#pragma once

#include "catalog/events.h"
#include "catalog/libpfm.h"
#include "event/event.h"
#include "event/syntax.h"
#include "event/view.h"

/* One of the PMUs of libpfm4's tables, and the kernel's that it means. */
struct hl_unit {
    struct hl_libpfm_pmu pmu;
    struct hl_targets targets;
};

struct hl_units {
    const struct hl_unit *items;
    size_t count;
};

/* A PMU prefix of libpfm4's syntax that has been looked up. */
struct hl_prefix {
    struct hl_span name;
    struct hl_view *view;
    struct hl_unit unit;
    bool is_imported; /* otherwise the unit has only its targets */
};

/* Which of the encoder's units counts the catalog's entries with these two strings. */
struct hl_unit_choice {
    const char *pmu, *compat;
    size_t unit;
};

struct hl_encoder {
    struct hl_machine *machine;
    struct hl_view view;
    bool model_unknown; /* neither the caller nor the machine says which CPU it is */
    HL_ARRAY(struct hl_prefix) prefixes;
    HL_ARRAY(struct hl_unit) units; /* of the model, once `has_units` */
    bool has_units;
    struct hl_unit_choice last_compared;
    HL_ARRAY(struct hl_view *) other_views; /* of the models that prefixes have named */
};

struct hl_request {
    struct hl_encoder *encoder;
    struct hl_scanner scanner;
    const char *preferred_pmu; /* may be NULL */
    struct hl_event_list *list;
    const char *text; /* the list's copy of the event that is being encoded */
    bool is_trial;    /* so that a refusal need not be explained */
};

/* The same words can mean several things, so each reading of them may decline. */
enum hl_read_verdict { HL_READ_FAILED, HL_READ_DONE, HL_READ_DECLINED };

static inline enum hl_read_verdict hl_read_if(bool done)
{
    return done ? HL_READ_DONE : HL_READ_FAILED;
}

#define hl_refuse(request, place, kind, ...) \
    hl_fail_on(&(request)->scanner, place, kind, __VA_ARGS__)

/* Appends an event that has its PMU and no config. NULL on failure. */
struct hl_event *hl_request_add(struct hl_request *request, const struct hl_event_target *target);

/* Adds what the catalog knows about an event beside its bits. */
void hl_event_describe(struct hl_event *event, const struct hl_catalog_event *entry);

/* Sets the config words, and from them the extra register. */
void hl_event_configure(struct hl_event *event, const struct hl_event_target *target,
                        const uint64_t words[HL_CONFIG_WORDS]);

/* Makes it a generic hardware or cache event, which on a hybrid CPU must name its core's type. */
void hl_event_make_generic(struct hl_event *event, enum hl_attr_type type, bool hybrid);
