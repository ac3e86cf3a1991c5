#include "symbols/allocation/step.h"

enum { LENGTH = 4, STACK_OR_ZERO = 31 };

static unsigned field(uint32_t word, unsigned low, unsigned width)
{
    return (word >> low) & ((1U << width) - 1);
}

static uint64_t signed_field(uint32_t word, unsigned low, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (field(word, low, width) ^ sign) - sign;
}

static bool read_branch(uint32_t word, uint64_t address, struct hl_code_step *step)
{
    if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
        step->kind = word >> 31 ? HL_STEP_CALL : HL_STEP_JUMP;
        step->target = address + LENGTH * signed_field(word, 0, 26);
    } else if ((word & 0x7f000000) == 0x35000000 || (word & 0xff00001f) == 0x54000001) {
        step->kind = HL_STEP_JUMP; /* cbnz, b.ne */
        step->conditional = true;
        step->target = address + LENGTH * signed_field(word, 5, 19);
    } else if ((word & 0xfffff000) == 0xd65f0000) { /* ret, retaa, retab */
        step->kind = HL_STEP_RETURN;
    } else if ((word & 0xfe000000) == 0xd6000000 || (word & 0xff000000) == 0xd4000000) {
        return false;                               /* through a register, or a trap */
    } else if ((word & 0xfff00000) == 0xd5300000) { /* mrs */
        step->changed = 1U << field(word, 0, 5);
    }
    return true;
}

static void read_transfer(uint32_t word, struct hl_code_step *step)
{
    bool is_load = field(word, 22, 1);
    step->memory.base = field(word, 5, 5);
    if ((word & 0xff800000) == 0xf9000000) { /* ldr, str */
        step->memory.displacement = 8 * (uint64_t)field(word, 10, 12);
    } else if ((word & 0xffa00c00) == 0xf8000000) { /* ldur, stur */
        step->memory.displacement = signed_field(word, 12, 9);
    } else if ((word & 0xffa00c00) == 0xf8200800) { /* with an index register */
        step->memory.index = field(word, 16, 5);
    } else {
        /* Pairs and write-back: any of these may change, unless it is a store at an offset. */
        bool plain_store = (word & 0x3bc00000) == 0x39000000 || (word & 0x3bc00000) == 0x29000000;
        if (!plain_store)
            step->changed = 1U << step->value | 1U << step->memory.base | 1U << field(word, 10, 5);
        return;
    }
    step->kind = is_load ? HL_STEP_LOAD : HL_STEP_STORE;
    step->changed = is_load ? 1U << step->value : 0;
    if (step->value == STACK_OR_ZERO)
        step->kind = HL_STEP_OTHER;
}

static void read_arithmetic(uint32_t word, uint64_t address, struct hl_code_step *step)
{
    step->changed = 1U << step->value;
    step->kind = HL_STEP_COPY;
    if ((word & 0xffe0ffe0) == 0xaa0003e0 && field(word, 16, 5) != STACK_OR_ZERO) { /* mov */
        step->memory.base = field(word, 16, 5);
    } else if ((word & 0xffc00000) == 0x91000000) { /* add */
        step->memory.base = field(word, 5, 5);
        step->memory.displacement = field(word, 10, 12);
    } else if ((word & 0x9f000000) == 0x90000000) { /* adrp */
        uint64_t pages = signed_field(word, 5, 19) << 2 | field(word, 29, 2);
        step->memory.displacement = ((address >> 12) + pages) << 12;
    } else {
        step->kind = HL_STEP_OTHER;
    }
}

bool hl_step_aarch64(struct hl_cursor code, uint64_t address, struct hl_code_step *step)
{
    /* Instructions are little-endian whatever the data is. */
    code.swapped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    uint32_t word = hl_cursor_u32(&code);
    step->length = LENGTH;
    step->value = field(word, 0, 5);
    if ((word & 0x1c000000) == 0x14000000)
        return read_branch(word, address, step);
    if ((word & 0x0a000000) == 0x08000000)
        read_transfer(word, step);
    else
        read_arithmetic(word, address, step);
    return word != 0;
}
