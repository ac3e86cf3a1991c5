/* DWARF's numbers of the general registers. */
#pragma once

enum {
    HL_X86_AX,
    HL_X86_DX,
    HL_X86_CX,
    HL_X86_BX,
    HL_X86_SI,
    HL_X86_DI,
    HL_X86_BP,
    HL_X86_SP,
    HL_X86_R8,
    HL_X86_R9,
    HL_X86_R10,
    HL_X86_R11,
    HL_X86_R12,
    HL_X86_R13,
    HL_X86_R14,
    HL_X86_R15,
};
