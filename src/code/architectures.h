/* The architectures that we know. */
#pragma once

#include "code/architecture.h"

/* By ELF's e_machine. NULL for one that we do not know. */
const struct hl_architecture *hl_architecture_of(unsigned machine);

/* The one that this program runs on, or NULL. */
const struct hl_architecture *hl_host_architecture(void);
