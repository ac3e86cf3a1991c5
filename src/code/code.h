/* The machine code of a file or a process, and the data beside it. Addresses are its own. */
#pragma once

#include "code/architectures.h"

struct hl_code_range {
    uint64_t start, size;
};

struct hl_code {
    const struct hl_architecture *architecture; /* has a decoder */
    /* Reads up to `size` bytes, and returns how many. */
    size_t (*read)(const void *source, uint64_t address, void *bytes, size_t size);
    const void *source;
    /* Where the file lies, if it can lie only there: then a constant can be a pointer into it. */
    struct hl_code_range fixed;
};

static inline bool hl_range_holds(struct hl_code_range range, uint64_t address)
{
    return address - range.start < range.size;
}

/* Both take it on trust that an instruction starts at `address`. */
bool hl_code_decode(const struct hl_code *code, uint64_t address,
                    struct hl_instruction *instruction);
bool hl_code_format(const struct hl_code *code, uint64_t address,
                    char text[HL_INSTRUCTION_TEXT_SIZE]);
