#include "analysis/resolve/callers.h"

struct walk {
    struct hl_resolver *resolver;
    const struct hl_access *access;
    struct hl_frames *frames;
    enum hl_cpu_mode mode;
    bool started;
};

static enum hl_cpu_mode mode_of_context(uint64_t context)
{
    if (context == HL_CONTEXT_KERNEL)
        return HL_MODE_KERNEL;
    if (context == HL_CONTEXT_USER || context == HL_CONTEXT_USER_DEFERRED)
        return HL_MODE_USER;
    return HL_MODE_UNKNOWN;
}

static const struct hl_space *space_of(const struct walk *walk)
{
    const struct hl_access *access = walk->access;
    return hl_resolve_space(walk->resolver, access->pid, access->tid, walk->mode, access->moment);
}

/* Stops at a deferred part, and then sets its cookie. There must be room for all the frames. */
static bool add_frames(struct walk *walk, const struct hl_words *chain, uint64_t *cookie)
{
    const struct hl_space *space = space_of(walk);
    for (size_t i = 0; i < chain->count; i++) {
        uint64_t word = hl_word_at(chain, i);
        if (word >= HL_CONTEXT_FIRST) {
            walk->mode = mode_of_context(word);
            space = space_of(walk);
            if (word == HL_CONTEXT_USER_DEFERRED && i + 1 < chain->count) {
                *cookie = hl_word_at(chain, i + 1);
                return true;
            }
            continue;
        }
        /* A chain starts where the sample was taken, unless that mode's frames were left out. */
        bool is_own =
            !walk->started && (walk->mode == walk->access->mode || word == walk->access->ip);
        walk->started = true;
        if (!is_own && word != 0)
            walk->frames->items[walk->frames->count++] = (struct hl_frame){
                word, hl_resolve_code_address(walk->resolver, space, word, walk->access->moment)};
    }
    return false;
}

bool hl_resolve_callers(struct hl_resolver *resolver, struct hl_access *access,
                        const struct hl_words *chain, struct hl_frames *frames)
{
    struct walk walk = {resolver, access, frames, HL_MODE_USER, false};
    size_t first = frames->count;
    uint64_t key[2] = {access->tid};
    if (!hl_array_reserve(frames, chain->count))
        return false;
    if (add_frames(&walk, chain, &key[1])) {
        const struct hl_words *rest = hl_map_find(&resolver->session->deferred_chains, key);
        if (rest && !hl_array_reserve(frames, rest->count))
            return false;
        if (rest)
            add_frames(&walk, rest, &key[1]);
    }
    access->caller_count = frames->count - first;
    return true;
}
