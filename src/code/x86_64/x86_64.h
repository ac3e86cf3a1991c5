/* x86-64, under the System V convention. */
#pragma once

#include "code/architecture.h"
#include "code/x86_64/registers.h"

extern const struct hl_architecture hl_x86_64;
