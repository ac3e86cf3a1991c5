/* What a PMU prefix of libpfm4's syntax means on this machine. */
#pragma once

#include "event/request.h"

/* NULL on failure. The result is valid until the next call. */
const struct hl_prefix *hl_find_prefix(struct hl_request *request, struct hl_span name);

/* The PMUs of a view that one of libpfm4's names means. False when memory runs out. */
bool hl_targets_of_libpfm_name(struct hl_view *view, const struct hl_libpfm_name *name,
                               struct hl_targets *targets);
