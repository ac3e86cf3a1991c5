#include "perfdata/segment.h"

#include "perfdata/chunk.h"

enum {
    FIRST_GUESS_SIZE = 8 * 1024,
    GLIMPSE_SIZE = 2 * 1024,
    CONVINCING_RUN = 12, /* of plausible records */
};

/* One read's worth of a source. */
struct window {
    const uint8_t *bytes;
    size_t size;
    size_t limit; /* records that start here or later belong to the next segment */
    uint64_t position;
    bool swapped;
};

uint64_t hl_record_payload_size(const struct hl_record *record)
{
    struct hl_cursor body = hl_record_body(record);
    if (record->type == HL_RECORD_AUXTRACE)
        return hl_cursor_u64(&body);
    if (record->type == HL_RECORD_TRACING_DATA)
        return hl_round_up(hl_cursor_u32(&body), sizeof(uint64_t));
    return 0;
}

static bool fill_window(struct hl_segment *segment, const struct hl_data_source *source,
                        uint64_t offset, size_t size, struct hl_error *error)
{
    if (!segment->window && !(segment->window = malloc(HL_CHUNK_MAX_SIZE)))
        return hl_fail_memory(error);
    return hl_data_source_read(source, offset, segment->window, size, error);
}

/*
 * Steps over the samples from `offset` on that have the same size as the one there. The addresses
 * then do not wait for the loads, so the CPU checks many headers at once.
 */
static size_t skip_like_samples(const struct window *window, size_t offset, size_t size,
                                uint32_t *samples)
{
    static const uint8_t all_but_misc[] = {0xff, 0xff, 0xff, 0xff, 0, 0, 0xff, 0xff};
    uint64_t mask = hl_load_u64(all_but_misc, false);
    uint64_t header = hl_load_u64(window->bytes + offset, false);
    size_t stop = HL_MIN(window->limit, window->size - size + 1);
    uint32_t count = 0;
    do {
        offset += size;
        count++;
    } while (offset < stop && ((hl_load_u64(window->bytes + offset, false) ^ header) & mask) == 0);
    *samples += count;
    return offset;
}

/* Fills in the chunk that starts the window, and returns the size of any payload that ends it. */
static uint64_t walk_window(struct hl_segment *segment, const struct window *window,
                            struct hl_chunk_place *chunk)
{
    uint64_t payload = 0;
    size_t offset = 0;
    struct hl_record record;
    while (payload == 0 && offset < window->limit &&
           hl_record_at(window->bytes + offset, window->size - offset, window->swapped, &record)) {
        if (HL_LIKELY(record.type == HL_RECORD_SAMPLE)) {
            offset = skip_like_samples(window, offset, record.size, &chunk->samples);
            continue;
        }
        if (hl_record_is_compressed(&record))
            break;
        uint64_t position = window->position + offset;
        hl_buffer_add(&segment->others, &position, sizeof(position));
        hl_buffer_add(&segment->others, record.bytes, record.size);
        payload = hl_record_payload_size(&record);
        offset += record.size;
    }
    chunk->size = (uint32_t)offset;
    return payload;
}

/* A window has room for any record, so one that yields none shows why the walk must end. */
static enum hl_segment_ending diagnose(const struct window *window)
{
    struct hl_record record = {.size = HL_RECORD_HEADER_SIZE};
    if (hl_record_at(window->bytes, window->size, window->swapped, &record))
        return HL_SEGMENT_COMPRESSED;
    return record.size < HL_RECORD_HEADER_SIZE ? HL_SEGMENT_CORRUPT : HL_SEGMENT_CUT;
}

bool hl_segment_walk(struct hl_segment *segment, const struct hl_data_source *source, bool swapped,
                     uint64_t begin, uint64_t limit, struct hl_error *error)
{
    segment->begin = segment->end = begin;
    segment->ending = HL_SEGMENT_WHOLE;
    segment->chunks.count = 0;
    segment->others.size = 0;

    uint64_t reach = HL_MIN(limit + HL_RECORD_MAX_SIZE, source->end);
    uint64_t read_start = 0, read_end = 0, payload = 0;
    while (segment->end < limit && segment->ending == HL_SEGMENT_WHOLE) {
        /* After a large payload the next is often near; after a small one, the last read will do.
         */
        bool is_glimpse = payload > GLIMPSE_SIZE;
        if (read_end < HL_MIN(segment->end + HL_RECORD_MAX_SIZE, reach)) {
            read_start = segment->end;
            read_end = HL_MIN(read_start + (is_glimpse ? GLIMPSE_SIZE : HL_CHUNK_MAX_SIZE), reach);
            if (!fill_window(segment, source, read_start, (size_t)(read_end - read_start), error))
                return false;
        }
        struct window window = {
            .bytes = segment->window + (segment->end - read_start),
            .size = (size_t)(read_end - segment->end),
            .limit = (size_t)(limit - segment->end),
            .position = source->position + (segment->end - source->start),
            .swapped = swapped,
        };

        struct hl_chunk_place chunk = {.position = window.position};
        payload = walk_window(segment, &window, &chunk);
        if (segment->others.failed || (chunk.size > 0 && !hl_array_push(&segment->chunks, chunk)))
            return hl_fail_memory(error);
        segment->end += chunk.size;
        if (chunk.size == 0 && !is_glimpse)
            segment->ending = diagnose(&window);
        else if (payload > source->end - segment->end)
            segment->ending = HL_SEGMENT_CUT;
        else
            segment->end += payload;
    }
    return true;
}

static bool starts_run_of_records(const uint8_t *bytes, size_t size, bool swapped)
{
    for (unsigned count = 0; count < CONVINCING_RUN; count++) {
        struct hl_record record = {0};
        /* Only a few of the largest records fit in a window. */
        if (!hl_record_at(bytes, size, swapped, &record))
            return count >= 2 && (size < HL_RECORD_HEADER_SIZE ||
                                  (record.size > size && record.type == HL_RECORD_SAMPLE));
        if (record.type >= HL_RECORD_TYPE_LIMIT || !hl_record_type_name(record.type) ||
            (record.type < HL_RECORD_FIRST_TOOL_TYPE && record.size % sizeof(uint64_t) != 0))
            return false;
        bytes += record.size;
        size -= record.size;
    }
    return true;
}

bool hl_segment_guess(struct hl_segment *segment, const struct hl_data_source *source, bool swapped,
                      uint64_t *offset, struct hl_error *error)
{
    const size_t sizes[] = {FIRST_GUESS_SIZE, HL_CHUNK_MAX_SIZE};
    for (size_t attempt = 0; attempt < HL_COUNT(sizes); attempt++) {
        size_t size = (size_t)HL_MIN(sizes[attempt], source->end - *offset);
        if (!fill_window(segment, source, *offset, size, error))
            return false;
        for (size_t skip = 0; skip < HL_MIN(size, HL_RECORD_MAX_SIZE); skip++) {
            if (starts_run_of_records(segment->window + skip, size - skip, swapped)) {
                *offset += skip;
                return true;
            }
        }
    }
    *offset = UINT64_MAX;
    return true;
}

bool hl_segment_next_other(struct hl_cursor *others, struct hl_record *record)
{
    const uint8_t *position = hl_cursor_bytes(others, sizeof(uint64_t));
    if (!position || !hl_record_at(others->next, others->left, others->swapped, record))
        return false;
    record->position = hl_load_u64(position, false);
    hl_cursor_bytes(others, record->size);
    return true;
}

void hl_segment_free(struct hl_segment *segment)
{
    hl_array_free(&segment->chunks);
    hl_buffer_free(&segment->others);
    free(segment->window);
}
