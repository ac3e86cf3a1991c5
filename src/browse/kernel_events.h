/* For a listing: sysfs aliases, sampling PMUs, and tracepoints if the pattern asks for them. */
#pragma once

#include "browse/event_rows.h"

void hl_add_kernel_events(struct hl_event_rows *rows, struct hl_warnings *warnings);
