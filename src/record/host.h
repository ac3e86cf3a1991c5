/* Describes the machine in a recording's header, so that any other can read it. */
#pragma once

#include "event/encoder.h"
#include "machine/machine.h"
#include "perfdata/features.h"

/* `with_memory` adds the node of each block of physical memory. False when memory runs out. */
bool hl_describe_host(struct hl_features *features, struct hl_machine *machine, bool with_memory);
