#include "symbols/typing/context.h"

#include "symbols/typing/loops.h"
#include "symbols/typing/merges.h"
#include "symbols/typing/parts.h"

/*
 * A value as an unknown part plus a constant. The hash of the former is linear, so base + index has
 * the same one however the compiler adds them up.
 */
struct form {
    uint64_t hash, constant;
    uint64_t step;    /* what each round of a loop adds */
    uint32_t becomes; /* the merge that it is in the loop's next round, or HL_NO_VALUE */
};

static struct form sum_of(const struct hl_values *values, const struct form *forms,
                          struct hl_term left, struct hl_term right, uint64_t scale)
{
    left = hl_term_resolve(values, left);
    right = hl_term_resolve(values, right);
    const struct form *first = &forms[left.value], *second = &forms[right.value];
    return (struct form){
        .hash = first->hash + second->hash * scale,
        .constant = first->constant + left.offset + (second->constant + right.offset) * scale,
        .step = first->step + second->step * scale,
    };
}

static struct form address_of(const struct hl_values *values, const struct form *forms,
                              uint32_t instruction, bool with_index)
{
    const struct hl_operand_values *operands = &values->operands[instruction];
    const struct hl_memory_operand *memory =
        &values->subject->graph.instructions[instruction].access.memory;
    struct form address =
        sum_of(values, forms, operands->base, operands->index, with_index ? memory->scale : 0);
    address.constant += (uint64_t)memory->displacement;
    return address;
}

/* Two loads from one address are taken to give one pointer. */
static struct form loaded_by(const struct hl_values *values, const struct form *forms,
                             uint32_t instruction)
{
    struct form address = address_of(values, forms, instruction, true);
    return (struct form){hl_hash_mix(hl_hash_mix(HL_VALUE_LOAD, address.hash), address.constant)};
}

static void follow_loop(const struct hl_values *values, struct form *forms, uint32_t merge)
{
    struct hl_merge_input input = {0};
    while (hl_merge_next_input(values, &values->list.items[merge], &input)) {
        struct hl_term term = hl_term_resolve(values, input.term);
        if (input.closes_loop && term.value == merge)
            forms[merge].step = term.offset;
        else if (input.closes_loop && term.value > HL_UNKNOWN_VALUE)
            forms[term.value].becomes = merge;
    }
}

static void find_forms(const struct hl_values *values, struct form *forms)
{
    const struct hl_value *all = values->list.items;
    for (uint32_t number = HL_UNKNOWN_VALUE; number < values->list.count; number++) {
        forms[number].hash = all[number].kind == HL_VALUE_ZERO ? 0 : hl_hash_mix(0, number);
        if (all[number].kind == HL_VALUE_MERGE)
            follow_loop(values, forms, number);
    }
    for (uint32_t number = HL_UNKNOWN_VALUE; number < values->list.count; number++) {
        const struct hl_value *value = &all[number];
        uint32_t becomes = forms[number].becomes;
        if (value->kind == HL_VALUE_SUM)
            forms[number] = sum_of(values, forms, value->left, value->right, value->scale);
        else if (value->kind == HL_VALUE_LOAD)
            forms[number] = loaded_by(values, forms, value->instruction);
        if (becomes != HL_NO_VALUE && value->kind != HL_VALUE_ZERO)
            forms[number] = (struct form){hl_hash_mix(0, becomes), .step = forms[number].step};
    }
}

struct relations {
    const struct hl_values *values;
    const struct form *forms;
    const uint32_t *loops;
};

static struct hl_access_context context_of(const struct relations *relations, struct form address,
                                           uint32_t block)
{
    const struct hl_block_order *order = &relations->values->subject->order;
    return (struct hl_access_context){
        .object = (uint32_t)hl_hash_mix(0, address.hash),
        .constant = (uint32_t)address.constant,
        .step = (int32_t)address.step,
        .loop = relations->loops[block],
        .dominated = order->dominated[block],
        .post_dominated = order->post_dominated[block],
    };
}

static bool add_passed(const struct relations *relations, struct hl_passed_value passed,
                       struct hl_term term, uint32_t block, struct hl_inference *inference)
{
    const struct hl_values *values = relations->values;
    term = hl_term_resolve(values, term);
    if (term.value <= HL_UNKNOWN_VALUE || hl_term_kind(values, term) == HL_VALUE_ZERO)
        return true;
    struct form form = relations->forms[term.value];
    form.constant += term.offset;
    passed.context = context_of(relations, form, block);
    return hl_array_push(&inference->passed, passed);
}

static bool add_passed_values(const struct relations *relations, struct hl_inference *inference)
{
    const struct hl_values *values = relations->values;
    const struct hl_typing_subject *subject = values->subject;
    const struct hl_architecture *architecture = subject->code->architecture;
    bool done = true;
    for (uint8_t at = 0; done && at < architecture->argument_count; at++)
        done = add_passed(relations, (struct hl_passed_value){.position = at},
                          values->at_entry.terms[architecture->arguments[at]],
                          subject->order.blocks[0], inference);
    for (uint32_t index = 0; index < subject->graph.instruction_count; index++) {
        const struct hl_term *arguments = values->operands[index].arguments;
        const struct hl_instruction *call = &subject->graph.instructions[index];
        for (uint8_t at = 0; done && arguments && at < architecture->argument_count; at++)
            done = add_passed(relations,
                              (struct hl_passed_value){call->address, call->outline.target, at},
                              arguments[at], subject->order.block_of[index], inference);
    }
    return done;
}

bool hl_find_contexts(const struct hl_values *values, struct hl_inference *inference)
{
    struct hl_typing_subject *subject = values->subject;
    const struct hl_block_order *order = &subject->order;
    const uint32_t *loops = hl_innermost_loops(&subject->graph, order, &subject->arena);
    struct form *forms = hl_arena_alloc(&subject->arena, values->list.count, sizeof(*forms));
    if (!loops || !forms)
        return false;
    find_forms(values, forms);
    const struct relations relations = {values, forms, loops};
    struct hl_access_type *next = inference->accesses.items;
    for (uint32_t index = 0; index < subject->graph.instruction_count; index++) {
        if (!subject->graph.instructions[index].access.op)
            continue;
        struct hl_access_type *access = next++;
        bool has_inner_index =
            access->is_indexed && hl_type_has_array_at(access->type, access->offset);
        access->context = context_of(&relations, address_of(values, forms, index, !has_inner_index),
                                     order->block_of[index]);
    }
    return add_passed_values(&relations, inference);
}
