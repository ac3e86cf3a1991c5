#include "analysis/callers/chain.h"

#include "sample/call_chain.h"

struct reader {
    struct hl_chain *chain;
    struct hl_resolver *resolver;
    const struct hl_access *access;
    enum hl_cpu_mode mode;
    const struct hl_space *space;
    size_t addresses;   /* so far, with the sample's own */
    bool is_first_here; /* the next address is the first of its mode */
    bool failed;
};

static void enter_mode(struct reader *reader, enum hl_cpu_mode mode)
{
    const struct hl_access *access = reader->access;
    reader->mode = mode;
    reader->space =
        hl_resolve_space(reader->resolver, access->pid, access->tid, mode, access->moment);
    reader->is_first_here = true;
}

static void add_address(struct reader *reader, uint64_t address, bool follows_call)
{
    bool is_first = reader->addresses++ == 0, starts_late = reader->chain->starts_late;
    /* The program entered the kernel only after the sample. */
    if (starts_late && reader->mode == HL_MODE_KERNEL && reader->access->mode == HL_MODE_USER)
        return;
    /* A chain starts where the sample was taken, unless that mode's frames were left out. */
    bool is_own = is_first && !starts_late &&
                  (reader->mode == reader->access->mode || address == reader->access->ip);
    struct hl_caller caller = {address, reader->space, follows_call && !reader->is_first_here};
    reader->is_first_here = false;
    if (!is_own && address != 0)
        reader->failed |= !hl_array_push(&reader->chain->callers, caller);
}

static enum hl_cpu_mode mode_of_context(uint64_t context)
{
    if (context == HL_CONTEXT_KERNEL)
        return HL_MODE_KERNEL;
    if (context == HL_CONTEXT_USER || context == HL_CONTEXT_USER_DEFERRED)
        return HL_MODE_USER;
    return HL_MODE_UNKNOWN;
}

/* Stops at a deferred part, and returns the words that were recorded for it, if any. */
static const struct hl_words *add_words(struct reader *reader, const struct hl_words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        uint64_t word = hl_word_at(words, i);
        if (word < HL_CONTEXT_FIRST) {
            add_address(reader, word, true);
            continue;
        }
        enter_mode(reader, mode_of_context(word));
        if (word == HL_CONTEXT_USER_DEFERRED && i + 1 < words->count)
            return hl_map_find(&reader->resolver->session->deferred_chains,
                               (uint64_t[]){reader->access->tid, hl_word_at(words, i + 1)});
    }
    return NULL;
}

static void add_unwound(struct reader *reader, const struct hl_unwound_stack *stack)
{
    enter_mode(reader, HL_MODE_USER);
    for (size_t i = 0; i < stack->count; i++)
        add_address(reader, stack->addresses[i], true);
    reader->chain->is_cut_short = stack->end != HL_STACK_COMPLETE;
}

/* Each entry is a call that has not returned. When they are all in use, older ones may be gone. */
static void add_branches(struct reader *reader, const struct hl_branch_stack *calls,
                         const struct hl_words *user_chain, size_t capacity)
{
    enter_mode(reader, HL_MODE_USER);
    add_address(reader,
                user_chain->count > 0 ? hl_word_at(user_chain, 0) : hl_branch_at(calls, 0).to,
                false);
    for (size_t i = 0; i < calls->count; i++)
        add_address(reader, hl_branch_at(calls, i).from, false);
    reader->chain->is_cut_short = calls->count >= capacity;
}

bool hl_read_chain(struct hl_chain *chain, struct hl_recorded_unwinder *unwinder,
                   const struct hl_access *access, const struct hl_sample_layout *layout,
                   const struct hl_sample *sample)
{
    const struct hl_measure *measure = &unwinder->resolver->session->measures[access->event];
    struct reader reader = {chain, unwinder->resolver, access};
    struct hl_chain_parts parts = hl_chain_parts(sample->callchain);
    bool has_copy = hl_layout_has_stack_copy(layout) && sample->user_registers.abi != HL_ABI_NONE;
    const struct hl_unwound_stack *unwound =
        has_copy ? hl_unwind_recorded(unwinder, access, sample, parts.user) : NULL;
    bool has_calls = !unwound && hl_layout_has_lbr_calls(layout) && sample->branches.count > 0;
    chain->callers.count = 0;
    chain->starts_late = measure->has_late_chain && !has_calls;
    enter_mode(&reader, HL_MODE_USER);
    const struct hl_words *deferred = add_words(&reader, &parts.before_user);
    if (unwound) {
        add_unwound(&reader, unwound);
    } else if (has_calls) {
        add_branches(&reader, &sample->branches, &parts.user, measure->most_lbr_calls);
    } else {
        enter_mode(&reader, HL_MODE_USER);
        add_words(&reader, deferred ? deferred : &parts.user);
        chain->is_cut_short = parts.is_cut_short || (has_copy && !parts.has_user) ||
                              reader.addresses == measure->most_frames;
    }
    return !reader.failed;
}
