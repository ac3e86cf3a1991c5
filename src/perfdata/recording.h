/*
 * Reads a perf.data recording: a file, a pipe or a directory, compressed or not.
 *
 * 1. hl_recording_open reads the header.
 * 2. hl_recording_scan goes through the data once. It hands over every record that is not a sample
 *    and cuts the data into chunks.
 * 3. From then on the recording does not change, and any thread may fetch any chunk, any number of
 *    times (perfdata/chunk.h).
 *
 * Events and features can be stored among the data, so they are complete only after the scan.
 */
#pragma once

#include "base/progress.h"
#include "base/warnings.h"
#include "perfdata/events.h"
#include "perfdata/features.h"

enum hl_file_layout { HL_LAYOUT_FILE, HL_LAYOUT_PIPE, HL_LAYOUT_DIRECTORY };

/* What an AUXTRACE_INFO record announces. */
enum hl_aux_trace_kind {
    HL_AUX_NONE,
    HL_AUX_INTEL_PT,
    HL_AUX_INTEL_BTS,
    HL_AUX_CORESIGHT,
    HL_AUX_ARM_SPE,
};

struct hl_recording_totals {
    uint64_t records[HL_RECORD_TYPE_LIMIT]; /* by type */
    uint64_t unknown_records;
    uint64_t lost_records; /* that did not fit in a ring buffer: the sum of LOST */
    uint64_t lost_samples; /* the sum of LOST_SAMPLES, which may count the same losses again */
    uint64_t aux_bytes;
    uint64_t data_bytes; /* after decompression */
};

/* A run of whole records. */
struct hl_chunk_place {
    uint64_t position;
    uint32_t size;
    uint32_t samples;
    uint32_t source; /* private */
};

struct hl_recording {
    const char *name; /* for messages */
    enum hl_file_layout layout;
    bool swapped;
    bool compressed;
    bool damaged; /* cut, corrupt or unfinished; `warnings` says where */
    uint32_t aux_trace_kind;
    struct hl_features features;
    struct hl_recorded_events events;
    struct hl_recording_totals totals;
    HL_ARRAY(struct hl_chunk_place) chunks; /* in file order */
    /* Damage, lost samples, unknown records and AUX data that is not decoded. Show them. */
    struct hl_warnings warnings;
    struct hl_reader *reader; /* private */
};

struct hl_scan_options {
    /*
     * Gets each record other than a sample, in file order, from one thread at a time. The record's
     * bytes last only for the call. May be NULL.
     */
    bool (*visit)(void *context, const struct hl_record *record, struct hl_error *error);
    void *context;
    unsigned workers; /* 0 for one on each CPU */
    const struct hl_progress *progress;
};

/* "-" is standard input. NULL is "perf.data" or, without that file, a pipe on standard input. */
struct hl_recording *hl_recording_open(const char *path, struct hl_error *error);

/* Call once. Damage ends the data early with a warning; it is not an error. */
bool hl_recording_scan(struct hl_recording *recording, const struct hl_scan_options *options,
                       struct hl_error *error);

/* The best single figure for what the recorder lost. */
static inline uint64_t hl_recording_lost(const struct hl_recording *recording)
{
    return HL_MAX(recording->totals.lost_records, recording->totals.lost_samples);
}

void hl_recording_close(struct hl_recording *recording);
