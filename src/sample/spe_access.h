/* What an SPE record says about an access, as the fields of an ordinary sample. */
#pragma once

#include "sample/sample.h"
#include "sample/spe_record.h"

/* The weight's parts are the total, issue and translation latencies. */
#define HL_SPE_SAMPLE_FIELDS                                                                 \
    (HL_SAMPLE_IDENTIFIER | HL_SAMPLE_IP | HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_ADDR | \
     HL_SAMPLE_CPU | HL_SAMPLE_WEIGHT_STRUCT | HL_SAMPLE_DATA_SRC | HL_SAMPLE_PHYS_ADDR)

enum { HL_SPE_SOURCE_VALUES = 32 };

/* Zeroed is a core of which nothing is known. */
struct hl_spe_core {
    const uint64_t *sources; /* level and snoop by Data source value; NULL if those are not known */
    bool reports_snoops;     /* in the Events packet */
};

/* `event_filter` is the PMU's capability of that name, or 0. */
struct hl_spe_core hl_spe_core_of(uint64_t midr, uint64_t event_filter);

bool hl_is_spe_pmu(const char *name);

/* Loads and stores are, and as in perf vector arithmetic, which has no address. */
static inline bool hl_spe_is_sample(const struct hl_spe_record *record)
{
    return hl_spe_has(record, HL_SPE_OPERATION) &&
           (record->operation_class == HL_SPE_CLASS_MEMORY ||
            (record->operation_class == HL_SPE_CLASS_OTHER &&
             hl_spe_is_vector_arithmetic(record->payloads[HL_SPE_OPERATION])));
}

/* Sets `misc`, `ip`, both addresses, the weights and `data_src`, and leaves the rest. */
void hl_spe_describe(const struct hl_spe_core *core, const struct hl_spe_record *record,
                     struct hl_sample *sample);
