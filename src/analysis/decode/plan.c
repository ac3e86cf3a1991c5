#include "analysis/decode/plan.h"

enum { SHAPE_WORDS = 6 };

static struct hl_planned_field field_at(bool present, size_t offset, uint64_t stand_in)
{
    return present ? (struct hl_planned_field){offset, UINT64_MAX, 0}
                   : (struct hl_planned_field){0, 0, stand_in};
}

static struct hl_decode_plan plan_of(const struct hl_sample_layout *layout,
                                     const struct hl_measure *measure, unsigned needs)
{
    const uint64_t usual =
        HL_SAMPLE_IP | HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_ADDR | HL_SAMPLE_DATA_SRC;
    uint64_t fields = layout->fields;
    size_t tail = layout->head_size;
    bool is_flat = layout->direct && !(fields & HL_SAMPLE_MIDDLE) && !measure->source->decode &&
                   !(needs & HL_NEED_RARE_FIELDS);
    struct hl_decode_plan plan = {
        .flat_size = is_flat ? (uint32_t)tail + layout->tail_size : HL_NOT_FLAT,
        .errata = measure->field_errata,
        .flags = fields & HL_SAMPLE_IP ? 0 : HL_ACCESS_NO_IP,
        .ibs_locality =
            measure->ibs_unit == HL_IBS_NONE ? HL_LOCALITY_FROM_WORD : HL_LOCALITY_FROM_IBS_WORD,
        .sums_periods = measure->sums_periods,
        .is_usual = (fields & usual) == usual,
        .ip = field_at(fields & HL_SAMPLE_IP, layout->ip, 0),
        .pid = field_at(fields & HL_SAMPLE_TID, layout->tid, HL_NO_TASK),
        .tid = field_at(fields & HL_SAMPLE_TID, layout->tid + sizeof(uint32_t), HL_NO_TASK),
        .time = field_at(fields & HL_SAMPLE_TIME, layout->time, HL_NO_TIME),
        .address = field_at(fields & HL_SAMPLE_ADDR, layout->addr, 0),
        .cpu = field_at(fields & HL_SAMPLE_CPU, layout->cpu, HL_NO_CPU),
        .period = field_at(fields & HL_SAMPLE_PERIOD, layout->period, layout->fixed_period),
        .latency = field_at(fields & HL_SAMPLE_ANY_WEIGHT, tail + layout->weight, 0),
        .source =
            field_at(fields & HL_SAMPLE_DATA_SRC, tail + layout->data_src, HL_SOURCE_NOT_AVAILABLE),
        .physical_address = field_at(fields & HL_SAMPLE_PHYS_ADDR, tail + layout->phys_addr, 0),
        .page_size = field_at(fields & HL_SAMPLE_DATA_PAGE_SIZE, tail + layout->data_page_size, 0),
    };
    if (fields & HL_SAMPLE_WEIGHT_STRUCT)
        plan.latency.kept_bits = UINT32_MAX;
    return plan;
}

struct hl_decode_plan *hl_decode_plans_of(const struct hl_recorded_events *events,
                                          const struct hl_measure *measures, unsigned needs)
{
    struct hl_decode_plan *plans = calloc(events->count + 1, sizeof(*plans));
    struct hl_map shapes = hl_map_make(SHAPE_WORDS, 0);
    for (size_t at = 0; plans && at < events->count; at++) {
        const struct hl_sample_layout *layout = &events->items[at].layout;
        struct hl_decode_plan plan = plan_of(layout, &measures[at], needs);
        /* The fields that are present decide the rest of a flat plan. */
        const uint64_t key[SHAPE_WORDS] = {layout->fields,    plan.flat_size,
                                           plan.errata,       plan.ibs_locality,
                                           plan.sums_periods, plan.period.stand_in};
        const void *shape = hl_map_insert(&shapes, key, NULL);
        if (!shape) {
            free(plans);
            plans = NULL;
            break;
        }
        plan.shape = (uint32_t)hl_map_index_of(&shapes, shape);
        plan.id_offset = events->count > 1 ? events->items[0].layout.id : 0;
        plans[at] = plan;
    }
    hl_map_free(&shapes);
    return plans;
}

void hl_access_from_sample(const struct hl_decode_plan *plan, const struct hl_sample *sample,
                           struct hl_access *access)
{
    access->samples = 1;
    access->pid = sample->pid;
    access->tid = sample->tid;
    access->cpu = sample->cpu;
    access->mode = (uint8_t)hl_cpu_mode_of(sample->misc);
    access->flags = plan->flags;
    access->size = 0;
    access->ibs_locality = plan->ibs_locality;
    access->time = sample->time;
    access->ip = access->access_ip = sample->ip;
    access->address = hl_corrected_address(plan->errata, sample->addr);
    access->physical_address = sample->phys_addr;
    access->page_size = sample->data_page_size;
    access->latency = sample->weight;
    access->instruction_latency = sample->weight2;
    access->stage_latency = sample->weight3;
    access->code_page_size = sample->code_page_size;
    access->source = hl_corrected_source(plan->errata, sample->data_src | plan->source.stand_in);
    access->period = sample->period;
}
