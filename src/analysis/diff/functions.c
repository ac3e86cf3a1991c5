#include "analysis/diff/functions.h"

#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/object.h"
#include "symbols/source.h"

struct matcher {
    struct hl_side_rows *rows;
    struct hl_names linker_names; /* of the rows */
    struct hl_map binaries;       /* that have been counted */
    struct hl_map counts;         /* from a binary and a linker name to how many symbols have it */
    struct hl_map ranks;          /* from one of those symbols to its place among them, from 1 */
};

/* A JIT compiles one function many times, so its code goes by name alone. */
static struct hl_key_value place_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    const struct hl_place *code = &access->code;
    if (!code->symbol || code->mapping->backing->kind == HL_BACKING_JIT)
        return (struct hl_key_value){0};
    return (struct hl_key_value){(uintptr_t)code->mapping->backing, (uintptr_t)code->symbol};
}

static const struct hl_symbol *symbol_of(const struct hl_side_row *row)
{
    return hl_pointer_in(row->place.number);
}

static uint64_t linker_name_of(const struct matcher *matcher, const struct hl_symbol *symbol)
{
    return hl_names_find(&matcher->linker_names, symbol->name, strlen(symbol->name));
}

static bool count_symbols(struct matcher *matcher, struct hl_object *binary)
{
    bool is_new;
    if (!hl_map_insert(&matcher->binaries, (uint64_t[]){(uintptr_t)binary}, &is_new))
        return false;
    size_t count = 0;
    const struct hl_symbol *all = is_new ? hl_object_symbols(binary, &count) : NULL;
    for (size_t at = 0; at < count; at++) {
        uint64_t key[] = {(uintptr_t)binary, linker_name_of(matcher, &all[at])};
        if (key[1] == HL_NO_NAME)
            continue;
        uint64_t *namesakes = hl_map_insert(&matcher->counts, key, NULL),
                 *rank = hl_map_insert(&matcher->ranks, (uint64_t[]){(uintptr_t)&all[at]}, NULL);
        if (!namesakes || !rank)
            return false;
        *rank = ++*namesakes;
    }
    return true;
}

static bool count_namesakes(struct matcher *matcher)
{
    const struct hl_side_rows *rows = matcher->rows;
    for (size_t at = 0; at < rows->list.count; at++) {
        const struct hl_symbol *symbol = symbol_of(&rows->list.items[at]);
        if (symbol &&
            hl_names_add(&matcher->linker_names, symbol->name, strlen(symbol->name)) == HL_NO_NAME)
            return false;
    }
    for (size_t at = 0; at < rows->list.count; at++) {
        struct hl_object *binary = hl_side_row_binary(rows, &rows->list.items[at]);
        if (binary && !count_symbols(matcher, binary))
            return false;
    }
    return true;
}

static uint64_t number_in(const struct hl_map *map, const uint64_t *key)
{
    const uint64_t *number = hl_map_find(map, key);
    return number ? *number : 0;
}

/* Whether a row's binary has another function, sampled or not, that the other row may be. */
static bool has_other(const struct matcher *matcher, const struct hl_side_row *row,
                      const struct hl_side_row *other)
{
    if (!symbol_of(row) || !symbol_of(other))
        return false;
    uint64_t key[] = {(uintptr_t)hl_side_row_binary(matcher->rows, row),
                      linker_name_of(matcher, symbol_of(other))};
    return number_in(&matcher->counts, key) > (key[1] == linker_name_of(matcher, symbol_of(row)));
}

/* A name that only one function has still matches when it gains a parameter or changes files. */
static bool is_ambiguous(const struct matcher *matcher, const struct hl_side_row *rows,
                         size_t count)
{
    if (count != HL_SIDES)
        return count > HL_SIDES;
    return rows[0].side == rows[1].side || has_other(matcher, &rows[0], &rows[1]) ||
           has_other(matcher, &rows[1], &rows[0]);
}

/* Each gives a longer name for a row that has a symbol, or NULL when memory runs out. */
typedef const char *qualifier(const struct matcher *matcher, const struct hl_side_row *row);

static const char *with_parameters(const struct matcher *matcher, const struct hl_side_row *row)
{
    const char *signature = hl_demangle_signature(symbol_of(row)->name, matcher->rows->texts);
    return signature != symbol_of(row)->name ? signature : row->name;
}

static const char *with_file(const struct matcher *matcher, const struct hl_side_row *row)
{
    struct hl_source_frame outermost = {0};
    hl_object_frames(hl_side_row_binary(matcher->rows, row), symbol_of(row)->address, &outermost,
                     1);
    return outermost.where.file ? hl_arena_format(matcher->rows->texts, "%s at %s", row->name,
                                                  hl_base_name(outermost.where.file))
                                : row->name;
}

static const char *with_binary(const struct matcher *matcher, const struct hl_side_row *row)
{
    const struct hl_backing *backing = hl_pointer_in(row->place.name);
    return hl_arena_format(matcher->rows->texts, "%s in %s", row->name, backing->name);
}

static const char *with_rank(const struct matcher *matcher, const struct hl_side_row *row)
{
    return hl_arena_format(matcher->rows->texts, "%s #%zu", row->name,
                           (size_t)number_in(&matcher->ranks, &row->place.number));
}

static bool is_in_several_binaries(const struct hl_side_row *rows, size_t count)
{
    for (size_t at = 1; at < count; at++) {
        if (rows[at].side == rows[at - 1].side && rows[at].place.name != rows[at - 1].place.name)
            return true;
    }
    return false;
}

/* For rows of one name, which they keep unless the longer ones differ. */
static bool qualify(const struct matcher *matcher, struct hl_side_row *rows, size_t count,
                    qualifier *longer_name)
{
    /* The two builds of a program often have different names. */
    if (!is_ambiguous(matcher, rows, count) ||
        (longer_name == with_binary && !is_in_several_binaries(rows, count)))
        return true;
    const char *shared = rows->name;
    bool differ = false;
    for (struct hl_side_row *row = rows; row < rows + count; row++) {
        if (symbol_of(row) && !(row->name = longer_name(matcher, row)))
            return false;
        differ |= strcmp(row->name, rows->name) != 0;
    }
    for (size_t at = 0; !differ && at < count; at++)
        rows[at].name = shared;
    return true;
}

static int compare_rows(const void *left, const void *right)
{
    const struct hl_side_row *one = left, *other = right;
    int order = strcmp(one->name, other->name);
    return order != 0 ? order : HL_COMPARE(one->side, other->side);
}

static bool qualify_all(const struct matcher *matcher, qualifier *longer_name)
{
    hl_array_sort(&matcher->rows->list, compare_rows);
    struct hl_side_row *rows = matcher->rows->list.items;
    for (size_t first = 0, end = 0, count = matcher->rows->list.count; first < count; first = end) {
        while (end < count && strcmp(rows[end].name, rows[first].name) == 0)
            end++;
        if (!qualify(matcher, rows + first, end - first, longer_name))
            return false;
    }
    return true;
}

static bool rename_functions(struct hl_side_rows *rows)
{
    static qualifier *const qualifiers[] = {with_parameters, with_file, with_binary, with_rank};
    struct matcher matcher = {rows, .binaries = hl_map_make(1, sizeof(uint64_t)),
                              hl_map_make(2, sizeof(uint64_t)), hl_map_make(1, sizeof(uint64_t))};
    bool done = count_namesakes(&matcher);
    for (size_t at = 0; done && at < HL_COUNT(qualifiers); at++)
        done = qualify_all(&matcher, qualifiers[at]);
    hl_names_free(&matcher.linker_names);
    hl_map_free(&matcher.binaries);
    hl_map_free(&matcher.counts);
    hl_map_free(&matcher.ranks);
    return done;
}

const struct hl_matching hl_function_matching = {{.form = HL_KEY_OWNED_ADDRESS,
                                                  .needs = HL_NEED_CODE,
                                                  .value_of = place_of,
                                                  .reads_only_instruction = true,
                                                  .takes_folded = true},
                                                 rename_functions};
