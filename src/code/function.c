#include "code/function.h"

#include "base/cursor.h"
#include "code/jump_tables.h"

enum { IS_START = 1 << 0, IS_TARGET = 1 << 1, IS_IN_TABLE = 1 << 2 };
enum { LARGEST_TABLE = 8192, MOST_COLD_ENTRIES = 32 };
enum { MOST_DECODED_BYTES = 1 << 19, MOST_TABLE_EDGES = 1000000 };

struct findings {
    struct hl_jump_list jumps;
    HL_ARRAY(uint64_t) tables;
    bool jumps_anywhere;
};

static bool has_mark(const struct hl_function *function, uint64_t address, unsigned mark)
{
    uint64_t offset = address - function->start;
    return offset < function->size && function->marks[offset] & mark;
}

/* Later sources first: a loop's way back runs more often than the way in. */
static int compare_jumps(const void *left_pointer, const void *right_pointer)
{
    const struct hl_jump *left = left_pointer;
    const struct hl_jump *right = right_pointer;
    return left->target != right->target ? HL_COMPARE(left->target, right->target)
                                         : HL_COMPARE(right->source, left->source);
}

static bool note_outline(struct hl_function *function, struct findings *findings, uint64_t address,
                         const struct hl_outline *outline)
{
    function->marks[address - function->start] |= IS_START;
    findings->jumps_anywhere |= outline->flow == HL_FLOW_INDIRECT_JUMP;
    if (outline->table)
        return hl_array_push(&findings->tables, outline->table);
    if (outline->flow != HL_FLOW_JUMP && outline->flow != HL_FLOW_BRANCH)
        return true;
    return hl_array_push(&findings->jumps,
                         (struct hl_jump){outline->target, address, outline->condition});
}

static bool mark_instructions(struct hl_function *function, struct findings *findings)
{
    struct hl_outline outline;
    for (size_t offset = 0; offset < function->size; offset += outline.length) {
        uint64_t address = function->start + offset;
        if (!function->code->architecture->outline(function->bytes + offset,
                                                   function->size - offset, address, &outline))
            break;
        if (!note_outline(function, findings, address, &outline))
            return false;
    }
    return true;
}

/*
 * Takes data for a jump table for as long as it points at instructions of this function. Entries
 * are addresses or 32-bit distances from the table, and some lead to code that was moved away as
 * cold. Taking too much for a table only makes a few addresses less certain.
 */
static void mark_table(struct hl_function *function, uint64_t table, struct hl_cursor entries,
                       bool relative)
{
    for (unsigned misses = 0; misses < MOST_COLD_ENTRIES && !entries.overrun;) {
        uint64_t target =
            relative ? table + (uint64_t)(int32_t)hl_cursor_u32(&entries) : hl_cursor_u64(&entries);
        misses = has_mark(function, target, IS_START) ? 0 : misses + 1;
        if (misses == 0)
            function->marks[target - function->start] |= IS_IN_TABLE;
    }
}

static void mark_tables(struct hl_function *function, const struct findings *findings)
{
    uint8_t bytes[LARGEST_TABLE];
    for (size_t i = 0; i < findings->tables.count; i++) {
        uint64_t table = findings->tables.items[i];
        size_t size = function->code->read(function->code->source, table, bytes, sizeof(bytes));
        mark_table(function, table, hl_cursor_over(bytes, size, false), true);
        mark_table(function, table, hl_cursor_over(bytes, size, false), false);
    }
}

/* An outline does not show a table whose address takes several instructions. */
static bool mark_built_tables(struct hl_function *function)
{
    HL_ARRAY(struct hl_instruction) all = {0};
    struct hl_edge_list edges = {0};
    struct hl_instruction next;
    bool done = true, is_too_large = function->size > MOST_DECODED_BYTES;
    for (uint64_t at = function->start;
         done && !is_too_large && hl_function_decode(function, at, &next);
         at = hl_instruction_end(&next))
        done = hl_array_push(&all, next);
    done =
        done && hl_add_table_edges(all.items, all.count, function->code, MOST_TABLE_EDGES, &edges);
    for (size_t i = 0; i < edges.count; i++)
        function->marks[all.items[edges.items[i].to].address - function->start] |= IS_IN_TABLE;
    for (size_t offset = 0; is_too_large && offset < function->size; offset++)
        function->marks[offset] |= IS_IN_TABLE;
    hl_array_free(&all);
    hl_array_free(&edges);
    return done;
}

bool hl_function_add_jumps(struct hl_function *function, const struct hl_jump_list *jumps,
                           struct hl_arena *arena)
{
    if (jumps->count == 0)
        return true;
    struct hl_jump *all = hl_arena_alloc(arena, function->jump_count + jumps->count, sizeof(*all));
    if (!all)
        return false;
    for (size_t i = 0; i < function->jump_count; i++)
        all[i] = function->jumps[i];
    for (size_t i = 0; i < jumps->count; i++) {
        uint64_t offset = jumps->items[i].target - function->start;
        if (offset < function->size)
            function->marks[offset] |= IS_TARGET;
        all[function->jump_count++] = jumps->items[i];
    }
    function->jumps = all;
    hl_sort(all, function->jump_count, sizeof(*all), compare_jumps);
    return true;
}

static bool read_bytes(struct hl_function *function, struct hl_arena *arena, struct hl_error *error)
{
    const struct hl_code *code = function->code;
    function->bytes = hl_arena_alloc(arena, function->size, 1);
    function->marks = hl_arena_alloc(arena, function->size, 1);
    if (!function->bytes || !function->marks)
        return hl_fail_memory(error);
    return code->read(code->source, function->start, function->bytes, function->size) ==
               function->size ||
           hl_fail(error, HL_ERROR_INPUT, "the code of a function cannot be read to its end");
}

bool hl_function_scan(struct hl_function *function, const struct hl_code *code,
                      struct hl_code_range range, struct hl_arena *arena, struct hl_error *error)
{
    if (range.size > HL_LARGEST_FUNCTION)
        return hl_fail(error, HL_ERROR_LIMIT, "it has a function of more than 4 MiB");
    *function = (struct hl_function){code, range.start, (size_t)range.size};
    if (!read_bytes(function, arena, error))
        return false;

    struct findings findings = {0};
    bool done = mark_instructions(function, &findings) &&
                hl_function_add_jumps(function, &findings.jumps, arena);
    if (done && findings.jumps_anywhere && code->architecture->builds_constants)
        done = mark_built_tables(function);
    else if (done && findings.jumps_anywhere)
        mark_tables(function, &findings);
    hl_array_free(&findings.jumps);
    hl_array_free(&findings.tables);
    return done || hl_fail_memory(error);
}

bool hl_function_decode(const struct hl_function *function, uint64_t address,
                        struct hl_instruction *instruction)
{
    uint64_t offset = address - function->start;
    return has_mark(function, address, IS_START) &&
           function->code->architecture->decode(function->bytes + offset, function->size - offset,
                                                address, instruction);
}

bool hl_function_decode_before(const struct hl_function *function, uint64_t address,
                               struct hl_instruction *instruction)
{
    if (address == function->start || !has_mark(function, address, IS_START))
        return false;
    do
        address--;
    while (!has_mark(function, address, IS_START));
    return hl_function_decode(function, address, instruction);
}

bool hl_function_is_target(const struct hl_function *function, uint64_t address)
{
    return has_mark(function, address, IS_TARGET | IS_IN_TABLE);
}

bool hl_function_is_in_table(const struct hl_function *function, uint64_t address)
{
    return has_mark(function, address, IS_IN_TABLE);
}

const struct hl_jump *hl_function_jumps_to(const struct hl_function *function, uint64_t address,
                                           size_t *count)
{
    size_t low = hl_partition_point(i, function->jump_count, function->jumps[i].target < address);
    *count = 0;
    while (low + *count < function->jump_count && function->jumps[low + *count].target == address)
        ++*count;
    return *count > 0 ? &function->jumps[low] : NULL;
}
