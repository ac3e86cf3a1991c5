/* Names the stubs through which a binary calls other libraries: "memcpy@plt". */
#pragma once

#include "base/arena.h"
#include "symbols/elf/file.h"
#include "symbols/symbol_table.h"

/* Adds them to the binary's finished table. False when memory runs out. */
bool hl_plt_add(struct hl_symbol_table *table, const struct hl_elf *binary, struct hl_arena *names);

bool hl_is_plt(const struct hl_elf_section *section);
