#include "analysis/annotate/cost.h"

#include <math.h>

#include "analysis/keys/data.h"

/* Finds the text with most weight. */
struct vote {
    struct hl_map weights; /* by the text's pointer */
    const char *leader;
    uint64_t most;
};

static bool cast(struct vote *vote, const char *text, uint64_t weight)
{
    if (!text)
        return true;
    uint64_t *sum = hl_map_insert(&vote->weights, &(uint64_t){(uintptr_t)text}, NULL);
    if (!sum)
        return false;
    *sum += weight;
    if (!vote->leader || *sum > vote->most ||
        (*sum == vote->most && strcmp(text, vote->leader) < 0)) {
        vote->leader = text;
        vote->most = *sum;
    }
    return true;
}

static const char *label_of(struct hl_resolver *resolver, const struct hl_key *key,
                            const struct hl_data_identity *part)
{
    return part->type || part->object->kind != HL_DATA_NO_ADDRESS
               ? hl_key_label(resolver, key, hl_key_name(part))
               : NULL;
}

static bool is_estimated(const struct hl_sampled_functions *functions, size_t event)
{
    return functions->collector.scan->session->measures[event].kind == HL_MEASURE_TIME;
}

static const char *level_of(const struct hl_sampled_functions *functions, size_t event,
                            const struct hl_instruction_samples *row)
{
    if (is_estimated(functions, event))
        return hl_fit_name(hl_footprint_of(functions->footprints, event, row->data).fits);
    return strcmp(row->level, hl_level_name(HL_LEVEL_UNKNOWN)) != 0 ? row->level : NULL;
}

bool hl_sum_code_cost(struct hl_code_cost *cost, const struct hl_sampled_functions *functions,
                      size_t event, const struct hl_sample_rows *rows)
{
    const struct hl_scan *scan = functions->collector.scan;
    const struct vote none = {hl_map_make(1, sizeof(uint64_t))};
    struct vote fields = none, data = none, levels = none;
    struct hl_sums sums = {0};
    bool done = true;
    for (size_t at = 0; done && at < rows->count; at++) {
        const struct hl_instruction_samples *row = rows->items[at];
        if (hl_row_adds_up(functions, row))
            sums = (struct hl_sums){sums.samples + row->samples, sums.weight + row->weight,
                                    sums.timed + row->timed, sums.latency + row->latency};
        if (!row->data)
            continue;
        done = cast(&fields, label_of(scan->resolver, &hl_field_key, row->field), row->weight) &&
               cast(&data, label_of(scan->resolver, &hl_data_key, row->data), row->weight) &&
               cast(&levels, level_of(functions, event, row), row->weight);
    }
    *cost = (struct hl_code_cost){
        .samples = sums.samples,
        .weight = sums.weight,
        .percent = hl_percent(sums.weight, scan->totals.events[event].weight),
        .mean_latency = sums.timed ? (double)sums.latency / (double)sums.timed : NAN,
        .field = fields.leader,
        .data = data.leader,
        .level = levels.leader,
        .is_level_estimated = levels.leader && is_estimated(functions, event),
    };
    hl_map_free(&fields.weights);
    hl_map_free(&data.weights);
    hl_map_free(&levels.weights);
    return done;
}
