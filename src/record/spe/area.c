#include "record/spe/area.h"

#include "perfdata/encode.h"

/* Far more than the readings of the clocks can be off by. */
enum { SLACK_NANOSECONDS = 100000 };

struct pass {
    struct hl_spe_area *area;
    struct hl_spe_decoding *decoding;
    uint64_t offset; /* of the packets, in the area */
    size_t decoded;
    size_t turn_hint;
    struct hl_packer samples;
};

static bool find_time(const struct hl_spe_decoding *decoding, const struct hl_spe_record *record,
                      uint64_t *time)
{
    struct hl_tick_reading first = decoding->first, latest = decoding->latest;
    if (!hl_spe_has(record, HL_SPE_TIMESTAMP) || latest.ticks == first.ticks)
        return false;
    double elapsed = (double)(latest.time - first.time);
    double age = (double)(int64_t)(latest.ticks - record->payloads[HL_SPE_TIMESTAMP]) * elapsed /
                 (double)(latest.ticks - first.ticks);
    if (age < -SLACK_NANOSECONDS || age > elapsed + SLACK_NANOSECONDS)
        return false;
    *time = latest.time - (uint64_t)(int64_t)(age + 0.5);
    return true;
}

static void add_sample(struct pass *pass, const struct hl_spe_record *record, uint64_t latest_time)
{
    const struct hl_spe_area *area = pass->area;
    struct hl_sample sample = {
        .id = area->id, .cpu = (uint32_t)area->ring->cpu, .time = latest_time};
    pass->decoding->totals.undated += !find_time(pass->decoding, record, &sample.time);
    const struct hl_turn *turn = hl_schedule_at(&area->schedule, sample.time, &pass->turn_hint);
    if (!turn && area->schedule.turns.count > 0)
        turn = area->schedule.turns.items;
    sample.pid = turn ? turn->pid : HL_NO_TASK;
    sample.tid = turn ? turn->tid : HL_NO_TASK;
    hl_spe_describe(&area->core, record, &sample);
    hl_sample_encode(&pass->samples, &area->layout, &sample);
}

/* No record lies across `end`, which the driver had reached by that time. */
static void decode_until(struct pass *pass, size_t end, uint64_t time)
{
    struct hl_spe_decoding *decoding = pass->decoding;
    if (end <= pass->decoded)
        return;
    struct hl_spe_stream *stream = &decoding->stream;
    hl_spe_stream_restart(stream, (const uint8_t *)decoding->packets.data, end, pass->offset);
    stream->next = pass->decoded;
    for (struct hl_spe_record record; hl_spe_next(stream, &record);) {
        if (hl_spe_is_sample(&record))
            add_sample(pass, &record, time);
        else
            decoding->totals.not_samples++;
    }
    decoding->totals.damaged += stream->damaged;
    pass->decoded = end;
}

/* The record is written just before the head moves, so its packets may not have been taken yet. */
static void note_advance(struct pass *pass, const struct hl_aux_record *aux, uint64_t time)
{
    struct hl_spe_area *area = pass->area;
    struct hl_spe_totals *totals = &pass->decoding->totals;
    totals->truncations += !!(aux->flags & HL_AUX_TRUNCATED);
    totals->collisions += !!(aux->flags & HL_AUX_COLLISION);
    area->was_truncated |= !!(aux->flags & HL_AUX_TRUNCATED);
    uint64_t end = aux->offset + aux->size - pass->offset;
    if (end <= pass->decoding->packets.size) {
        decode_until(pass, (size_t)end, time);
        area->complete_until = HL_MAX(area->complete_until, time);
    }
}

/* True if nothing else has a use for the record. */
static bool consume(struct pass *pass, const struct hl_record *record)
{
    struct hl_spe_area *area = pass->area;
    struct hl_sample_id id;
    struct hl_aux_record aux;
    if (record->type != HL_RECORD_AUX && !hl_record_tells_turn(record))
        return false;
    hl_sample_id_parse(&area->layout, record, &id);
    if (record->type != HL_RECORD_AUX) {
        area->is_running = record->type != HL_RECORD_SWITCH || !(record->misc & HL_MISC_SWITCH_OUT);
        pass->samples.bytes.failed |= !hl_schedule_note(&area->schedule, record, &id);
    } else if (hl_aux_parse(record, &aux)) {
        note_advance(pass, &aux, id.time);
    }
    return true;
}

void hl_spe_area_decode(struct hl_spe_area *area, struct hl_spe_decoding *decoding,
                        struct hl_buffer *records, size_t start)
{
    decoding->packets.size = 0;
    struct pass pass = {area, decoding, hl_ring_take_aux(area->ring, &decoding->packets)};
    uint8_t *bytes = (uint8_t *)records->data;
    size_t kept = start;
    struct hl_record record;
    for (size_t at = start;
         at < records->size && hl_record_at(bytes + at, records->size - at, false, &record);
         at += record.size) {
        if (consume(&pass, &record))
            continue;
        memmove(bytes + kept, record.bytes, record.size);
        kept += record.size;
    }
    /* The AUX record of these was lost, or came before them. */
    decode_until(&pass, decoding->packets.size, decoding->latest.time);
    hl_schedule_forget(&area->schedule, area->complete_until);

    records->size = kept;
    hl_buffer_add(records, pass.samples.bytes.data, pass.samples.bytes.size);
    records->failed |= pass.samples.bytes.failed || decoding->packets.failed;
    hl_buffer_free(&pass.samples.bytes);
}
