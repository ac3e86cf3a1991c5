#include "count/delivery.h"

#include "count/tool_events.h"

static bool add_calls(struct hl_delivery *delivery, struct hl_results *results,
                      const struct hl_reading *calls)
{
    delivery->with_calls.count = 0;
    bool added = hl_array_push(&delivery->with_calls,
                               (struct hl_result){.name = "calls", .reading = *calls});
    for (size_t i = 0; added && i < results->count; i++)
        added = hl_array_push(&delivery->with_calls, results->items[i]);
    *results = (struct hl_results){delivery->with_calls.items, delivery->with_calls.count};
    return added;
}

/* `calls` is NULL, except for a region. */
static bool deliver_one(struct hl_delivery *delivery, const struct hl_reading *readings,
                        const struct hl_occasion *occasion, const struct hl_reading *calls,
                        struct hl_error *error)
{
    const struct hl_counter_list *list = hl_counters_list(delivery->counters);
    if (!delivery->evaluator)
        delivery->evaluator = hl_evaluator_new(delivery->metrics, list->items, list->count,
                                               delivery->evaluator_flags, error);
    struct hl_results results;
    return delivery->evaluator &&
           hl_evaluator_run(delivery->evaluator, readings, occasion, &results, error) &&
           (!calls || add_calls(delivery, &results, calls) || hl_fail_memory(error)) &&
           delivery->sink.add(delivery->sink.context, &results, occasion, error);
}

static bool deliver_each_scope(struct hl_delivery *delivery, const struct hl_reading *readings,
                               struct hl_occasion occasion, const char *region,
                               const struct hl_reading *calls, struct hl_error *error)
{
    size_t width = hl_counters_list(delivery->counters)->count;
    for (size_t at = 0; at < delivery->target->scopes.count; at++) {
        const struct hl_scope *scope = &delivery->target->scopes.items[at];
        occasion.scope = region ? region : scope->label;
        occasion.cgroup = scope->cgroup;
        if (region && scope->label) {
            delivery->label.size = 0;
            hl_buffer_format(&delivery->label, "%s/%s", region, scope->label);
            if (delivery->label.failed)
                return hl_fail_memory(error);
            occasion.scope = hl_buffer_string(&delivery->label);
        }
        if (!deliver_one(delivery, readings + at * width, &occasion, calls, error))
            return false;
    }
    return true;
}

bool hl_deliver_scopes(struct hl_delivery *delivery, const struct hl_reading *readings,
                       struct hl_occasion occasion, const char *label, struct hl_error *error)
{
    return deliver_each_scope(delivery, readings, occasion, label, NULL, error);
}

bool hl_deliver_regions(struct hl_delivery *delivery, const struct hl_marks *marks,
                        struct hl_reading *readings, struct hl_error *error)
{
    size_t count = delivery->target->scopes.count * hl_counters_list(delivery->counters)->count;
    for (uint32_t number = 0; number < marks->regions.count; number++) {
        const struct hl_marked_region *region = &marks->regions.items[number];
        struct hl_reading calls = hl_mean_reading(&region->calls);
        struct hl_occasion occasion = hl_occasion_make();
        occasion.elapsed = region->elapsed.value;
        for (size_t i = 0; i < count; i++)
            readings[i] = hl_mean_reading(&region->counts[i]);
        const char *scope = hl_names_text(&marks->names, number);
        if (!deliver_each_scope(delivery, readings, occasion, scope,
                                hl_is_region_scope(scope) ? &calls : NULL, error))
            return false;
    }
    return true;
}

bool hl_deliver_threads(struct hl_delivery *delivery, const struct hl_thread_counts *counts,
                        double elapsed, struct hl_reading *readings, struct hl_error *error)
{
    struct hl_occasion occasion = hl_occasion_make();
    occasion.elapsed = elapsed;
    for (size_t at = 0; at < counts->threads.count; at++) {
        occasion.scope = counts->threads.items[at].label;
        hl_thread_readings(counts, at, readings);
        if (elapsed == 0)
            hl_readings_set_disabled(readings, hl_counters_list(delivery->counters)->count);
        hl_set_tool_readings(delivery->counters, &delivery->metrics->context, &occasion, readings);
        if (!deliver_one(delivery, readings, &occasion, NULL, error))
            return false;
    }
    return true;
}

void hl_delivery_free(struct hl_delivery *delivery)
{
    if (delivery->evaluator)
        hl_evaluator_free(delivery->evaluator);
    hl_array_free(&delivery->with_calls);
    hl_buffer_free(&delivery->label);
}
