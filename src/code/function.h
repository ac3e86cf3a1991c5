/*
 * One function's code, decoded once from its start. Where instructions vary in length, this is the
 * only sound way to the one before a given one.
 */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "code/code.h"

struct hl_jump {
    uint64_t target, source;
    uint8_t condition;
};

struct hl_jump_list HL_ARRAY_OF(struct hl_jump);

enum { HL_LARGEST_FUNCTION = 4 << 20 };

struct hl_function {
    const struct hl_code *code;
    uint64_t start;
    size_t size;

    /* Private. */
    uint8_t *bytes, *marks;
    struct hl_jump *jumps; /* by target, also those that leave the function */
    size_t jump_count;
};

/* Stops at bytes that are no instruction. Everything is allocated in the arena. */
bool hl_function_scan(struct hl_function *function, const struct hl_code *code,
                      struct hl_code_range range, struct hl_arena *arena, struct hl_error *error);

/* Adds the jumps by which other code, such as a cold part, comes back. False when memory runs out.
 */
bool hl_function_add_jumps(struct hl_function *function, const struct hl_jump_list *jumps,
                           struct hl_arena *arena);

/* Both are false unless `address` is the start of an instruction. */
bool hl_function_decode(const struct hl_function *function, uint64_t address,
                        struct hl_instruction *instruction);
bool hl_function_decode_before(const struct hl_function *function, uint64_t address,
                               struct hl_instruction *instruction);

/* Of the known jumps, direct or through a table. */
bool hl_function_is_target(const struct hl_function *function, uint64_t address);
bool hl_function_is_in_table(const struct hl_function *function, uint64_t address);

/* The direct jumps, latest first. */
const struct hl_jump *hl_function_jumps_to(const struct hl_function *function, uint64_t address,
                                           size_t *count);
