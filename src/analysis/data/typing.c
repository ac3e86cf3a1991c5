#include "analysis/data/typing.h"

#include "analysis/data/instruction.h"
#include "analysis/data/object.h"
#include "symbols/fields.h"
#include "symbols/typing/parts.h"
#include "symbols/typing/reconcile.h"

_Static_assert(HL_ANYWHERE == HL_NO_OFFSET, "an identity takes its offset from an instruction");

static enum hl_type_evidence evidence_of(const struct hl_access_type *instruction)
{
    static const uint8_t by_outcome[] = {
        [HL_TYPED_BY_LATER_USE] = HL_EVIDENCE_LATER_USE,
        [HL_TYPED_BY_FLOW] = HL_EVIDENCE_DATA_FLOW,
        [HL_TYPED_BY_VARIABLE] = HL_EVIDENCE_POINTER_VARIABLE,
        [HL_TYPED_AS_GLOBAL] = HL_EVIDENCE_DECLARATION,
        [HL_TYPED_AS_LOCAL] = HL_EVIDENCE_DECLARATION,
        [HL_UNTYPED_NO_DWARF] = HL_NO_TYPE_NO_DWARF,
        [HL_UNTYPED_NO_CODE] = HL_NO_TYPE_NO_CODE,
        [HL_UNTYPED_NO_ACCESS] = HL_NO_TYPE_NO_ACCESS,
        [HL_UNTYPED_TEMPORARY] = HL_NO_TYPE_TEMPORARY,
        [HL_UNTYPED_CONSTANT] = HL_NO_TYPE_CONSTANT,
        [HL_UNTYPED_POINTER] = HL_NO_TYPE_UNTYPED_POINTER,
        [HL_UNTYPED_OFFSET] = HL_NO_TYPE_OUTSIDE,
        [HL_UNTYPED_CONFLICT] = HL_NO_TYPE_CONFLICT,
    };
    return instruction ? (enum hl_type_evidence)by_outcome[instruction->outcome]
                       : HL_NO_TYPE_IMPRECISE;
}

static void leave_untyped(struct hl_access *access, enum hl_type_evidence why)
{
    access->identity = (struct hl_data_identity){access->identity.object, NULL,
                                                 hl_access_block_offset(access), why};
}

static void type_by_block(struct hl_access *access)
{
    struct hl_data_identity *identity = &access->identity;
    const struct hl_type *type = access->block.type;
    bool is_allocated = identity->object->kind == HL_DATA_ALLOCATION;
    *identity = (struct hl_data_identity){identity->object, type, hl_access_block_offset(access),
                                          is_allocated ? HL_EVIDENCE_ALLOCATION_SITE
                                                       : HL_EVIDENCE_DECLARATION};
    if (identity->offset != HL_NO_OFFSET && is_allocated &&
        hl_block_is_array_of(&access->block, type))
        identity->offset %= type->size;
}

static void type_by_instruction(struct hl_access *access, const struct hl_access_type *instruction)
{
    access->identity =
        (struct hl_data_identity){access->identity.object, instruction->type, instruction->offset,
                                  evidence_of(instruction), .is_indexed = instruction->is_indexed};
}

static const struct hl_data_object *local_variable(struct hl_resolver *resolver,
                                                   const struct hl_access_type *instruction)
{
    struct hl_data_object local = {
        HL_DATA_LOCAL, .variable.name = hl_label_text(&resolver->labeler, instruction->variable),
        .function =
            hl_label_text(&resolver->labeler, instruction->function ? instruction->function : "?")};
    struct hl_intern_key key = {
        {local.kind, (uintptr_t)local.variable.name, (uintptr_t)local.function}};
    const struct hl_data_object *known = hl_memo_find(&resolver->objects, key);
    return known ? known
                 : hl_intern(resolver->session->data_objects, &resolver->objects, key, &local,
                             sizeof(local));
}

/* The address is that of a neighbour in a list or an array, so only the instruction has a field. */
static void combine_without_offset(struct hl_access *access,
                                   const struct hl_access_type *instruction)
{
    const struct hl_type *type = access->block.type;
    if (access->identity.object->kind == HL_DATA_ALLOCATION &&
        hl_type_contains(type, 0, instruction->type) == HL_INSIDE)
        access->identity.offset = instruction->offset;
    else if (instruction->type->kind == HL_TYPE_RECORD || hl_type_is_byte(hl_type_innermost(type)))
        type_by_instruction(access, instruction);
}

static void combine(struct hl_access *access, const struct hl_access_type *instruction)
{
    struct hl_data_identity *identity = &access->identity;
    bool is_declared = identity->evidence == HL_EVIDENCE_DECLARATION;
    if (identity->offset == HL_NO_OFFSET) {
        combine_without_offset(access, instruction);
        return;
    }
    /* A declaration is a fact, where a site's type is inferred. It yields only to a struct. */
    if (is_declared &&
        (instruction->type->kind != HL_TYPE_RECORD || instruction->outcome == HL_TYPED_AS_GLOBAL))
        return;
    enum hl_verdict_on_types verdict = hl_reconcile_types(
        identity->type, identity->offset,
        !is_declared && hl_block_is_array_of(&access->block, identity->type), instruction);
    if (verdict == HL_INSTRUCTION_TYPE_WINS)
        type_by_instruction(access, instruction);
    else if (verdict == HL_TYPES_CONFLICT && !is_declared)
        leave_untyped(access, HL_NO_TYPE_CONFLICT);
}

/* Allocated bytes that the program reads as words hold something that the site does not tell. */
static bool holds_something_else(const struct hl_access *access,
                                 const struct hl_access_type *instruction)
{
    const struct hl_type *type = access->block.type;
    return access->identity.evidence == HL_EVIDENCE_ALLOCATION_SITE && hl_type_is_byte(type) &&
           instruction && !hl_is_read_as_bytes(type, instruction->width.size);
}

/* Whether the address lies where an instruction's own local or global variable can be. */
static bool address_agrees(const struct hl_access *access, const struct hl_access_type *instruction)
{
    const struct hl_data_object *object = access->identity.object;
    if (instruction->outcome == HL_TYPED_AS_GLOBAL)
        return object->kind != HL_DATA_STACK && object->kind != HL_DATA_ALLOCATION &&
               object->kind != HL_DATA_ALLOCATOR;
    if (instruction->outcome != HL_TYPED_AS_LOCAL)
        return true;
    /* Coroutines map their own stacks. */
    if (object->kind == HL_DATA_ALLOCATION)
        return object->site->kind == HL_SITE_MAPPING;
    return object->kind == HL_DATA_STACK || object->kind == HL_DATA_ANONYMOUS ||
           object->kind == HL_DATA_UNMAPPED || object->kind == HL_DATA_NO_ADDRESS;
}

/* The caller does not know which part is touched, so only a block of bytes yields to it. */
static const struct hl_access_type *weigh_lent_type(const struct hl_access *access,
                                                    const struct hl_access_type *lent)
{
    const struct hl_type *own = access->block.type;
    return !own || (hl_type_is_byte(hl_type_innermost(own)) && !hl_type_is_byte(lent->type)) ? lent
                                                                                             : NULL;
}

static void type_access(struct hl_resolver *resolver, struct hl_access *access,
                        const struct hl_access_type *instruction)
{
    if (access->identity.object->kind == HL_DATA_TRACKER) {
        leave_untyped(access, HL_NO_TYPE_TRACKER);
        return;
    }
    const struct hl_access_type *lent = hl_lent_type(resolver, access, instruction);
    if (lent && address_agrees(access, lent))
        instruction = weigh_lent_type(access, lent);
    static const struct hl_access_type refuted = {.outcome = HL_UNTYPED_CONFLICT};
    if (instruction && !address_agrees(access, instruction))
        instruction = &refuted;
    bool has_type = instruction && instruction->type;
    if (has_type && instruction->variable) {
        const struct hl_data_object *local = local_variable(resolver, instruction);
        resolver->labeler.failed |= !local;
        access->identity.object = local ? local : access->identity.object;
        access->block = (struct hl_block){0};
    }
    if (access->block.type)
        type_by_block(access);
    if (has_type)
        (access->block.type && instruction != lent ? combine : type_by_instruction)(access,
                                                                                    instruction);
    else if (!access->block.type || holds_something_else(access, instruction))
        leave_untyped(access, evidence_of(instruction));
    bool has_its_width = instruction && !(access->flags & HL_ACCESS_WHOLE_WATCHPOINT) &&
                         (access->size == 0 || access->size == instruction->width.size);
    access->identity.width = instruction && instruction == lent ? (struct hl_access_width){0}
                             : has_its_width                    ? instruction->width
                                             : (struct hl_access_width){access->size};
}

void hl_type_accesses(struct hl_resolver *resolver, struct hl_access *accesses, size_t count)
{
    /* Two rounds, so that the types are on their way while the next are looked up. */
    const struct hl_access_type *instructions[HL_BATCH_SIZE];
    for (size_t at = 0; at < count; at++)
        instructions[at] = accesses[at].identity.object->kind == HL_DATA_TRACKER
                               ? NULL
                               : hl_instruction_type(resolver, &accesses[at]);
    for (size_t at = 0; at < count; at++)
        type_access(resolver, &accesses[at], instructions[at]);
}
