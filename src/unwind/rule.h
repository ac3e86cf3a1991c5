/* How to get from one frame to its caller's, at one address. Registers have DWARF's numbers. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

enum hl_unwind_method {
    HL_UNWIND_UNKNOWN,       /* the code's file cannot be read */
    HL_UNWIND_CFI,           /* the only method that uses the rest of the rule */
    HL_UNWIND_FRAME_POINTER, /* there is no CFI */
    HL_UNWIND_ENTRY_POINT,   /* no CFI either, and close to where the file starts to run */
    HL_UNWIND_OUTERMOST,     /* the CFI says that there is no caller */
};

struct hl_dwarf_expression {
    const Dwarf_Op *operations;
    size_t count;
};

/* Where the caller's value of a register is: by the expression if there is one. */
struct hl_saved_register {
    uint8_t number;  /* HL_REGISTER_IP for the return address */
    uint64_t offset; /* from the canonical frame address (CFA) */
    struct hl_dwarf_expression expression;
};

struct hl_unwind_rule {
    enum hl_unwind_method method;
    bool is_signal_frame;     /* its "caller" was interrupted, and made no call */
    bool keeps_frame_pointer; /* following the frame pointer gives the same caller */

    /* The CFA is the expression's value if there is one, else a register plus an offset. */
    uint8_t cfa_register;
    uint64_t cfa_offset;
    struct hl_dwarf_expression cfa_expression;

    uint8_t return_register; /* holds the return address, unless that is among `saved` */
    size_t saved_count;
    const struct hl_saved_register *saved;

    bool is_only_for_leaves; /* in a frame that has made a call, follow the frame pointer */
    uint64_t record_offset;  /* where a kept frame pointer points, from the CFA */
};

extern const struct hl_unwind_rule hl_unknown_rule, hl_frame_pointer_rule;

/* For code without usable CFI whose compiler always keeps frame pointers, as Go's does. */
extern const struct hl_unwind_rule hl_kept_frame_pointer_rule;
