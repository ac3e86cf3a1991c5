/* What it takes to decode the functions of an ELF file. */
#pragma once

#include "code/boundaries.h"
#include "symbols/elf/segments.h"

/* From .eh_frame, and else from symbols. False when memory runs out. */
bool hl_elf_read_boundaries(const struct hl_elf *elf, struct hl_boundaries *boundaries);

/* NULL if this build cannot decode the file's code. */
const struct hl_architecture *hl_elf_decoder(const struct hl_elf *elf);

/* For `fixed` in struct hl_code. */
struct hl_code_range hl_elf_fixed_range(const struct hl_elf *elf,
                                        const struct hl_segments *segments);
