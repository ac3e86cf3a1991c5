#include "analysis/advice/rules/prefetch.h"

#include "code/dependence.h"

static const struct remedy {
    const char *text;
    double gain;
} remedies[] = {
    [HL_DEPENDENCE_UNKNOWN] = {"If its callers have several keys at hand, batch the look-ups: "
                               "prefetch the address of each, then read them.",
                               0.2},
    [HL_TURNS_INDEPENDENT] = {"Where the keys are known ahead, prefetch the address of the look-up "
                              "8 to 16 turns on (__builtin_prefetch), or batch them.",
                              0.5},
    [HL_TURNS_OVERLAPPED] =
        {"The look-ups are independent: prefetch the address of the one 16 or "
         "more turns on (__builtin_prefetch). The gain may be small, since the processor "
         "overlaps the turns of so short a loop by itself.",
         0.15},
};

/* One change serves all the data that a line of code looks up. Lines are labels. */
static bool has_advice_at(const struct hl_advice_items *items, size_t first, const char *line)
{
    for (size_t at = first; line && at < items->count; at++) {
        if (items->items[at].line == line)
            return true;
    }
    return false;
}

bool hl_advise_prefetch(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    size_t first = items->count;
    for (size_t at = 0; at < evidence->suspects.count; at++) {
        const struct hl_suspect *suspect = &evidence->suspects.items[at];
        const struct hl_hot_access *hottest = &suspect->hottest;
        if (suspect->footprint.pattern != HL_PATTERN_RANDOM || hottest->is_in_library ||
            hottest->is_column || suspect->in_memory < HL_LEAST_ADVISED_PERCENT ||
            has_advice_at(items, first, hottest->line))
            continue;
        enum hl_dependence dependence = hl_dependence_of(hottest->function, hottest->address);
        if (dependence == HL_TURNS_CHAINED)
            continue;
        struct hl_buffer text = {0};
        hl_buffer_add_text(&text, "It is used at random");
        hl_add_hot_access(&text, suspect);
        hl_buffer_format(&text, ", and %s the caches. %s",
                         evidence->is_measured ? "misses" : "probably misses",
                         remedies[dependence].text);
        if (!hl_propose(
                evidence, items,
                hl_advice_on(suspect, "prefetch", suspect->in_memory, remedies[dependence].gain),
                &text))
            return false;
    }
    return true;
}
