#include "symbols/allocation/origin.h"

#include "symbols/dwarf/index.h"
#include "symbols/typing/variables.h"

enum { MOST_DEFINITIONS = 16 };

struct search {
    struct hl_body *body;
    struct hl_paths *paths;
    unsigned budget; /* of definitions to look for, each of which may walk the whole function */
};

/* A register, or the word of the stack at `offset` from it. */
struct storage {
    unsigned base;
    bool is_slot;
    int64_t offset;
};

struct definition {
    const struct hl_instruction *instruction; /* NULL for the function's entry */
    unsigned base;                            /* the register that it sets */
    size_t count;
    bool is_stepped; /* constants are added on the way, as by a loop */
};

/* What does not count as a definition: a loop's steps, or copies of a register as well. */
enum skipping { SKIP_NOTHING, SKIP_STEPS, SKIP_COPIES };

/* A way backwards, which has reached the start of a block. */
struct way {
    const struct hl_basic_block *block;
    struct storage storage;
};

static void trace_operand(struct search *search, const struct hl_instruction *at,
                          const struct hl_memory_operand *operand, struct hl_steps steps);

static void add_path(struct search *search, struct hl_path path)
{
    if (!hl_array_push(search->paths, path))
        hl_debug_info_out_of_memory(search->body->info);
}

static bool prepend_load(struct hl_steps *steps, uint64_t offset)
{
    if (steps->count == HL_MOST_STEPS)
        return false;
    memmove(steps->offsets + 1, steps->offsets, steps->count++ * sizeof(offset));
    steps->offsets[0] = offset;
    steps->indexed <<= 1;
    return true;
}

static void drop_load(struct hl_steps *steps)
{
    memmove(steps->offsets, steps->offsets + 1, --steps->count * sizeof(*steps->offsets));
    steps->offsets[steps->count] = 0;
    steps->indexed >>= 1;
}

static bool defines(const struct hl_body *body, const struct hl_instruction *instruction,
                    struct storage storage)
{
    if (!storage.is_slot)
        return hl_instruction_clobbers(body->architecture, instruction) &
               HL_REGISTER_BIT(storage.base);
    const struct hl_memory_access *access = &instruction->access;
    return (access->op & HL_OP_STORE) && !access->is_implicit &&
           access->memory.base == storage.base && access->memory.index == HL_NO_REGISTER &&
           (uint64_t)(storage.offset - access->memory.displacement) < access->size;
}

static void add_definition(struct definition *found, const struct hl_instruction *instruction,
                           unsigned base)
{
    found->count += found->count == 0 || found->instruction != instruction || found->base != base;
    found->instruction = instruction;
    found->base = base;
}

static bool is_skipped(const struct hl_body *body, const struct hl_instruction *instruction,
                       unsigned base, enum skipping skipping)
{
    if (skipping == SKIP_NOTHING || instruction->copy.to != base)
        return false;
    return instruction->copy.from == base ||
           (skipping == SKIP_COPIES && instruction->copy.offset == 0 &&
            instruction->copy.from != body->architecture->stack_pointer);
}

/* Looks at the instructions of a block that come before `end`. True if the way ends there. */
static bool search_block(const struct hl_body *body, struct way *way,
                         const struct hl_instruction *end, enum skipping skipping,
                         struct definition *found)
{
    const struct hl_instruction *first = &body->graph.instructions[way->block->first];
    for (const struct hl_instruction *at = end ? end : first + way->block->count; at > first;) {
        if (!defines(body, --at, way->storage))
            continue;
        if (!is_skipped(body, at, way->storage.base, skipping)) {
            add_definition(found, at, way->storage.base);
            return true;
        }
        found->is_stepped |= at->copy.from == at->copy.to;
        way->storage.base = at->copy.from;
    }
    if (first->address == body->entry)
        add_definition(found, NULL, way->storage.base);
    return first->address == body->entry;
}

static struct definition search_graph(const struct hl_body *body, const struct hl_instruction *use,
                                      struct storage storage, enum skipping skipping)
{
    const struct hl_flow_graph *graph = &body->graph;
    struct way start = {&graph->blocks[hl_flow_graph_block_of(graph, use)], storage};
    struct definition found = {0};
    if (search_block(body, &start, use, skipping, &found))
        return found;

    HL_ARRAY(struct way) pending = {0};
    hl_register_set *seen = calloc(graph->block_count, sizeof(*seen));
    bool has_room = seen && hl_array_push(&pending, start);
    while (has_room && pending.count > 0 && found.count < 2) {
        struct way from = pending.items[--pending.count];
        for (uint32_t i = 0; has_room && i < from.block->predecessor_count; i++) {
            uint32_t number = from.block->predecessors[i];
            struct way way = {&graph->blocks[number], from.storage};
            if (!(seen[number] & HL_REGISTER_BIT(from.storage.base)) &&
                !search_block(body, &way, NULL, skipping, &found))
                has_room = hl_array_push(&pending, way);
            seen[number] |= HL_REGISTER_BIT(from.storage.base);
        }
    }
    free(seen);
    hl_array_free(&pending);
    return has_room ? found : (struct definition){0};
}

/* False unless exactly one reaches the use. */
static bool find_definition(struct search *search, const struct hl_instruction *use,
                            struct storage storage, struct definition *found)
{
    if (search->budget == 0)
        return false;
    search->budget--;
    *found = search_graph(search->body, use, storage, SKIP_NOTHING);
    if (found->count > 1 && !storage.is_slot)
        *found = search_graph(search->body, use, storage, SKIP_STEPS);
    if (found->count > 1 && !storage.is_slot)
        *found = search_graph(search->body, use, storage, SKIP_COPIES);
    return found->count == 1;
}

static void add_locals(struct search *search, uint64_t address, struct hl_register_offset frame,
                       unsigned base, struct hl_steps steps)
{
    const struct hl_locations *locals = &search->body->locals;
    for (size_t i = 0; i < locals->count; i++) {
        const struct hl_location *local = &locals->items[i];
        struct hl_register_offset place = hl_location_place(local, frame);
        if (place.base != base || !hl_location_covers(local, address))
            continue;
        struct hl_path path = {HL_ROOT_LOCAL, .variable = local->variable,
                               .function = hl_entry_key(&local->function), .steps = steps};
        path.steps.offsets[0] -= place.offset;
        if (local->kind == HL_LOCATION_MEMORY && path.steps.offsets[0] < local->piece_size) {
            path.steps.offsets[0] += local->piece_offset;
            add_path(search, path);
        } else if (local->kind == HL_LOCATION_VALUE &&
                   prepend_load(&path.steps, local->piece_offset)) {
            add_path(search, path);
        }
    }
}

static bool moves_word(const struct hl_instruction *instruction)
{
    return instruction->operation == HL_CODE_MOVE && instruction->result.bits == 64;
}

static void add_variable(struct search *search, const struct hl_symbol *symbol,
                         struct hl_steps steps)
{
    struct hl_path path = {HL_ROOT_GLOBAL, .steps = steps};
    if (symbol && (symbol->type == STT_OBJECT || symbol->type == STT_TLS) &&
        hl_index_variable(search->body->info, symbol, &path.variable)) {
        path.steps.offsets[0] -= symbol->address;
        add_path(search, path);
    }
}

/* The steps start from the object's thread-local block. */
static void add_thread_local(struct search *search, struct hl_steps steps)
{
    const struct hl_symbol_table *table = &search->body->info->object->own.thread_local;
    add_variable(search, hl_symbol_table_find(table, steps.offsets[0]), steps);
}

/* A library reaches the variables that it exports through the GOT. */
static void trace_global(struct search *search, struct hl_steps steps)
{
    struct hl_debug_info *info = search->body->info;
    if (steps.count > 1 && hl_got_holds(&info->object->got, steps.offsets[0])) {
        const struct hl_got_entry *entry = hl_got_entry_at(info, steps.offsets[0]);
        if (!entry || entry->kind != HL_GOT_ADDRESS)
            return;
        drop_load(&steps);
        steps.offsets[0] += entry->target;
    }
    add_variable(search, hl_object_symbol(info->object, steps.offsets[0]), steps);
}

static const struct hl_instruction *
sole_definition(struct search *search, const struct hl_instruction *at, unsigned number)
{
    struct definition found;
    return find_definition(search, at, (struct storage){number}, &found) ? found.instruction : NULL;
}

/* The entry of the GOT that an instruction loads, or takes the address of. */
static const struct hl_got_entry *
got_operand(struct search *search, const struct hl_instruction *instruction, enum hl_got_kind kind)
{
    if (!instruction || instruction->access.memory.base != HL_REGISTER_IP)
        return NULL;
    const struct hl_got_entry *entry =
        hl_got_entry_at(search->body->info, (uint64_t)instruction->access.memory.displacement);
    return entry && entry->kind == kind ? entry : NULL;
}

/* The steps start from the thread pointer, plus `base` if that is a register. */
static void trace_thread_local(struct search *search, const struct hl_instruction *at,
                               unsigned base, struct hl_steps steps)
{
    uint64_t start = hl_thread_pointer_offset(search->body->info);
    if (base < HL_GENERAL_REGISTERS) {
        const struct hl_instruction *source = sole_definition(search, at, base);
        const struct hl_got_entry *entry = got_operand(search, source, HL_GOT_THREAD_DISTANCE);
        /* In a program, the linker replaces the load with a constant. */
        if (!entry && !(source && moves_word(source) && source->left.kind == HL_OPERAND_CONSTANT))
            return;
        start = entry ? entry->target : start + source->left.constant;
    } else if (steps.offsets[0] == 0 && steps.count > 1) {
        drop_load(&steps); /* the thread pointer points to itself */
    }
    steps.offsets[0] += start;
    add_thread_local(search, steps);
}

/* Of calls, only the result of __tls_get_addr is known. */
static void trace_result(struct search *search, const struct hl_instruction *call,
                         struct hl_steps steps)
{
    unsigned argument = search->body->architecture->arguments[0];
    const struct hl_got_entry *entry =
        got_operand(search, sole_definition(search, call, argument), HL_GOT_THREAD_INDEX);
    if (!entry)
        return;
    steps.offsets[0] += entry->target;
    add_thread_local(search, steps);
}

static void trace_register(struct search *search, const struct hl_instruction *at, unsigned number,
                           struct hl_steps steps)
{
    struct hl_memory_operand operand = {.base = (uint8_t)number, .index = HL_NO_REGISTER};
    trace_operand(search, at, &operand, steps);
}

/* A load from the stack may give back a register that was spilled there. */
static void trace_stack(struct search *search, const struct hl_instruction *at, unsigned base,
                        struct hl_steps steps)
{
    struct definition found;
    struct storage slot = {base, true, (int64_t)steps.offsets[0]};
    add_path(search, (struct hl_path){HL_ROOT_STACK, base, .steps = steps});
    if (steps.count < 2 || steps.indexed & 1 || !find_definition(search, at, slot, &found))
        return;
    const struct hl_instruction *store = found.instruction;
    if (!store || !moves_word(store) || !hl_is_whole_register(&store->left) ||
        store->access.memory.displacement != slot.offset)
        return;
    drop_load(&steps);
    trace_register(search, store, store->left.number, steps);
}

static void trace_definition(struct search *search, const struct hl_instruction *at,
                             unsigned number, struct hl_steps steps)
{
    struct definition found;
    if (!find_definition(search, at, (struct storage){number}, &found))
        return;
    steps.indexed |= found.is_stepped;
    number = found.base;
    const struct hl_instruction *source = found.instruction;
    struct hl_memory_operand operand;
    /* Compilers often stop describing a variable while it is still in its register. */
    add_locals(search, source ? hl_instruction_end(source) : search->body->entry,
               (struct hl_register_offset){HL_NO_REGISTER}, number, steps);
    if (!source) {
        if (prepend_load(&steps, 0))
            add_path(search, (struct hl_path){HL_ROOT_ARGUMENT, number, .steps = steps});
    } else if (source->outline.flow == HL_FLOW_CALL) {
        if (number == search->body->architecture->result)
            trace_result(search, source, steps);
    } else if (source->result.kind != HL_OPERAND_REGISTER || source->result.number != number) {
        return;
    } else if (hl_instruction_sum(source, &operand)) {
        operand.narrow &= operand.base != HL_NO_REGISTER;
        trace_operand(search, source, &operand, steps);
    } else if (moves_word(source) && source->left.kind == HL_OPERAND_MEMORY &&
               prepend_load(&steps, 0)) {
        trace_operand(search, source, &source->access.memory, steps);
    }
}

static void trace_base(struct search *search, const struct hl_instruction *at, unsigned base,
                       struct hl_steps steps)
{
    struct hl_body *body = search->body;
    struct hl_register_offset frame = hl_frame_address_at(body, at->address);
    add_locals(search, at->address, frame, base, steps);
    if (base == body->architecture->stack_pointer || base == frame.base)
        trace_stack(search, at, base, steps);
    else
        trace_definition(search, at, base, steps);
}

/* Of two registers that are added, either may be the pointer: the types will tell. */
static void trace_operand(struct search *search, const struct hl_instruction *at,
                          const struct hl_memory_operand *operand, struct hl_steps steps)
{
    if (operand->incalculable || operand->narrow)
        return;
    steps.offsets[0] += (uint64_t)operand->displacement;
    steps.indexed |= operand->index != HL_NO_REGISTER;
    if (operand->is_thread_local) {
        trace_thread_local(search, at, operand->base, steps);
        return;
    }
    if (operand->base < HL_GENERAL_REGISTERS)
        trace_base(search, at, operand->base, steps);
    else if (operand->displacement != 0)
        trace_global(search, steps);
    if (operand->index < HL_GENERAL_REGISTERS && operand->scale == 1)
        trace_base(search, at, operand->index, steps);
}

void hl_origins_of_operand(struct hl_body *body, const struct hl_instruction *instruction,
                           const struct hl_memory_operand *operand, struct hl_steps steps,
                           struct hl_paths *paths)
{
    struct search search = {body, paths, MOST_DEFINITIONS};
    trace_operand(&search, instruction, operand, steps);
}

void hl_origins_of_local(struct hl_body *body, const struct hl_instruction *instruction,
                         const struct hl_location *local, struct hl_steps steps,
                         struct hl_paths *paths)
{
    struct search search = {body, paths, MOST_DEFINITIONS};
    if (local->kind == HL_LOCATION_ENTRY_VALUE)
        instruction = hl_flow_graph_find(&body->graph, body->entry);
    if (!instruction || (local->kind == HL_LOCATION_MEMORY && !prepend_load(&steps, 0)))
        return;
    struct hl_register_offset place =
        hl_location_place(local, hl_frame_address_at(body, instruction->address));
    struct hl_memory_operand operand = {(int64_t)place.offset, .base = (uint8_t)place.base,
                                        .index = HL_NO_REGISTER};
    if (place.base != HL_NO_REGISTER)
        trace_operand(&search, instruction, &operand, steps);
}
