/* The code of a mapped ELF file, for any thread. Each function takes NULL for a file without any.
 */
#pragma once

#include "code/function.h"
#include "symbols/elf/segments.h"

struct hl_elf_code;

/* The file must stay open. NULL when memory runs out. */
struct hl_elf_code *hl_elf_code_new(const struct hl_elf *elf, const struct hl_segments *segments);

/* NULL for a debug file, and without a decoder. */
const struct hl_code *hl_elf_code(const struct hl_elf_code *code);

const struct hl_code_range *hl_elf_function_range(struct hl_elf_code *code, uint64_t address);
const struct hl_function *hl_elf_function_at(struct hl_elf_code *code, uint64_t address);

void hl_elf_code_free(struct hl_elf_code *code);
