/* Where a file's functions start and end: from .eh_frame, which strip keeps, and from symbols. */
#pragma once

#include "base/array.h"
#include "symbols/elf/file.h"

struct hl_code_range {
    uint64_t start, size;
};

struct hl_boundaries HL_ARRAY_OF(struct hl_code_range);

/* False when memory runs out. What is malformed is left out. */
bool hl_boundaries_read(struct hl_boundaries *boundaries, const struct hl_elf *elf);

/* The function that holds an address, or NULL. */
const struct hl_code_range *hl_boundaries_find(const struct hl_boundaries *boundaries,
                                               uint64_t address);
