/* An instruction, reduced to how it moves pointers about. Registers have DWARF's numbers. */
#pragma once

#include "base/cursor.h"

enum { HL_STEP_REGISTERS = 32, HL_NO_STEP_REGISTER = HL_STEP_REGISTERS };

enum hl_code_step_kind {
    HL_STEP_OTHER,
    HL_STEP_COPY,  /* `value` gets the address of `memory`; a plain copy has just a base */
    HL_STEP_LOAD,  /* `value` gets the pointer in `memory` */
    HL_STEP_STORE, /* `memory` gets `value`, or a constant if that is no register */
    HL_STEP_JUMP,  /* to `target`; also a branch that is taken when a value is not zero */
    HL_STEP_CALL,  /* to `target`, or 0 when it is indirect */
    HL_STEP_RETURN,
};

struct hl_step_memory {
    unsigned base; /* without one, the displacement is an address */
    unsigned index;
    uint64_t displacement;
};

struct hl_code_step {
    enum hl_code_step_kind kind;
    unsigned length;
    unsigned value;
    struct hl_step_memory memory;
    uint64_t target;
    bool conditional;
    uint32_t changed; /* a bit for each register that it writes */
};

struct hl_calling_convention {
    unsigned result;
    unsigned first_argument;
    /* May be NULL. False for what cannot be decoded or followed. */
    bool (*decode)(struct hl_cursor code, uint64_t address, struct hl_code_step *step);
    uint32_t preserved; /* a bit for each register that a call leaves as it was */
};

bool hl_step_x86_64(struct hl_cursor code, uint64_t address, struct hl_code_step *step);
bool hl_step_aarch64(struct hl_cursor code, uint64_t address, struct hl_code_step *step);
