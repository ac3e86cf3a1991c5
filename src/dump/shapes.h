/* Records that nothing but a dump looks into, described as data. */
#pragma once

#include "dump/line.h"

/* What no field accounts for, an unknown type's whole body included, is shown as bytes. */
bool hl_dump_by_shape(struct hl_dump_line *line, uint32_t type, struct hl_cursor body);
