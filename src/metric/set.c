#include "metric/set.h"

#include <string.h>

#include "metric/compile.h"
#include "metric/event_key.h"
#include "metric/program.h"
#include "metric/token.h"

#define MAX_PARAMETER 4096
#define MAX_SUGGESTION_DISTANCE 3

static const struct {
    const char *constraint;
    enum hl_metric_grouping grouping;
} constraints[] = {
    {"NO_GROUP_EVENTS", HL_GROUPING_APART},
    {"NO_GROUP_EVENTS_NMI", HL_GROUPING_APART_WITH_WATCHDOG},
    {"NO_NMI_WATCHDOG", HL_GROUPING_APART_WITH_WATCHDOG},
    {"NO_GROUP_EVENTS_SMT", HL_GROUPING_APART_WITH_SMT},
    /* NO_THRESHOLD_AND_NMI never applies: no event is counted for a threshold alone. */
};

static enum hl_metric_grouping grouping_of(const char *constraint)
{
    for (size_t at = 0; constraint && at < HL_COUNT(constraints); at++) {
        if (strcmp(constraint, constraints[at].constraint) == 0)
            return constraints[at].grouping;
    }
    return HL_GROUPING_TOGETHER;
}

/* "100%" is a factor and a unit. Either may be missing. */
static void read_scale_unit(const char *text, struct hl_metric *metric)
{
    metric->scale = 1;
    if (!text)
        return;
    struct hl_span factor = {text, hl_token_number_length(text)};
    if (factor.length > 0 && hl_parse_real(factor, &metric->scale))
        text += factor.length;
    text += strspn(text, " ");
    metric->unit = *text ? text : NULL;
}

static struct hl_metric metric_of(const struct hl_metric_library *library, uint32_t entry,
                                  const struct hl_program *program)
{
    const struct hl_metric_definition *definition = &library->entries.items[entry].definition;
    struct hl_metric metric = {
        .name = definition->name,
        .pmu = definition->pmu && hl_is_core_type(definition->pmu) ? definition->pmu : NULL,
        .grouping = grouping_of(definition->constraint),
        .definition = *definition,
        .events = program->events,
        .event_count = program->needed_event_count,
        .entry = entry,
        .program = program,
    };
    read_scale_unit(definition->scale_unit, &metric);
    return metric;
}

/* Whether the chip or core exists that this program was compiled for. */
static bool parameter_exists(const struct hl_metric_context *context,
                             const struct hl_program *program, unsigned parameter)
{
    if (program->event_count == 0 || parameter >= MAX_PARAMETER)
        return false;
    bool per_core = strstr(program->events[0], "core=") != NULL;
    double count = context->literals[per_core ? HL_LITERAL_NUM_CORES : HL_LITERAL_NUM_PACKAGES];
    if (!isnan(count))
        return parameter < count;
    return context->has_event && context->has_event(context->data, program->events[0], NULL);
}

bool hl_metric_set_add_entry(struct hl_metric_set *set, struct hl_metric_library *library,
                             uint32_t entry, struct hl_error *error)
{
    for (size_t at = 0; at < set->metrics.count; at++) {
        if (set->metrics.items[at].entry == entry)
            return true;
    }
    for (unsigned parameter = 0;; parameter++) {
        const struct hl_program *program =
            hl_program_compile(library, entry, &set->context, parameter, &set->arena, error);
        if (!program)
            return false;
        if (parameter > 0 && !parameter_exists(&set->context, program, parameter))
            return true;
        struct hl_metric metric = metric_of(library, entry, program);
        if (program->has_parameter)
            metric.name = hl_arena_format(&set->arena, "%s_%u", metric.name, parameter);
        if (!metric.name || !hl_array_push(&set->metrics, metric))
            return hl_fail_memory(error);
        if (!program->has_parameter)
            return true;
    }
}

static void consider(struct hl_span name, struct hl_span candidate, struct hl_span *nearest,
                     size_t *distance)
{
    size_t edits = hl_edit_distance(name, candidate, MAX_SUGGESTION_DISTANCE);
    if (edits < *distance && edits * 2 < name.length) {
        *distance = edits;
        *nearest = candidate;
    }
}

static bool fail_unknown(const struct hl_metric_library *library, const char *name,
                         struct hl_error *error)
{
    struct hl_span nearest = {0};
    size_t distance = MAX_SUGGESTION_DISTANCE + 1;
    for (size_t at = 0; at < library->entries.count; at++) {
        const struct hl_metric_definition *definition = &library->entries.items[at].definition;
        consider(hl_span_of(name), hl_span_of(definition->name), &nearest, &distance);
        struct hl_span rest = hl_span_of(definition->groups ? definition->groups : ""), group;
        while (hl_span_split(&rest, ';', &group))
            consider(hl_span_of(name), group, &nearest, &distance);
    }
    hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION,
                 "this CPU has no metric or group called '%s'", name);
    if (nearest.text)
        hl_error_append(error, " (did you mean %.*s?)", HL_SPAN_ARGUMENTS(nearest));
    hl_error_append(error, "; see `hwlens list --metrics`");
    return false;
}

bool hl_metric_set_add(struct hl_metric_set *set, struct hl_metric_library *library,
                       const char *name, struct hl_warnings *warnings, struct hl_error *error)
{
    bool found = !name;
    for (uint32_t entry = 0; entry < library->entries.count; entry++) {
        const struct hl_library_entry *candidate = &library->entries.items[entry];
        bool named = name && hl_equal_ignoring_case(candidate->definition.name, name);
        if (candidate->replaced || (!name && candidate->is_spare) ||
            (name && !named && !hl_metric_library_selects(library, entry, name)))
            continue;
        found = true;
        if (!hl_metric_set_add_entry(set, library, entry, error)) {
            /* A user's formula that does not parse was reported when it was read. */
            bool from_user = candidate->definition.from_user;
            if (named || error->kind == HL_ERROR_MEMORY ||
                (from_user && error->position == HL_NO_POSITION))
                return false;
            if (from_user ? candidate->expression != NULL : name != NULL)
                hl_warn(warnings, "%s is left out: %s", candidate->definition.name, error->message);
        }
        for (size_t at = 0; named && at < set->metrics.count; at++)
            set->metrics.items[at].named |= set->metrics.items[at].entry == entry;
    }
    return found || fail_unknown(library, name, error);
}

void hl_metric_set_free(struct hl_metric_set *set)
{
    hl_array_free(&set->metrics);
    hl_arena_free(&set->arena);
}
