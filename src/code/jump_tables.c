#include "code/jump_tables.h"

#include "base/cursor.h"

enum { MOST_ENTRIES = 2048, MOST_TABLES = 1024, LONGEST_DISPATCH = 12 };

struct table {
    uint64_t address;
    uint8_t holder; /* the register that its address is put in, or HL_NO_REGISTER */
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

static bool list_tables(struct search *search)
{
    for (size_t i = 0; i < search->count; i++) {
        const struct hl_instruction *instruction = &search->instructions[i];
        struct table table = {instruction->outline.table, HL_NO_REGISTER};
        if (instruction->operation == HL_CODE_ADDRESS_OF)
            table.holder = instruction->result.number;
        if (table.address && may_be_table(search, table.address) && !add_table(search, table))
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
            dispatch->table = at->outline.table;
            dispatch->holder = HL_NO_REGISTER;
        }
        if (at->operation == HL_CODE_COMPARE && at->right.kind == HL_OPERAND_CONSTANT &&
            at[1].outline.condition == HL_IF_ABOVE && dispatch->most_entries == MOST_ENTRIES &&
            at->right.constant < MOST_ENTRIES)
            dispatch->most_entries = (size_t)at->right.constant + 1;
    }
}

/* False for a call in the form of a jump, through a plain pointer. */
static bool read_dispatch(const struct search *search, uint32_t jump, struct dispatch *dispatch)
{
    *dispatch = (struct dispatch){jump, 0, MOST_ENTRIES, 0, HL_NO_REGISTER};
    const struct hl_instruction *load = find_load(search, jump);
    if (!load)
        return true; /* computed gotos can share one jump */
    const struct hl_memory_operand *memory = &load->access.memory;
    bool is_indexed = memory->index != HL_NO_REGISTER;
    if (!is_indexed && memory->base == HL_REGISTER_IP)
        return false;
    /* Unoptimised code adds the index first, and interpreters keep targets in their own data. */
    if (!is_indexed || memory->scale != load->access.size)
        return true;
    dispatch->entry_size = load->access.size;
    dispatch->holder = memory->base;
    dispatch->table = memory->base == HL_NO_REGISTER ? (uint64_t)memory->displacement : 0;
    read_lead_in(search, load, dispatch);
    return true;
}

/* Without a known length, a table ends at the next one, or where it leaves the function. */
static bool add_entries(struct search *search, const struct dispatch *dispatch, uint64_t table,
                        unsigned entry_size)
{
    uint8_t bytes[MOST_ENTRIES * sizeof(uint64_t)];
    size_t size = dispatch->most_entries * entry_size;
    for (size_t i = 0; i < search->tables.count; i++) {
        if (search->tables.items[i].address > table)
            size = (size_t)HL_MIN(size, search->tables.items[i].address - table);
    }
    size = search->code->read(search->code->source, table, bytes, HL_MIN(size, sizeof(bytes)));
    bool is_bounded = dispatch->most_entries < MOST_ENTRIES;
    for (struct hl_cursor entries = hl_cursor_over(bytes, size, false); !entries.overrun;) {
        const struct hl_instruction *target = target_of(search, table, &entries, entry_size);
        if (!target && !is_bounded)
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
    return (dispatch->entry_size == sizeof(uint64_t) ||
            add_entries(search, dispatch, table, sizeof(uint32_t))) &&
           (dispatch->entry_size == sizeof(uint32_t) ||
            add_entries(search, dispatch, table, sizeof(uint64_t)));
}

static bool add_dispatch(struct search *search, const struct dispatch *dispatch)
{
    if (dispatch->table)
        return add_table_of_either_kind(search, dispatch, dispatch->table);
    bool has_own = false;
    for (size_t i = 0; i < search->tables.count && dispatch->holder != HL_NO_REGISTER; i++)
        has_own |= search->tables.items[i].holder == dispatch->holder;
    for (size_t i = 0; i < search->tables.count; i++) {
        const struct table *table = &search->tables.items[i];
        if ((!has_own || table->holder == dispatch->holder) &&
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
