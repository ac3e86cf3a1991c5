#include "metric/plan_events.h"

#include "metric/event_key.h"

enum { INTEL_SLOTS = 0x400 };

static bool same_text(const char *first, const char *second)
{
    return first == second || (first && second && strcmp(first, second) == 0);
}

static bool same_settings(const struct hl_event *first, const struct hl_event *second)
{
    return first->attr.config == second->attr.config && strcmp(first->pmu, second->pmu) == 0 &&
           memcmp(&first->attr, &second->attr, sizeof(first->attr)) == 0 &&
           same_text(first->cpus, second->cpus) &&
           !((first->requests ^ second->requests) & HL_REQUEST_RETIRE_LATENCY);
}

bool hl_plan_same_home(const struct hl_plan *plan, size_t first, size_t second)
{
    size_t count = plan->events.items[first].units.count;
    if (count != plan->events.items[second].units.count)
        return false;
    for (size_t unit = 0; unit < count; unit++) {
        const struct hl_event *one = hl_plan_unit(plan, first, unit);
        const struct hl_event *other = hl_plan_unit(plan, second, unit);
        if (strcmp(one->pmu, other->pmu) != 0 || !same_text(one->cpus, other->cpus))
            return false;
    }
    return true;
}

static size_t add_event(struct hl_plan *plan, struct hl_plan_event event)
{
    event.original = plan->events.count;
    return hl_array_push(&plan->events, event) ? event.original : HL_NO_INDEX;
}

/* uncore_imc_0 gives uncore_imc. */
static bool has_unit(const struct hl_plan *plan, size_t event, const struct hl_event *unit)
{
    for (size_t i = 0; i < plan->events.items[event].units.count; i++) {
        if (same_settings(hl_plan_unit(plan, event, i), unit))
            return true;
    }
    return false;
}

static bool is_further_unit(const struct hl_plan *plan, size_t event, const struct hl_event *unit)
{
    const struct hl_event *first = hl_plan_unit(plan, event, 0);
    return first && unit->kind != HL_EVENT_CORE && first->origin == unit->origin;
}

/* The event of the plan that an encoded one belongs to; HL_NO_INDEX when memory runs out. */
static size_t adopt(struct hl_plan *plan, size_t encoded, const char *name)
{
    const struct hl_event *unit = &plan->encoded.events.items[encoded];
    size_t found = HL_NO_INDEX;
    for (size_t i = 0; i < plan->events.count; i++) {
        if (strcmp(plan->events.items[i].name, name) != 0)
            continue;
        if (has_unit(plan, i, unit))
            return i;
        if (is_further_unit(plan, i, unit))
            found = i;
    }
    if (found == HL_NO_INDEX)
        found = add_event(plan, (struct hl_plan_event){.name = name, .pmu = unit->pmu});
    if (found == HL_NO_INDEX)
        return found;

    struct hl_plan_event *event = &plan->events.items[found];
    if (event->units.count == 1)
        event->pmu = hl_arena_substring(&plan->arena, event->pmu,
                                        hl_pmu_family_length(hl_span_of(event->pmu)));
    return event->pmu && hl_array_push(&event->units, encoded) ? found : HL_NO_INDEX;
}

static bool same_list(const struct hl_index_list *first, const struct hl_index_list *second)
{
    return first->count == second->count &&
           memcmp(first->items, second->items, first->count * sizeof(*first->items)) == 0;
}

/* A typed group of uncore events comes once for each unit. */
static void drop_repeated_group(struct hl_index_lists *groups)
{
    for (size_t i = 0; i + 1 < groups->count; i++) {
        if (same_list(&groups->items[i], &groups->items[groups->count - 1])) {
            groups->count--;
            hl_array_free(&groups->items[groups->count]);
            return;
        }
    }
}

/* Only a leader can be pinned or exclusive, and that must not spread to other events. */
static bool is_in_typed_group(const struct hl_event *event)
{
    return event->kind != HL_EVENT_TOOL &&
           (event->grouped || event->attr.pinned || event->attr.exclusive);
}

static bool adopt_typed(struct hl_plan *plan, struct hl_index_lists *groups)
{
    size_t leader = HL_NO_INDEX;
    for (size_t i = 0; i < plan->encoded.events.count; i++) {
        const struct hl_event *unit = &plan->encoded.events.items[i];
        size_t event = adopt(plan, i, unit->name);
        if (event == HL_NO_INDEX)
            return false;
        if (!is_in_typed_group(unit))
            continue;
        if (unit->leader != leader) {
            drop_repeated_group(groups);
            if (!hl_array_push(groups, (struct hl_index_list){0}))
                return false;
            leader = unit->leader;
        }
        if (!hl_index_list_add(&groups->items[groups->count - 1], event))
            return false;
    }
    drop_repeated_group(groups);
    return true;
}

static size_t add_problem(struct hl_plan *plan, const char *name, const char *pmu,
                          const char *message)
{
    for (size_t i = 0; i < plan->events.count; i++) {
        const struct hl_plan_event *event = &plan->events.items[i];
        if (event->problem && strcmp(event->name, name) == 0 && same_text(event->pmu, pmu))
            return i;
    }
    const char *problem = hl_arena_string(&plan->arena, message);
    return problem ? add_event(plan, (struct hl_plan_event){name, pmu, .problem = problem})
                   : HL_NO_INDEX;
}

/* An event that a metric names but this CPU lacks costs only that metric. */
static bool add_metric_event(struct hl_plan *plan, struct hl_encoder *encoder, const char *pmu,
                             const char *name, struct hl_index_list *events)
{
    struct hl_error error;
    size_t first = plan->encoded.events.count;
    if (!hl_encode_on(encoder, pmu, name, &plan->encoded, &error)) {
        size_t event = error.kind == HL_ERROR_MEMORY ? HL_NO_INDEX
                                                     : add_problem(plan, name, pmu, error.message);
        return event != HL_NO_INDEX && hl_index_list_add(events, event);
    }
    bool all_known = true;
    for (size_t i = first; i < plan->encoded.events.count; i++) {
        size_t event = adopt(plan, i, name);
        if (event == HL_NO_INDEX || !hl_index_list_add(events, event))
            return false;
        all_known &= !hl_index_list_has(&plan->events.items[event].units, i);
    }
    if (all_known)
        plan->encoded.events.count = first;
    return true;
}

static bool add_metrics(struct hl_plan *plan, const struct hl_plan_request *request)
{
    for (size_t i = 0; request->metrics && i < request->metrics->metrics.count; i++) {
        const struct hl_metric *metric = &request->metrics->metrics.items[i];
        if (!hl_array_push(&plan->metrics, (struct hl_plan_metric){0}))
            return false;
        for (size_t j = 0; j < metric->event_count; j++) {
            if (!add_metric_event(plan, request->encoder, metric->pmu, metric->events[j],
                                  &plan->metrics.items[i].events))
                return false;
        }
    }
    return true;
}

size_t hl_plan_find_slots(const struct hl_plan *plan, size_t topdown)
{
    const struct hl_perf_attr *wanted = &hl_plan_unit(plan, topdown, 0)->attr;
    for (size_t i = 0; i < plan->events.count; i++) {
        if (!hl_plan_same_home(plan, topdown, i))
            continue;
        const struct hl_perf_attr *attr = &hl_plan_unit(plan, i, 0)->attr;
        if (attr->config == INTEL_SLOTS && attr->type == wanted->type &&
            attr->exclude_user == wanted->exclude_user &&
            attr->exclude_kernel == wanted->exclude_kernel)
            return i;
    }
    return HL_NO_INDEX;
}

static bool add_slots(struct hl_plan *plan, const struct hl_model *model, size_t event)
{
    const struct hl_event *topdown = hl_plan_unit(plan, event, 0);
    if (!topdown || topdown->kind != HL_EVENT_CORE)
        return true;
    struct hl_capacity capacity = hl_capacity_of(model, topdown, false);
    struct hl_demand demand = hl_demand_of(&capacity, topdown);
    if (!hl_demand_is_topdown(&demand) || hl_plan_find_slots(plan, event) != HL_NO_INDEX)
        return true;

    struct hl_event slots = *topdown;
    slots.name = slots.attr.exclude_kernel ? "slots:u"
                 : slots.attr.exclude_user ? "slots:k"
                                           : "slots";
    slots.attr.config = INTEL_SLOTS;
    slots.scale = 1;
    slots.unit = "";
    return hl_array_push(&plan->encoded.events, slots) &&
           adopt(plan, plan->encoded.events.count - 1, slots.name) != HL_NO_INDEX;
}

/* Several names for one thing take one counter. */
static void find_originals(struct hl_plan *plan)
{
    for (size_t event = 0; event < plan->events.count; event++) {
        const struct hl_event *unit = hl_plan_unit(plan, event, 0);
        for (size_t earlier = 0; unit && unit->config_known && earlier < event; earlier++) {
            const struct hl_event *other = hl_plan_unit(plan, earlier, 0);
            if (other && same_settings(unit, other) && hl_plan_same_home(plan, event, earlier)) {
                plan->events.items[event].original = earlier;
                break;
            }
        }
    }
}

bool hl_plan_gather(struct hl_plan *plan, const struct hl_plan_request *request,
                    struct hl_index_lists *typed_groups, const char **faulty,
                    struct hl_error *error)
{
    for (size_t i = 0; i < request->event_count; i++) {
        if (!hl_encode(request->encoder, request->events[i], &plan->encoded, error)) {
            *faulty = request->events[i];
            return false;
        }
    }
    for (size_t i = 0; i < plan->encoded.events.count; i++) {
        if (plan->encoded.events.items[i].caveat)
            hl_warn(&plan->warnings, "%s", plan->encoded.events.items[i].caveat);
    }
    if (!adopt_typed(plan, typed_groups) || !add_metrics(plan, request))
        return hl_fail_memory(error);
    for (size_t i = 0; i < plan->events.count; i++) {
        if (!add_slots(plan, request->model, i))
            return hl_fail_memory(error);
    }
    find_originals(plan);
    return true;
}
