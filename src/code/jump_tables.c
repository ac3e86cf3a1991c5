#include "code/jump_tables.h"

#include "base/cursor.h"

enum { MOST_ENTRIES = 2048, MOST_TABLES = 1024, LONGEST_DISPATCH = 12 };
enum { FARTHEST_PAGE = 64, FARTHEST_RANGE_CHECK = 1024, MOST_UNCHECKED_ENTRIES = 256 };

struct table {
    uint64_t address;
    uint8_t holder;         /* the register that its address is put in, or HL_NO_REGISTER */
    bool has_garbage_first; /* read as an address, or as a distance from the table */
};

struct search {
    const struct hl_instruction *instructions;
    size_t count;
    const struct hl_code *code;
    struct hl_edge_list *edges;
    HL_ARRAY(struct table) tables;
};

/* How one jump picks its target. */
struct dispatch {
    uint32_t jump;
    unsigned entry_size; /* addresses have 8 bytes, distances from the table 4 */
    size_t most_entries;
    uint64_t table; /* 0 when only the register is known */
    uint8_t holder; /* HL_NO_REGISTER when not even that is */

    /* With an anchor, entries of any size count units from there. */
    uint64_t anchor, unit;
    bool is_signed;
};

static const struct hl_instruction *target_of(const struct search *search, uint64_t table,
                                              struct hl_cursor *entries, unsigned entry_size)
{
    uint64_t target = entry_size == sizeof(uint64_t)
                          ? hl_cursor_u64(entries)
                          : table + (uint64_t)(int32_t)hl_cursor_u32(entries);
    return entries->overrun ? NULL
                            : hl_instruction_find(search->instructions, search->count, target);
}

static bool may_be_table(const struct search *search, uint64_t address)
{
    uint8_t first[2 * sizeof(uint64_t)];
    size_t size = search->code->read(search->code->source, address, first, sizeof(first));
    for (unsigned entry_size = sizeof(uint32_t); entry_size <= sizeof(uint64_t); entry_size *= 2) {
        struct hl_cursor entries = hl_cursor_over(first, size, false);
        for (unsigned i = 0; i < 2; i++) {
            if (target_of(search, address, &entries, entry_size))
                return true;
        }
    }
    return false;
}

static bool add_table(struct search *search, struct table table)
{
    for (size_t i = 0; i < search->tables.count; i++) {
        const struct table *known = &search->tables.items[i];
        if (known->address == table.address && known->holder == table.holder)
            return true;
    }
    return search->tables.count == MOST_TABLES || hl_array_push(&search->tables, table);
}

static bool takes_fixed_address(const struct hl_instruction *instruction)
{
    return instruction->operation == HL_CODE_ADDRESS_OF &&
           instruction->access.memory.base == HL_REGISTER_IP;
}

/* The fixed address that an instruction puts into a register, or finishes there; else 0. */
static uint64_t address_taken(const struct search *search, const struct hl_instruction *instruction)
{
    if (!search->code->architecture->builds_constants)
        return instruction->outline.table;
    if (takes_fixed_address(instruction))
        return (uint64_t)instruction->access.memory.displacement;
    if (instruction->operation != HL_CODE_ADD || instruction->copy.from == HL_NO_REGISTER)
        return 0;
    const struct hl_instruction *page = instruction;
    while (page > search->instructions && instruction - page < FARTHEST_PAGE) {
        if ((--page)->written & HL_REGISTER_BIT(instruction->copy.from))
            return takes_fixed_address(page) ? (uint64_t)page->access.memory.displacement +
                                                   (uint64_t)instruction->copy.offset
                                             : 0;
    }
    return 0;
}

static bool list_tables(struct search *search)
{
    for (size_t i = 0; i < search->count; i++) {
        const struct hl_instruction *instruction = &search->instructions[i];
        struct table table = {address_taken(search, instruction), HL_NO_REGISTER};
        if (!table.address)
            continue;
        table.has_garbage_first = !may_be_table(search, table.address);
        /* Any bytes can be a table of short entries. */
        bool is_built = instruction->operation == HL_CODE_ADD;
        if (instruction->operation == HL_CODE_ADDRESS_OF || is_built)
            table.holder = instruction->result.number;
        if ((is_built || !table.has_garbage_first) && !add_table(search, table))
            return false;
    }
    return true;
}

/* The instruction that runs before this one when no jump leads here, within a dispatch. */
static const struct hl_instruction *before(const struct search *search, uint32_t jump,
                                           const struct hl_instruction *instruction)
{
    const struct hl_instruction *first = search->instructions;
    return instruction > first && first + jump - instruction < LONGEST_DISPATCH &&
                   instruction[-1].outline.flow <= HL_FLOW_BRANCH
               ? instruction - 1
               : NULL;
}

/* The indexed load that the jump's target comes from. */
static const struct hl_instruction *find_load(const struct search *search, uint32_t jump)
{
    const struct hl_instruction *at = &search->instructions[jump];
    hl_register_set wanted = at->read & HL_ALL_GENERAL_REGISTERS;
    while (at && !(at->access.op & HL_OP_LOAD)) {
        do
            at = before(search, jump, at);
        while (at && !(at->written & wanted));
        wanted = at ? ((wanted & ~at->written) | at->read) & HL_ALL_GENERAL_REGISTERS : 0;
    }
    return at;
}

static void read_lead_in(const struct search *search, const struct hl_instruction *load,
                         struct dispatch *dispatch)
{
    bool holder_is_same = true;
    for (const struct hl_instruction *at = load; (at = before(search, dispatch->jump, at));) {
        if (holder_is_same && at->written & HL_REGISTER_BIT(dispatch->holder)) {
            holder_is_same = false;
            dispatch->table = address_taken(search, at);
            dispatch->holder = HL_NO_REGISTER;
        }
        if (at->operation == HL_CODE_COMPARE && at->right.kind == HL_OPERAND_CONSTANT &&
            at[1].outline.condition == HL_IF_ABOVE && dispatch->most_entries == MOST_ENTRIES &&
            at->right.constant < MOST_ENTRIES)
            dispatch->most_entries = (size_t)at->right.constant + 1;
    }
}

static const struct hl_instruction *last_writer(const struct search *search, uint32_t jump,
                                                const struct hl_instruction *at, unsigned number)
{
    do
        at = before(search, jump, at);
    while (at && !(at->written & HL_REGISTER_BIT(number)));
    return at;
}

/* The jump's target is a label, plus the entry times a unit. */
static void read_anchor(const struct search *search, const struct hl_instruction *load,
                        struct dispatch *dispatch)
{
    const struct hl_instruction *jump = &search->instructions[dispatch->jump];
    const struct hl_instruction *addition =
        last_writer(search, dispatch->jump, jump, jump->left.number);
    struct hl_memory_operand sum;
    if (!addition || addition == load)
        return;
    dispatch->is_signed = load->operation == HL_CODE_MOVE_SIGNED;
    if (addition->operation == HL_CODE_COMPOUND && addition->compound.outer == HL_CODE_ADD &&
        addition->compound.inner == HL_CODE_SHIFT_LEFT) {
        sum.base = addition->left.number;
        sum.scale = 1U << addition->compound.third.constant % 32;
        dispatch->is_signed |= addition->compound.is_signed;
    } else if (hl_instruction_sum(addition, &sum)) {
        dispatch->is_signed |= sum.extension == HL_INDEX_SIGNED_32;
    } else {
        return;
    }
    const struct hl_instruction *label = last_writer(search, dispatch->jump, addition, sum.base);
    dispatch->anchor = label ? address_taken(search, label) : 0;
    dispatch->unit = sum.scale;
}

static void read_range_check(const struct hl_instruction *first,
                             const struct hl_instruction *branch, struct dispatch *dispatch)
{
    const struct hl_instruction *test = branch;
    while (test > first && branch - test < LONGEST_DISPATCH &&
           !(test->written & HL_REGISTER_BIT(HL_REGISTER_FLAGS)))
        test--;
    if (test->operation == HL_CODE_COMPARE && test->right.kind == HL_OPERAND_CONSTANT &&
        test->right.constant < MOST_ENTRIES)
        dispatch->most_entries = (size_t)test->right.constant + 1;
}

/* The check of the index may be far from the branch that it decides, and that from the dispatch. */
static void find_range_check(const struct search *search, const struct hl_instruction *load,
                             struct dispatch *dispatch)
{
    const struct hl_instruction *first = search->instructions, *start = load;
    for (const struct hl_instruction *at; (at = before(search, dispatch->jump, start));
         start = at) {
        if (at->outline.flow != HL_FLOW_BRANCH)
            continue;
        if (at->outline.condition == HL_IF_ABOVE)
            read_range_check(first, at, dispatch);
        break;
    }
    size_t end = HL_MIN(search->count, (size_t)dispatch->jump + FARTHEST_RANGE_CHECK);
    for (size_t i = dispatch->jump - HL_MIN(dispatch->jump, FARTHEST_RANGE_CHECK);
         i < end && dispatch->most_entries == MOST_ENTRIES; i++) {
        const struct hl_outline *outline = &first[i].outline;
        if (outline->condition == HL_IF_NOT_ABOVE && outline->target >= start->address &&
            outline->target <= load->address)
            read_range_check(first, &first[i], dispatch);
    }
}

/* As in the stubs of a PLT, where the address may take an instruction of its own. */
static bool loads_fixed_word(const struct search *search, uint32_t jump,
                             const struct hl_instruction *load)
{
    const struct hl_memory_operand *memory = &load->access.memory;
    if (memory->index != HL_NO_REGISTER || memory->base >= HL_GENERAL_REGISTERS)
        return memory->index == HL_NO_REGISTER && memory->base == HL_REGISTER_IP;
    const struct hl_instruction *page = last_writer(search, jump, load, memory->base);
    return page && takes_fixed_address(page);
}

/* False for a call in the form of a jump, through a plain pointer. */
static bool read_dispatch(const struct search *search, uint32_t jump, struct dispatch *dispatch)
{
    *dispatch = (struct dispatch){jump, 0, MOST_ENTRIES, 0, HL_NO_REGISTER};
    const struct hl_instruction *load = find_load(search, jump);
    if (!load)
        return true; /* computed gotos can share one jump */
    const struct hl_memory_operand *memory = &load->access.memory;
    if (loads_fixed_word(search, jump, load))
        return false;
    /* Unoptimised code adds the index first, and interpreters keep targets in their own data. */
    if (memory->index == HL_NO_REGISTER || memory->scale != load->access.size)
        return true;
    dispatch->entry_size = load->access.size;
    dispatch->holder = memory->base;
    dispatch->table = memory->base == HL_NO_REGISTER ? (uint64_t)memory->displacement : 0;
    read_lead_in(search, load, dispatch);
    if (!search->code->architecture->builds_constants || dispatch->entry_size == sizeof(uint64_t))
        return true;
    read_anchor(search, load, dispatch);
    find_range_check(search, load, dispatch);
    return dispatch->anchor != 0 || dispatch->entry_size == sizeof(uint32_t);
}

/* Garbage in a short entry leads to some instruction too, but seldom to one behind a jump. */
static const struct hl_instruction *anchored_target(const struct search *search,
                                                    const struct dispatch *dispatch,
                                                    struct hl_cursor *entries)
{
    uint64_t entry = dispatch->entry_size == 1   ? hl_cursor_u8(entries)
                     : dispatch->entry_size == 2 ? hl_cursor_u16(entries)
                                                 : hl_cursor_u32(entries);
    const struct hl_instruction *target = hl_instruction_find(
        search->instructions, search->count,
        dispatch->anchor +
            hl_extend(entry, 8 * dispatch->entry_size, dispatch->is_signed) * dispatch->unit);
    if (!target || entries->overrun)
        return NULL;
    return dispatch->most_entries < MOST_ENTRIES ||
                   (target > search->instructions && target[-1].outline.flow != HL_FLOW_NEXT)
               ? target
               : NULL;
}

/* Without a known length, a table ends at the next one, or where it leaves the function. */
static bool add_entries(struct search *search, const struct dispatch *dispatch, uint64_t table,
                        unsigned entry_size)
{
    uint8_t bytes[MOST_ENTRIES * sizeof(uint64_t)];
    bool is_bounded = dispatch->most_entries < MOST_ENTRIES;
    bool is_guess = dispatch->anchor && !is_bounded;
    size_t size = (is_guess ? MOST_UNCHECKED_ENTRIES : dispatch->most_entries) * entry_size;
    for (size_t i = 0; i < search->tables.count; i++) {
        if (search->tables.items[i].address > table)
            size = (size_t)HL_MIN(size, search->tables.items[i].address - table);
    }
    size = search->code->read(search->code->source, table, bytes, HL_MIN(size, sizeof(bytes)));
    for (struct hl_cursor entries = hl_cursor_over(bytes, size, false); !entries.overrun;) {
        const struct hl_instruction *target = dispatch->anchor
                                                  ? anchored_target(search, dispatch, &entries)
                                                  : target_of(search, table, &entries, entry_size);
        if (!target && !is_bounded && !is_guess)
            break;
        if (target && !hl_array_push(search->edges,
                                     (struct hl_edge){dispatch->jump,
                                                      (uint32_t)(target - search->instructions)}))
            return false;
    }
    return true;
}

static bool add_table_of_either_kind(struct search *search, const struct dispatch *dispatch,
                                     uint64_t table)
{
    if (dispatch->anchor)
        return add_entries(search, dispatch, table, dispatch->entry_size);
    return (dispatch->entry_size == sizeof(uint64_t) ||
            add_entries(search, dispatch, table, sizeof(uint32_t))) &&
           (dispatch->entry_size == sizeof(uint32_t) ||
            add_entries(search, dispatch, table, sizeof(uint64_t)));
}

static bool add_dispatch(struct search *search, const struct dispatch *dispatch)
{
    if (dispatch->table)
        return add_table_of_either_kind(search, dispatch, dispatch->table);
    bool skips_garbage = dispatch->anchor || dispatch->most_entries < MOST_ENTRIES;
    bool has_own = dispatch->anchor != 0; /* any table would seem to fit an anchor */
    for (size_t i = 0; i < search->tables.count && dispatch->holder != HL_NO_REGISTER; i++)
        has_own |= search->tables.items[i].holder == dispatch->holder;
    for (size_t i = 0; i < search->tables.count; i++) {
        const struct table *table = &search->tables.items[i];
        if ((!has_own || table->holder == dispatch->holder) &&
            (skips_garbage || !table->has_garbage_first) &&
            !add_table_of_either_kind(search, dispatch, table->address))
            return false;
    }
    return true;
}

bool hl_add_table_edges(const struct hl_instruction *instructions, size_t count,
                        const struct hl_code *code, size_t most_edges, struct hl_edge_list *edges)
{
    struct search search = {instructions, count, code, edges};
    bool done = true;
    bool has_listed = false;
    for (uint32_t i = 0; done && i < count; i++) {
        struct dispatch dispatch;
        if (instructions[i].outline.flow != HL_FLOW_INDIRECT_JUMP || edges->count > most_edges ||
            !read_dispatch(&search, i, &dispatch))
            continue;
        done = (has_listed || list_tables(&search)) && add_dispatch(&search, &dispatch);
        has_listed = true;
    }
    hl_array_free(&search.tables);
    return done;
}
