#include "code/functions.h"

enum { MOST_NEIGHBOURS = 64 };

struct entry {
    struct hl_function *function; /* NULL if the scan failed, so that it is tried only once */
    bool knows_neighbours;
};

struct hl_functions hl_functions_make(struct hl_code code)
{
    return (struct hl_functions){.code = code, .scanned = hl_map_make(1, sizeof(struct entry))};
}

static struct entry *scan(struct hl_functions *functions, const struct hl_code_range *range,
                          struct hl_error *error)
{
    bool added;
    struct entry *entry = hl_map_insert(&functions->scanned, &range->start, &added);
    if (entry && !added) {
        if (!entry->function)
            hl_error_set(error, HL_ERROR_INPUT, HL_NO_POSITION, "a function cannot be decoded");
        return entry->function ? entry : NULL;
    }
    struct hl_function *function =
        entry ? hl_arena_alloc(&functions->arena, 1, sizeof(*function)) : NULL;
    if (!function) {
        hl_error_set_memory(error);
        return NULL;
    }
    if (!hl_function_scan(function, &functions->code, *range, &functions->arena, error))
        return NULL;
    entry->function = function;
    return entry;
}

static bool lies_in(const struct hl_function *function, uint64_t address)
{
    return address - function->start < function->size;
}

static bool collect_jumps(const struct hl_function *from, const struct hl_function *to,
                          struct hl_jump_list *jumps)
{
    for (size_t i = 0; i < from->jump_count; i++) {
        const struct hl_jump *jump = &from->jumps[i];
        if (lies_in(to, jump->target) && lies_in(from, jump->source) &&
            !hl_array_push(jumps, *jump))
            return false;
    }
    return true;
}

/* Nothing marks a cold part in a stripped file, so this looks at all code that is jumped to. */
static bool add_jumps_of_neighbours(struct hl_functions *functions, struct hl_function *function)
{
    struct hl_jump_list jumps = {0};
    const struct hl_code_range *previous = NULL;
    bool done = true;
    for (size_t i = 0, seen = 0; done && i < function->jump_count && seen < MOST_NEIGHBOURS; i++) {
        uint64_t target = function->jumps[i].target;
        const struct hl_code_range *range =
            lies_in(function, target) ? NULL : hl_boundaries_find(&functions->boundaries, target);
        if (!range || range == previous)
            continue;
        previous = range;
        seen++;
        struct hl_error ignored;
        const struct entry *neighbour = scan(functions, range, &ignored);
        done = !neighbour || collect_jumps(neighbour->function, function, &jumps);
    }
    done = done && hl_function_add_jumps(function, &jumps, &functions->arena);
    hl_array_free(&jumps);
    return done;
}

const struct hl_function *hl_functions_at(struct hl_functions *functions, uint64_t address,
                                          struct hl_error *error)
{
    const struct hl_code_range *range = hl_boundaries_find(&functions->boundaries, address);
    if (!range) {
        hl_error_set(error, HL_ERROR_UNSUPPORTED, HL_NO_POSITION,
                     "neither .eh_frame nor a symbol tells where the function starts");
        return NULL;
    }
    struct entry *entry = scan(functions, range, error);
    if (!entry || entry->knows_neighbours)
        return entry ? entry->function : NULL;

    struct hl_function *function = entry->function;
    entry->knows_neighbours = true;
    if (add_jumps_of_neighbours(functions, function))
        return function;
    hl_error_set_memory(error);
    return NULL;
}

void hl_functions_free(struct hl_functions *functions)
{
    hl_array_free(&functions->boundaries);
    hl_map_free(&functions->scanned);
    hl_arena_free(&functions->arena);
}
