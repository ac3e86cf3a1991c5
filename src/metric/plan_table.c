#include "metric/plan_table.h"

#include "metric/plan_fit.h"
#include "metric/plan_rules.h"

static const struct hl_column columns[] = {
    {"kind", .style = HL_COLUMN_DATA_ONLY},
    {"group", "Group", HL_COLUMN_PLAIN},
    {"pass", "Pass", HL_COLUMN_PLAIN | HL_COLUMN_OPTIONAL},
    {"pmu", "PMU"},
    {"counter", "Counter", HL_COLUMN_OPTIONAL},
    {"name", "Name"},
    {"config", "Config"},
    {"config1", .style = HL_COLUMN_DATA_ONLY},
    {"note", "Note", HL_COLUMN_OPTIONAL},
};

/* One way to seat a group. The kernel may find another. */
struct seating {
    struct hl_capacity capacity;
    size_t originals[HL_MOST_GROUP_MEMBERS];
    int counters[HL_MOST_GROUP_MEMBERS];
    size_t count;
};

static void seat_group(const struct hl_plan *plan, const struct hl_plan_request *request,
                       const struct hl_plan_group *group, struct seating *seating)
{
    *seating = (struct seating){0};
    for (size_t i = 0; i < group->members.count && !hl_capacity_is_limited(&seating->capacity); i++)
        seating->capacity = hl_capacity_of(
            request->model, hl_plan_unit(plan, group->members.items[i], 0), request->nmi_watchdog);

    struct hl_demand demands[HL_MOST_GROUP_MEMBERS];
    struct hl_index_list distinct = {seating->originals};
    for (size_t i = 0; i < group->members.count; i++) {
        size_t original = plan->events.items[group->members.items[i]].original;
        if (hl_index_list_has(&distinct, original))
            continue;
        demands[distinct.count] = hl_demand_of(&seating->capacity, hl_plan_unit(plan, original, 0));
        seating->originals[distinct.count++] = original;
    }
    if (hl_demands_fit(&seating->capacity, demands, distinct.count, seating->counters) == HL_FITS)
        seating->count = distinct.count;
}

static struct hl_value counter_of(const struct seating *seating, size_t original,
                                  struct hl_buffer *text)
{
    for (size_t i = 0; i < seating->count; i++) {
        if (seating->originals[i] == original && seating->counters[i] >= 0) {
            text->size = 0;
            hl_counter_name(text, &seating->capacity, seating->counters[i]);
            return hl_text(hl_buffer_string(text));
        }
    }
    return HL_NULL;
}

static struct hl_value pass_of(const struct hl_plan_group *group)
{
    return group->pass == HL_EVERY_PASS ? HL_NULL : hl_unsigned(group->pass + 1);
}

static void add_group(struct hl_table *table, const struct hl_plan *plan,
                      const struct hl_plan_request *request, size_t number)
{
    const struct hl_plan_group *group = &plan->groups.items[number];
    struct seating seating;
    seat_group(plan, request, group, &seating);
    struct hl_buffer text = {0};
    for (size_t i = 0; i < group->members.count; i++) {
        const struct hl_plan_event *event = &plan->events.items[group->members.items[i]];
        const struct hl_event *unit = hl_plan_unit(plan, group->members.items[i], 0);
        hl_table_add(table, hl_text("event"), hl_unsigned(number + 1), pass_of(group),
                     hl_text(event->pmu), counter_of(&seating, event->original, &text),
                     hl_text(event->name), unit->config_known ? hl_hex(unit->attr.config) : HL_NULL,
                     hl_hex(unit->attr.config1), hl_text(i == 0 ? group->note : NULL));
    }
    hl_buffer_free(&text);
}

/* Whether the group holds all those events of the metric that are on its PMU, and there are any. */
static bool holds_part(const struct hl_plan *plan, const struct hl_plan_group *group,
                       const struct hl_plan_metric *metric, const char *pmu)
{
    for (size_t i = 0; i < metric->events.count; i++) {
        size_t event = metric->events.items[i];
        if (strcmp(plan->events.items[event].pmu, pmu) == 0 &&
            !hl_index_list_has(&group->members, event))
            return false;
    }
    return true;
}

static void add_metric_part(struct hl_table *table, const struct hl_plan *plan,
                            const struct hl_plan_metric *metric, const char *name, const char *pmu)
{
    for (size_t i = 0; i < plan->groups.count; i++) {
        if (holds_part(plan, &plan->groups.items[i], metric, pmu)) {
            hl_table_add(table, hl_text("metric"), hl_unsigned(i + 1),
                         pass_of(&plan->groups.items[i]), hl_text(pmu), HL_NULL, hl_text(name));
            return;
        }
    }
    struct hl_buffer note = {0};
    hl_buffer_format(&note, "in several groups%s%s", metric->note ? ": " : "",
                     metric->note ? metric->note : "");
    hl_table_add(table, hl_text("metric"), HL_NULL, HL_NULL, hl_text(pmu), HL_NULL, hl_text(name),
                 HL_NULL, HL_NULL, hl_text(hl_buffer_string(&note)));
    hl_buffer_free(&note);
}

static bool is_first_on_its_pmu(const struct hl_plan *plan, const struct hl_index_list *events,
                                size_t position)
{
    const char *pmu = plan->events.items[events->items[position]].pmu;
    for (size_t i = 0; i < position; i++) {
        if (strcmp(plan->events.items[events->items[i]].pmu, pmu) == 0)
            return false;
    }
    return hl_plan_unit(plan, events->items[position], 0)->kind != HL_EVENT_TOOL;
}

/* A row for each PMU that the metric uses, or one that says why it cannot be had. */
static void add_metric(struct hl_table *table, const struct hl_plan *plan,
                       const struct hl_plan_metric *planned, const struct hl_metric *metric)
{
    const char *problem = planned->events.count == 0 ? "nothing to count" : NULL;
    for (size_t i = 0; !problem && i < planned->events.count; i++)
        problem = plan->events.items[planned->events.items[i]].problem;
    if (problem)
        hl_table_add(table, hl_text("metric"), HL_NULL, HL_NULL, hl_text(metric->pmu), HL_NULL,
                     hl_text(metric->name), HL_NULL, HL_NULL, hl_text(problem));
    for (size_t i = 0; !problem && i < planned->events.count; i++) {
        if (is_first_on_its_pmu(plan, &planned->events, i))
            add_metric_part(table, plan, planned, metric->name,
                            plan->events.items[planned->events.items[i]].pmu);
    }
}

struct hl_table *hl_plan_table(const struct hl_plan *plan, const struct hl_plan_request *request,
                               struct hl_error *error)
{
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t i = 0; i < plan->groups.count; i++)
        add_group(table, plan, request, i);
    for (size_t i = 0; i < plan->metrics.count; i++)
        add_metric(table, plan, &plan->metrics.items[i], &request->metrics->metrics.items[i]);

    hl_table_add_fact(table, (struct hl_column){"model", "Model"},
                      hl_text(request->model ? request->model->name : NULL));
    hl_table_add_fact(table, (struct hl_column){"nmi_watchdog", "NMI watchdog"},
                      hl_boolean(request->nmi_watchdog));
    hl_table_add_fact(table, (struct hl_column){"groups", "Groups"},
                      hl_unsigned(plan->groups.count));
    hl_table_add_fact(table, (struct hl_column){"passes", "Passes"}, hl_unsigned(plan->pass_count));
    hl_table_add_warnings(table, &plan->warnings);
    return hl_table_finish(table, error);
}
