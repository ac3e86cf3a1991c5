#include "symbols/typing/merges.h"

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
