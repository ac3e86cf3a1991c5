/* The fields of every record other than a sample. */
#pragma once

#include "dump/line.h"

/*
 * `body` is the record without its header and trailer. `has_time` tells that the trailer's time was
 * shown. False if the record is too short for its type.
 */
bool hl_dump_record(struct hl_dump_line *line, const struct hl_record *record,
                    struct hl_cursor body, bool has_time);
