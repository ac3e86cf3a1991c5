#include "perfdata/spe/piece.h"

#include "perfdata/reader.h"

static bool read_extent(const struct hl_recording *recording, struct hl_spe_extent extent,
                        uint8_t *bytes, struct hl_error *error)
{
    const struct hl_data_source *source = &recording->reader->sources.items[extent.source];
    return hl_data_source_read(source, source->start + (extent.position - source->position), bytes,
                               (size_t)extent.size, error);
}

bool hl_spe_reader_seek(struct hl_spe_reader *reader, const struct hl_recording *recording,
                        const struct hl_spe_piece *piece, struct hl_error *error)
{
    if (!reader->bytes && !(reader->bytes = malloc(HL_SPE_PIECE_BYTES)))
        return hl_fail_memory(error);
    uint8_t *bytes = reader->bytes;
    const struct hl_spe_buffer *buffer = &recording->spe->buffers.items[piece->buffer];
    hl_spe_stream_restart(&reader->stream, bytes, (size_t)piece->carried.size + piece->size,
                          buffer->aux_offset + piece->start - piece->carried.size);
    reader->trace = recording->spe;
    reader->buffer = buffer;
    reader->cpu = hl_spe_cpu_of(recording->spe, buffer->cpu);
    reader->context = piece->context;
    reader->turn_hint = reader->owner_until = 0;
    struct hl_spe_extent own = {buffer->extent.position + piece->start, piece->size,
                                buffer->extent.source};
    return read_extent(recording, piece->carried, bytes, error) &&
           read_extent(recording, own, bytes + piece->carried.size, error);
}

/* A thread's first owner also stands for the time before it. */
static void look_up_owner(struct hl_spe_reader *reader, uint32_t tid, uint64_t time)
{
    const struct hl_thread_owner *owners = reader->trace->owners.items;
    size_t count = reader->trace->owners.count;
    size_t next = hl_partition_point(
        at, count, owners[at].tid < tid || (owners[at].tid == tid && owners[at].time <= time));
    if (next > 0 && owners[next - 1].tid == tid) {
        reader->owner = owners[next - 1];
    } else {
        bool is_known = next < count && owners[next].tid == tid;
        reader->owner = (struct hl_thread_owner){0, is_known ? owners[next].pid : HL_NO_TASK, tid};
    }
    reader->owner_until = next < count && owners[next].tid == tid ? owners[next].time : UINT64_MAX;
}

static HL_ALWAYS_INLINE void set_thread(struct hl_spe_reader *reader, uint32_t tid,
                                        struct hl_sample *sample)
{
    if (reader->owner.tid != tid || sample->time < reader->owner.time ||
        sample->time >= reader->owner_until)
        look_up_owner(reader, tid, sample->time);
    sample->pid = reader->owner.pid;
    sample->tid = tid;
}

static HL_ALWAYS_INLINE const struct hl_turn *turn_at(struct hl_spe_reader *reader, uint64_t time)
{
    const struct hl_schedule *schedule = &reader->cpu->schedule;
    const struct hl_turn *turn = hl_schedule_at(schedule, time, &reader->turn_hint);
    if (!turn && reader->buffer->tid == HL_NO_TASK && schedule->first_out.time != 0)
        return &schedule->first_out;
    return turn;
}

static HL_ALWAYS_INLINE void place(struct hl_spe_reader *reader, const struct hl_spe_record *record,
                                   struct hl_sample *sample)
{
    bool is_timed = hl_spe_is_timed(reader->trace, record);
    sample->cpu = reader->buffer->cpu;
    sample->time = is_timed
                       ? hl_time_of_ticks(&reader->trace->clock, record->payloads[HL_SPE_TIMESTAMP])
                       : reader->buffer->read_time;
    if (hl_spe_has(record, HL_SPE_CONTEXT))
        reader->context = (uint32_t)record->payloads[HL_SPE_CONTEXT];
    const struct hl_turn *turn =
        reader->context == HL_NO_TASK && is_timed ? turn_at(reader, sample->time) : NULL;
    if (turn) {
        sample->pid = turn->pid;
        sample->tid = turn->tid;
    } else {
        set_thread(reader, reader->context != HL_NO_TASK ? reader->context : reader->buffer->tid,
                   sample);
    }
}

void hl_spe_reader_place(struct hl_spe_reader *reader, const struct hl_spe_record *record,
                         struct hl_sample *sample)
{
    place(reader, record, sample);
}

/* As hl_sample_encode would, but for this one layout, and several times faster. */
static HL_ALWAYS_INLINE void store_sample(uint8_t *out, const struct hl_sample_layout *layout,
                                          const struct hl_sample *sample, bool swapped)
{
    uint8_t *tail = out + layout->head_size;
    hl_store_u32(out, HL_RECORD_SAMPLE, swapped);
    hl_store_u16(out + 4, sample->misc, swapped);
    hl_store_u16(out + 6, layout->head_size + layout->tail_size, swapped);
    hl_store_u64(out + layout->id, sample->id, swapped);
    hl_store_u64(out + layout->ip, sample->ip, swapped);
    hl_store_u32(out + layout->tid, sample->pid, swapped);
    hl_store_u32(out + layout->tid + 4, sample->tid, swapped);
    hl_store_u64(out + layout->time, sample->time, swapped);
    hl_store_u64(out + layout->addr, sample->addr, swapped);
    hl_store_u32(out + layout->cpu, sample->cpu, swapped);
    hl_store_u32(out + layout->cpu + 4, 0, swapped);
    hl_store_u64(tail + layout->weight,
                 sample->weight | (uint64_t)sample->weight2 << 32 | (uint64_t)sample->weight3 << 48,
                 swapped);
    hl_store_u64(tail + layout->data_src, sample->data_src, swapped);
    hl_store_u64(tail + layout->phys_addr, sample->phys_addr, swapped);
}

size_t hl_spe_reader_write_samples(struct hl_spe_reader *reader,
                                   const struct hl_recording *recording, uint8_t *out, size_t room)
{
    const struct hl_recorded_event *event = &recording->events.items[reader->buffer->event];
    const struct hl_sample_layout layout = event->layout;
    const bool swapped = recording->swapped;
    size_t size = 0, sample_size = (size_t)layout.head_size + layout.tail_size;
    struct hl_sample sample = {.id = event->ids.count > 0 ? event->ids.items[0] : 0};
    struct hl_spe_record record;
    while (size + sample_size <= room && hl_spe_next(&reader->stream, &record)) {
        place(reader, &record, &sample);
        if (!hl_spe_is_sample(&record))
            continue;
        hl_spe_describe(&reader->cpu->core, &record, &sample);
        store_sample(out + size, &layout, &sample, swapped);
        size += sample_size;
    }
    return size;
}

void hl_spe_reader_free(struct hl_spe_reader *reader)
{
    free(reader->bytes);
    reader->bytes = NULL;
}
