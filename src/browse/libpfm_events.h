/* The rows for the names that only libpfm4's tables have. */
#pragma once

#include "browse/event_rows.h"

void hl_add_libpfm_events(struct hl_event_rows *rows);
