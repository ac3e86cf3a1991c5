/* AArch64, under its standard calling convention. */
#pragma once

#include "code/architecture.h"

extern const struct hl_architecture hl_aarch64;
