/* Where the running kernel and its modules lie, as records. */
#pragma once

#include "event/encoder.h"
#include "machine/machine.h"
#include "perfdata/encode.h"

/* False when the kernel hides its addresses from this user. */
bool hl_write_kernel_maps(struct hl_machine *machine, const struct hl_record_origin *origin,
                          struct hl_packer *out);
