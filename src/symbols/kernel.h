/* Chooses the source of a kernel's and its modules' symbols, and undoes their random placement. */
#pragma once

#include "symbols/object.h"

/* Each is false only when memory runs out. */
bool hl_kernel_load(struct hl_object *kernel);
bool hl_kernel_module_load(struct hl_object *module);
