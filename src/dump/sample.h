/* The fields of a SAMPLE record. */
#pragma once

#include "dump/line.h"
#include "perfdata/events.h"
#include "sample/ibs.h"

/* What all samples of one event share. */
struct hl_dump_event {
    const struct hl_recorded_event *recorded;
    const char *quoted_name;
    enum hl_ibs_unit ibs_unit;
    struct hl_ibs_cpu ibs_cpu;
};

/* False if the record is too short for its event's fields. */
bool hl_dump_sample(struct hl_dump_line *line, const struct hl_dump_event *event,
                    const struct hl_record *record);
