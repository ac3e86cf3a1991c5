/* Chooses the source of a kernel's and its modules' symbols, and undoes their random placement. */
#pragma once

#include "symbols/object_state.h"

/* Each is false only when memory runs out. A module's kernel must be loaded first. */
bool hl_kernel_load(struct hl_object *kernel);
bool hl_kernel_module_load(struct hl_object *module);
