#include "code/loop.h"

#include "base/map.h"

enum { MOST_VISITED = 768 };

/* A breadth-first search. The map is also its queue: from an address to the entry before it. */
static bool visit(struct hl_map *visited, uint64_t address, size_t from)
{
    bool is_new;
    size_t *previous = hl_map_insert(visited, &address, &is_new);
    if (previous && is_new)
        *previous = from;
    return previous != NULL;
}

static size_t successors(const struct hl_function *function,
                         const struct hl_instruction *instruction, uint64_t exit, uint64_t next[2])
{
    const struct hl_outline *outline = &instruction->outline;
    size_t count = 0;
    if (hl_flow_falls_through(outline->flow))
        next[count++] = hl_instruction_end(instruction);
    if (outline->flow == HL_FLOW_JUMP ||
        (outline->flow == HL_FLOW_BRANCH && instruction->address != exit) ||
        (outline->flow == HL_FLOW_CALL && outline->target == function->start))
        next[count++] = outline->target;
    return count;
}

static bool trace_back(const struct hl_function *function, const struct hl_map *visited,
                       size_t last, struct hl_loop *loop)
{
    size_t length = 1;
    for (size_t at = last; at != 0; at = *(size_t *)hl_map_value_at(visited, at))
        length++;
    loop->count = 0;
    if (!hl_array_reserve(loop, length))
        return false;
    loop->count = length;
    for (size_t at = last; length > 0; at = *(size_t *)hl_map_value_at(visited, at))
        hl_function_decode(function, *hl_map_key_at(visited, at), &loop->items[--length]);
    return true;
}

static bool search(const struct hl_function *function, struct hl_map *visited, uint64_t exit,
                   struct hl_loop *loop)
{
    for (size_t at = 0; at < HL_MIN(visited->count, MOST_VISITED); at++) {
        struct hl_instruction instruction;
        uint64_t next[2];
        if (!hl_function_decode(function, *hl_map_key_at(visited, at), &instruction))
            continue;
        for (size_t i = 0, count = successors(function, &instruction, exit, next); i < count; i++) {
            if (next[i] == *hl_map_key_at(visited, 0))
                return trace_back(function, visited, at, loop);
            if (!visit(visited, next[i], at))
                return false;
        }
    }
    return false;
}

bool hl_find_loop(const struct hl_function *function, uint64_t address, uint64_t exit,
                  struct hl_loop *loop)
{
    struct hl_map visited = hl_map_make(1, sizeof(size_t));
    bool found = visit(&visited, address, 0) && search(function, &visited, exit, loop);
    hl_map_free(&visited);
    return found;
}
