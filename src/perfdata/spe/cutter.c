#include "perfdata/spe/cutter.h"

#include "base/pages.h"
#include "base/pipeline.h"
#include "perfdata/spe/piece.h"

/* What one buffer was found to hold. */
struct cut {
    _Alignas(HL_CACHE_LINE) struct hl_spe_reader reader;
    HL_ARRAY(struct hl_spe_piece) pieces; /* their contexts are only those from this buffer */
    struct findings {
        uint64_t records, damaged, without_timestamp;
        uint64_t unplaced; /* samples before the first context that no switch record places */
        uint64_t first_ticks, last_ticks; /* 0 without timestamps */
        uint32_t context;
        bool may_continue_record;
        struct hl_spe_extent tail; /* an unfinished record at the end, which counts as damaged */
    } found;
};

struct queue {
    uint32_t context;
    struct hl_spe_extent tail;
    uint64_t end_offset, last_ticks;
};

struct cutter {
    struct hl_recording *recording;
    const struct hl_progress *progress;
    struct cut *cuts; /* by slot */
    HL_ARRAY(struct queue) queues;
};

static HL_ALWAYS_INLINE void count_record(struct cut *cut, const struct hl_spe_record *record,
                                          struct hl_spe_piece *piece)
{
    struct findings *found = &cut->found;
    found->last_ticks = hl_spe_get(record, HL_SPE_TIMESTAMP);
    if (HL_UNLIKELY(found->records++ == 0)) {
        found->first_ticks = found->last_ticks;
        found->may_continue_record = record->start > 0 || !hl_spe_has(record, HL_SPE_OPERATION);
    }
    if (hl_spe_has(record, HL_SPE_CONTEXT))
        found->context = (uint32_t)record->payloads[HL_SPE_CONTEXT];
    if (!hl_spe_is_sample(record))
        return;
    bool is_timed = hl_spe_is_timed(cut->reader.trace, record);
    piece->samples++;
    found->without_timestamp += !is_timed;
    found->unplaced +=
        found->context == HL_NO_TASK && (!is_timed || cut->reader.cpu->schedule.turns.count == 0);
}

/* Counts the records that start before `limit`, and returns where the last one ends. */
static size_t count_records(struct cut *cut, size_t limit, struct hl_spe_piece *piece)
{
    struct hl_spe_stream *stream = &cut->reader.stream;
    struct hl_spe_record record;
    uint64_t damaged = 0;
    size_t end = 0;
    while (piece->samples < HL_SPE_PIECE_SAMPLES && hl_spe_next(stream, &record) &&
           record.start < limit) {
        count_record(cut, &record, piece);
        damaged = stream->damaged;
        end = record.end;
    }
    cut->found.damaged += damaged;
    return end;
}

static void note_tail(struct cut *cut, size_t start)
{
    const struct hl_spe_buffer *buffer = cut->reader.buffer;
    uint64_t size = cut->reader.stream.size - start;
    if (size < HL_SPE_LONGEST_RECORD && size <= buffer->extent.size && !buffer->ends_in_damage)
        cut->found.tail = (struct hl_spe_extent){
            buffer->extent.position + buffer->extent.size - size, size, buffer->extent.source};
}

/* Shortens a piece that has been read, so that no record lies across its end. */
static void cut_piece(struct cut *cut, struct hl_spe_piece *piece)
{
    const struct hl_spe_stream *stream = &cut->reader.stream;
    bool is_last = piece->start + piece->size == cut->reader.buffer->extent.size;
    size_t limit = is_last ? stream->size : stream->size - HL_SPE_LONGEST_RECORD;
    size_t end = count_records(cut, limit, piece);
    if (end == 0 || (is_last && piece->samples < HL_SPE_PIECE_SAMPLES)) {
        size_t rest = hl_spe_skip_padding(stream, end);
        cut->found.damaged += rest < limit;
        if (is_last)
            note_tail(cut, rest);
        end = limit;
    }
    piece->size = (uint32_t)(HL_MAX(end, piece->carried.size + 1) - piece->carried.size);
}

static bool cut_buffer(const struct hl_recording *recording, size_t number,
                       struct hl_spe_extent carried, struct cut *cut, struct hl_error *error)
{
    uint64_t size = recording->spe->buffers.items[number].extent.size;
    cut->pieces.count = 0;
    cut->found = (struct findings){.context = HL_NO_TASK};
    for (uint64_t start = 0; start < size; carried.size = 0) {
        struct hl_spe_piece piece = {
            .carried = carried,
            .start = start,
            .size = (uint32_t)HL_MIN(size - start, HL_SPE_PIECE_BYTES - carried.size),
            .buffer = (uint32_t)number,
            .context = cut->found.context,
        };
        if (!hl_spe_reader_seek(&cut->reader, recording, &piece, error))
            return false;
        cut_piece(cut, &piece);
        if (!hl_array_push(&cut->pieces, piece))
            return hl_fail_memory(error);
        start += piece.size;
    }
    cut->found.may_continue_record |= cut->found.records == 0;
    return true;
}

static bool cut_alone(void *context, size_t job, size_t slot, unsigned worker,
                      struct hl_error *error)
{
    (void)worker;
    const struct cutter *cutter = context;
    return cut_buffer(cutter->recording, job, (struct hl_spe_extent){0}, &cutter->cuts[slot],
                      error);
}

static bool keep_pieces(struct hl_spe_trace *trace, const struct hl_spe_buffer *buffer,
                        const struct cut *cut, struct queue *queue)
{
    for (size_t at = 0; at < cut->pieces.count; at++) {
        struct hl_spe_piece piece = cut->pieces.items[at];
        piece.context = piece.context == HL_NO_TASK ? queue->context : piece.context;
        if (!hl_array_push(&trace->pieces, piece))
            return false;
    }
    const struct findings *found = &cut->found;
    trace->records += found->records;
    trace->damaged += found->damaged;
    trace->without_timestamp += found->without_timestamp;
    if (queue->context == HL_NO_TASK && buffer->cpu != HL_NO_CPU)
        trace->without_thread += found->unplaced;
    trace->overlaps += buffer->aux_offset < queue->end_offset && found->first_ticks != 0 &&
                       found->first_ticks <= queue->last_ticks;
    *queue =
        (struct queue){found->context == HL_NO_TASK ? queue->context : found->context, found->tail,
                       buffer->aux_offset + buffer->extent.size, found->last_ticks};
    return true;
}

static bool join_to_queue(void *context, size_t job, size_t slot, bool *stop,
                          struct hl_error *error)
{
    (void)stop;
    struct cutter *cutter = context;
    struct hl_spe_trace *trace = cutter->recording->spe;
    const struct hl_spe_buffer *buffer = &trace->buffers.items[job];
    struct cut *cut = &cutter->cuts[slot];
    if (buffer->queue == cutter->queues.count &&
        !hl_array_push(&cutter->queues, (struct queue){HL_NO_TASK}))
        return hl_fail_memory(error);
    struct queue *queue = &cutter->queues.items[buffer->queue];
    if (cut->found.may_continue_record && queue->tail.size > 0 &&
        buffer->aux_offset <= queue->end_offset) {
        trace->damaged--;
        if (!cut_buffer(cutter->recording, job, queue->tail, cut, error))
            return false;
    }
    hl_progress_update(cutter->progress, "reading SPE packets", job + 1, trace->buffers.count);
    return keep_pieces(trace, buffer, cut, queue) || hl_fail_memory(error);
}

bool hl_spe_cut(struct hl_recording *recording, unsigned workers,
                const struct hl_progress *progress, struct hl_error *error)
{
    size_t slots = hl_pipeline_slots(workers);
    struct cutter cutter = {recording, progress, hl_allocate_table(slots, sizeof(struct cut))};
    if (!cutter.cuts)
        return hl_fail_memory(error);
    bool done = hl_pipeline_run(&(struct hl_pipeline){recording->spe->buffers.count, workers,
                                                      &cutter, cut_alone, join_to_queue},
                                error);
    for (size_t slot = 0; slot < slots; slot++) {
        hl_spe_reader_free(&cutter.cuts[slot].reader);
        hl_array_free(&cutter.cuts[slot].pieces);
    }
    free(cutter.cuts);
    hl_array_free(&cutter.queues);
    return done;
}
