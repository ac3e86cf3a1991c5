/*
 * How an event's sample fields become the members of an access. Most events have samples of one
 * fixed shape, which the plan reads without a branch: a field that is absent is loaded from the
 * record's header, and masked away.
 */
#pragma once

#include "analysis/access.h"
#include "analysis/source/source.h"
#include "sample/corrections.h"

#define HL_ACCESS_FIELDS                                                                  \
    (HL_SAMPLE_IP | HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_ADDR | HL_SAMPLE_CPU |     \
     HL_SAMPLE_PERIOD | HL_SAMPLE_ANY_WEIGHT | HL_SAMPLE_DATA_SRC | HL_SAMPLE_PHYS_ADDR | \
     HL_SAMPLE_DATA_PAGE_SIZE | HL_SAMPLE_CODE_PAGE_SIZE)

#define HL_NOT_FLAT UINT32_MAX

struct hl_planned_field {
    size_t offset;
    uint64_t kept_bits;
    uint64_t stand_in; /* 0 when the field is there */
};

struct hl_decode_plan {
    uint32_t shape;     /* the same for events whose plans are equal */
    uint32_t id_offset; /* 0 where the recording has one event */
    uint32_t flat_size; /* of a sample of fixed shape, in the host's byte order; or HL_NOT_FLAT */
    unsigned errata;
    uint8_t flags;
    uint8_t ibs_locality;
    bool sums_periods;
    bool is_usual; /* it has the data source, and the four fields in a row from `ip` */
    struct hl_planned_field ip, pid, tid, time, address, cpu, period;
    struct hl_planned_field latency, source, physical_address, page_size;
};

/* One for each event, to be freed. NULL when memory runs out. */
struct hl_decode_plan *hl_decode_plans_of(const struct hl_recorded_events *events,
                                          const struct hl_measure *measures, unsigned needs);

/*
 * Sets all that the sample's own fields tell, but its event. hl_access_from_flat leaves out
 * HL_NEED_RARE_FIELDS, and also weighs the access.
 */
void hl_access_from_sample(const struct hl_decode_plan *plan, const struct hl_sample *sample,
                           struct hl_access *access);

static HL_ALWAYS_INLINE uint64_t hl_planned_word(const struct hl_planned_field *field,
                                                 const uint8_t *bytes)
{
    return hl_load_u64(bytes + field->offset, false) & field->kept_bits;
}

/* An ID that is absent is all ones. */
static HL_ALWAYS_INLINE uint32_t hl_planned_id(const struct hl_planned_field *field,
                                               const uint8_t *bytes)
{
    return hl_load_u32(bytes + field->offset, false) | (uint32_t)field->stand_in;
}

static HL_ALWAYS_INLINE void hl_read_usual_fields(const struct hl_decode_plan *restrict plan,
                                                  const uint8_t *restrict bytes,
                                                  struct hl_access *restrict access)
{
    const uint8_t *head = bytes + plan->ip.offset;
    access->ip = access->access_ip = hl_load_u64(head, false);
    access->pid = hl_load_u32(head + 8, false);
    access->tid = hl_load_u32(head + 12, false);
    access->time = hl_load_u64(head + 16, false);
    access->address = hl_load_u64(head + 24, false);
    access->source = hl_load_u64(bytes + plan->source.offset, false);
}

static HL_ALWAYS_INLINE void hl_access_from_flat(const struct hl_decode_plan *restrict plan,
                                                 const struct hl_record *record,
                                                 struct hl_access *restrict access)
{
    const uint8_t *restrict bytes = record->bytes;
    if (HL_LIKELY(plan->is_usual)) {
        hl_read_usual_fields(plan, bytes, access);
    } else {
        access->ip = access->access_ip = hl_planned_word(&plan->ip, bytes);
        access->pid = hl_planned_id(&plan->pid, bytes);
        access->tid = hl_planned_id(&plan->tid, bytes);
        access->time = hl_load_u64(bytes + plan->time.offset, false) | plan->time.stand_in;
        access->address = hl_planned_word(&plan->address, bytes);
        access->source = hl_planned_word(&plan->source, bytes) | plan->source.stand_in;
    }
    if (HL_UNLIKELY(plan->errata)) {
        access->address = hl_corrected_address(plan->errata, access->address);
        access->source = hl_corrected_source(plan->errata, access->source);
    }
    uint64_t period = hl_planned_word(&plan->period, bytes) | plan->period.stand_in;
    uint64_t latency = hl_planned_word(&plan->latency, bytes);
    access->samples = 1;
    access->cpu = hl_planned_id(&plan->cpu, bytes);
    access->mode = (uint8_t)hl_cpu_mode_of(record->misc);
    access->flags = plan->flags;
    access->size = 0;
    access->ibs_locality = plan->ibs_locality;
    access->physical_address = hl_planned_word(&plan->physical_address, bytes);
    access->page_size = hl_planned_word(&plan->page_size, bytes);
    access->latency = latency;
    access->period = period;
    access->weight = plan->sums_periods ? period : latency + (latency == 0);
}
