/* Adds the events of libpfm4's tables to the encoder's list. */
#pragma once

#include "event/request.h"

/*
 * On the units that have the name. After a failure, `lacks_mask` tells whether another table might
 * know the mask, or need none.
 */
enum hl_read_verdict hl_read_imported(struct hl_request *request, struct hl_units units,
                                      struct hl_span name, struct hl_span rest, bool *lacks_mask);

/* As the functions of suggest.h. */
bool hl_suggest_imported(const struct hl_libpfm_pmu *pmu, struct hl_span name,
                         struct hl_error *error);
