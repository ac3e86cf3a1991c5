#include "symbols/typing/bindings.h"

#include "symbols/dwarf/layout.h"
#include "symbols/typing/computed.h"

enum { MOST_LOCATIONS_IN_BLOCKS = 4000000, WORD = 8, FARTHEST_MEMBER = 4096 };

/* A location, within one block. */
struct span {
    struct span *next;
    struct hl_location *location;
    uint32_t first, last; /* instructions of the whole location */
};

/* What a location was last bound to. */
struct latest {
    struct hl_term value;
    uint32_t instruction;
    struct hl_term frame_address;
    uint64_t size; /* of a home, once it is needed */
};

struct binder {
    struct hl_bindings *bindings;
    struct hl_values *values;
    struct span **spans;   /* of each block */
    struct latest *latest; /* of each location */
};

static bool find_instructions(const struct hl_typing_subject *subject, struct span *span)
{
    const struct hl_instruction *all = subject->graph.instructions;
    size_t count = subject->graph.instruction_count;
    uint64_t start = span->location->start, end = span->location->end;
    span->first = (uint32_t)hl_partition_point(at, count, all[at].address < start);
    uint32_t after = (uint32_t)hl_partition_point(at, count, all[at].address < end);
    span->last = start == end ? span->first : after - 1;
    if (start != end || span->first == count)
        return span->first < after;
    /* An empty range before a label may belong to the end of just one of the ways there. */
    const struct hl_basic_block *block =
        &subject->graph.blocks[subject->order.block_of[span->first]];
    return all[span->first].address == start &&
           (block->first != span->first || block->predecessor_count <= 1);
}

static bool distribute(struct binder *binder)
{
    struct hl_typing_subject *subject = binder->values->subject;
    const uint32_t *block_of = subject->order.block_of;
    size_t total = 0;
    for (size_t i = binder->bindings->locations.count; i-- > 0;) {
        struct span span = {.location = &binder->bindings->locations.items[i]};
        if (!find_instructions(subject, &span))
            continue;
        for (uint32_t block = block_of[span.first]; block <= block_of[span.last]; block++) {
            span.next = binder->spans[block];
            binder->spans[block] = hl_arena_copy(&subject->arena, &span, sizeof(span));
            if (!binder->spans[block] || ++total > MOST_LOCATIONS_IN_BLOCKS)
                return false;
        }
    }
    return true;
}

static struct hl_term evaluate(const struct hl_values *values, const struct hl_places *places,
                               const struct hl_location *location)
{
    const struct hl_architecture *architecture = values->subject->code->architecture;
    if (location->base == HL_FRAME_ADDRESS)
        return hl_term_plus(values->at_entry.terms[architecture->stack_pointer],
                            architecture->pushed_by_call + location->offset);
    if (location->kind == HL_LOCATION_ENTRY_VALUE)
        places = &values->at_entry;
    return hl_term_plus(places->terms[location->base], location->offset);
}

static void bind_value(struct binder *binder, struct latest *latest, struct hl_binding binding)
{
    if (binding.term.value <= HL_UNKNOWN_VALUE ||
        (hl_same_term(latest->value, binding.term) &&
         hl_always_precedes(&binder->values->subject->order, latest->instruction, binding.first)))
        return;
    latest->value = binding.term;
    latest->instruction = binding.first;
    binder->values->failed |= !hl_array_push(&binder->bindings->of_values, binding);
}

static bool is_near(uint64_t fingerprint, uint64_t other)
{
    return fingerprint - other + FARTHEST_MEMBER < 2 * FARTHEST_MEMBER;
}

/* In `8(%rdi,%rsi)`, neither register may be the pointer that a variable holds, but their sum. */
static void bind_sum(struct binder *binder, struct hl_location *location, uint64_t fingerprint,
                     uint32_t index)
{
    struct hl_values *values = binder->values;
    struct hl_operand_values *operands = &values->operands[index];
    if (!values->subject->graph.instructions[index].access.op ||
        operands->index.value == HL_NO_VALUE || is_near(fingerprint, 0))
        return;
    uint64_t sum = hl_fingerprint_of_sum(values, index);
    if (!is_near(fingerprint, sum))
        return;
    if (operands->sum.value == HL_NO_VALUE) {
        if (!hl_array_push(&values->list, (struct hl_value){.instruction = index})) {
            values->failed = true;
            return;
        }
        operands->sum.value = (uint32_t)values->list.count - 1;
    }
    struct hl_binding binding = {hl_term_plus(operands->sum, fingerprint - sum), false, index,
                                 index, location};
    values->failed |= !hl_array_push(&binder->bindings->of_values, binding);
}

/* gcc goes on describing `p = table[i]` in that way, even once a register holds it. */
static void bind_computed(struct binder *binder, struct latest *latest,
                          struct hl_location *location, const struct hl_places *places,
                          uint32_t index)
{
    const struct hl_values *values = binder->values;
    uint64_t fingerprint;
    if (!hl_fingerprint_of_variable(values, places, location, &fingerprint) ||
        is_near(fingerprint, 0))
        return;
    struct hl_term newest = {HL_NO_VALUE};
    for (unsigned number = 0; number < HL_GENERAL_REGISTERS; number++) {
        struct hl_term held = places->terms[number];
        uint64_t other = hl_fingerprint_of(values, held);
        if (held.value > newest.value && is_near(fingerprint, other))
            newest = hl_term_plus(held, fingerprint - other);
    }
    bind_value(binder, latest, (struct hl_binding){newest, false, index, index, location});
    bind_sum(binder, location, fingerprint, index);
}

static bool home_holds(struct binder *binder, struct latest *latest, struct hl_location *location,
                       struct hl_term address)
{
    if (address.value != latest->frame_address.value)
        return false;
    if (latest->size == 0) {
        struct hl_debug_info *info = hl_debug_info_lock(binder->values->subject->info->object);
        const struct hl_type *type = hl_layout_of_value(info, &location->variable);
        hl_debug_info_unlock(info);
        latest->size = location->piece_size ? location->piece_size : type ? type->size : WORD;
    }
    return address.offset - latest->frame_address.offset < latest->size;
}

static bool observe(void *context, const struct hl_places *places, uint32_t index)
{
    struct binder *binder = context;
    struct hl_values *values = binder->values;
    const struct hl_typing_subject *subject = values->subject;
    const struct hl_memory_access *access = &subject->graph.instructions[index].access;
    struct hl_term operand =
        hl_term_plus(values->operands[index].base, (uint64_t)access->memory.displacement);
    bool touches_home = false;

    for (struct span *span = binder->spans[subject->order.block_of[index]]; span;
         span = span->next) {
        if (index < span->first || index > span->last)
            continue;
        struct hl_location *location = span->location;
        struct latest *latest = &binder->latest[location - binder->bindings->locations.items];
        if (location->kind == HL_LOCATION_COMPUTED) {
            bind_computed(binder, latest, location, places, index);
            continue;
        }
        struct hl_binding binding = {evaluate(values, places, location),
                                     location->kind == HL_LOCATION_MEMORY, index, index, location};
        if (hl_term_kind(values, binding.term) != HL_VALUE_STACK) {
            /* Before the prologue has set it, the frame's base holds a value of the caller. */
            if (!binding.is_address || !location->is_home || !location->is_in_frame)
                bind_value(binder, latest, binding);
            if (!binding.is_address && binding.term.value > HL_UNKNOWN_VALUE)
                bind_sum(binder, location, hl_fingerprint_of(values, binding.term), index);
            continue;
        }
        if (!hl_same_term(latest->frame_address, binding.term)) {
            latest->frame_address = binding.term;
            struct hl_binding whole = {binding.term, binding.is_address, span->first, span->last,
                                       location};
            values->failed |= !hl_array_push(&binder->bindings->in_frame, whole);
        }
        if (binding.is_address && location->is_home)
            touches_home |= access->op && home_holds(binder, latest, location, operand);
        else if (binding.is_address)
            bind_value(binder, latest,
                       (struct hl_binding){hl_values_word(values, places, binding.term), false,
                                           index, index, location});
    }
    return touches_home;
}

bool hl_bindings_build(struct hl_bindings *bindings, struct hl_values *values)
{
    struct hl_typing_subject *subject = values->subject;
    struct binder binder = {
        bindings, values,
        hl_arena_alloc(&subject->arena, subject->graph.block_count, sizeof(struct span *)),
        hl_arena_alloc(&subject->arena, bindings->locations.count + 1, sizeof(struct latest))};
    return binder.spans && binder.latest && distribute(&binder) &&
           hl_values_build(values, observe, &binder);
}

void hl_bindings_free(struct hl_bindings *bindings)
{
    hl_array_free(&bindings->locations);
    hl_array_free(&bindings->of_values);
    hl_array_free(&bindings->in_frame);
}
