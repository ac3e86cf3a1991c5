#include "code/dependence.h"

#include "code/loop.h"

enum {
    TURNS = 3, /* a value may pass through a few registers before it is used */
    MOST_SLOTS = 16,
    /* Several such turns fit the reorder buffer of any current core. */
    LONGEST_OVERLAPPED_LOOP = 32,
};

/* Where values that derive from the load are. */
struct taint {
    hl_register_set registers;
    struct hl_memory_operand slots[MOST_SLOTS];
    size_t slot_count;
};

static size_t find_slot(const struct taint *taint, const struct hl_memory_operand *memory)
{
    size_t at = 0;
    while (at < taint->slot_count && !hl_same_memory(&taint->slots[at], memory))
        at++;
    return at;
}

static bool uses_taint(const struct taint *taint, const struct hl_architecture *architecture,
                       const struct hl_instruction *instruction)
{
    hl_register_set read = hl_instruction_clears(instruction) ? 0 : instruction->read;
    for (size_t at = 0;
         instruction->outline.flow == HL_FLOW_CALL && at < architecture->argument_count; at++)
        read |= HL_REGISTER_BIT(architecture->arguments[at]);
    return read & taint->registers ||
           (instruction->access.op & HL_OP_LOAD &&
            find_slot(taint, &instruction->access.memory) < taint->slot_count);
}

static void pass_on(struct taint *taint, const struct hl_architecture *architecture,
                    const struct hl_instruction *instruction, bool is_tainted)
{
    bool is_call = instruction->outline.flow == HL_FLOW_CALL;
    const struct hl_memory_access *access = &instruction->access;
    /* A base that is written back owes nothing to the data. */
    hl_register_set stepped = access->op ? HL_REGISTER_BIT(instruction->copy.to) : 0;
    taint->registers &= ~hl_instruction_clobbers(architecture, instruction) | stepped;
    if (is_tainted)
        taint->registers |=
            (is_call ? HL_REGISTER_BIT(architecture->result) : instruction->written) & ~stepped &
            ~HL_REGISTER_BIT(architecture->stack_pointer) & ~HL_REGISTER_BIT(HL_REGISTER_IP);
    if (!(access->op & HL_OP_STORE) || access->is_implicit ||
        access->memory.index != HL_NO_REGISTER)
        return;
    size_t slot = find_slot(taint, &access->memory);
    if (is_tainted && slot == taint->slot_count && slot < MOST_SLOTS)
        taint->slots[taint->slot_count++] = access->memory;
    else if (!is_tainted && slot < taint->slot_count)
        taint->slots[slot] = taint->slots[--taint->slot_count];
}

static bool changes_any(const struct hl_loop *loop, size_t first, size_t end,
                        hl_register_set registers)
{
    while (first < end && !(loop->items[first].written & registers))
        first++;
    return first < end;
}

/* Whether it loads from the object that the loop's first instruction uses, be it another field. */
static bool loads_from_object(const struct hl_loop *loop, size_t index, hl_register_set address)
{
    const struct hl_memory_access *first = &loop->items->access, *own = &loop->items[index].access;
    return own->op & HL_OP_LOAD && own->memory.base == first->memory.base &&
           own->memory.index == first->memory.index &&
           (!changes_any(loop, 0, index, address) ||
            !changes_any(loop, index, loop->count, address));
}

static enum hl_dependence follow(const struct hl_architecture *architecture,
                                 const struct hl_loop *loop)
{
    const struct hl_memory_operand *memory = &loop->items->access.memory;
    hl_register_set address = HL_REGISTER_BIT(memory->base) | HL_REGISTER_BIT(memory->index);
    struct taint taint = {0};
    bool overlaps = loop->count <= LONGEST_OVERLAPPED_LOOP;
    for (size_t step = 0; step < TURNS * loop->count; step++) {
        const struct hl_instruction *instruction = &loop->items[step % loop->count];
        bool is_tainted = uses_taint(&taint, architecture, instruction);
        overlaps &= instruction->outline.flow != HL_FLOW_CALL && !instruction->locked &&
                    !(instruction->outline.flow == HL_FLOW_BRANCH && is_tainted);
        pass_on(&taint, architecture, instruction,
                is_tainted || loads_from_object(loop, step % loop->count, address));
        if ((step + 1) % loop->count == 0 && taint.registers & address)
            return HL_TURNS_CHAINED;
    }
    return overlaps ? HL_TURNS_OVERLAPPED : HL_TURNS_INDEPENDENT;
}

enum hl_dependence hl_dependence_of(const struct hl_function *function, uint64_t address)
{
    struct hl_loop loop = {0};
    enum hl_dependence dependence =
        function && hl_find_loop(function, address, 0, &loop) && loop.items->access.op
            ? follow(function->code->architecture, &loop)
            : HL_DEPENDENCE_UNKNOWN;
    hl_array_free(&loop);
    return dependence;
}
