#include "record/watch/hits.h"

#include <time.h>

#include "record/chosen.h"
#include "sample/data_source.h"
#include "sample/encode.h"

/* The kernel numbers events from 1, and never gets this far. */
#define STORED_ID (UINT64_C(1) << 62)

bool hl_watch_hits_prepare(struct hl_watch_hits *hits, struct hl_recorded_events *events,
                           struct hl_timer_decoder *decoder, struct hl_error *error)
{
    struct hl_perf_attr attr = {
        .type = HL_TYPE_BREAKPOINT,
        .bp_type = HL_WATCH_WRITES,
        .bp_len = HL_WATCHED_BYTES,
        .sample_period = 1,
        .sample_type = HL_RECORD_ID_FIELDS | HL_SAMPLE_IP | HL_SAMPLE_ADDR,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC_RAW,
    };
    hits->decoder = decoder;
    hits->attr = attr;
    if (decoder) {
        hits->attr.sample_type |= HL_SAMPLE_REGS_USER;
        hits->attr.sample_regs_user = hl_timer_register_mask();
    }
    hits->kernel_layout = hl_sample_layout_of(&hits->attr, false);

    attr.sample_type |= HL_SAMPLE_DATA_SRC | HL_SAMPLE_RAW;
    /* perf insists that all events of a file agree in this. */
    attr.read_format = events->items[0].attr.read_format;
    uint32_t index = (uint32_t)events->count;
    struct hl_recorded_event *event = hl_events_add(events, &attr, "watchpoints", false, error);
    if (!event)
        return false;
    event->leader = index;
    hits->stored_layout = event->layout;
    return hl_events_add_id(events, index, STORED_ID, error);
}

/* The watched bytes check what the timer's decoder finds. */
static struct hl_timer_access access_of(const struct hl_watch_hits *hits, struct hl_sample *sample)
{
    struct hl_timer_access access = {.outcome = HL_TIMER_NO_REGISTERS};
    if (hits->decoder)
        access = hl_timer_decode_hit(hits->decoder, sample);
    access.flags = 0;
    if (access.outcome == HL_TIMER_ADDRESS && access.op & HL_OP_STORE &&
        access.address < sample->addr + HL_WATCHED_BYTES &&
        sample->addr < access.address + access.size)
        return access;
    return (struct hl_timer_access){sample->addr, HL_TIMER_UNKNOWN_CODE, .op = HL_OP_STORE};
}

bool hl_watch_hit_write(const struct hl_watch_hits *hits, const struct hl_record *record,
                        struct hl_sample *sample, struct hl_packer *out)
{
    if (!hl_sample_parse(&hits->kernel_layout, record, sample))
        return false;
    struct hl_timer_access access = access_of(hits, sample);
    uint8_t raw[HL_TIMER_RAW_SIZE];
    sample->id = STORED_ID;
    sample->addr = access.address;
    sample->data_src = hl_timer_data_source(&access);
    struct hl_sample stored = *sample;
    stored.raw = (struct hl_bytes){raw, hl_timer_pack(&access, raw)};
    hl_sample_encode(out, &hits->stored_layout, &stored);
    return true;
}
