/* What the code and its DWARF say of the memory that one instruction touches. */
#pragma once

#include "base/array.h"
#include "symbols/fields.h"
#include "symbols/typing/block_order.h"

/* What a type rests on, from the weakest to the strongest; then why there is none. */
enum hl_typing_outcome {
    HL_TYPED_BY_LATER_USE, /* the pointer gets its type afterwards, on every path */
    HL_TYPED_BY_FLOW,      /* it was loaded, returned or computed from something typed */
    HL_TYPED_BY_VARIABLE,  /* a variable holds it */
    HL_TYPED_AS_GLOBAL,
    HL_TYPED_AS_LOCAL, /* a variable in the function's own frame */

    HL_UNTYPED_NO_DWARF,
    HL_UNTYPED_NO_CODE, /* no bytes, no decoder, or a function past the limits */
    HL_UNTYPED_NO_ACCESS,
    HL_UNTYPED_TEMPORARY, /* on the stack: a saved register, a spill or an argument */
    HL_UNTYPED_CONSTANT,  /* in the object, and in no variable that DWARF describes */
    HL_UNTYPED_POINTER,   /* void *, an integer, or nothing is known of it */
    HL_UNTYPED_OFFSET,    /* the pointer has a type, and the access fits none of its fields */
    HL_UNTYPED_CONFLICT,  /* paths or variables disagree */
};

/* Each means something only beside another access of the same function. */
struct hl_access_context {
    uint32_t object;   /* equal for addresses that differ by a constant */
    uint32_t constant; /* that one, modulo 2^32 */
    int32_t step;      /* what each round of a loop adds to the address; 0 unless it is constant */
    uint32_t loop;     /* the innermost */
    struct hl_subtree dominated, post_dominated; /* by its block */
};

/* A value in an argument register: at a call or tail call, or at the function's own entry. */
struct hl_passed_value {
    uint64_t call;    /* its address; 0 at the entry */
    uint64_t callee;  /* 0 for an indirect call */
    uint8_t position; /* among the registers; the callee may take fewer */
    struct hl_access_context context;
};

struct hl_access_type {
    uint64_t address; /* of the instruction */
    enum hl_typing_outcome outcome;
    const struct hl_type *type;   /* NULL without one. Never an array: its element stands for it. */
    uint64_t offset;              /* in the type */
    bool is_thread_local;         /* its address counts from the thread pointer */
    bool is_indexed;              /* `offset` is in an array, and stands for any of its elements */
    struct hl_access_width width; /* its size is 0 when it says nothing of the field */
    uint8_t op;                   /* enum hl_source_op */
    uint8_t argument;     /* in a string function, the pointer that it goes through, from 1; or 0 */
    const char *variable; /* HL_TYPED_AS_LOCAL: its name, or NULL for a temporary */
    const char *function; /* that declares the variable, inlined or not; may be NULL */
    struct hl_access_context context;
};

/* As an offset: what is passed to a string function may be read anywhere. */
#define HL_ANYWHERE UINT64_MAX

/* Of one function, while it is analysed. */
struct hl_inference {
    HL_ARRAY(struct hl_access_type) accesses;
    HL_ARRAY(struct hl_passed_value) passed;
    /* What it gives to string functions. Each has an `argument`, and the return address. */
    HL_ARRAY(struct hl_access_type) lent;
};
