/* What is counted, and in which groups and passes. */
#pragma once

#include "base/warnings.h"
#include "catalog/model.h"
#include "event/encoder.h"
#include "metric/set.h"

#define HL_NO_INDEX SIZE_MAX
#define HL_EVERY_PASS UINT32_MAX

/* Software events have no limit of their own, but one read has. */
enum { HL_MOST_GROUP_MEMBERS = 64 };

struct hl_index_list HL_ARRAY_OF(size_t);

/* One thing to count. A generic event on a hybrid CPU makes one for each kind of core. */
struct hl_plan_event {
    const char *name;
    const char *pmu;            /* without an instance number when there are several units */
    struct hl_index_list units; /* into `encoded`: one, or one for each uncore unit */
    const char *problem;        /* why a metric's event has no units */
    size_t original;            /* the first event that counts the same thing; often itself */
};

struct hl_plan_group {
    const char *pmu;
    struct hl_index_list members; /* into `events`; the leader first */
    /* Groups of one pass fit the counters at the same time. From 0, or HL_EVERY_PASS. */
    uint32_t pass;
    const char *note; /* why it is not the group that was typed; or NULL */
};

struct hl_plan_metric {
    struct hl_index_list events;
    const char *note; /* why events of one PMU are not in one group; or NULL */
};

struct hl_plan {
    struct hl_event_list encoded;
    HL_ARRAY(struct hl_plan_event) events;   /* in the order of asking */
    HL_ARRAY(struct hl_plan_group) groups;   /* tool events and those with a problem are in none */
    HL_ARRAY(struct hl_plan_metric) metrics; /* one for each of the set */
    uint32_t pass_count;                     /* at least 1 */
    struct hl_warnings warnings;
    struct hl_arena arena;
};

struct hl_plan_request {
    struct hl_encoder *encoder;
    const struct hl_model *model; /* NULL when it is not known */
    const char *const *events;    /* each as -e takes it */
    size_t event_count;
    const struct hl_metric_set *metrics; /* may be NULL */
    bool nmi_watchdog;
};

/* NULL for an event that has a problem. */
static inline const struct hl_event *hl_plan_unit(const struct hl_plan *plan, size_t event,
                                                  size_t unit)
{
    const struct hl_index_list *units = &plan->events.items[event].units;
    return unit < units->count ? &plan->encoded.events.items[units->items[unit]] : NULL;
}

static inline bool hl_index_list_has(const struct hl_index_list *list, size_t index)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == index)
            return true;
    }
    return false;
}

static inline bool hl_index_list_has_all(const struct hl_index_list *list,
                                         const struct hl_index_list *part)
{
    for (size_t i = 0; i < part->count; i++) {
        if (!hl_index_list_has(list, part->items[i]))
            return false;
    }
    return true;
}

/* Adds it unless it is there. False when memory runs out. */
static inline bool hl_index_list_add(struct hl_index_list *list, size_t index)
{
    return hl_index_list_has(list, index) || hl_array_push(list, index);
}
