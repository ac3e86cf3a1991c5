/* Which events stay when both libpfm4's tables and the others take a string. */
#pragma once

#include "event/request.h"

/*
 * Of a config and config1. A string without a prefix has the vendor's value, unless it is an uncore
 * event to which libpfm4 adds a filter or an extended select.
 */
bool hl_libpfm_prevails(enum hl_event_kind kind, const uint64_t vendors[2],
                        const uint64_t theirs[2]);

/*
 * The list ends with the events of the built-in or vendor's table, from `first`, and then
 * libpfm4's, from `middle`. Where libpfm4's stay, they get a caveat if the two contradict each
 * other. False when memory runs out.
 */
bool hl_settle_readings(struct hl_request *request, size_t first, size_t middle, bool has_prefix);
