#include "record/callers.h"

#include "code/architectures.h"
#include "record/call_graph.h"
#include "sample/call_chain.h"
#include "unwind/table.h"
#include "unwind/walk.h"

enum { PERCENT_WORTH_A_WARNING = 5, SAMPLES_WORTH_A_WARNING = 20 };

struct hl_live_unwinder {
    struct hl_live_processes *processes;
    struct hl_unwind_code code;
    struct hl_map tables; /* by struct hl_live_file */
    uint32_t pid;
    struct hl_unwound_stack stack;
    HL_ARRAY(uint64_t) chain;
    uint64_t samples, beyond_copy;
    size_t copied_bytes; /* of the stacks that were too deep */
};

static const struct hl_unwind_rule *rule_at(void *context, uint64_t address)
{
    struct hl_live_unwinder *unwinder = context;
    struct hl_code_mapping *mapping = hl_live_mapping(unwinder->processes, unwinder->pid, address);
    if (!mapping)
        return NULL;
    const struct hl_live_file *file = hl_live_file_of(unwinder->processes, unwinder->pid, mapping);
    if (file->problem)
        return file->is_generated ? &hl_frame_pointer_rule : &hl_unknown_rule;
    struct hl_unwind_table **table =
        hl_map_insert(&unwinder->tables, &(uint64_t){(uintptr_t)file}, NULL);
    if (table && !*table)
        *table = hl_unwind_table_new(&file->elf);
    return table && *table ? hl_unwind_table_rule(*table, hl_code_file_offset(mapping, address))
                           : &hl_unknown_rule;
}

struct hl_live_unwinder *hl_live_unwinder_new(struct hl_live_processes *processes,
                                              bool has_skidded_registers)
{
    struct hl_live_unwinder *unwinder = calloc(1, sizeof(*unwinder));
    if (!unwinder)
        return NULL;
    unwinder->processes = processes;
    unwinder->code =
        (struct hl_unwind_code){hl_host_architecture(), unwinder, rule_at, has_skidded_registers};
    unwinder->tables = hl_map_make(1, sizeof(struct hl_unwind_table *));
    return unwinder;
}

void hl_live_unwind(struct hl_live_unwinder *unwinder, struct hl_sample *sample)
{
    const struct hl_unwound_stack *stack = &unwinder->stack;
    struct hl_chain_parts parts = hl_chain_parts(sample->callchain);
    unwinder->pid = sample->pid;
    unwinder->chain.count = 0;
    if (!hl_unwind(&unwinder->code, sample, parts.user, &unwinder->stack) ||
        !hl_array_reserve(&unwinder->chain, parts.before_user.count + stack->count + 2))
        return;

    uint64_t *words = unwinder->chain.items, *next = words;
    for (size_t i = 0; i < parts.before_user.count; i++)
        *next++ = hl_word_at(&parts.before_user, i);
    *next++ = HL_CONTEXT_USER;
    next = mempcpy(next, stack->addresses, stack->count * sizeof(*next));
    if (stack->end != HL_STACK_COMPLETE)
        *next++ = HL_CHAIN_CUT_SHORT;
    sample->callchain = hl_words_of(words, (size_t)(next - words));

    unwinder->samples++;
    if (stack->end == HL_STACK_BEYOND_COPY) {
        unwinder->beyond_copy++;
        unwinder->copied_bytes = sample->user_stack.size;
    }
}

void hl_live_unwinder_warn(const struct hl_live_unwinder *unwinder, struct hl_warnings *warnings)
{
    if (unwinder->beyond_copy < SAMPLES_WORTH_A_WARNING ||
        100 * unwinder->beyond_copy < PERCENT_WORTH_A_WARNING * unwinder->samples)
        return;
    bool has_room = unwinder->copied_bytes < HL_MOST_STACK_BYTES - (4 << 10);
    hl_warn(warnings, "%.0f%% of the stacks are deeper than the %zu bytes that were copied; %s",
            100.0 * (double)unwinder->beyond_copy / (double)unwinder->samples,
            unwinder->copied_bytes,
            has_room ? "--call-graph dwarf,65528 copies the most"
                     : "code built with -fno-omit-frame-pointer can be followed further");
}

void hl_live_unwinder_free(struct hl_live_unwinder *unwinder)
{
    if (!unwinder)
        return;
    for (size_t i = 0; i < unwinder->tables.count; i++)
        hl_unwind_table_free(*(struct hl_unwind_table **)hl_map_value_at(&unwinder->tables, i));
    hl_map_free(&unwinder->tables);
    hl_array_free(&unwinder->chain);
    free(unwinder);
}
