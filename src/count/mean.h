/* The mean of one counter over several runs, and how far it can be trusted. Zeroed is empty. */
#pragma once

#include "metric/reading.h"

struct hl_mean {
    unsigned count; /* of the runs that gave a value */
    double value;
    double squares; /* of the deviations from `value`, summed */
    double seen;
    double coverage;
    double running;
    double enabled;
    struct hl_reading last; /* with a value, if any had one */
};

/* An absent reading changes nothing. */
void hl_mean_add(struct hl_mean *mean, const struct hl_reading *reading);

/* From two values on, the spread is the standard error of the mean, in percent of it. */
struct hl_reading hl_mean_reading(const struct hl_mean *mean);
