#include "perfdata/scan.h"

#include <inttypes.h>

#include "base/pipeline.h"
#include "base/workers.h"
#include "perfdata/expand.h"
#include "perfdata/metadata.h"
#include "perfdata/segment.h"
#include "perfdata/spe/index.h"

/* The walk is a copy out of the page cache, so memory bandwidth runs out before CPUs do. */
enum { MOST_WORKERS = 8 };

struct scan {
    struct hl_recording *recording;
    const struct hl_scan_options *options;
    unsigned workers;
    struct hl_segment segments[2 * MOST_WORKERS];
    uint64_t position; /* where the next source starts */

    /* The source that is being scanned, and how far its records are certain. */
    uint32_t source_number;
    struct hl_data_source source;
    uint64_t reached;
    enum hl_segment_ending ending;
};

static uint64_t segment_start(const struct scan *scan, size_t number)
{
    return HL_MIN(scan->source.start + (uint64_t)number * HL_SEGMENT_SIZE, scan->source.end);
}

static bool walk_from_guess(void *context, size_t job, size_t slot, unsigned worker,
                            struct hl_error *error)
{
    (void)worker;
    struct scan *scan = context;
    struct hl_segment *segment = &scan->segments[slot];
    bool swapped = scan->recording->swapped;
    uint64_t begin = scan->workers == 1 ? scan->reached : segment_start(scan, job);
    if (scan->workers > 1 && job > 0 &&
        !hl_segment_guess(segment, &scan->source, swapped, &begin, error))
        return false;
    return hl_segment_walk(segment, &scan->source, swapped, begin, segment_start(scan, job + 1),
                           error);
}

static bool hand_over(struct scan *scan, const struct hl_segment *segment, struct hl_error *error)
{
    struct hl_recording *recording = scan->recording;
    for (size_t index = 0; index < segment->chunks.count; index++) {
        struct hl_chunk_place chunk = segment->chunks.items[index];
        chunk.source = scan->source_number;
        recording->totals.records[HL_RECORD_SAMPLE] += chunk.samples;
        if (!hl_array_push(&recording->chunks, chunk))
            return hl_fail_memory(error);
    }

    const struct hl_scan_options *options = scan->options;
    struct hl_cursor others =
        hl_cursor_over(segment->others.data, segment->others.size, recording->swapped);
    struct hl_record record;
    while (hl_segment_next_other(&others, &record))
        if (!hl_metadata_absorb(recording, &record, error) ||
            (options->visit && !options->visit(options->context, &record, error)))
            return false;
    return true;
}

static bool verify_and_hand_over(void *context, size_t job, size_t slot, bool *stop,
                                 struct hl_error *error)
{
    struct scan *scan = context;
    struct hl_segment *segment = &scan->segments[slot];
    if (segment->begin != scan->reached &&
        !hl_segment_walk(segment, &scan->source, scan->recording->swapped, scan->reached,
                         segment_start(scan, job + 1), error))
        return false;
    scan->reached = segment->end;
    scan->ending = segment->ending;
    if (scan->ending == HL_SEGMENT_COMPRESSED && scan->source.is_expanded)
        scan->ending = HL_SEGMENT_CORRUPT;
    *stop = segment->ending != HL_SEGMENT_WHOLE;
    hl_progress_update(scan->options->progress, "reading", scan->reached, scan->source.end);
    return hand_over(scan, segment, error);
}

static void warn_of_early_end(const struct scan *scan)
{
    const struct hl_data_source *source = &scan->source;
    const char *where = source->is_expanded ? " of its decompressed records" : "";
    if (scan->ending == HL_SEGMENT_CORRUPT)
        hl_warn_of_damage(scan->recording,
                          "%s is corrupt at offset %" PRIu64 "%s: a record has an impossible size; "
                          "the records before it were read, and the %" PRIu64
                          " bytes after it were not",
                          source->name, scan->reached, where, source->end - scan->reached);
    else if (source->is_cut)
        hl_warn_of_damage(scan->recording,
                          "%s is cut short at offset %" PRIu64 ": the records up to offset %" PRIu64
                          " were read; later ones, and the header features after them, are missing",
                          source->name, source->size, scan->reached);
    else if (scan->ending == HL_SEGMENT_CUT)
        hl_warn_of_damage(scan->recording,
                          "%s is cut or corrupt at offset %" PRIu64
                          "%s: the record there runs past "
                          "the end of the data; the records before it were read",
                          source->name, scan->reached, where);
}

static bool scan_source(struct scan *scan, size_t number, struct hl_error *error)
{
    struct hl_data_source *source = &scan->recording->reader->sources.items[number];
    source->position = scan->position;
    scan->source_number = (uint32_t)number;
    scan->source = *source;
    scan->reached = source->start;
    scan->ending = HL_SEGMENT_WHOLE;

    struct hl_pipeline pipeline = {
        .job_count =
            (size_t)((source->end - source->start + HL_SEGMENT_SIZE - 1) / HL_SEGMENT_SIZE),
        .workers = scan->workers,
        .context = scan,
        .produce = walk_from_guess,
        .consume = verify_and_hand_over,
    };
    if (!hl_pipeline_run(&pipeline, error))
        return false;
    scan->position += scan->reached - source->start;
    scan->recording->totals.data_bytes += scan->reached - source->start;
    if (scan->ending != HL_SEGMENT_COMPRESSED)
        warn_of_early_end(scan);
    return true;
}

/* The rest of the current source becomes a source of its own. */
static bool scan_compressed_rest(struct scan *scan, struct hl_error *error)
{
    struct hl_reader *reader = scan->recording->reader;
    if (!hl_array_reserve(&reader->sources, 1))
        return hl_fail_memory(error);
    scan->recording->compressed = true;
    struct hl_data_source *expanded = &reader->sources.items[reader->sources.count++];
    return hl_expand(scan->recording, &scan->source, scan->reached, scan->options->progress,
                     expanded, error) &&
           scan_source(scan, reader->sources.count - 1, error);
}

bool hl_recording_scan(struct hl_recording *recording, const struct hl_scan_options *options,
                       struct hl_error *error)
{
    unsigned workers = options->workers ? options->workers : hl_workers_available();
    struct scan scan = {
        .recording = recording,
        .options = options,
        .workers = HL_MIN(workers, MOST_WORKERS),
        .position = recording->reader->sources.items[0].start,
    };
    bool succeeded = true;
    size_t file_count = recording->reader->sources.count;
    for (size_t number = 0; succeeded && number < file_count; number++)
        succeeded = scan_source(&scan, number, error) &&
                    (scan.ending != HL_SEGMENT_COMPRESSED || scan_compressed_rest(&scan, error));
    for (size_t slot = 0; slot < HL_COUNT(scan.segments); slot++)
        hl_segment_free(&scan.segments[slot]);
    if (!succeeded || !hl_metadata_finish(recording, error))
        return false;
    if (recording->aux_trace_kind == HL_AUX_ARM_SPE &&
        !hl_spe_index(recording, scan.workers, options->progress, error))
        return false;
    hl_warn_of_missing_samples(recording);
    return true;
}
