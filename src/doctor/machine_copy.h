/* Copies a machine's description into a bundle, as a tree for --sysfs. Only listed files go in. */
#pragma once

#include "doctor/bundle.h"

void hl_bundle_add_machine(struct hl_bundle *bundle, struct hl_machine *machine);
