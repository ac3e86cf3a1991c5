#include "analysis/advice/rules/interchange.h"

#define GAIN 0.7

bool hl_advise_interchange(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    for (size_t at = 0; at < evidence->suspects.count; at++) {
        const struct hl_suspect *suspect = &evidence->suspects.items[at];
        double percent = suspect->in_memory + suspect->in_l3;
        enum hl_pattern pattern = suspect->footprint.pattern;
        if ((pattern != HL_PATTERN_STRIDED && pattern != HL_PATTERN_RANDOM) ||
            percent < HL_LEAST_ADVISED_PERCENT || !suspect->hottest.is_column)
            continue;
        struct hl_buffer text = {0};
        hl_buffer_add_text(&text, "The inner loop");
        hl_add_hot_access(&text, suspect);
        hl_buffer_add_text(&text, " skips cache lines, while the loop around it takes small steps. "
                                  "Swap the two loops, or transpose the data. If another access "
                                  "would then skip lines, work in small tiles instead.");
        if (!hl_propose(evidence, items, hl_advice_on(suspect, "interchange", percent, GAIN),
                        &text))
            return false;
    }
    return true;
}
