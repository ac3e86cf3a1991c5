/*
 * A sample that carries counter values stands for one sample of each counter that advanced since
 * the last. So that chunks can be read in any order, the values before each are noted beforehand.
 */
#pragma once

#include "perfdata/recording.h"

struct hl_counter_start {
    uint64_t counter[2];
    uint64_t value;
};

/* Zeroed for a recording without such samples. */
struct hl_group_reads {
    HL_ARRAY(struct hl_counter_start) starts;
    size_t *first_start; /* for each chunk, and one more */
};

bool hl_group_reads_prepare(struct hl_group_reads *reads, const struct hl_recording *recording,
                            struct hl_error *error);
void hl_group_reads_free(struct hl_group_reads *reads);

/* One worker's running values. */
struct hl_map hl_counter_values_make(void);
bool hl_counter_values_seek(struct hl_map *values, const struct hl_group_reads *reads, size_t chunk,
                            struct hl_error *error);

struct hl_counter_step {
    uint32_t event; /* HL_NO_EVENT for an ID that the recording does not list */
    uint64_t period;
};

/* Takes in the value of one `member` of a sample of `event`. */
struct hl_counter_step hl_counter_values_step(struct hl_map *values,
                                              const struct hl_recorded_events *events,
                                              uint32_t event, const struct hl_sample *sample,
                                              size_t member);
