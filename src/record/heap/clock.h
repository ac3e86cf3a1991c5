/* Converts between the tracker's stamps and the samples' nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hl_stamp_clock {
    bool counts_cycles;
    struct hl_clock_reading {
        uint64_t stamp;
        uint64_t time;
    } first, latest;
    double stamps_per_nanosecond;
};

/* Uses the CPU's cycle counter, which is quicker to read, where the kernel trusts it. */
void hl_stamp_clock_start(struct hl_stamp_clock *clock);

/* Conversions are exact to tens of nanoseconds near the latest reading. */
void hl_stamp_clock_read(struct hl_stamp_clock *clock);

uint64_t hl_stamp_at(const struct hl_stamp_clock *clock, uint64_t time);
uint64_t hl_time_at(const struct hl_stamp_clock *clock, uint64_t stamp);
