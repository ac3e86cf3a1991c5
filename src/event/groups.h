/* The kernel keeps a group on one PMU, so the events between braces may make several. */
#pragma once

#include "base/error.h"
#include "event/event.h"

/* Groups the events from `first` on: by PMU, keeping their order, or all as one if `whole`. */
bool hl_form_groups(struct hl_event_list *list, size_t first, bool whole, struct hl_error *error);
