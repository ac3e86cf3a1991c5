/* The events of the model's tables, for a listing. */
#pragma once

#include "browse/event_rows.h"

void hl_add_catalog_events(struct hl_event_rows *rows);
