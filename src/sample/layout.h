/*
 * Where an event's samples keep their fields, worked out once so that decoding is a few loads.
 * A sample is a head of fixed size, a middle whose size may vary, and a tail.
 */
#pragma once

#include "sample/sample.h"

enum {
    HL_SAMPLE_MIDDLE = HL_SAMPLE_READ | HL_SAMPLE_CALLCHAIN | HL_SAMPLE_RAW |
                       HL_SAMPLE_BRANCH_STACK | HL_SAMPLE_REGS_USER | HL_SAMPLE_STACK_USER,
};

struct hl_sample_layout {
    uint64_t fields; /* the attribute's sample_type, unless the reader makes the samples */
    bool direct;     /* host byte order, and a tail of fixed size */
    uint8_t head_size, tail_size;
    uint8_t ip, tid, time, addr, id, stream_id, cpu, period; /* offsets in the record */
    uint8_t weight, data_src, transaction, phys_addr, cgroup, data_page_size,
        code_page_size; /* offsets in the tail */
    uint32_t trailer_fields;
    uint8_t trailer_size;  /* of other kernel records; 0 without sample_id_all */
    uint8_t trailer_id;    /* how far before such a record's end its ID starts; 0 if it has none */
    uint64_t fixed_period; /* stands in when the period is not sampled */
    uint64_t read_format, branch_format, user_register_mask, interrupt_register_mask;
};

struct hl_sample_layout hl_sample_layout_of(const struct hl_perf_attr *attr, bool swapped);

/* Sets every member of `sample`. False if the record is too short for what it claims to hold. */
bool hl_sample_parse(const struct hl_sample_layout *layout, const struct hl_record *record,
                     struct hl_sample *sample);

/* For kernel records other than samples. False, with HL_NO_SAMPLE_ID, if there is no trailer. */
bool hl_sample_id_parse(const struct hl_sample_layout *layout, const struct hl_record *record,
                        struct hl_sample_id *id);

/* For hl_sample_decode: sets the middle's members. Returns where it ends, or 0 if it is cut. */
size_t hl_sample_parse_middle(const struct hl_sample_layout *layout, const struct hl_record *record,
                              struct hl_sample *sample);

static HL_ALWAYS_INLINE void hl_sample_load_head(const struct hl_sample_layout *layout,
                                                 uint64_t wanted, const uint8_t *head,
                                                 struct hl_sample *sample)
{
    if (wanted & HL_SAMPLE_IP)
        sample->ip = layout->ip ? hl_load_u64(head + layout->ip, false) : 0;
    if (wanted & HL_SAMPLE_TID) {
        sample->pid = layout->tid ? hl_load_u32(head + layout->tid, false) : HL_NO_TASK;
        sample->tid = layout->tid ? hl_load_u32(head + layout->tid + 4, false) : HL_NO_TASK;
    }
    if (wanted & HL_SAMPLE_TIME)
        sample->time = layout->time ? hl_load_u64(head + layout->time, false) : HL_NO_TIME;
    if (wanted & HL_SAMPLE_ADDR)
        sample->addr = layout->addr ? hl_load_u64(head + layout->addr, false) : 0;
    if (wanted & (HL_SAMPLE_ID | HL_SAMPLE_IDENTIFIER))
        sample->id = layout->id ? hl_load_u64(head + layout->id, false) : 0;
    if (wanted & HL_SAMPLE_STREAM_ID)
        sample->stream_id = layout->stream_id ? hl_load_u64(head + layout->stream_id, false) : 0;
    if (wanted & HL_SAMPLE_CPU)
        sample->cpu = layout->cpu ? hl_load_u32(head + layout->cpu, false) : HL_NO_CPU;
    if (wanted & HL_SAMPLE_PERIOD)
        sample->period =
            layout->period ? hl_load_u64(head + layout->period, false) : layout->fixed_period;
}

static HL_ALWAYS_INLINE void hl_sample_set_weight(struct hl_sample *sample, uint64_t fields,
                                                  uint64_t word)
{
    bool in_parts = fields & HL_SAMPLE_WEIGHT_STRUCT;
    sample->weight = in_parts ? (uint32_t)word : word;
    sample->weight2 = in_parts ? (uint16_t)(word >> 32) : 0;
    sample->weight3 = in_parts ? (uint16_t)(word >> 48) : 0;
}

static HL_ALWAYS_INLINE uint64_t hl_sample_tail_word(bool present, const uint8_t *bytes)
{
    return present ? hl_load_u64(bytes, false) : 0;
}

static HL_ALWAYS_INLINE void hl_sample_load_tail(const struct hl_sample_layout *layout,
                                                 uint64_t wanted, const uint8_t *tail,
                                                 struct hl_sample *sample)
{
    uint64_t fields = layout->fields;
    if (wanted & HL_SAMPLE_ANY_WEIGHT)
        hl_sample_set_weight(
            sample, fields,
            hl_sample_tail_word(fields & HL_SAMPLE_ANY_WEIGHT, tail + layout->weight));
    if (wanted & HL_SAMPLE_DATA_SRC)
        sample->data_src =
            hl_sample_tail_word(fields & HL_SAMPLE_DATA_SRC, tail + layout->data_src);
    if (wanted & HL_SAMPLE_TRANSACTION)
        sample->transaction =
            hl_sample_tail_word(fields & HL_SAMPLE_TRANSACTION, tail + layout->transaction);
    if (wanted & HL_SAMPLE_PHYS_ADDR)
        sample->phys_addr =
            hl_sample_tail_word(fields & HL_SAMPLE_PHYS_ADDR, tail + layout->phys_addr);
    if (wanted & HL_SAMPLE_CGROUP)
        sample->cgroup = hl_sample_tail_word(fields & HL_SAMPLE_CGROUP, tail + layout->cgroup);
    if (wanted & HL_SAMPLE_DATA_PAGE_SIZE)
        sample->data_page_size =
            hl_sample_tail_word(fields & HL_SAMPLE_DATA_PAGE_SIZE, tail + layout->data_page_size);
    if (wanted & HL_SAMPLE_CODE_PAGE_SIZE)
        sample->code_page_size =
            hl_sample_tail_word(fields & HL_SAMPLE_CODE_PAGE_SIZE, tail + layout->code_page_size);
}

/*
 * The fast form of hl_sample_parse. It sets `misc`, `swapped` and the `wanted` fields of fixed
 * size; a constant `wanted` compiles to just their loads. A part of variable size is set only if
 * the event samples it, so test `layout->fields` before using one.
 */
static HL_ALWAYS_INLINE bool hl_sample_decode(const struct hl_sample_layout *layout,
                                              const struct hl_record *record, uint64_t wanted,
                                              struct hl_sample *sample)
{
    /* The calls get a copy, so that the caller's record can stay in registers. */
    if (HL_UNLIKELY(!layout->direct))
        return hl_sample_parse(layout, (struct hl_record[]){*record}, sample);

    size_t tail = layout->head_size;
    if (layout->fields & HL_SAMPLE_MIDDLE) {
        tail = hl_sample_parse_middle(layout, (struct hl_record[]){*record}, sample);
        if (HL_UNLIKELY(tail == 0))
            return false;
    }
    if (HL_UNLIKELY(tail + layout->tail_size > record->size))
        return false;

    sample->misc = record->misc;
    sample->swapped = false;
    hl_sample_load_head(layout, wanted, record->bytes, sample);
    hl_sample_load_tail(layout, wanted, record->bytes + tail, sample);
    return true;
}
