#include "symbols/allocation/follow.h"

#include "base/text.h"

enum {
    MOST_STEPS = 800,
    EARLY_STEPS = 40,
    MOST_SLOTS = 6,
    COUNT_SIZE = 8,
    LARGEST_HEADER = 128,
};

struct value {
    bool is_block;
    uint64_t offset;
};

struct slot {
    struct hl_memory_operand memory;
    struct value value;
};

/* What holds the block on one way through the function. */
struct state {
    uint32_t block; /* basic */
    unsigned steps;
    bool has_called;
    struct value registers[HL_NO_REGISTER + 1];
    struct slot slots[MOST_SLOTS];
};

struct follower {
    struct hl_body *body;
    struct hl_sightings *sightings;
    const struct hl_instruction *call;
    unsigned steps;
    HL_ARRAY(struct state) queue;
    HL_ARRAY(const struct hl_location *) nearby; /* the locals of the basic block in hand */
    bool failed;
};

static void note(struct follower *follower, const struct state *state, struct hl_sighting sighting)
{
    sighting.is_early = !state->has_called && state->steps < EARLY_STEPS;
    for (size_t i = 0; sighting.local && i < follower->sightings->all.count; i++) {
        const struct hl_sighting *known = &follower->sightings->all.items[i];
        if (known->local && known->local->variable.addr == sighting.local->variable.addr &&
            known->where == sighting.where && known->offset == sighting.offset)
            return;
    }
    follower->failed |= !hl_array_push(&follower->sightings->all, sighting);
}

static struct value plus(struct value value, uint64_t offset)
{
    value.offset += value.offset == HL_SOMEWHERE_INSIDE ? 0 : offset;
    return value;
}

static void find_nearby_locals(struct follower *follower, uint64_t start, uint64_t end)
{
    const struct hl_locations *locals = &follower->body->locals;
    follower->nearby.count = 0;
    for (size_t i = 0; i < locals->count; i++) {
        if (locals->items[i].start < end && locals->items[i].end > start)
            follower->failed |= !hl_array_push(&follower->nearby, &locals->items[i]);
    }
}

static void look_in_memory(struct follower *follower, const struct state *state,
                           const struct hl_location *local, struct hl_register_offset place)
{
    for (const struct slot *slot = state->slots; slot < state->slots + MOST_SLOTS; slot++) {
        uint64_t where = (uint64_t)slot->memory.displacement - place.offset;
        if (slot->value.is_block && slot->memory.base == place.base && where < local->piece_size)
            note(follower, state,
                 (struct hl_sighting){HL_SIGHTING_IN_LOCAL, .local = local,
                                      .where = local->piece_offset + where,
                                      .offset = slot->value.offset});
    }
}

static bool has_slots(const struct state *state)
{
    for (size_t i = 0; i < MOST_SLOTS; i++) {
        if (state->slots[i].value.is_block)
            return true;
    }
    return false;
}

static void look_in_locals(struct follower *follower, const struct state *state, uint64_t address)
{
    struct hl_body *body = follower->body;
    bool is_in_memory = has_slots(state);
    struct hl_register_offset frame = is_in_memory ? hl_frame_address_at(body, address)
                                                   : (struct hl_register_offset){HL_NO_REGISTER};
    for (size_t i = 0; i < follower->nearby.count; i++) {
        const struct hl_location *local = follower->nearby.items[i];
        struct hl_register_offset place = hl_location_place(local, frame);
        if (place.base >= HL_GENERAL_REGISTERS || !hl_location_covers(local, address))
            continue;
        struct value value = plus(state->registers[place.base], place.offset);
        if (local->kind == HL_LOCATION_MEMORY && is_in_memory)
            look_in_memory(follower, state, local, place);
        else if (local->kind == HL_LOCATION_VALUE && value.is_block)
            note(follower, state,
                 (struct hl_sighting){HL_SIGHTING_IN_LOCAL, .local = local,
                                      .where = local->piece_offset, .offset = value.offset});
    }
}

static struct value address_of(const struct follower *follower, const struct state *state,
                               const struct hl_memory_operand *memory)
{
    struct value base = state->registers[memory->base];
    bool is_inside = base.is_block || state->registers[memory->index].is_block;
    if (!is_inside || memory->narrow || memory->is_thread_local)
        return (struct value){0};
    if (memory->index == HL_NO_REGISTER)
        return plus(base, (uint64_t)memory->displacement);
    /* clang's loop over new elements has an index that starts past the header. */
    uint64_t header = follower->sightings->header;
    bool is_element = header != 0 && base.is_block && base.offset == 0 && memory->displacement == 0;
    return (struct value){true, is_element ? header : HL_SOMEWHERE_INSIDE};
}

static struct value value_of(const struct state *state, const struct hl_instruction *instruction,
                             const struct hl_operand *operand)
{
    if (hl_is_whole_register(operand))
        return state->registers[operand->number];
    for (size_t i = 0; operand->kind == HL_OPERAND_MEMORY && i < MOST_SLOTS; i++) {
        const struct slot *slot = &state->slots[i];
        if (slot->value.is_block && operand->bits == 64 &&
            hl_same_memory(&slot->memory, &instruction->access.memory))
            return slot->value;
    }
    return (struct value){0};
}

static struct value result_of(const struct follower *follower, const struct state *state,
                              const struct hl_instruction *instruction)
{
    struct hl_memory_operand sum;
    if (hl_instruction_sum(instruction, &sum))
        return address_of(follower, state, &sum);
    struct value left = value_of(state, instruction, &instruction->left);
    struct value right = value_of(state, instruction, &instruction->right);
    switch (instruction->operation) {
    case HL_CODE_MOVE:
        return left;
    case HL_CODE_SELECT:
        return left.is_block ? left : right;
    case HL_CODE_ADD:
    case HL_CODE_AND:
        return (struct value){left.is_block || right.is_block, HL_SOMEWHERE_INSIDE};
    default:
        return (struct value){0};
    }
}

static void set_slot(struct state *state, struct hl_memory_operand memory, struct value value)
{
    struct slot *vacant = NULL;
    for (struct slot *slot = state->slots; slot < state->slots + MOST_SLOTS; slot++) {
        slot->value.is_block &= !hl_same_memory(&slot->memory, &memory);
        vacant = slot->value.is_block ? vacant : slot;
    }
    if (vacant && memory.index == HL_NO_REGISTER)
        *vacant = (struct slot){memory, value};
}

/* The count comes first, in the last word of a header as large as the elements' alignment. */
static void notice_header(struct hl_sightings *sightings, struct value address)
{
    uint64_t end = address.offset + COUNT_SIZE;
    if (sightings->header == 0 && address.offset < LARGEST_HEADER && (end & (end - 1)) == 0)
        sightings->header = end;
}

static void store(struct follower *follower, struct state *state,
                  const struct hl_instruction *instruction, uint64_t where, struct value value)
{
    struct hl_memory_operand memory = instruction->access.memory;
    memory.displacement += (int64_t)where;
    struct value address = address_of(follower, state, &memory);
    if (!address.is_block)
        set_slot(state, memory, value);
    if (!address.is_block && value.is_block)
        note(follower, state,
             (struct hl_sighting){HL_SIGHTING_STORED, instruction, .where = where,
                                  .offset = value.offset});
    if (address.is_block && !value.is_block && instruction->result.bits == 64)
        notice_header(follower->sightings, address);
}

static bool returns_its_argument(const struct hl_body *body, const struct hl_instruction *call)
{
    static const char *const names[] = {"memset",       "memcpy",       "memmove", "strcpy",
                                        "__memset_chk", "__memcpy_chk", NULL};
    return hl_starts_with_any(hl_body_callee(body, call), names);
}

static void forget(struct state *state, const struct hl_instruction *instruction,
                   hl_register_set changed)
{
    for (unsigned i = 0; i < HL_GENERAL_REGISTERS; i++)
        state->registers[i].is_block &= !(changed & HL_REGISTER_BIT(i));
    for (struct slot *slot = state->slots; slot < state->slots + MOST_SLOTS; slot++) {
        unsigned base = slot->memory.base;
        if (base == instruction->copy.from && base == instruction->copy.to)
            slot->memory.displacement -= instruction->copy.offset;
        else if (base < HL_GENERAL_REGISTERS && changed & HL_REGISTER_BIT(base))
            slot->value.is_block = false;
    }
}

static void apply(struct follower *follower, struct state *state,
                  const struct hl_instruction *instruction)
{
    const struct hl_architecture *architecture = follower->body->architecture;
    const struct hl_operand *result = &instruction->result;
    unsigned target = hl_is_whole_register(result) ? result->number : HL_NO_REGISTER;
    struct value value = result_of(follower, state, instruction);
    if (instruction->outline.flow == HL_FLOW_CALL) {
        value = state->registers[architecture->arguments[0]];
        if (value.is_block)
            note(follower, state,
                 (struct hl_sighting){HL_SIGHTING_PASSED, instruction, .offset = value.offset});
        value.is_block = value.is_block && returns_its_argument(follower->body, instruction);
        target = architecture->result;
        state->has_called = true;
    } else if (instruction->access.op & HL_OP_STORE) {
        store(follower, state, instruction, 0, value);
        if (instruction->paired.kind != HL_OPERAND_OTHER)
            store(follower, state, instruction, sizeof(uint64_t),
                  value_of(state, instruction, &instruction->paired));
    }
    forget(state, instruction, hl_instruction_clobbers(architecture, instruction));
    if (target != HL_NO_REGISTER)
        state->registers[target] = value;
}

static void leave(struct follower *follower, const struct state *state,
                  const struct hl_instruction *last)
{
    const struct hl_architecture *architecture = follower->body->architecture;
    const unsigned results[] = {architecture->result, architecture->second_result};
    struct value values[] = {state->registers[results[0]], state->registers[results[1]]};
    if (last->outline.flow != HL_FLOW_RETURN) {
        bool is_tail_call =
            last->outline.flow == HL_FLOW_JUMP && returns_its_argument(follower->body, last);
        values[0] = is_tail_call ? state->registers[architecture->arguments[0]] : (struct value){0};
        values[1] = (struct value){0};
    }
    for (size_t i = 0; i < HL_COUNT(values); i++) {
        if (values[i].is_block)
            note(follower, state,
                 (struct hl_sighting){HL_SIGHTING_RETURNED, last, .where = results[i],
                                      .offset = values[i].offset});
    }
}

static bool tests_only_the_block(const struct state *state, const struct hl_instruction *test)
{
    hl_register_set read = test->read & HL_ALL_GENERAL_REGISTERS;
    if (test->operation == HL_CODE_COMPARE)
        return value_of(state, test, &test->left).is_block &&
               test->right.kind == HL_OPERAND_CONSTANT;
    return test->access.op == 0 && !(test->written & HL_ALL_GENERAL_REGISTERS) &&
           __builtin_popcountll(read) == 1 && state->registers[__builtin_ctzll(read)].is_block;
}

/* Where a branch goes when the allocation has failed, or 0. */
static uint64_t way_of_failure(const struct hl_instruction *branch, bool is_about_block)
{
    if (branch->outline.flow != HL_FLOW_BRANCH || !is_about_block)
        return 0;
    if (branch->outline.condition == HL_IF_EQUAL)
        return branch->outline.target;
    return branch->outline.condition == HL_IF_NOT_EQUAL ? hl_instruction_end(branch) : 0;
}

static bool holds_block(const struct state *state)
{
    for (size_t i = 0; i < HL_GENERAL_REGISTERS; i++) {
        if (state->registers[i].is_block)
            return true;
    }
    return has_slots(state);
}

static void enqueue(struct follower *follower, struct state state, uint32_t block)
{
    /* The first in the queue began in the middle of its block. */
    for (size_t i = 1; i < follower->queue.count; i++) {
        if (follower->queue.items[i].block == block)
            return;
    }
    state.block = block;
    follower->failed |= !hl_array_push(&follower->queue, state);
}

static void run_block(struct follower *follower, struct state state,
                      const struct hl_instruction *first)
{
    const struct hl_flow_graph *graph = &follower->body->graph;
    const struct hl_basic_block *block = &graph->blocks[state.block];
    const struct hl_instruction *last = &graph->instructions[block->first + block->count - 1];
    bool flags_are_about_block = false;
    first = first ? first : &graph->instructions[block->first];
    if (first <= last)
        find_nearby_locals(follower, first->address, hl_instruction_end(last));
    for (const struct hl_instruction *at = first; at <= last; at++, state.steps++) {
        if (at == follower->call || follower->steps++ >= MOST_STEPS || !holds_block(&state))
            return;
        look_in_locals(follower, &state, at->address);
        if (at->written & HL_REGISTER_BIT(HL_REGISTER_FLAGS) ||
            (at == last && at->read & HL_ALL_GENERAL_REGISTERS))
            flags_are_about_block = tests_only_the_block(&state, at);
        apply(follower, &state, at);
    }
    if (block->successor_count == 0)
        leave(follower, &state, last);
    uint64_t failure = way_of_failure(last, flags_are_about_block);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t next = block->successors[i];
        if (graph->instructions[graph->blocks[next].first].address != failure)
            enqueue(follower, state, next);
    }
}

void hl_follow_block(struct hl_body *body, uint64_t return_address, struct hl_block_place start,
                     struct hl_sightings *sightings)
{
    struct follower follower = {body, sightings, hl_body_call_before(body, return_address)};
    struct state state = {0};
    struct hl_memory_operand slot = {(int64_t)start.offset, .base = (uint8_t)start.base,
                                     .index = HL_NO_REGISTER};
    if (start.is_on_stack)
        set_slot(&state, slot, (struct value){true});
    else
        state.registers[start.base].is_block = true;

    if (follower.call) {
        enqueue(&follower, state, hl_flow_graph_block_of(&body->graph, follower.call));
    } else {
        find_nearby_locals(&follower, return_address, return_address + 1);
        look_in_locals(&follower, &state, return_address);
    }
    for (size_t i = 0; i < follower.queue.count; i++)
        run_block(&follower, follower.queue.items[i], i == 0 ? follower.call + 1 : NULL);
    if (follower.failed)
        hl_debug_info_out_of_memory(body->info);
    hl_array_free(&follower.queue);
    hl_array_free(&follower.nearby);
}
