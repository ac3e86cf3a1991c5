#include "analysis/data/instruction.h"

#include "symbols/code.h"
#include "symbols/typing/typing.h"

static const struct hl_access_type no_dwarf = {.outcome = HL_UNTYPED_NO_DWARF},
                                   no_access = {.outcome = HL_UNTYPED_NO_ACCESS},
                                   not_known = {.outcome = HL_UNTYPED_NO_CODE};

/* An interrupt comes after the instruction that was waited for, unless a jump led here. */
static const struct hl_access_type *type_before(struct hl_object *binary, uint64_t address)
{
    if (hl_object_typed_function(binary, address).otherwise == HL_UNTYPED_NO_DWARF)
        return &no_dwarf;
    const struct hl_function *function = hl_object_function_at(binary, address);
    struct hl_instruction before;
    if (!function || hl_function_is_target(function, address) ||
        !hl_function_decode_before(function, address, &before) ||
        before.outline.flow == HL_FLOW_CALL)
        return &not_known;
    /* A comparison and its branch retire together. */
    if (before.outline.flow == HL_FLOW_BRANCH &&
        (hl_function_is_target(function, before.address) ||
         !hl_function_decode_before(function, before.address, &before) ||
         before.operation != HL_CODE_COMPARE))
        return &no_access;
    return hl_object_access_type(binary, before.address);
}

static void learn_type(struct hl_resolver *resolver, const struct hl_access *access,
                       enum hl_ip_accuracy accuracy, struct hl_known_instruction *known)
{
    struct hl_object *binary = hl_session_object(resolver->session, access->code.mapping->backing);
    uint64_t address;
    known->type_accuracy = (uint8_t)accuracy;
    known->type = &no_dwarf;
    if (binary && hl_object_address(binary, known->position, &address))
        known->type =
            (accuracy == HL_IP_EXACT ? hl_object_access_type : type_before)(binary, address);
    known->type_direction = known->type->op & (HL_OP_LOAD | HL_OP_STORE);
}

const struct hl_access_type *hl_instruction_type(struct hl_resolver *resolver,
                                                 const struct hl_access *access)
{
    if (!access->code.symbol)
        return access->flags & HL_ACCESS_NO_IP ? NULL : &no_dwarf;
    const struct hl_measure *measure = &resolver->session->measures[access->event];
    enum hl_ip_accuracy accuracy = measure->source->ip_accuracy
                                       ? measure->source->ip_accuracy(measure, access)
                                       : measure->ip_accuracy;
    if (accuracy == HL_IP_NO_ACCESS)
        return &no_access;
    if (accuracy == HL_IP_SKIDS || access->flags & HL_ACCESS_IP_FOLLOWS)
        return NULL;
    struct hl_known_instruction *known = hl_resolve_instruction(resolver, access);
    if (HL_UNLIKELY(!known->type || known->type_accuracy != accuracy))
        learn_type(resolver, access, accuracy, known);
    __builtin_prefetch(known->type);

    /* A sampled store at an instruction that only loads has skidded after all. */
    unsigned direction = hl_access_direction(access), op = known->type_direction;
    bool has_skidded = direction * op != 0 && !(direction & op);
    return known->type == &not_known || has_skidded ? NULL : known->type;
}

const struct hl_access_type *hl_lent_type(struct hl_resolver *resolver,
                                          const struct hl_access *access,
                                          const struct hl_access_type *instruction)
{
    enum { AS_LENT = UINT8_MAX }; /* in place of an accuracy */
    if (!(access->flags & HL_ACCESS_HAS_RETURN_ADDRESS) || !instruction || !instruction->argument)
        return NULL;
    /* Each argument is remembered at a byte of its own within the call. */
    struct hl_access call = {.access_ip = access->return_address - instruction->argument};
    call.code.mapping =
        hl_resolve_code_mapping(resolver, access->space, call.access_ip, access->moment);
    if (!call.code.mapping)
        return NULL;
    struct hl_known_instruction *known = hl_resolve_instruction(resolver, &call);
    if (known->type_accuracy != AS_LENT) {
        struct hl_object *binary = hl_session_object(resolver->session, call.code.mapping->backing);
        uint64_t address;
        known->type_accuracy = AS_LENT;
        known->type = binary && hl_object_address(binary, known->position, &address)
                          ? hl_object_lent_type(binary, address + instruction->argument,
                                                instruction->argument)
                          : NULL;
    }
    return known->type;
}
