/* The caches of this machine's CPUs, for a recording's header. */
#pragma once

#include "machine/machine.h"
#include "perfdata/features.h"

/* Lists each cache once. False when memory runs out. */
bool hl_describe_caches(struct hl_features *features, struct hl_machine *machine);
