/* Names for events that a recording leaves unnamed. They are the ones that perf gives. */
#pragma once

#include "base/buffer.h"
#include "sample/attr.h"

void hl_add_derived_event_name(struct hl_buffer *out, const struct hl_perf_attr *attr);
