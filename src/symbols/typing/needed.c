#include "symbols/typing/needed.h"

#include "symbols/typing/merges.h"
#include "symbols/typing/string_functions.h"

struct marker {
    const struct hl_values *values;
    bool *marked;
    uint32_t *waiting;
    size_t count;
};

static void mark(struct marker *marker, struct hl_term term)
{
    uint32_t number = hl_term_resolve(marker->values, term).value;
    if (!marker->marked[number])
        marker->waiting[marker->count++] = number;
    marker->marked[number] = true;
}

bool *hl_values_behind_addresses(const struct hl_values *values)
{
    struct hl_typing_subject *subject = values->subject;
    struct marker marker = {values,
                            hl_arena_alloc(&subject->arena, values->list.count, sizeof(bool)),
                            hl_arena_alloc(&subject->arena, values->list.count, sizeof(uint32_t))};
    if (!marker.marked || !marker.waiting)
        return NULL;
    for (size_t i = 0; i < subject->graph.instruction_count; i++) {
        if (subject->graph.instructions[i].access.op) {
            mark(&marker, values->operands[i].base);
            mark(&marker, values->operands[i].index);
            mark(&marker, values->operands[i].sum);
        }
        for (size_t at = 0;
             at < HL_STRING_POINTERS && hl_calls_string_function(subject, (uint32_t)i); at++)
            mark(&marker, values->operands[i].arguments[at]);
    }
    while (marker.count > 0) {
        const struct hl_value *value = &values->list.items[marker.waiting[--marker.count]];
        mark(&marker, value->left);
        mark(&marker, value->right);
        for (struct hl_merge_input input = {0};
             value->kind == HL_VALUE_MERGE && hl_merge_next_input(values, value, &input);)
            mark(&marker, input.term);
    }
    return marker.marked;
}
