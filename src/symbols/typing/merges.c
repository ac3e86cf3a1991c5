#include "symbols/typing/merges.h"

#include "symbols/typing/string_functions.h"

bool hl_merge_next_input(const struct hl_values *values, const struct hl_value *merge,
                         struct hl_merge_input *input)
{
    const struct hl_block_order *order = &values->subject->order;
    const struct hl_basic_block *blocks = values->subject->graph.blocks;
    uint32_t number = order->block_of[merge->instruction];
    while (input->next <= blocks[number].predecessor_count) {
        uint32_t way = input->next++;
        uint32_t source = way == 0 ? number : blocks[number].predecessors[way - 1];
        const struct hl_places *places = way == 0 ? &values->at_entry : &values->after[source];
        bool exists =
            way == 0 ? number == order->blocks[0] : order->root[source] == order->root[number];
        if (!exists || merge->place >= places->count ||
            places->terms[merge->place].value == HL_NO_VALUE)
            continue;
        input->term = places->terms[merge->place] =
            hl_term_resolve(values, places->terms[merge->place]);
        input->instruction = blocks[source].first + (way == 0 ? 0 : blocks[source].count - 1);
        input->closes_loop = way > 0 && order->rank[source] >= order->rank[number];
        if (input->term.value != HL_NO_VALUE)
            return true;
    }
    return false;
}

static bool simplify(struct hl_values *values, uint32_t number)
{
    struct hl_value *merge = &values->list.items[number];
    struct hl_term only = {HL_NO_VALUE};
    for (struct hl_merge_input input = {0}; hl_merge_next_input(values, merge, &input);) {
        if (hl_same_term(input.term, (struct hl_term){number}))
            continue;
        if (input.term.value == number ||
            (only.value != HL_NO_VALUE && !hl_same_term(input.term, only)))
            return false;
        only = input.term;
    }
    merge->kind = HL_VALUE_ALIAS;
    merge->left = only;
    return true;
}

void hl_merges_simplify(struct hl_values *values)
{
    /* Each round frees one more level of nested loops. What is left over only costs precision. */
    enum { MOST_ROUNDS = 12 };
    bool changed = true;
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = false;
        for (uint32_t number = 0; number < values->list.count; number++) {
            if (values->list.items[number].kind == HL_VALUE_MERGE)
                changed |= simplify(values, number);
        }
    }
}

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
