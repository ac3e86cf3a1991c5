/*
 * One function's code, decoded once from its start. x86 cannot be read backwards, so this is the
 * only sound way to the instruction before a given one.
 */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "record/timer/instruction.h"

struct hl_jump {
    uint64_t target, source;
    uint8_t condition;
};

/* Addresses are those of the file. */
struct hl_function {
    uint64_t start;
    size_t size;
    const uint8_t *bytes;
    /* Where the file lies, if it can lie only there: then a constant can be a pointer into it. */
    uint64_t fixed_start, fixed_end;
    /* Reads up to `size` bytes of the file's data, and returns how many. May be NULL. */
    size_t (*read_data)(const void *file, uint64_t address, void *bytes, size_t size);
    const void *file;

    /* Set by hl_function_scan. */
    uint8_t *marks;
    struct hl_jump *jumps; /* by target */
    size_t jump_count;
};

/* Stops at bytes that are no instruction. False when memory runs out. */
bool hl_function_scan(struct hl_function *function, struct hl_arena *arena);

/* Both are false unless `address` is the start of an instruction. */
bool hl_function_decode(const struct hl_function *function, uint64_t address,
                        struct hl_x86_instruction *instruction);
bool hl_function_decode_before(const struct hl_function *function, uint64_t address,
                               struct hl_x86_instruction *instruction);

/* Of jumps from within the function, direct or through a table; others are not known. */
bool hl_function_is_target(const struct hl_function *function, uint64_t address);
bool hl_function_is_in_table(const struct hl_function *function, uint64_t address);

/* The direct jumps, latest first. */
const struct hl_jump *hl_function_jumps_to(const struct hl_function *function, uint64_t address,
                                           size_t *count);
