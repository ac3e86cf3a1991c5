/* Where functions start and end. */
#pragma once

#include "base/array.h"
#include "base/cursor.h"
#include "code/code.h"

struct hl_boundaries HL_ARRAY_OF(struct hl_code_range);

/*
 * From the section .eh_frame, which strip keeps, loaded at `address`. What is malformed is left
 * out. False when memory runs out.
 */
bool hl_boundaries_add_frames(struct hl_boundaries *boundaries, struct hl_cursor eh_frame,
                              uint64_t address, const unsigned char *elf_identity);

/* Needed between adding and finding. */
void hl_boundaries_sort(struct hl_boundaries *boundaries);

/* The function that holds an address, or NULL. */
const struct hl_code_range *hl_boundaries_find(const struct hl_boundaries *boundaries,
                                               uint64_t address);
