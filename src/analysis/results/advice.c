#include "analysis/results/advice.h"

#include <inttypes.h>

#include "analysis/data/object.h"

/* Allocators keep smaller blocks for reuse themselves, so their faults come from growth. */
enum { SMALLEST_RETURNED_BLOCK = 32 << 10 };
/* An array that grows by doubling allocates twice its peak. */
enum { LEAST_TURNOVER = 4 };
enum { LEAST_PERCENT = 2, LEAST_SAMPLES = 10 };

struct fault_cost {
    const struct hl_data_object *object;
    uint64_t samples, weight;
    bool is_estimated;
};

static bool add_cost(struct hl_map *faults, const uint64_t *key, const struct fault_cost *cost)
{
    struct fault_cost *sum = hl_map_insert(faults, key, NULL);
    if (sum)
        *sum = (struct fault_cost){cost->object, sum->samples + cost->samples,
                                   sum->weight + cost->weight,
                                   sum->is_estimated || cost->is_estimated};
    return sum != NULL;
}

static bool start(const struct hl_collector *collector, void *state)
{
    (void)collector;
    *(struct hl_map *)state = hl_map_make(2, sizeof(struct fault_cost));
    return true;
}

static bool add(const struct hl_collector *collector, void *state, const struct hl_batch *batch)
{
    (void)collector;
    for (size_t at = 0; at < batch->count; at++) {
        const struct hl_access *access = &batch->accesses[at];
        const struct hl_data_object *object = access->identity.object;
        if (!(access->flags & HL_ACCESS_IN_FAULT) || object->kind != HL_DATA_ALLOCATION)
            continue;
        struct fault_cost cost = {object, 1, access->weight,
                                  (access->timer_flags & HL_TIMER_ESTIMATED) != 0};
        if (!add_cost(state, (uint64_t[]){access->event, (uintptr_t)object}, &cost))
            return false;
    }
    return true;
}

static bool merge(struct hl_collector *collector, void *state)
{
    const struct hl_map *faults = state;
    for (size_t at = 0; at < faults->count; at++) {
        if (!add_cost(&((struct hl_advice *)collector)->faults, hl_map_key_at(faults, at),
                      hl_map_value_at(faults, at)))
            return false;
    }
    return true;
}

static void free_state(void *state)
{
    hl_map_free(state);
}

static bool is_churned(const struct hl_source_site *site)
{
    return site->peak_bytes > 0 && site->freed >= LEAST_TURNOVER &&
           site->bytes / site->peak_bytes >= LEAST_TURNOVER &&
           site->bytes / SMALLEST_RETURNED_BLOCK >= site->count;
}

static bool advise_reuse(struct hl_advice *advice, const struct fault_cost *cost, double percent)
{
    const struct hl_source_site *site = cost->object->site;
    struct hl_buffer name = {0};
    hl_data_add_name(&name, cost->object);
    struct hl_advice_item item = {
        .kind = "reuse",
        .data = name.failed ? NULL : hl_arena_string(&advice->texts, hl_buffer_string(&name)),
        .text =
            hl_arena_format(&advice->texts,
                            "Its page faults take %s%.0f%% of the time. It was allocated and "
                            "freed %s%" PRIu64 " times: reuse it.",
                            cost->is_estimated ? "an estimated " : "", percent,
                            site->accuracy == HL_SIZE_ESTIMATED ? "at least " : "", site->freed),
        .percent = percent,
    };
    hl_buffer_free(&name);
    return item.data && item.text && hl_array_push(&advice->items, item);
}

static int compare_items(const void *left_pointer, const void *right_pointer)
{
    const struct hl_advice_item *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(right->percent, left->percent);
    order = order != 0 ? order : strcmp(left->data, right->data);
    return order != 0 ? order : strcmp(left->text, right->text);
}

static bool finish(struct hl_collector *collector)
{
    struct hl_advice *advice = (struct hl_advice *)collector;
    for (size_t at = 0; at < advice->faults.count; at++) {
        const struct fault_cost *cost = hl_map_value_at(&advice->faults, at);
        uint64_t event = hl_map_key_at(&advice->faults, at)[0];
        double percent = hl_percent(cost->weight, collector->scan->totals.events[event].weight);
        if (cost->samples >= LEAST_SAMPLES && percent >= LEAST_PERCENT &&
            is_churned(cost->object->site) && !advise_reuse(advice, cost, percent))
            return false;
    }
    hl_array_sort(&advice->items, compare_items);
    return true;
}

static void free_advice(struct hl_collector *collector)
{
    struct hl_advice *advice = (struct hl_advice *)collector;
    hl_array_free(&advice->items);
    hl_map_free(&advice->faults);
    hl_arena_free(&advice->texts);
}

const struct hl_advice *hl_collect_advice(struct hl_scan *scan)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_advice),
        .state_size = sizeof(struct hl_map),
        .start = start,
        .add = add,
        .merge = merge,
        .free_state = free_state,
        .finish = finish,
        .free = free_advice,
    };
    bool may_have_any =
        scan->session->tracked_heap && hl_session_has(scan->session, HL_MEASURE_TIME);
    struct hl_advice *advice = hl_scan_add(scan, &ops, may_have_any ? HL_NEED_IDENTITY : 0);
    if (advice) {
        advice->faults = hl_map_make(2, sizeof(struct fault_cost));
        advice->collector.wants_pass = may_have_any;
    }
    return advice;
}

struct hl_table *hl_advice_table(const struct hl_advice *advice)
{
    static const struct hl_column columns[] = {{"kind"}, {"data"}, {"percent"}, {"text"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; at < advice->items.count; at++) {
        const struct hl_advice_item *item = &advice->items.items[at];
        hl_table_add(table, hl_text(item->kind), hl_text(item->data), hl_real(item->percent),
                     hl_text(item->text));
    }
    return table;
}
