/* Gathers an ELF file's symbols from wherever they were left: also when it is stripped. */
#pragma once

#include "symbols/object_state.h"

/* Fills in `own` and `table`. False when memory runs out. */
bool hl_file_symbols_load(struct hl_object *object);
