#include "render/annotation.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/annotate/table.h"
#include "print/escape.h"
#include "print/number.h"
#include "print/text_table.h"

enum {
    INDENT = 2,
    MOST_LINES = 10,
    SHARE_WIDTH = 6,
    INSTRUCTION_WIDTH = 34,
    /* In instructions. What computes an address comes before the access. */
    SHOWN_BEFORE = 4,
    SHOWN_AFTER = 2,
    LONGEST_SHOWN_WHOLE = 60,
    HOT_PERCENT = 10, /* of the function */
};

static void add_escaped(struct hl_output *output, struct hl_buffer *text)
{
    hl_escape_terminal(&output->text, hl_buffer_string(text));
    output->text.failed |= text->failed;
    hl_buffer_free(text);
}

static const char *level_text(struct hl_buffer *text, const struct hl_code_cost *cost)
{
    text->size = 0;
    if (!cost->level)
        return NULL;
    hl_buffer_format(text, "%s%s", cost->is_level_estimated ? "~" : "", cost->level);
    if (!isnan(cost->mean_latency))
        hl_buffer_format(text, ", %.0f cycles", cost->mean_latency);
    return hl_buffer_string(text);
}

static void add_heading(struct hl_output *output, const struct hl_annotation *annotation,
                        const struct hl_listing *listing)
{
    const struct hl_sampled_function *function = listing->function;
    struct hl_buffer text = {0};
    if (listing->inlined)
        hl_buffer_format(&text, "%s, inlined into ", listing->inlined);
    hl_buffer_format(&text, "%s, in %s", function->name, function->dso);
    hl_text_heading(output, hl_buffer_string(&text), 0);
    text.size = 0;
    hl_text_value(&text, hl_real(listing->cost.percent), HL_COLUMN_PERCENT);
    hl_buffer_format(&text, " of %s, in ",
                     hl_session_event_name(annotation->scan->session, function->event));
    hl_text_value(&text, hl_unsigned(listing->cost.samples), 0);
    hl_buffer_format(&text, " sample%s.%s", listing->cost.samples == 1 ? "" : "s",
                     listing->cost.is_level_estimated ? " A level with ~ is an estimate." : "");
    hl_text_paragraph(output, hl_buffer_string(&text), 0);
    output->text.failed |= text.failed;
    hl_buffer_free(&text);
}

static void add_lines(struct hl_output *output, const struct hl_listing *listing)
{
    const unsigned text = HL_COLUMN_OPTIONAL | HL_COLUMN_ELASTIC;
    const struct hl_column columns[] = {
        {"percent", "Share", HL_COLUMN_PERCENT},
        {"line", "Line"},
        {"source", "Source", text},
        {"level", "Level", HL_COLUMN_OPTIONAL},
        {"field", "Field", text},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    struct hl_buffer place = {0}, level = {0};
    for (size_t at = 0; at < HL_MIN(listing->lines.count, MOST_LINES); at++) {
        const struct hl_listed_line *line = &listing->lines.items[at];
        place.size = 0;
        hl_buffer_format(&place, "%s:%u", hl_base_name(line->frame.where.file),
                         line->frame.where.line);
        hl_table_add(table, hl_real(line->cost.percent), hl_text(hl_buffer_string(&place)),
                     hl_text(line->source), hl_text(level_text(&level, &line->cost)),
                     hl_text(line->cost.field));
    }
    output->text.failed |= !table || table->failed || place.failed || level.failed;
    if (!output->text.failed && table->row_count > 0) {
        hl_buffer_add_char(&output->text, '\n');
        hl_text_rows(output, table, 0, INDENT);
    }
    hl_table_free(table);
    hl_buffer_free(&place);
    hl_buffer_free(&level);
}

/* Appends a line if the text differs from the last one, which it replaces. */
static void add_if_changed(struct hl_output *output, const char *mark, struct hl_buffer *text,
                           struct hl_buffer *last)
{
    if (text->size > 0 && strcmp(hl_buffer_string(text), hl_buffer_string(last)) != 0) {
        hl_buffer_repeat(&output->text, ' ', INDENT);
        hl_buffer_add_text(&output->text, mark);
        hl_escape_terminal(&output->text, hl_buffer_string(text));
        hl_buffer_add_char(&output->text, '\n');
    }
    output->text.failed |= text->failed;
    hl_buffer_free(last);
    *last = *text;
}

/* The lines that stand above the last instruction that was shown. */
struct position {
    struct hl_buffer inlining, source;
};

static void add_source(struct hl_output *output, const struct hl_listed_instruction *listed,
                       struct position *position)
{
    struct hl_source_frame frame = hl_listed_frame(listed, listed->own_frame);
    struct hl_buffer inlining = {0}, source = {0};
    hl_add_inlining(&inlining, listed, listed->own_frame);
    if (frame.where.file)
        hl_buffer_format(&source, "%s:%u", hl_base_name(frame.where.file), frame.where.line);
    if (listed->source)
        hl_buffer_format(&source, "  %s", listed->source);
    add_if_changed(output, "-- ", &inlining, &position->inlining);
    add_if_changed(output, "", &source, &position->source);
}

static void add_instruction(struct hl_output *output, const struct hl_listing *listing,
                            const struct hl_listed_instruction *listed)
{
    const struct hl_code_cost *cost = &listed->cost;
    struct hl_buffer text = {0}, level = {0};
    hl_buffer_repeat(&text, ' ', INDENT);
    if (cost->samples > 0) {
        hl_text_fixed(&text, cost->percent, (struct hl_number_form){2, SHARE_WIDTH});
        hl_buffer_add_char(&text, '%');
    } else {
        hl_buffer_repeat(&text, ' ', SHARE_WIDTH + 1);
    }
    bool has_remark = cost->field || cost->level;
    hl_buffer_format(&text, "  %6" PRIx64 ":  %-*s", listed->address,
                     has_remark ? INSTRUCTION_WIDTH : 0, listed->text ? listed->text : "");
    if (cost->field)
        hl_buffer_format(&text, "  %s", cost->field);
    if (cost->level)
        hl_buffer_format(&text, "  [%s]", level_text(&level, cost));
    bool is_hot = hl_percent(cost->weight, listing->cost.weight) >= HOT_PERCENT;
    if (is_hot)
        hl_text_bold(output, true);
    add_escaped(output, &text);
    if (is_hot)
        hl_text_bold(output, false);
    hl_buffer_add_char(&output->text, '\n');
    hl_buffer_free(&level);
}

static bool is_near_costly(const struct hl_listing *listing, const bool *costly, size_t index)
{
    size_t end = HL_MIN(index + SHOWN_BEFORE + 1, listing->instructions.count);
    for (size_t at = index - HL_MIN(index, SHOWN_AFTER); at < end; at++) {
        if (costly[at] && listing->instructions.items[at].cost.samples > 0)
            return true;
    }
    return false;
}

static void add_instructions(struct hl_output *output, const struct hl_listing *listing, size_t top)
{
    size_t count = listing->instructions.count, left_out = 0;
    bool *costly = calloc(count + 1, sizeof(*costly));
    output->text.failed |= !costly || !hl_mark_costliest(listing, top, costly);
    struct position position = {0};
    bool is_in_gap = false;
    hl_buffer_add_char(&output->text, '\n');
    for (size_t at = 0; costly && at < count && hl_output_drain(output); at++) {
        bool is_shown =
            top == 0 || count <= LONGEST_SHOWN_WHOLE || is_near_costly(listing, costly, at);
        if (is_shown) {
            add_source(output, &listing->instructions.items[at], &position);
            add_instruction(output, listing, &listing->instructions.items[at]);
        } else if (!is_in_gap) {
            hl_buffer_add_text(&output->text, "  ...\n");
            position.inlining.size = position.source.size = 0;
        }
        is_in_gap = !is_shown;
        left_out += !is_shown;
    }
    if (left_out > 0)
        hl_buffer_format(&output->text,
                         "  %zu of %zu instructions are left out (--full shows all)\n", left_out,
                         count);
    hl_buffer_free(&position.inlining);
    hl_buffer_free(&position.source);
    free(costly);
}

void hl_render_annotation(struct hl_output *output, const struct hl_annotation *annotation,
                          size_t top)
{
    for (size_t at = 0; at < annotation->listings.count; at++) {
        if (at > 0)
            hl_buffer_add_char(&output->text, '\n');
        add_heading(output, annotation, &annotation->listings.items[at]);
        add_lines(output, &annotation->listings.items[at]);
        add_instructions(output, &annotation->listings.items[at], top);
    }
}
