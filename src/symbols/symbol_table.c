#include "symbols/symbol_table.h"

#include <elf.h>
#include <string.h>

#include "base/text.h"
#include "symbols/demangle.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, PAGE = 4096, DEEPEST_NESTING = 64 };

static bool covers(const struct hl_symbol *symbol, uint64_t address)
{
    return address >= symbol->address && address - symbol->address < symbol->size;
}

static void sort_by_digit(const struct hl_symbol *from, struct hl_symbol *to, size_t count,
                          unsigned shift)
{
    uint32_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i].address >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].address >> shift) % DIGITS]++] = from[i];
}

/* A radix sort: aliases must keep their order, and qsort would be most of the time to load. */
static bool sort_by_address(struct hl_symbol_table *table)
{
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < table->count; i++) {
        varying |= table->items[i].address ^ table->items[0].address;
        sorted &= table->items[i - 1].address <= table->items[i].address;
    }
    if (sorted)
        return true;

    struct hl_symbol *spare = calloc(table->count, sizeof(*spare));
    if (!spare)
        return false;
    table->capacity = table->count;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        struct hl_symbol *unsorted = table->items;
        sort_by_digit(unsorted, spare, table->count, shift);
        table->items = spare;
        spare = unsorted;
    }
    free(spare);
    return true;
}

/* Assembly code often gives no size. The last symbol gets the rest of its page, and one more. */
static void stretch_unsized(struct hl_symbol_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        struct hl_symbol *symbol = &table->items[i];
        if (symbol->size > 0)
            continue;
        symbol->stretched = true;
        symbol->size = i + 1 < table->count ? symbol[1].address - symbol->address
                                            : -symbol->address % PAGE + PAGE;
    }
}

/* Higher is better. Of aliases without a size, only the last has been stretched to have one. */
static unsigned standing(const struct hl_symbol *symbol)
{
    return (!symbol->stretched ? 16U : 0) | (symbol->size > 0 ? 8U : 0) |
           (symbol->type != STT_NOTYPE ? 4U : 0) | (symbol->binding != STB_WEAK ? 2U : 0) |
           (symbol->binding == STB_GLOBAL ? 1U : 0);
}

/* The variants of a constructor or destructor, most of C++'s aliases, differ in one digit. */
static bool read_the_same(const char *left, const char *right)
{
    size_t i = 0;
    while (left[i] && left[i] == right[i])
        i++;
    if (left[i] == right[i])
        return true;
    return hl_starts_with(left, "_Z") && i > 0 && (left[i - 1] == 'C' || left[i - 1] == 'D') &&
           hl_is_digit(left[i]) && hl_is_digit(right[i]) &&
           strcmp(left + i + 1, right + i + 1) == 0;
}

static bool has_better_name(const struct hl_symbol *rival, const struct hl_symbol *holder)
{
    if (read_the_same(rival->name, holder->name))
        return false;
    struct hl_arena arena = {0};
    const char *new_name = hl_demangle(rival->name, &arena);
    const char *old_name = hl_demangle(holder->name, &arena);
    int order = HL_COMPARE(strspn(old_name, "_"), strspn(new_name, "_"));
    if (order == 0)
        order = HL_COMPARE(strlen(new_name), strlen(old_name));
    /* Older kernels give every system call a second name. */
    if (order == 0)
        order = hl_starts_with(old_name, "SyS") || hl_starts_with(old_name, "compat_SyS");
    hl_arena_free(&arena);
    return order > 0;
}

static bool is_better(const struct hl_symbol *rival, const struct hl_symbol *holder)
{
    if (standing(rival) != standing(holder))
        return standing(rival) > standing(holder);
    return has_better_name(rival, holder);
}

static void drop_aliases(struct hl_symbol_table *table, enum hl_alias_rule rule)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct hl_symbol *symbol = &table->items[i];
        if (kept == 0 || table->items[kept - 1].address != symbol->address)
            table->items[kept++] = *symbol;
        else if (rule == HL_ALIAS_LATEST || is_better(symbol, &table->items[kept - 1]))
            table->items[kept - 1] = *symbol;
    }
    table->count = kept;
}

/* Symbols are numbered from 1 here, so that 0 can mean none. */
static uint32_t find_covering(const struct hl_symbol_table *table, uint32_t number,
                              uint64_t address)
{
    for (int depth = 0; number > 0 && depth < DEEPEST_NESTING; depth++) {
        if (covers(&table->items[number - 1], address))
            return number;
        number = table->items[number - 1].outer;
    }
    return 0;
}

/* After the end of a symbol that lies inside another, the outer one applies again. */
static void link_nested(struct hl_symbol_table *table)
{
    for (uint32_t i = 0; i < table->count; i++)
        table->items[i].outer = find_covering(table, i, table->items[i].address);
}

bool hl_symbol_table_finish(struct hl_symbol_table *table, enum hl_alias_rule rule)
{
    if (table->count >= UINT32_MAX || !sort_by_address(table))
        return false;
    stretch_unsized(table);
    drop_aliases(table, rule);
    link_nested(table);
    return true;
}

bool hl_symbol_table_overlay(struct hl_symbol_table *table, const struct hl_symbol_table *top)
{
    if (top->count == 0)
        return true;
    struct hl_symbol_table merged = {0};
    if (!hl_array_reserve(&merged, table->count + top->count))
        return false;

    size_t next_top = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct hl_symbol symbol = table->items[i];
        while (next_top < top->count && top->items[next_top].address <= symbol.address)
            merged.items[merged.count++] = top->items[next_top++];
        if (next_top > 0 && covers(&top->items[next_top - 1], symbol.address))
            continue;
        if (next_top < top->count && symbol.stretched)
            symbol.size = HL_MIN(symbol.size, top->items[next_top].address - symbol.address);
        merged.items[merged.count++] = symbol;
    }
    while (next_top < top->count)
        merged.items[merged.count++] = top->items[next_top++];

    hl_array_free(table);
    *table = merged;
    link_nested(table);
    return true;
}

const struct hl_symbol *hl_symbol_table_find(const struct hl_symbol_table *table, uint64_t address)
{
    size_t up_to = hl_partition_point(i, table->count, table->items[i].address <= address);
    uint32_t number = find_covering(table, (uint32_t)up_to, address);
    return number > 0 ? &table->items[number - 1] : NULL;
}
