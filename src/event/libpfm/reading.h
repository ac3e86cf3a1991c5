/* libpfm4's syntax for the encoder: finds the PMU and the event, and puts faults into words. */
#pragma once

#include "event/request.h"

/* PREFIX::EVENT:MASK:MODIFIER. The prefix selects a CPU model and one of its PMUs. */
bool hl_read_prefixed(struct hl_request *request, struct hl_span prefix, struct hl_span text);

/* EVENT:MASK:MODIFIER, on the encoder's own model. */
enum hl_read_verdict hl_read_unprefixed(struct hl_request *request, struct hl_span text);
