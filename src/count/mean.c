#include "count/mean.h"

#include <math.h>

void hl_mean_add(struct hl_mean *mean, const struct hl_reading *reading)
{
    if (reading->state >= mean->last.state)
        mean->last = *reading;
    if (reading->state != HL_READING_COUNTED)
        return;

    /* Welford's method, which does not lose small differences between large counts. */
    double count = ++mean->count;
    double deviation = reading->value - mean->value;
    mean->value += deviation / count;
    mean->squares += deviation * (reading->value - mean->value);
    mean->coverage += (reading->coverage - mean->coverage) / count;
    mean->seen += (reading->seen - mean->seen) / count;
    mean->running += (reading->running - mean->running) / count;
    mean->enabled += (reading->enabled - mean->enabled) / count;
}

struct hl_reading hl_mean_reading(const struct hl_mean *mean)
{
    struct hl_reading reading = mean->last;
    if (mean->count < 2)
        return reading;
    reading.value = mean->value;
    if (reading.is_whole && mean->squares > 0 && mean->value < 0x1p63) {
        reading.whole = (uint64_t)llround(mean->value);
        reading.value = (double)reading.whole;
    }
    reading.coverage = mean->coverage;
    reading.seen = mean->seen;
    reading.running = mean->running;
    reading.enabled = mean->enabled;
    reading.has_spread = true;
    double standard_error = sqrt(mean->squares / (mean->count - 1) / mean->count);
    reading.spread = mean->value > 0 ? 100 * standard_error / mean->value : 0;
    return reading;
}
