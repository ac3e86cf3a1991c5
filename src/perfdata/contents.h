/* What is known of a recording that is open for reading. */
#pragma once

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
    uint64_t collisions;   /* those of the LOST_SAMPLES that the PEBS driver itself wrote */
    uint64_t aux_bytes;
    uint64_t spe_samples; /* in those */
    uint64_t data_bytes;  /* after decompression */
};

/* A run of whole records, or of SPE packets. */
struct hl_chunk_place {
    uint64_t position;
    uint32_t size;
    uint32_t samples;
    uint32_t source;                      /* private */
    const struct hl_spe_piece *spe_piece; /* NULL for ordinary records */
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
    struct hl_spe_trace *spe; /* NULL unless it has Arm SPE packets */
    struct hl_reader *reader; /* private */
};

static inline uint64_t hl_recording_samples(const struct hl_recording *recording)
{
    return recording->totals.records[HL_RECORD_SAMPLE] + recording->totals.spe_samples;
}

/* The best single figure for what the recorder lost. */
static inline uint64_t hl_recording_lost(const struct hl_recording *recording)
{
    const struct hl_recording_totals *totals = &recording->totals;
    uint64_t others = HL_MAX(totals->lost_records, totals->lost_samples - totals->collisions);
    return HL_MIN(others, UINT64_MAX - totals->collisions) + totals->collisions;
}
