#include "analysis/advice/rules/records.h"

/* Lines that are fetched side by side overlap, so half of the lines is not half of the time. */
#define GAIN_FOR_ALL_LINES 0.8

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

static unsigned used_lines(const struct hl_type_layout *layout, uint64_t start, uint32_t line_size)
{
    unsigned count = 0;
    uint64_t next = 0;
    for (size_t at = 0; at < layout->row_count; at++) {
        const struct hl_layout_row *row = &layout->rows[at];
        bool has_members = at + 1 < layout->row_count && row[1].depth > row->depth;
        if (has_members || !(row->is_read || row->is_written) || row->size == 0)
            continue;
        uint64_t first = HL_MAX(next, (start + row->offset) / line_size);
        next = HL_MAX(next, (start + row->offset + row->size - 1) / line_size + 1);
        count += (unsigned)(next - first);
    }
    return count;
}

static double mean_used_lines(const struct hl_type_layout *layout, uint32_t first, uint32_t step,
                              uint32_t line_size)
{
    unsigned sum = 0, starts = 0;
    for (uint32_t start = first % step; start < line_size; start += step, starts++)
        sum += used_lines(layout, start, line_size);
    return (double)sum / starts;
}

static bool advise_alignment(const struct hl_advice_evidence *evidence,
                             struct hl_advice_items *items, const struct hl_type_layout *layout,
                             const struct hl_suspect *suspect)
{
    uint32_t line_size = evidence->layouts->line_size;
    uint64_t size = layout->type->size;
    /* Neighbours in a sweep use the rest of each line, and other sizes would need padding. */
    if (!layout->knows_starts || layout->start_step == 0 || size == 0 ||
        suspect->footprint.pattern < HL_PATTERN_RANDOM ||
        (size % line_size != 0 && line_size % size != 0))
        return true;
    uint32_t alignment = (uint32_t)HL_MIN(size, line_size);
    double before = mean_used_lines(layout, layout->first_start, layout->start_step, line_size),
           after = mean_used_lines(layout, 0, alignment, line_size);
    if (after == 0 || after > MOST_LINES_LEFT * before)
        return true;
    struct hl_buffer text = {0};
    hl_buffer_format(&text,
                     "The fields of %s that are used lie on %.1f cache lines, where %.1f would do: "
                     "its objects do not start at a multiple of %u bytes. Allocate them with "
                     "aligned_alloc, or declare them with alignas(%u).",
                     layout->type->name, before, after, alignment, alignment);
    return hl_propose(evidence, items,
                      hl_advice_on(suspect, "align", suspect->in_memory + suspect->in_l3,
                                   GAIN_FOR_ALL_LINES * (1 - after / before)),
                      &text);
}

static bool advise_order(const struct hl_advice_evidence *evidence, struct hl_advice_items *items,
                         const struct hl_type_layout *layout, const struct hl_suspect *suspect)
{
    const struct hl_layout_advice *advice = layout->advice;
    /* Parting fields that different threads write takes more lines, and saves most. */
    double saved = advice->lines_after < advice->lines_before
                       ? 1 - advice->lines_after / advice->lines_before
                       : 1;
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "%s `hwlens layout '%s'` prints the declaration.", advice->text,
                     layout->type->name);
    return hl_propose(
        evidence, items,
        hl_advice_on(suspect, advice->kind, layout->percent, GAIN_FOR_ALL_LINES * saved), &text);
}

bool hl_advise_records(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    const struct hl_layouts *layouts = evidence->layouts;
    for (size_t at = 0; layouts && layouts->event == evidence->event && at < layouts->types.count;
         at++) {
        const struct hl_type_layout *layout = &layouts->types.items[at];
        const struct hl_suspect *suspect = suspect_of(evidence, layout->data);
        if (!suspect)
            continue;
        double slow = suspect->in_memory + suspect->in_l3;
        if ((layout->advice_count > 0 && !advise_order(evidence, items, layout, suspect)) ||
            (slow >= HL_LEAST_ADVISED_PERCENT &&
             !advise_alignment(evidence, items, layout, suspect)))
            return false;
    }
    return true;
}
