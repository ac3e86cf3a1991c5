#include "analysis/annotate/table.h"

#include "analysis/scan/summary.h"
#include "symbols/spelling.h"

/* The layers of a library say nothing, nor does a part of a function that was put back into it. */
static bool is_worth_naming(const struct hl_listed_instruction *listed, size_t depth,
                            const char *last)
{
    const struct hl_source_frame *frame = &listed->frames[depth];
    return (depth + 1 == listed->frame_count || !hl_is_library(frame)) && frame->function &&
           strcmp(frame->function, last) != 0;
}

void hl_add_inlining(struct hl_buffer *out, const struct hl_listed_instruction *listed,
                     size_t depth)
{
    const char *first = hl_listed_frame(listed, depth).function, *last = first;
    for (size_t at = depth + 1; first && at < listed->frame_count; at++) {
        const struct hl_source_frame *frame = &listed->frames[at];
        if (!is_worth_naming(listed, at, last))
            continue;
        if (last == first)
            hl_spell_cxx(out, first);
        hl_buffer_format(out, ", %sat %s:%u in ", last == first ? "inlined " : "",
                         frame->where.file ? hl_base_name(frame->where.file) : "?",
                         frame->where.line);
        hl_spell_cxx(out, frame->function);
        last = frame->function;
    }
}

static void add_row(struct hl_table *table, const char *event, const struct hl_listing *listing,
                    const struct hl_listed_instruction *listed)
{
    const struct hl_code_cost *cost = &listed->cost;
    struct hl_source_line inner = hl_listed_frame(listed, 0).where,
                          own = hl_listed_frame(listed, listed->own_frame).where;
    struct hl_buffer inlining = {0};
    hl_add_inlining(&inlining, listed, 0);
    hl_table_add(
        table, hl_text(event), hl_text(listing->function->name), hl_text(listing->function->dso),
        hl_hex(listed->address), hl_text(inner.file), hl_unsigned_unless_zero(inner.line),
        hl_text(listed->text), hl_unsigned(cost->samples), hl_unsigned(cost->weight),
        hl_real(cost->percent), hl_real(hl_percent(cost->weight, listing->cost.weight)),
        hl_text(cost->field), hl_text(cost->data), hl_text(cost->level),
        cost->level ? hl_boolean(cost->is_level_estimated) : HL_NULL, hl_real(cost->mean_latency),
        hl_text(inlining.size > 0 ? hl_buffer_string(&inlining) : NULL), hl_text(own.file),
        hl_unsigned_unless_zero(own.line), hl_text(listed->source));
    table->failed |= inlining.failed;
    hl_buffer_free(&inlining);
}

static void add_listing(struct hl_table *table, const char *event, const struct hl_listing *listing,
                        size_t top)
{
    bool *kept = calloc(listing->instructions.count + 1, sizeof(*kept));
    table->failed |= !kept || !hl_mark_costliest(listing, top ? top : SIZE_MAX, kept);
    for (size_t at = 0; kept && at < listing->instructions.count; at++) {
        if (kept[at])
            add_row(table, event, listing, &listing->instructions.items[at]);
    }
    free(kept);
}

struct hl_table *hl_annotation_table(const struct hl_annotation *annotation, size_t top,
                                     struct hl_error *error)
{
    static const struct hl_column columns[] = {
        {"event"},
        {"function"},
        {"dso"},
        {"address"},
        {"file"},
        {"line"},
        {"instruction"},
        {"samples"},
        {"weight"},
        {"percent"},
        {"function_percent"},
        {"field"},
        {"data"},
        {"level"},
        {"level_estimated"},
        {"mean_latency"},
        {"inlined"},
        {"own_file"},
        {"own_line"},
        {"source"},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; table && at < annotation->listings.count; at++) {
        const struct hl_listing *listing = &annotation->listings.items[at];
        add_listing(table,
                    hl_session_event_name(annotation->scan->session, listing->function->event),
                    listing, top);
    }
    hl_table_add_warnings(table, &annotation->warnings);
    return hl_finish_result(table, annotation->scan, HL_MATCHED_SAMPLES, error);
}
