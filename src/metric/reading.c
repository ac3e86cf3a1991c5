#include "metric/reading.h"

#include <math.h>
#include <stddef.h>

#include "base/compiler.h"

#include "base/text.h"

/* Some versions of perf print whole percentages, so the shares of a task may add up to less. */
#define ALL_THE_TIME 0.98

static const char missing_part[] = "too low: some of its CPUs, threads or units were never counted";

/* count * enabled / running, rounded. False when the result has more than 64 bits. */
static bool extrapolate(uint64_t count, uint64_t enabled, uint64_t running, uint64_t *result)
{
#ifdef __SIZEOF_INT128__
    unsigned __int128 wide = ((unsigned __int128)count * enabled + running / 2) / running;
    bool fits = wide <= UINT64_MAX;
#else
    double wide = round((double)count * ((double)enabled / (double)running));
    bool fits = wide < 0x1p64;
#endif
    *result = fits ? (uint64_t)wide : 0;
    return fits;
}

struct hl_reading hl_reading_make(uint64_t count, uint64_t enabled, uint64_t running, double scale)
{
    struct hl_reading reading = {
        .state = HL_READING_COUNTED,
        .value = (double)count,
        .whole = count,
        .is_whole = true,
        .seen = (double)count * scale,
        .coverage = 1,
        .running = (double)running,
        .enabled = (double)enabled,
        .sources = 1,
        .cpus = 1,
    };
    if (running < enabled) {
        reading.coverage = reading.running / reading.enabled;
        if (running == 0) {
            reading.state = HL_READING_NOT_COUNTED;
            reading.value = 0;
            reading.whole = 0;
            return reading;
        }
        reading.is_whole = extrapolate(count, enabled, running, &reading.whole);
        reading.value = reading.is_whole ? (double)reading.whole : reading.value / reading.coverage;
    }
    if (scale != 1) {
        reading.value *= scale;
        reading.is_whole = false;
    }
    return reading;
}

void hl_reading_add(struct hl_reading *sum, const struct hl_reading *part)
{
    if (part->state < HL_READING_NOT_COUNTED || sum->state < HL_READING_NOT_COUNTED) {
        if (part->state > sum->state)
            *sum = *part;
        return;
    }
    bool times_known = sum->enabled > 0 && part->enabled > 0;
    bool misses_a_part = sum->state != part->state;
    sum->state = HL_MAX(sum->state, part->state);
    sum->value += part->value;
    sum->seen += part->seen;
    sum->is_whole = sum->is_whole && part->is_whole &&
                    !__builtin_add_overflow(sum->whole, part->whole, &sum->whole);
    sum->running += part->running;
    sum->enabled += part->enabled;
    sum->coverage = times_known ? HL_MIN(sum->running / sum->enabled, 1)
                                : HL_MIN(sum->coverage, part->coverage);
    sum->has_spread = false;
    sum->sources = HL_MAX(sum->sources, part->sources);
    sum->cpus += part->cpus;
    if (misses_a_part)
        sum->note = missing_part;
    else if (!sum->note)
        sum->note = part->note;
}

struct hl_reading hl_reading_total_of_task(const struct hl_reading *parts, unsigned count)
{
    const struct hl_reading *longest = &parts[0];
    for (unsigned at = 1; at < count; at++) {
        if (parts[at].state > longest->state ||
            (parts[at].state == longest->state && parts[at].coverage > longest->coverage))
            longest = &parts[at];
    }
    struct hl_reading total = *longest;
    if (total.state != HL_READING_COUNTED)
        return total;

    /* Saved percentages are rounded and running times are not, so one row sets the scale. */
    double seen = 0;
    double covered = 0;
    total.running = 0;
    for (unsigned at = 0; at < count; at++) {
        const struct hl_reading *part = &parts[at];
        if (part->state != HL_READING_COUNTED)
            continue;
        double share = part->running > 0 && longest->running > 0
                           ? longest->coverage * part->running / longest->running
                           : part->coverage;
        /* In a sum of threads, each was extrapolated by a share of its own. */
        seen += part->seen > 0 ? part->seen : part->value * share;
        covered += share;
        total.running += part->running;
    }
    total.coverage = covered < ALL_THE_TIME ? covered : 1;
    total.seen = seen;
    if (total.note == missing_part)
        total.note = NULL;
    total.value = total.coverage > 0 ? seen / total.coverage : longest->value;
    total.is_whole = total.is_whole && total.value < 0x1p63;
    if (total.is_whole) {
        total.value = round(total.value);
        total.whole = (uint64_t)total.value;
    }
    total.has_spread = false;
    return total;
}

bool hl_is_region_scope(const char *scope)
{
    return scope && hl_starts_with(scope, HL_REGION_SCOPE);
}

bool hl_is_scope_of_marks(const char *scope)
{
    return hl_is_region_scope(scope) || (scope && hl_starts_with(scope, HL_WHOLE_RUN_SCOPE));
}

struct hl_occasion hl_occasion_make(void)
{
    return (struct hl_occasion){.time = NAN, .elapsed = NAN, .user = NAN, .system = NAN};
}
