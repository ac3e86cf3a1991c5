/* What a PMU prefix of libpfm4's syntax means on this machine. */
#pragma once

#include "event/request.h"

/* NULL on failure. The result is valid until the next call. */
const struct hl_prefix *hl_find_prefix(struct hl_request *request, struct hl_span name);

/*
 * The imported PMUs of the encoder's own model, cores first. The first instance of a unit stands
 * for all, and has all their targets. False when memory runs out.
 */
bool hl_units_of_encoder(struct hl_encoder *encoder, struct hl_units *units);
