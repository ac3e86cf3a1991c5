#include "record/timer/function.h"

#include "base/cursor.h"

enum { IS_START = 1 << 0, IS_TARGET = 1 << 1, IS_IN_TABLE = 1 << 2 };
enum { LARGEST_TABLE = 8192, MOST_COLD_ENTRIES = 32 };

struct findings {
    HL_ARRAY(struct hl_jump) jumps;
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
                         const struct hl_x86_outline *outline)
{
    function->marks[address - function->start] |= IS_START;
    findings->jumps_anywhere |= outline->flow == HL_X86_JUMPS_ANYWHERE;
    if (outline->table)
        return hl_array_push(&findings->tables, outline->table);
    if ((outline->flow != HL_X86_JUMPS && outline->flow != HL_X86_JUMPS_IF) ||
        outline->target - function->start >= function->size)
        return true;
    function->marks[outline->target - function->start] |= IS_TARGET;
    return hl_array_push(&findings->jumps,
                         (struct hl_jump){outline->target, address, outline->condition});
}

static bool mark_instructions(struct hl_function *function, struct findings *findings)
{
    struct hl_x86_outline outline;
    for (size_t offset = 0; offset < function->size; offset += outline.length) {
        uint64_t address = function->start + offset;
        if (!hl_x86_outline(function->bytes + offset, function->size - offset, address, &outline))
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
        size_t size = function->read_data(function->file, table, bytes, sizeof(bytes));
        mark_table(function, table, hl_cursor_over(bytes, size, false), true);
        mark_table(function, table, hl_cursor_over(bytes, size, false), false);
    }
}

bool hl_function_scan(struct hl_function *function, struct hl_arena *arena)
{
    struct findings findings = {0};
    function->marks = hl_arena_alloc(arena, function->size, 1);
    bool done = function->marks && mark_instructions(function, &findings);
    if (done && findings.jumps_anywhere && function->read_data)
        mark_tables(function, &findings);
    if (done && findings.jumps.count > 0) {
        hl_array_sort(&findings.jumps, compare_jumps);
        function->jump_count = findings.jumps.count;
        function->jumps = hl_arena_copy(arena, findings.jumps.items,
                                        function->jump_count * sizeof(*function->jumps));
        done = function->jumps != NULL;
    }
    hl_array_free(&findings.jumps);
    hl_array_free(&findings.tables);
    return done;
}

bool hl_function_decode(const struct hl_function *function, uint64_t address,
                        struct hl_x86_instruction *instruction)
{
    uint64_t offset = address - function->start;
    return has_mark(function, address, IS_START) &&
           hl_x86_decode(function->bytes + offset, function->size - offset, address, instruction);
}

bool hl_function_decode_before(const struct hl_function *function, uint64_t address,
                               struct hl_x86_instruction *instruction)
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
