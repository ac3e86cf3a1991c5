#include "metric/planner.h"

#include "metric/plan_events.h"
#include "metric/plan_fit.h"

/* Each function of a planner is false when memory runs out. */
struct planner {
    struct hl_plan *plan;
    const struct hl_plan_request *request;
    struct hl_index_lists typed_groups;
    /* For each event. */
    struct hl_capacity *capacities;
    struct hl_demand *demands;
    size_t *homes; /* the first event that it can share a group with; HL_NO_INDEX: never opened */
    bool *grouped;
};

static bool describe_events(struct planner *planner)
{
    struct hl_plan *plan = planner->plan;
    size_t count = plan->events.count;
    planner->capacities = hl_arena_alloc(&plan->arena, count + 1, sizeof(*planner->capacities));
    planner->demands = hl_arena_alloc(&plan->arena, count + 1, sizeof(*planner->demands));
    planner->homes = hl_arena_alloc(&plan->arena, count + 1, sizeof(*planner->homes));
    planner->grouped = hl_arena_alloc(&plan->arena, count + 1, sizeof(*planner->grouped));
    if (!planner->capacities || !planner->demands || !planner->homes || !planner->grouped)
        return false;

    for (size_t event = 0; event < count; event++) {
        const struct hl_event *unit = hl_plan_unit(plan, event, 0);
        planner->homes[event] = HL_NO_INDEX;
        if (!unit || unit->kind == HL_EVENT_TOOL || (unit->requests & HL_REQUEST_RETIRE_LATENCY))
            continue;
        planner->capacities[event] =
            hl_capacity_of(planner->request->model, unit, planner->request->nmi_watchdog);
        planner->demands[event] = hl_demand_of(&planner->capacities[event], unit);
        size_t home = 0;
        while (home < event &&
               (planner->homes[home] != home || !hl_plan_same_home(plan, home, event)))
            home++;
        planner->homes[event] = home;
    }
    return true;
}

static struct hl_packing packing_of(const struct planner *planner, size_t event)
{
    return (struct hl_packing){planner->plan, planner->capacities[event], planner->demands};
}

/* The member that decides where a group runs: software events can join any other. */
static size_t anchor_of(const struct planner *planner, const struct hl_index_list *members)
{
    for (size_t i = 0; i < members->count; i++) {
        if (planner->capacities[members->items[i]].rules != HL_RULES_UNLIMITED)
            return members->items[i];
    }
    return members->items[0];
}

/* Adds an event to a list, with the slots event if it is one that needs it. */
static bool add_member(const struct planner *planner, struct hl_index_list *list, size_t event)
{
    return (!hl_demand_is_topdown(&planner->demands[event]) ||
            hl_index_list_add(list, hl_plan_find_slots(planner->plan, event))) &&
           hl_index_list_add(list, event);
}

static void move_slots_to_front(const struct planner *planner, struct hl_index_list *members)
{
    for (size_t i = 0; i < members->count; i++) {
        size_t event = members->items[i];
        if (hl_demand_is_slots(&planner->demands[event])) {
            memmove(members->items + 1, members->items, i * sizeof(*members->items));
            members->items[0] = event;
            return;
        }
    }
}

/* Takes the members, and leaves the list empty. */
static bool add_group(struct planner *planner, struct hl_index_list *members, const char *note)
{
    if (members->count == 0)
        return true;
    move_slots_to_front(planner, members);
    struct hl_plan_group group = {
        .pmu = planner->plan->events.items[anchor_of(planner, members)].pmu,
        .members = *members,
        .note = note,
    };
    if (!hl_array_push(&planner->plan->groups, group))
        return false;
    for (size_t i = 0; i < members->count; i++)
        planner->grouped[members->items[i]] = true;
    *members = (struct hl_index_list){0};
    return true;
}

/* Keeps the order, and starts a new group whenever the next event does not fit. */
static bool add_groups_in_order(struct planner *planner, const struct hl_index_list *events,
                                const char *note)
{
    if (events->count == 0)
        return true;
    struct hl_packing packing = packing_of(planner, anchor_of(planner, events));
    struct hl_index_list members = {0};
    struct hl_index_list next = {0};
    bool allocated = true;
    for (size_t i = 0; allocated && i < events->count; i++) {
        next.count = 0;
        allocated = add_member(planner, &next, events->items[i]) &&
                    (hl_packing_fit(&packing, &members, &next) == HL_FITS ||
                     add_group(planner, &members, note)) &&
                    add_member(planner, &members, events->items[i]);
    }
    allocated = allocated && add_group(planner, &members, note);
    hl_array_free(&next);
    hl_array_free(&members);
    return allocated;
}

static bool add_typed_group(struct planner *planner, const struct hl_index_list *typed)
{
    struct hl_plan *plan = planner->plan;
    struct hl_index_list events = {0};
    bool allocated = true;
    for (size_t i = 0; allocated && i < typed->count; i++) {
        if (planner->homes[typed->items[i]] != HL_NO_INDEX)
            allocated = add_member(planner, &events, typed->items[i]);
    }
    const char *note = NULL;
    if (allocated && events.count > 1) {
        struct hl_packing packing = packing_of(planner, anchor_of(planner, &events));
        enum hl_fit fit = hl_packing_fit(&packing, &events, NULL);
        if (fit != HL_FITS) {
            note = hl_arena_format(&plan->arena, "the group of %s is split: %s",
                                   plan->events.items[typed->items[0]].name, hl_fit_reason(fit));
            allocated = note != NULL;
        }
    }
    if (note)
        hl_warn(&plan->warnings, "%s", note);
    allocated = allocated && add_groups_in_order(planner, &events, note);
    hl_array_free(&events);
    return allocated;
}

/* Why a metric's own definition keeps its events apart, or NULL. */
static const char *declared_apart(const struct planner *planner, const struct hl_metric *metric)
{
    double smt = planner->request->metrics->context.literals[HL_LITERAL_SMT_ON];
    if (metric->grouping == HL_GROUPING_APART)
        return "its definition says that its events cannot be grouped";
    if (metric->grouping == HL_GROUPING_APART_WITH_WATCHDOG && planner->request->nmi_watchdog)
        return hl_fit_reason(HL_FIT_LACKS_WATCHDOG_COUNTER);
    if (metric->grouping == HL_GROUPING_APART_WITH_SMT && smt != 0)
        return "its definition says that its events cannot be grouped while SMT is on";
    return NULL;
}

/* Takes the bundle, and leaves the list empty. */
static bool add_bundle(struct hl_index_lists *bundles, struct hl_index_list *bundle)
{
    if (bundle->count == 0)
        return true;
    bool added = hl_array_push(bundles, *bundle);
    if (added)
        *bundle = (struct hl_index_list){0};
    return added;
}

static bool is_in_a_group(const struct hl_plan *plan, const struct hl_index_list *bundle)
{
    for (size_t i = 0; i < plan->groups.count; i++) {
        if (hl_index_list_has_all(&plan->groups.items[i].members, bundle))
            return true;
    }
    return false;
}

/* Those of a metric's events that have this home, if they can be counted together. */
static bool bundle_metric(struct planner *planner, size_t home, size_t number,
                          struct hl_index_lists *bundles)
{
    const struct hl_metric *metric = &planner->request->metrics->metrics.items[number];
    struct hl_plan_metric *planned = &planner->plan->metrics.items[number];
    struct hl_index_list bundle = {0};
    bool allocated = true;
    for (size_t i = 0; allocated && i < planned->events.count; i++) {
        if (planner->homes[planned->events.items[i]] == home)
            allocated = add_member(planner, &bundle, planned->events.items[i]);
    }
    if (allocated && bundle.count > 1 && !is_in_a_group(planner->plan, &bundle)) {
        struct hl_packing packing = packing_of(planner, home);
        enum hl_fit fit = hl_packing_fit(&packing, &bundle, NULL);
        const char *reason = fit == HL_FITS ? declared_apart(planner, metric) : hl_fit_reason(fit);
        if (fit == HL_FIT_LACKS_WATCHDOG_COUNTER)
            hl_warn(&planner->plan->warnings, "the metric %s is split: %s", metric->name, reason);
        if (reason)
            planned->note = reason;
        else
            allocated = add_bundle(bundles, &bundle);
    }
    hl_array_free(&bundle);
    return allocated;
}

/* Each event by itself, except that top-down shares add up only when they are read together. */
static bool bundle_events(struct planner *planner, size_t home, struct hl_index_lists *bundles)
{
    struct hl_packing packing = packing_of(planner, home);
    struct hl_index_list topdown = {0};
    struct hl_index_list single = {0};
    bool allocated = true;
    for (size_t event = home; allocated && event < planner->plan->events.count; event++) {
        if (planner->homes[event] != home || planner->grouped[event])
            continue;
        allocated = add_member(planner, &single, event);
        if (allocated && hl_demand_is_topdown(&planner->demands[event]) &&
            hl_packing_fit(&packing, &topdown, &single) == HL_FITS) {
            single.count = 0;
            allocated = add_member(planner, &topdown, event);
        }
        allocated = allocated && add_bundle(bundles, &single);
    }
    allocated = allocated && add_bundle(bundles, &topdown);
    hl_array_free(&single);
    hl_array_free(&topdown);
    return allocated;
}

static int compare_indexes(const void *left, const void *right)
{
    return HL_COMPARE(*(const size_t *)left, *(const size_t *)right);
}

static bool plan_limited_home(struct planner *planner, size_t home)
{
    struct hl_packing packing = packing_of(planner, home);
    struct hl_index_lists bundles = {0};
    struct hl_index_lists groups = {0};
    bool allocated = true;
    for (size_t i = 0; allocated && i < planner->plan->metrics.count; i++)
        allocated = bundle_metric(planner, home, i, &bundles);
    allocated =
        allocated && bundle_events(planner, home, &bundles) && hl_pack(&packing, &bundles, &groups);
    for (size_t i = 0; allocated && i < groups.count; i++) {
        hl_array_sort(&groups.items[i], compare_indexes);
        allocated = add_group(planner, &groups.items[i], NULL);
    }
    hl_index_lists_free(&groups);
    hl_index_lists_free(&bundles);
    return allocated;
}

static bool plan_unlimited_home(struct planner *planner, size_t home)
{
    bool one_each = planner->capacities[home].rules == HL_RULES_UNKNOWN;
    struct hl_index_list events = {0};
    bool allocated = true;
    for (size_t event = home; allocated && event < planner->plan->events.count; event++) {
        if (planner->homes[event] == home && !planner->grouped[event])
            allocated =
                hl_array_push(&events, event) && (!one_each || add_group(planner, &events, NULL));
    }
    allocated = allocated && add_groups_in_order(planner, &events, NULL);
    hl_array_free(&events);
    return allocated;
}

static bool have_one_pmu(const struct planner *planner, size_t first, size_t second)
{
    const struct hl_plan_group *groups = planner->plan->groups.items;
    return strcmp(groups[first].pmu, groups[second].pmu) == 0;
}

/* Whether a group fits beside the earlier ones of a pass. A repeated event takes two counters. */
static bool fits_pass(const struct planner *planner, size_t number, uint32_t pass)
{
    const struct hl_plan *plan = planner->plan;
    struct hl_demand demands[HL_MOST_GROUP_MEMBERS];
    size_t count = 0;
    size_t group_count = 0;
    for (size_t i = 0; i <= number; i++) {
        const struct hl_index_list *members = &plan->groups.items[i].members;
        if (i < number && (plan->groups.items[i].pass != pass || !have_one_pmu(planner, i, number)))
            continue;
        if (count + members->count > HL_COUNT(demands))
            return i == number && group_count == 0;
        for (size_t j = 0; j < members->count; j++)
            demands[count++] = planner->demands[members->items[j]];
        group_count++;
    }
    size_t anchor = anchor_of(planner, &plan->groups.items[number].members);
    return group_count == 1 ||
           hl_demands_fit(&planner->capacities[anchor], demands, count, NULL) == HL_FITS;
}

static void assign_passes(struct planner *planner)
{
    struct hl_plan *plan = planner->plan;
    for (size_t i = 0; i < plan->groups.count; i++) {
        struct hl_plan_group *group = &plan->groups.items[i];
        if (!hl_capacity_is_limited(&planner->capacities[anchor_of(planner, &group->members)])) {
            group->pass = HL_EVERY_PASS;
            continue;
        }
        while (!fits_pass(planner, i, group->pass))
            group->pass++;
        plan->pass_count = HL_MAX(plan->pass_count, group->pass + 1);
    }
}

static bool make_groups(struct planner *planner)
{
    if (!describe_events(planner))
        return false;
    for (size_t i = 0; i < planner->typed_groups.count; i++) {
        if (!add_typed_group(planner, &planner->typed_groups.items[i]))
            return false;
    }
    for (size_t home = 0; home < planner->plan->events.count; home++) {
        if (planner->homes[home] != home)
            continue;
        bool limited = hl_capacity_is_limited(&planner->capacities[home]);
        if (!(limited ? plan_limited_home(planner, home) : plan_unlimited_home(planner, home)))
            return false;
    }
    assign_passes(planner);
    return true;
}

/* Only name= can give two different events of one PMU the same name. */
static void warn_of_shared_names(struct hl_plan *plan)
{
    const struct hl_plan_event *events = plan->events.items;
    for (size_t i = 0; i < plan->events.count; i++) {
        const struct hl_event *unit = hl_plan_unit(plan, i, 0);
        if (!unit || !strstr(unit->text, "name="))
            continue;
        for (size_t other = 0; other < plan->events.count; other++) {
            if (events[other].original != events[i].original &&
                strcmp(events[other].name, events[i].name) == 0 && events[other].pmu &&
                strcmp(events[other].pmu, events[i].pmu) == 0)
                hl_warn(&plan->warnings,
                        "different events are named '%s', so only their order tells their rows "
                        "apart, and a formula reads just one",
                        events[i].name);
        }
    }
}

bool hl_plan_make(struct hl_plan *plan, const struct hl_plan_request *request, const char **faulty,
                  struct hl_error *error)
{
    *plan = (struct hl_plan){.pass_count = 1};
    *faulty = NULL;
    struct planner planner = {.plan = plan, .request = request};
    bool made = hl_plan_gather(plan, request, &planner.typed_groups, faulty, error) &&
                (make_groups(&planner) || hl_fail_memory(error));
    hl_index_lists_free(&planner.typed_groups);
    if (made)
        warn_of_shared_names(plan);
    return made;
}

void hl_plan_free(struct hl_plan *plan)
{
    for (size_t i = 0; i < plan->events.count; i++)
        hl_array_free(&plan->events.items[i].units);
    for (size_t i = 0; i < plan->groups.count; i++)
        hl_array_free(&plan->groups.items[i].members);
    for (size_t i = 0; i < plan->metrics.count; i++)
        hl_array_free(&plan->metrics.items[i].events);
    hl_array_free(&plan->events);
    hl_array_free(&plan->groups);
    hl_array_free(&plan->metrics);
    hl_event_list_free(&plan->encoded);
    hl_warnings_free(&plan->warnings);
    hl_arena_free(&plan->arena);
}
