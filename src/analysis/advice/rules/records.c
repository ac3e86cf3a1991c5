#include "analysis/advice/rules/records.h"

/* Lines that are fetched side by side overlap, so half of the lines is not half of the time. */
#define GAIN_FOR_ALL_LINES 0.8

/* Processors fetch a neighbouring line almost for free: see bench/advice.py. */
#define ALIGNMENT_GAIN 0.05

/* Aligning must save a quarter of the lines. */
#define MOST_LINES_LEFT 0.75

static const struct hl_suspect *suspect_of(const struct hl_advice_evidence *evidence,
                                           const struct hl_data_identity *data)
{
    for (size_t at = 0; at < evidence->suspects.count; at++) {
        if (evidence->suspects.items[at].data == data)
            return &evidence->suspects.items[at];
    }
    return NULL;
}

static bool advise_alignment(const struct hl_advice_evidence *evidence,
                             struct hl_advice_items *items, const struct hl_type_layout *layout,
                             const struct hl_suspect *suspect)
{
    uint32_t line_size = evidence->layouts->line_size;
    uint64_t size = layout->type->size;
    double before = layout->lines, after = layout->lines_if_aligned;
    /*
     * A sweep uses the rest of each line, and a chase waits as long for one line as for two. Other
     * sizes would need padding.
     */
    if (!layout->knows_starts || suspect->footprint.pattern != HL_PATTERN_RANDOM || size == 0 ||
        (size % line_size != 0 && line_size % size != 0) || after == 0 ||
        after > MOST_LINES_LEFT * before)
        return true;
    uint32_t alignment = (uint32_t)HL_MIN(size, line_size);
    struct hl_buffer text = {0};
    hl_buffer_format(
        &text,
        "A visit to a %s touches about %.1f cache lines where %.1f would do, since its "
        "objects do not start at a multiple of %u bytes. Align them: aligned_alloc "
        "for a block, alignas(%u) for a variable or with new. Expect a few percent at most.",
        layout->type->name, before, after, alignment, alignment);
    return hl_propose(evidence, items,
                      hl_advice_on(suspect, "align", suspect->in_memory, ALIGNMENT_GAIN), &text);
}

/* Names such as Tag<'a'> hold quotes. */
static void add_command(struct hl_buffer *text, const char *type)
{
    hl_buffer_add_text(text, " `hwlens layout '");
    for (; *type; type++) {
        if (*type == '\'')
            hl_buffer_add_text(text, "'\\'");
        hl_buffer_add_char(text, *type);
    }
    hl_buffer_add_text(text, "'` prints the declaration.");
}

static bool advise_order(const struct hl_advice_evidence *evidence, struct hl_advice_items *items,
                         const struct hl_type_layout *layout, const struct hl_suspect *suspect)
{
    const struct hl_layout_advice *advice = layout->advice;
    /* Parting fields that different threads write takes more lines, and saves most. */
    double saved = advice->lines_after < advice->lines_before
                       ? 1 - advice->lines_after / advice->lines_before
                       : 1;
    double percent = layout->percent * (1 - suspect->in_faults / suspect->percent);
    if (percent < HL_LEAST_ADVISED_PERCENT)
        return true;
    struct hl_buffer text = {0};
    hl_buffer_add_text(&text, advice->text);
    if (suspect->hottest.line) {
        hl_buffer_add_text(&text, " The costliest access is");
        hl_add_hot_access(&text, suspect);
        hl_buffer_add_char(&text, '.');
    }
    add_command(&text, layout->type->name);
    return hl_propose(evidence, items,
                      hl_advice_on(suspect, advice->kind, percent, GAIN_FOR_ALL_LINES * saved),
                      &text);
}

bool hl_advise_records(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    const struct hl_layouts *layouts = evidence->layouts;
    for (size_t at = 0; layouts->event == evidence->event && at < layouts->types.count; at++) {
        const struct hl_type_layout *layout = &layouts->types.items[at];
        const struct hl_suspect *suspect = suspect_of(evidence, layout->data);
        if (!suspect)
            continue;
        if ((layout->advice_count > 0 && !advise_order(evidence, items, layout, suspect)) ||
            !advise_alignment(evidence, items, layout, suspect))
            return false;
    }
    return true;
}
