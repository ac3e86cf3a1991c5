#include "analysis/advice/rule.h"

#include <math.h>

#include "base/text.h"

struct hl_advice_item hl_advice_on(const struct hl_suspect *suspect, const char *kind,
                                   double percent, double gain)
{
    return (struct hl_advice_item){kind,
                                   suspect->data,
                                   suspect->name,
                                   suspect->hottest.field,
                                   suspect->hottest.line,
                                   .percent = percent,
                                   .gain = gain};
}

bool hl_propose(const struct hl_advice_evidence *evidence, struct hl_advice_items *items,
                struct hl_advice_item item, struct hl_buffer *text)
{
    item.text = hl_label_take(&evidence->scan->resolver->labeler, text);
    return hl_array_push(items, item);
}

void hl_add_hot_access(struct hl_buffer *text, const struct hl_suspect *suspect)
{
    if (suspect->hottest.line)
        hl_buffer_format(text, " at %s", suspect->hottest.line);
    /* A container's own links mean nothing to its user. */
    if (suspect->hottest.field && !hl_starts_with(suspect->hottest.field, "std::"))
        hl_buffer_format(text, " (%s)", suspect->hottest.field);
}

void hl_add_cost_per_size(struct hl_buffer *text, const struct hl_suspect *suspect, double percent)
{
    enum { MIB = 1 << 20 };
    bool is_small = suspect->bytes < MIB;
    double size = (double)suspect->bytes / (is_small ? 1024 : MIB);
    const char *unit = is_small ? "KiB" : "MiB";
    if (suspect->bytes > 0)
        hl_buffer_format(text, " (%s%.0f %s, so %.2g%% of all cost for each %s)",
                         suspect->is_size_estimated ? "an estimated " : "", ceil(size), unit,
                         percent / ceil(size), unit);
}
