#include "unwind/walk.h"

#include "code/architecture.h"
#include "sample/call_chain.h"
#include "unwind/expression.h"

#define WORD ((uint64_t)sizeof(uint64_t))

struct walk {
    const struct hl_unwind_code *code;
    struct hl_unwind_registers registers; /* of the current frame */
    const struct hl_unwind_rule *rule;
    bool was_interrupted;          /* it is at its program counter, rather than in a call */
    bool followed_a_frame_pointer; /* so its own is the value that its callee saved */
    bool has_vague_stack_pointer;  /* the true one may be higher */
    struct hl_stack_copy copy;
    struct hl_unwound_stack *stack;
};

static const struct hl_unwind_rule *rule_at(const struct walk *walk, uint64_t address)
{
    return walk->code->rule_at(walk->code->context, address);
}

static const struct hl_unwind_rule *rule_of_caller(const struct walk *walk, uint64_t return_address)
{
    const struct hl_unwind_rule *rule = rule_at(walk, return_address - 1);
    return rule && rule->is_only_for_leaves ? &hl_kept_frame_pointer_rule : rule;
}

/* A signature fills the bits above the kernel's choice of width for addresses. */
static uint64_t without_signature(const struct walk *walk, uint64_t return_address)
{
    static const uint8_t widths[] = {52, 48, 47, 42, 39, 36};
    if (!walk->code->architecture->sampled->signs_return_addresses)
        return return_address;
    for (size_t i = 0; i < HL_COUNT(widths); i++) {
        uint64_t address = hl_extend(return_address, widths[i], false);
        if (rule_at(walk, address - 1))
            return address;
    }
    return return_address;
}

static bool add_address(struct walk *walk, uint64_t address)
{
    struct hl_unwound_stack *stack = walk->stack;
    if (stack->count == HL_MOST_UNWOUND_FRAMES)
        return false;
    stack->addresses[stack->count++] = address;
    return true;
}

static bool find_cfa(struct walk *walk, uint64_t *cfa)
{
    const struct hl_unwind_rule *rule = walk->rule;
    const struct hl_architecture *architecture = walk->code->architecture;
    if (walk->has_vague_stack_pointer && rule->cfa_register != architecture->frame_pointer) {
        if (!rule->keeps_frame_pointer ||
            !hl_unwind_register(&walk->registers, architecture->frame_pointer, cfa))
            return false;
        *cfa -= rule->record_offset;
        return true;
    }
    if (rule->cfa_expression.count > 0)
        return hl_unwind_evaluate(rule->cfa_expression, &walk->registers, &walk->copy, 0, cfa);
    if (!hl_unwind_register(&walk->registers, rule->cfa_register, cfa))
        return false;
    *cfa += rule->cfa_offset;
    return true;
}

static HL_ALWAYS_INLINE bool restore(struct walk *walk, const struct hl_saved_register *saved,
                                     uint64_t cfa, uint64_t *value)
{
    uint64_t address = cfa + saved->offset;
    if (saved->expression.count > 0) {
        if (!hl_unwind_evaluate(saved->expression, &walk->registers, &walk->copy, cfa, value))
            return false;
        if (hl_expression_gives_value(saved->expression))
            return true;
        address = *value;
    }
    /* gcc's CFI keeps naming the slot of a register that an epilogue has popped. */
    if (walk->was_interrupted && saved->number != HL_REGISTER_IP &&
        address < walk->registers.values[walk->code->architecture->stack_pointer])
        return hl_unwind_register(&walk->registers, saved->number, value);
    return hl_stack_word(&walk->copy, address, value);
}

static bool step_by_cfi(struct walk *walk)
{
    const struct hl_architecture *architecture = walk->code->architecture;
    const struct hl_unwind_rule *rule = walk->rule;
    uint64_t cfa, values[HL_NO_REGISTER];
    if (!find_cfa(walk, &cfa) ||
        (!rule->is_signal_frame && cfa < walk->registers.values[architecture->stack_pointer]))
        return false;

    hl_register_set restored = 0, lost = 0;
    for (const struct hl_saved_register *saved = rule->saved;
         saved < rule->saved + rule->saved_count; saved++) {
        if (restore(walk, saved, cfa, &values[saved->number]))
            restored |= HL_REGISTER_BIT(saved->number);
        else
            lost |= HL_REGISTER_BIT(saved->number);
    }
    if (lost & (HL_REGISTER_BIT(HL_REGISTER_IP) | HL_REGISTER_BIT(architecture->stack_pointer)))
        return false;
    if (!(restored & HL_REGISTER_BIT(HL_REGISTER_IP)) &&
        !hl_unwind_register(&walk->registers, rule->return_register, &values[HL_REGISTER_IP]))
        return false;

    walk->registers.known &= architecture->preserved & ~lost;
    hl_unwind_set_register(&walk->registers, architecture->stack_pointer, cfa);
    for (restored |= HL_REGISTER_BIT(HL_REGISTER_IP); restored; restored &= restored - 1) {
        unsigned number = (unsigned)__builtin_ctzll(restored);
        hl_unwind_set_register(&walk->registers, number, values[number]);
    }
    walk->was_interrupted = rule->is_signal_frame;
    walk->has_vague_stack_pointer = false;
    walk->followed_a_frame_pointer &= !rule->is_signal_frame;
    return true;
}

static bool step_by_frame_pointer(struct walk *walk)
{
    const struct hl_architecture *architecture = walk->code->architecture;
    struct hl_unwind_registers *registers = &walk->registers;
    uint64_t record, next_record, return_address;
    if (!hl_unwind_register(registers, architecture->frame_pointer, &record) ||
        record % WORD != 0 || record < registers->values[architecture->stack_pointer] ||
        !hl_stack_word(&walk->copy, record, &next_record) ||
        !hl_stack_word(&walk->copy, record + WORD, &return_address))
        return false;
    registers->known = 0;
    hl_unwind_set_register(registers, architecture->frame_pointer, next_record);
    hl_unwind_set_register(registers, architecture->stack_pointer, record + 2 * WORD);
    hl_unwind_set_register(registers, HL_REGISTER_IP, return_address);
    walk->was_interrupted = false;
    walk->followed_a_frame_pointer = true;
    /* Only a call that pushes its return address fixes the record at the top of the frame. */
    walk->has_vague_stack_pointer = architecture->pushed_by_call == 0;
    return true;
}

static bool lacks_cfi(const struct hl_unwind_rule *rule)
{
    return rule->method == HL_UNWIND_FRAME_POINTER || rule->method == HL_UNWIND_ENTRY_POINT;
}

/* A register that merely happens to be 0 is not the end of a chain of frame pointers. */
static bool is_outermost(const struct walk *walk)
{
    uint64_t record;
    return walk->rule->method == HL_UNWIND_OUTERMOST ||
           (lacks_cfi(walk->rule) &&
            (walk->followed_a_frame_pointer || walk->rule->method == HL_UNWIND_ENTRY_POINT) &&
            hl_unwind_register(&walk->registers, walk->code->architecture->frame_pointer,
                               &record) &&
            record == 0);
}

/* makecontext and its like make a coroutine return to the first instruction of a function. */
static bool is_coroutine_start(const struct walk *walk, uint64_t return_address)
{
    if (walk->was_interrupted || !lacks_cfi(walk->rule) || walk->followed_a_frame_pointer)
        return false;
    const struct hl_unwind_rule *next = rule_at(walk, return_address);
    return next && !lacks_cfi(next) && !next->is_only_for_leaves;
}

/* False where the walk ends short of the outermost frame. */
static bool walk_the_copy(struct walk *walk)
{
    while (walk->rule && !is_outermost(walk)) {
        walk->copy.was_overrun = false;
        if (walk->rule->method == HL_UNWIND_CFI
                ? !step_by_cfi(walk)
                : !lacks_cfi(walk->rule) || !step_by_frame_pointer(walk))
            return false;
        uint64_t address = without_signature(walk, walk->registers.values[HL_REGISTER_IP]);
        walk->rule = walk->was_interrupted ? rule_at(walk, address) : rule_of_caller(walk, address);
        if (!walk->rule)
            return false;
        if (is_coroutine_start(walk, address))
            return add_address(walk, address + 1);
        /* A signal handler returns to the first instruction of its trampoline. */
        if (!add_address(walk, address + (walk->was_interrupted || walk->rule->is_signal_frame)))
            return false;
    }
    return walk->rule != NULL;
}

/* Where the current frame's caller is in the kernel's chain, which began at `record`; else 0. */
static size_t place_in_chain(struct walk *walk, uint64_t record, size_t count)
{
    uint64_t own;
    if (!hl_unwind_register(&walk->registers, walk->code->architecture->frame_pointer, &own))
        return 0;
    for (size_t index = 1; index < count; index++) {
        if (record == own)
            return index;
        if (!hl_stack_word(&walk->copy, record, &record))
            break;
    }
    return 0;
}

static bool has_frame_record(const struct hl_unwind_rule *rule)
{
    return rule && (lacks_cfi(rule) || rule->keeps_frame_pointer);
}

/* False where it ends short of the outermost frame. */
static bool follow_the_chain(struct walk *walk, uint64_t first_record, const struct hl_words *chain,
                             bool is_whole)
{
    size_t index = place_in_chain(walk, first_record, chain->count);
    for (; index > 0 && index < chain->count && has_frame_record(walk->rule); index++) {
        uint64_t address = without_signature(walk, hl_word_at(chain, index));
        walk->rule = rule_of_caller(walk, address);
        if (!walk->rule || !add_address(walk, address))
            return false;
    }
    return walk->rule && (walk->rule->method == HL_UNWIND_OUTERMOST ||
                          (walk->rule == &hl_kept_frame_pointer_rule && index > 0 && is_whole));
}

static void read_registers(const struct hl_sampled_registers *sampled,
                           const struct hl_sample *sample, struct hl_unwind_registers *registers)
{
    *registers = (struct hl_unwind_registers){0};
    for (hl_register_set left = sampled->registers; left; left &= left - 1) {
        unsigned number = (unsigned)__builtin_ctzll(left);
        uint64_t value;
        if (hl_sample_register(&sample->user_registers, sampled->perf_numbers[number], &value))
            hl_unwind_set_register(registers, number, value);
    }
}

bool hl_unwind(const struct hl_unwind_code *code, const struct hl_sample *sample,
               struct hl_words kernels_chain, struct hl_unwound_stack *stack)
{
    const struct hl_architecture *architecture = code->architecture;
    struct walk walk = {code, .was_interrupted = true, .stack = stack};
    uint64_t address;
    read_registers(architecture->sampled, sample, &walk.registers);
    if (!(sample->user_registers.abi & HL_ABI_64) ||
        !hl_unwind_register(&walk.registers, HL_REGISTER_IP, &address) ||
        !hl_unwind_register(&walk.registers, architecture->stack_pointer, &walk.copy.start))
        return false;
    if (code->has_skidded_registers && kernels_chain.count > 0)
        walk.registers.values[HL_REGISTER_IP] = address = hl_word_at(&kernels_chain, 0);
    walk.copy.bytes = (struct hl_bytes){sample->user_stack.data, (size_t)sample->user_stack_used};
    walk.copy.swapped = sample->swapped;
    walk.rule = rule_at(&walk, address);
    stack->count = 0;
    add_address(&walk, address);

    uint64_t first_record = walk.registers.values[architecture->frame_pointer];
    bool is_complete = walk_the_copy(&walk);
    bool is_whole_chain = sample->callchain.count < HL_USUAL_MOST_CHAIN_FRAMES;
    bool is_too_deep = walk.copy.was_overrun && sample->user_stack_used == sample->user_stack.size;
    stack->end =
        is_complete || follow_the_chain(&walk, first_record, &kernels_chain, is_whole_chain)
            ? HL_STACK_COMPLETE
        : is_too_deep ? HL_STACK_BEYOND_COPY
                      : HL_STACK_CALLER_UNKNOWN;
    return true;
}
