#include "perfdata/expand.h"

#include <inttypes.h>
#include <zstd.h>

#include "perfdata/segment.h"

enum { INPUT_SIZE = 256 * 1024, OUTPUT_SIZE = 512 * 1024 };
/* Real recordings shrink a hundredfold at most. Without a bound, a small file could fill the disk.
 */
enum { FREE_BYTES = 256 << 20, HIGHEST_RATIO = 1000 };

struct expansion {
    struct hl_recording *recording;
    const struct hl_data_source *source;
    struct hl_data_source *expanded;
    ZSTD_DStream *stream;
    uint64_t offset; /* of the next record in the source */
    bool stopped;
    uint8_t input[INPUT_SIZE];
    uint8_t output[OUTPUT_SIZE];
    size_t output_size; /* the start of a record whose rest is in the next piece */
};

static bool stop(struct expansion *expansion, const char *reason)
{
    hl_warn_of_damage(expansion->recording,
                      "%s is cut or corrupt at offset %" PRIu64
                      ": %s; the records before it were read",
                      expansion->source->name, expansion->offset, reason);
    expansion->stopped = true;
    return true;
}

static bool emit(struct expansion *expansion, const void *bytes, size_t size,
                 struct hl_error *error)
{
    expansion->expanded->end += size;
    return hl_spool_write(expansion->expanded->descriptor, bytes, size, error);
}

/* Only whole records go out, because plain ones may come between the halves of a packed one. */
static bool emit_whole_records(struct expansion *expansion, struct hl_error *error)
{
    size_t size = expansion->output_size;
    size_t whole = 0;
    struct hl_record record = {.size = HL_RECORD_HEADER_SIZE};
    while (hl_record_at(expansion->output + whole, size - whole, expansion->recording->swapped,
                        &record) &&
           !hl_record_is_compressed(&record))
        whole += record.size;
    if (!emit(expansion, expansion->output, whole, error))
        return false;
    expansion->output_size = size - whole;
    memmove(expansion->output, expansion->output + whole, size - whole);
    if (record.size < HL_RECORD_HEADER_SIZE || hl_record_is_compressed(&record))
        return stop(expansion, "what is compressed there is not a record");
    return true;
}

static bool expand_record(struct expansion *expansion, const struct hl_record *record,
                          struct hl_error *error)
{
    struct hl_cursor piece = hl_record_body(record);
    if (record->type == HL_RECORD_COMPRESSED2)
        piece = hl_cursor_part(&piece, hl_cursor_u64(&piece));
    if (piece.overrun)
        return stop(expansion, "a compressed record claims more than it holds");
    expansion->recording->totals.records[record->type]++;

    ZSTD_inBuffer in = {piece.next, piece.left, 0};
    for (bool more = true; more && !expansion->stopped;) {
        ZSTD_outBuffer out = {expansion->output, OUTPUT_SIZE, expansion->output_size};
        size_t result = ZSTD_decompressStream(expansion->stream, &out, &in);
        if (ZSTD_isError(result))
            return stop(expansion, "zstd cannot decompress the record there");
        more = in.pos < in.size || out.pos == out.size;
        expansion->output_size = out.pos;
        if (!emit_whole_records(expansion, error))
            return false;
        if (expansion->expanded->end >
            FREE_BYTES + HIGHEST_RATIO * (expansion->offset + record->size))
            return stop(expansion, "it expands beyond the limit of 1000 times its size");
    }
    return true;
}

/* Uses the input buffer, so the records in it must be read again. */
static bool copy_payload(struct expansion *expansion, uint64_t size, struct hl_error *error)
{
    size = HL_MIN(size, expansion->source->end - expansion->offset);
    while (size > 0) {
        size_t step = (size_t)HL_MIN(size, INPUT_SIZE);
        if (!hl_data_source_read(expansion->source, expansion->offset, expansion->input, step,
                                 error) ||
            !emit(expansion, expansion->input, step, error))
            return false;
        expansion->offset += step;
        size -= step;
    }
    return true;
}

static bool expand_window(struct expansion *expansion, struct hl_error *error)
{
    size_t size = (size_t)HL_MIN(expansion->source->end - expansion->offset, INPUT_SIZE);
    if (!hl_data_source_read(expansion->source, expansion->offset, expansion->input, size, error))
        return false;

    size_t done = 0;
    struct hl_record record;
    while (!expansion->stopped && hl_record_at(expansion->input + done, size - done,
                                               expansion->recording->swapped, &record)) {
        if (!(hl_record_is_compressed(&record) ? expand_record(expansion, &record, error)
                                               : emit(expansion, record.bytes, record.size, error)))
            return false;
        done += record.size;
        expansion->offset += record.size;
        uint64_t payload = hl_record_payload_size(&record);
        if (payload > 0)
            return copy_payload(expansion, payload, error);
    }
    return done > 0 || stop(expansion, "no whole record starts there");
}

static bool expand_all(struct expansion *expansion, const struct hl_progress *progress,
                       struct hl_error *error)
{
    const struct hl_data_source *source = expansion->source;
    while (!expansion->stopped && expansion->offset < source->end) {
        hl_progress_update(progress, "decompressing", expansion->offset, source->end);
        if (!expand_window(expansion, error))
            return false;
    }
    if (!expansion->stopped && (expansion->output_size > 0 || source->is_cut))
        stop(expansion, "the compressed data ends early");
    return true;
}

bool hl_expand(struct hl_recording *recording, const struct hl_data_source *source, uint64_t offset,
               const struct hl_progress *progress, struct hl_data_source *expanded,
               struct hl_error *error)
{
    *expanded = (struct hl_data_source){
        .name = source->name,
        .descriptor = hl_spool_open(error),
        .is_expanded = true,
    };
    if (expanded->descriptor < 0)
        return false;
    struct expansion *expansion = calloc(1, sizeof(*expansion));
    if (!expansion)
        return hl_fail_memory(error);
    expansion->recording = recording;
    expansion->source = source;
    expansion->expanded = expanded;
    expansion->offset = offset;
    expansion->stream = ZSTD_createDStream();

    bool succeeded =
        expansion->stream ? expand_all(expansion, progress, error) : hl_fail_memory(error);
    expanded->size = expanded->end;
    ZSTD_freeDStream(expansion->stream);
    free(expansion);
    return succeeded;
}
