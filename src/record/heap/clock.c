#include "record/heap/clock.h"

#include <string.h>
#include <time.h>

#include "base/file.h"

enum { TRIES = 3 };

/* The kernel takes the counter off this list when it finds that CPUs disagree about it. */
static bool cycles_are_trusted(void)
{
#ifdef __x86_64__
    static const char path[] = "/sys/devices/system/clocksource/clocksource0/available_clocksource";
    struct hl_buffer sources = {0};
    struct hl_error ignored;
    bool trusted = hl_read_file(path, 4096, &sources, &ignored) &&
                   (strncmp(hl_buffer_string(&sources), "tsc ", 4) == 0 ||
                    strstr(hl_buffer_string(&sources), " tsc "));
    hl_buffer_free(&sources);
    return trusted;
#else
    return false;
#endif
}

static uint64_t read_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t read_stamp(bool cycles __attribute__((unused)))
{
#ifdef __x86_64__
    if (cycles)
        return __builtin_ia32_rdtsc();
#endif
    return read_nanoseconds();
}

/* An interruption between the two clocks would skew them, so the tightest try counts. */
static struct hl_clock_reading read_both(bool cycles)
{
    struct hl_clock_reading best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        uint64_t before = read_stamp(cycles);
        uint64_t time = read_nanoseconds();
        uint64_t taken = read_stamp(cycles) - before;
        if (taken <= shortest) {
            shortest = taken;
            best = (struct hl_clock_reading){cycles ? before + taken / 2 : time, time};
        }
    }
    return best;
}

void hl_stamp_clock_start(struct hl_stamp_clock *clock)
{
    clock->counts_cycles = cycles_are_trusted();
    clock->first = clock->latest = read_both(clock->counts_cycles);
    clock->stamps_per_nanosecond = 1;
}

void hl_stamp_clock_read(struct hl_stamp_clock *clock)
{
    clock->latest = read_both(clock->counts_cycles);
    if (clock->latest.time > clock->first.time && clock->latest.stamp > clock->first.stamp)
        clock->stamps_per_nanosecond = (double)(clock->latest.stamp - clock->first.stamp) /
                                       (double)(clock->latest.time - clock->first.time);
}

static uint64_t convert(uint64_t value, uint64_t from, uint64_t to, double scale)
{
    double distance = (double)(int64_t)(value - from) * scale;
    return to + (uint64_t)(int64_t)HL_MAX(HL_MIN(distance, 1e18), -1e18);
}

uint64_t hl_stamp_at(const struct hl_stamp_clock *clock, uint64_t time)
{
    return convert(time, clock->latest.time, clock->latest.stamp, clock->stamps_per_nanosecond);
}

uint64_t hl_time_at(const struct hl_stamp_clock *clock, uint64_t stamp)
{
    return convert(stamp, clock->latest.stamp, clock->latest.time,
                   1 / clock->stamps_per_nanosecond);
}
