/* Times and stretches of time, as perf spells them. */
#pragma once

#include "base/text.h"

struct hl_number_range {
    uint64_t first, last;
};

struct hl_share_range {
    double first, last; /* from 0 to 1 */
};

/* Each gives nanoseconds, exactly, which a double cannot. */
bool hl_parse_seconds(struct hl_span text, uint64_t *time);
/* "START,STOP" in seconds. Either may be left out. */
bool hl_parse_time_range(struct hl_span text, struct hl_number_range *range);
/* "100ms", "0.5s" or "20us". Without a unit, nanoseconds. */
bool hl_parse_duration(struct hl_span text, uint64_t *time);

/* "20%-50%", "10%/3" for the third tenth, or "10%" for the first. */
bool hl_parse_share_range(struct hl_span text, struct hl_share_range *range);
