/* A ring for each CPU, as large as is useful and as the limits on locked memory allow. */
#pragma once

#include "base/warnings.h"
#include "machine/ring.h"
#include "record/request.h"

struct hl_rings HL_ARRAY_OF(struct hl_ring);

/* Maps those that have a descriptor, all with one size. */
bool hl_rings_map(struct hl_rings *rings, const struct hl_sampling_request *request,
                  struct hl_warnings *notices, struct hl_error *error);

/* The room for records in each. */
size_t hl_rings_capacity(const struct hl_rings *rings);
