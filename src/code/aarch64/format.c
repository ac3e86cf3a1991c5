#include "code/aarch64/format.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "code/aarch64/fields.h"
#include "code/aarch64/immediate.h"
#include "code/aarch64/spellings.h"

struct printer {
    uint32_t word;
    const struct hl_instruction *instruction;
    char *text;
    size_t length;
};

static void print_template(struct printer *printer, const char *text);

HL_PRINTF(2, 3) static void print(struct printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(printer->text + printer->length,
                           HL_INSTRUCTION_TEXT_SIZE - printer->length, format, arguments);
    va_end(arguments);
    printer->length = HL_MIN(printer->length + (size_t)length, HL_INSTRUCTION_TEXT_SIZE - 1);
}

static unsigned field(const struct printer *printer, unsigned low, unsigned width)
{
    return hl_a64_field(printer->word, low, width);
}

static void print_general(struct printer *printer, unsigned number, bool is_wide, bool may_be_stack)
{
    if (number != HL_AARCH64_SP)
        print(printer, "%c%u", is_wide ? 'x' : 'w', number);
    else if (may_be_stack)
        print(printer, is_wide ? "sp" : "wsp");
    else
        print(printer, is_wide ? "xzr" : "wzr");
}

static void print_moved_register(struct printer *printer, unsigned number)
{
    const struct hl_instruction *instruction = printer->instruction;
    bool is_pair = field(printer, 27, 3) == 5, is_single = field(printer, 27, 3) == 7;
    unsigned bytes = instruction->access.size >> is_pair;
    if (field(printer, 26, 1))
        print(printer, "%c%u", "bhsdq??"[__builtin_ctz(bytes | 64)], number);
    else
        print_general(printer, number, bytes == 8 || (is_single && field(printer, 22, 2) == 2),
                      false);
}

static void print_register(struct printer *printer, char width, char name)
{
    unsigned low = name == 'd'   ? HL_A64_RD
                   : name == 'n' ? HL_A64_RN
                   : name == 'm' ? HL_A64_RM
                                 : HL_A64_RA;
    unsigned number = field(printer, low, 5);
    bool is_wide = width == 'u' ? field(printer, 30, 2) == 3
                                : width == 'x' || (width != 'w' && field(printer, 31, 1));
    if (width == 'f')
        print(printer, "%c%u", field(printer, 22, 1) ? 'd' : 's', number);
    else if (width == 'L')
        print_moved_register(printer, number);
    else
        print_general(printer, number, is_wide, width == 'R');
}

static void print_index(struct printer *printer, const struct hl_memory_operand *memory)
{
    static const char *const extensions[] = {
        [HL_INDEX_WHOLE] = "lsl", [HL_INDEX_UNSIGNED_32] = "uxtw", [HL_INDEX_SIGNED_32] = "sxtw"};
    bool is_whole = memory->extension == HL_INDEX_WHOLE;
    print(printer, ", ");
    print_general(printer, memory->index, is_whole, false);
    if (!is_whole || memory->scale > 1)
        print(printer, ", %s", extensions[memory->extension]);
    if (memory->scale > 1)
        print(printer, " #%d", __builtin_ctz(memory->scale));
}

static void print_memory(struct printer *printer)
{
    const struct hl_instruction *instruction = printer->instruction;
    const struct hl_memory_operand *memory = &instruction->access.memory;
    bool writes_back = instruction->copy.to == memory->base;
    bool is_before = writes_back && memory->displacement == instruction->copy.offset;
    print(printer, "[");
    print_general(printer, memory->base, true, true);
    if (memory->index != HL_NO_REGISTER)
        print_index(printer, memory);
    else if (memory->vector_eighths != 0)
        print(printer, ", %g vectors", memory->vector_eighths / 8.0);
    else if (memory->incalculable)
        print(printer, ", ...");
    else if (memory->displacement != 0 || is_before)
        print(printer, ", #%" PRId64, memory->displacement);
    print(printer, is_before ? "]!" : "]");
    if (writes_back && !is_before)
        print(printer, ", #%" PRId64, instruction->copy.offset);
}

static void print_bit_field(struct printer *printer)
{
    static const char *const extracts[] = {"sbfx", "bfxil", "ubfx", "?"};
    static const char *const inserts[] = {"sbfiz", "bfi", "ubfiz", "?"};
    unsigned kind = field(printer, 29, 2), bits = hl_a64_width(printer->word);
    unsigned low = field(printer, 16, 6), high = field(printer, 10, 6);
    bool keeps_rest = kind == 1, is_signed = kind == 0;
    bool is_extension = low == 0 && (high == 7 || high == 15 || (high == 31 && bits == 64));
    if (!keeps_rest && is_extension && (is_signed || bits == 32)) {
        print(printer, "%cxt%c", is_signed ? 's' : 'u', "bh?w"[high / 8]);
        print_template(printer, " %rd, %wn");
        return;
    }
    bool is_right = !keeps_rest && high + 1 == bits, is_left = kind == 2 && high + 1 == low;
    print(printer, "%s",
          is_right  ? (is_signed ? "asr" : "lsr")
          : is_left ? "lsl"
                    : (high >= low ? extracts : inserts)[kind]);
    print_template(printer, " %rd, %rn, ");
    print(printer, "#%u", high >= low ? low : bits - low);
    if (!is_right && !is_left)
        print(printer, ", #%u", high >= low ? high - low + 1 : high + 1);
}

static void print_extended(struct printer *printer)
{
    unsigned size = field(printer, 13, 2), shift = field(printer, 10, 3);
    bool is_wide = field(printer, 31, 1), is_signed = field(printer, 15, 1);
    bool names_stack = field(printer, HL_A64_RN, 5) == HL_AARCH64_SP ||
                       (field(printer, HL_A64_RD, 5) == HL_AARCH64_SP && !field(printer, 29, 1));
    print_general(printer, field(printer, HL_A64_RM, 5), is_wide && size == 3, false);
    if (!names_stack || is_signed || size != 2U + is_wide)
        print(printer, ", %cxt%c", is_signed ? 's' : 'u', "bhwx"[size]);
    else if (shift > 0)
        print(printer, ", lsl");
    if (shift > 0)
        print(printer, " #%u", shift);
}

static void print_shifted_constant(struct printer *printer, unsigned constant, unsigned shift)
{
    print(printer, "#0x%x", constant);
    if (shift > 0)
        print(printer, ", lsl #%u", shift);
}

static void print_size_suffix(struct printer *printer)
{
    bool is_signed = field(printer, 27, 3) == 7 && field(printer, 23, 1) &&
                     !printer->instruction->locked && (printer->word & 0x01200c00) != 0x00200000;
    static const char *const suffixes[2][4] = {{"b", "h", "", ""}, {"sb", "sh", "sw", ""}};
    if (!field(printer, 26, 1))
        print(printer, "%s", suffixes[is_signed][field(printer, 30, 2)]);
}

/* NULL for the codes that are no single word. */
static const char *word_for(const struct printer *printer, char code)
{
    static const char *const conditions[] = {"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc",
                                             "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"};
    static const char *const additions[] = {"add", "adds", "sub", "subs"};
    static const char *const logic[2][4] = {{"and", "orr", "eor", "ands"},
                                            {"bic", "orn", "eon", "bics"}};
    static const char *const updates[] = {"add",  "clr",  "eor",  "set",
                                          "smax", "smin", "umax", "umin"};
    static const char *const orderings[] = {"", "l", "a", "al"};
    switch (code) {
    case '+':
        return additions[field(printer, 29, 2)];
    case '&':
        return logic[field(printer, 27, 1) && field(printer, 21, 1)][field(printer, 29, 2)];
    case 'l':
        return printer->instruction->access.op == HL_OP_LOAD ? "ld" : "st";
    case 'A':
        return updates[field(printer, 12, 3)];
    case 'o':
        return orderings[field(printer, 22, 2)];
    case 'O':
        return orderings[2 * field(printer, 22, 1) + field(printer, 15, 1)];
    case 'c':
    case 'C':
        return conditions[field(printer, 12, 4) ^ (code == 'C')];
    case 'j':
        return conditions[field(printer, 0, 4)];
    default:
        return NULL;
    }
}

static void print_operand(struct printer *printer, char code)
{
    static const char *const shifts[] = {"lsl", "lsr", "asr", "ror"};
    const struct hl_instruction *instruction = printer->instruction;
    switch (code) {
    case 'i':
        print_shifted_constant(printer, field(printer, 10, 12), 12 * field(printer, 22, 1));
        break;
    case 'h':
        print_shifted_constant(printer, field(printer, 5, 16), 16 * field(printer, 21, 2));
        break;
    case 'k':
    case 'K':
        print(printer, "#0x%" PRIx64,
              code == 'k' ? hl_a64_bit_pattern(printer->word)
                          : hl_a64_wide_constant(printer->word));
        break;
    case 'p':
    case 't':
        print(printer, "0x%" PRIx64,
              code == 't' ? instruction->outline.target
                          : (uint64_t)instruction->access.memory.displacement);
        break;
    case 'T':
        print(printer, "#%u", 32 * field(printer, 31, 1) + field(printer, 19, 5));
        break;
    case 's':
        if (field(printer, 10, 6) > 0 || field(printer, 22, 2) > 0)
            print(printer, ", %s #%u", shifts[field(printer, 22, 2)], field(printer, 10, 6));
        break;
    case 'F': /* of a conditional comparison: the second operand, and the flags otherwise */
        if (field(printer, 11, 1))
            print(printer, "#0x%x", field(printer, HL_A64_RM, 5));
        else
            print_register(printer, 'r', 'm');
        print(printer, ", #0x%x", field(printer, 0, 4));
        break;
    case 'e':
        print_extended(printer);
        break;
    case 'b':
        print_bit_field(printer);
        break;
    case 'z':
        print_size_suffix(printer);
        break;
    case '[':
        print_memory(printer);
        break;
    default:
        print(printer, "%s", word_for(printer, code));
    }
}

static void print_template(struct printer *printer, const char *text)
{
    for (; *text; text++) {
        if (*text != '%') {
            print(printer, "%c", *text);
        } else if (strchr("wxrRufL", text[1])) {
            print_register(printer, text[1], text[2]);
            text += 2;
        } else {
            print_operand(printer, *++text);
        }
    }
}

static void print_as_word(struct printer *printer)
{
    const struct hl_memory_access *access = &printer->instruction->access;
    print(printer, ".inst 0x%08" PRIx32, printer->word);
    if (!access->op)
        return;
    print(printer, " // %s",
          access->op == HL_OP_LOAD       ? "load"
          : access->op == HL_OP_STORE    ? "store"
          : access->op == HL_OP_PREFETCH ? "prefetch"
                                         : "load and store");
    if (access->memory.base < HL_GENERAL_REGISTERS)
        print_template(printer, " %[");
}

void hl_a64_format(uint32_t word, const struct hl_instruction *instruction,
                   char text[HL_INSTRUCTION_TEXT_SIZE])
{
    struct printer printer = {word, instruction, text};
    const char *spelling = hl_a64_template(word);
    if (spelling)
        print_template(&printer, spelling);
    else
        print_as_word(&printer);
}
