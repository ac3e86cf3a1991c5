#include "symbols/typing/string_functions.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "symbols/typing/merges.h"
#include "symbols/typing/parts.h"

enum { LARGEST_ALIGNMENT = 4096 };

/* Where one of them jumps to another, the pointers keep their registers. */
static const char *const text_functions[] = {
    "strlen",      "strnlen", "strchr",  "strrchr", "strcmp", "strncmp", "strcasecmp",
    "strncasecmp", "strcpy",  "strncpy", "stpcpy",  "strcat", NULL};
static const char *const memory_functions[] = {"memcpy", "mempcpy", "memmove", "memset", "memcmp",
                                               "bcmp",   "memchr",  "memrchr", NULL};

/* The variants have names such as __memmove_avx_unaligned_erms. */
static bool is_among(const char *name, const char *const *functions)
{
    return name && hl_starts_with_any(name + strspn(name, "_"), functions);
}

static bool is_string_function(const char *name)
{
    return is_among(name, text_functions) || is_among(name, memory_functions);
}

bool hl_calls_string_function(const struct hl_typing_subject *subject, uint32_t instruction)
{
    const struct hl_outline *call = &subject->graph.instructions[instruction].outline;
    const struct hl_symbol_table *table = subject->info->object->table;
    const struct hl_symbol *symbol = table && call->flow == HL_FLOW_CALL && call->target
                                         ? hl_symbol_table_find(table, call->target)
                                         : NULL;
    return symbol && is_string_function(symbol->name) && hl_ends_with(symbol->name, "@plt");
}

static const char *name_in_assembly(struct hl_typing_subject *subject)
{
    return subject->language == DW_LANG_Mips_Assembler ? dwarf_diename(&subject->function) : NULL;
}

const struct hl_type *hl_string_type(struct hl_typing_subject *subject, uint32_t instruction)
{
    static const struct hl_type character = {HL_TYPE_SCALAR, "char", 1, 1};
    return hl_is_read_as_bytes(&character, subject->graph.instructions[instruction].access.size) &&
                   is_among(name_in_assembly(subject), text_functions)
               ? &character
               : NULL;
}

/* How many times a value holds each pointer: a copy may step through `source - target + target`. */
struct origin {
    enum { PENDING, KNOWN, MIXED } state;
    uint64_t times[HL_STRING_POINTERS];
};

struct origins {
    const struct hl_values *values;
    struct origin *of_values;
};

static struct origin origin_of(const struct origins *origins, struct hl_term term)
{
    return origins->of_values[hl_term_resolve(origins->values, term).value];
}

static struct origin sum_of(struct origin left, struct origin right, uint64_t scale)
{
    if (left.state != KNOWN || right.state != KNOWN)
        return (struct origin){left.state == MIXED || right.state == MIXED ? MIXED : PENDING};
    for (size_t i = 0; i < HL_STRING_POINTERS; i++)
        left.times[i] += right.times[i] * scale;
    return left;
}

static struct origin either(struct origin one, struct origin other)
{
    if (one.state == PENDING || other.state == PENDING)
        return one.state == PENDING ? other : one;
    bool agree = one.state == other.state && memcmp(one.times, other.times, sizeof(one.times)) == 0;
    return agree ? one : (struct origin){MIXED};
}

static bool aligns_pointer(const struct hl_instruction *instruction)
{
    uint64_t mask = instruction->right.constant;
    return hl_is_whole_register(&instruction->left) &&
           instruction->right.kind == HL_OPERAND_CONSTANT &&
           (instruction->operation == HL_CODE_AND
                ? ~mask < LARGEST_ALIGNMENT
                : instruction->operation == HL_CODE_OR && mask < LARGEST_ALIGNMENT);
}

static struct origin derive(const struct origins *origins, uint32_t number)
{
    const struct hl_values *values = origins->values;
    const struct hl_architecture *architecture = values->subject->code->architecture;
    const struct hl_value *value = &values->list.items[number];
    struct origin origin = {KNOWN};
    if (number <= values->at_entry.terms[HL_GENERAL_REGISTERS - 1].value) {
        for (size_t i = 0; i < HL_STRING_POINTERS; i++)
            origin.times[i] = values->at_entry.terms[architecture->arguments[i]].value == number;
    } else if (value->kind == HL_VALUE_SUM && !value->is_narrow) {
        origin =
            sum_of(origin_of(origins, value->left), origin_of(origins, value->right), value->scale);
    } else if (value->kind == HL_VALUE_SELECT) {
        origin = either(origin_of(origins, value->left), origin_of(origins, value->right));
    } else if (value->kind == HL_VALUE_MERGE) {
        origin.state = PENDING;
        for (struct hl_merge_input input = {0}; hl_merge_next_input(values, value, &input);)
            origin = either(origin, origin_of(origins, input.term));
    } else if (aligns_pointer(&values->subject->graph.instructions[value->instruction])) {
        origin = origin_of(origins, values->operands[value->instruction].left);
    }
    return origin;
}

static void find_origins(const struct origins *origins)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t number = 0; number < origins->values->list.count; number++) {
            struct origin *known = &origins->of_values[number];
            struct origin next = either(*known, derive(origins, number));
            changed |= next.state != known->state;
            *known = next;
        }
    }
}

/* The recorder takes the return address from where a call leaves it. */
static bool keeps_return_address(const struct hl_values *values)
{
    const struct hl_typing_subject *subject = values->subject;
    struct hl_term stack = values->at_entry.terms[subject->code->architecture->stack_pointer];
    for (uint32_t index = 0; index < subject->graph.instruction_count; index++) {
        const struct hl_instruction *instruction = &subject->graph.instructions[index];
        if (instruction->outline.flow == HL_FLOW_CALL ||
            (instruction->access.op && !hl_same_term(values->operands[index].stack_pointer, stack)))
            return false;
    }
    return true;
}

bool hl_find_string_arguments(const struct hl_values *values, struct hl_inference *inference)
{
    struct hl_typing_subject *subject = values->subject;
    if (!is_string_function(name_in_assembly(subject)) || !keeps_return_address(values))
        return true;
    const struct origins origins = {
        values, hl_arena_alloc(&subject->arena, values->list.count, sizeof(struct origin))};
    if (!origins.of_values)
        return false;
    find_origins(&origins);
    for (size_t at = 0; at < inference->accesses.count; at++) {
        struct hl_access_type *access = &inference->accesses.items[at];
        const struct hl_instruction *code = hl_flow_graph_find(&subject->graph, access->address);
        const struct hl_operand_values *operands =
            &values->operands[code - subject->graph.instructions];
        struct origin address =
            sum_of(origin_of(&origins, operands->base), origin_of(&origins, operands->index),
                   code->access.memory.scale);
        if (address.state == KNOWN && (address.times[0] | address.times[1]) == 1 &&
            address.times[0] != address.times[1])
            access->argument = address.times[0] ? 1 : 2;
    }
    return true;
}
