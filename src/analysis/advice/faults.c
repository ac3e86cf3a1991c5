#include "analysis/advice/faults.h"

#include "analysis/keys/data.h"

static bool add_cost(struct hl_map *costs, const uint64_t *key, const struct hl_fault_cost *cost)
{
    struct hl_fault_cost *sum = hl_map_insert(costs, key, NULL);
    if (sum)
        *sum = (struct hl_fault_cost){sum->samples + cost->samples, sum->weight + cost->weight,
                                      sum->is_estimated || cost->is_estimated};
    return sum != NULL;
}

static bool start(const struct hl_collector *collector, void *state)
{
    (void)collector;
    *(struct hl_map *)state = hl_map_make(2, sizeof(struct hl_fault_cost));
    return true;
}

static bool add(const struct hl_collector *collector, void *state, const struct hl_batch *batch)
{
    (void)collector;
    for (size_t at = 0; at < batch->count; at++) {
        const struct hl_access *access = &batch->accesses[at];
        if (!(access->flags & HL_ACCESS_IN_FAULT))
            continue;
        struct hl_fault_cost cost = {1, access->weight,
                                     (access->timer_flags & HL_TIMER_ESTIMATED) != 0};
        uint64_t row = hl_data_key.value_of(batch->resolver, access).name;
        if (!add_cost(state, (uint64_t[]){access->event, row}, &cost) ||
            !add_cost(state, (uint64_t[]){access->event, (uintptr_t)access->identity.object},
                      &cost))
            return false;
    }
    return true;
}

static bool merge(struct hl_collector *collector, void *state)
{
    const struct hl_map *costs = state;
    for (size_t at = 0; at < costs->count; at++) {
        if (!add_cost(&((struct hl_fault_costs *)collector)->costs, hl_map_key_at(costs, at),
                      hl_map_value_at(costs, at)))
            return false;
    }
    return true;
}

static void free_state(void *state)
{
    hl_map_free(state);
}

static void free_faults(struct hl_collector *collector)
{
    hl_map_free(&((struct hl_fault_costs *)collector)->costs);
}

const struct hl_fault_costs *hl_collect_fault_costs(struct hl_scan *scan)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_fault_costs),
        .state_size = sizeof(struct hl_map),
        .start = start,
        .add = add,
        .merge = merge,
        .free_state = free_state,
        .free = free_faults,
    };
    struct hl_fault_costs *faults = hl_scan_add(scan, &ops, HL_NEED_IDENTITY);
    if (faults) {
        faults->costs = hl_map_make(2, sizeof(struct hl_fault_cost));
        faults->collector.wants_pass = hl_session_has(scan->session, HL_MEASURE_TIME);
    }
    return faults;
}

struct hl_fault_cost hl_fault_cost_of(const struct hl_fault_costs *faults, size_t event,
                                      const void *data)
{
    const struct hl_fault_cost *cost =
        hl_map_find(&faults->costs, (const uint64_t[]){event, (uintptr_t)data});
    return cost ? *cost : (struct hl_fault_cost){0};
}
