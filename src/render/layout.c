#include "render/layout.h"

#include <inttypes.h>

#include "base/text.h"
#include "print/escape.h"
#include "print/text_table.h"

enum { INDENT = 2 };

static void add_paragraph(struct hl_output *output, struct hl_buffer *text)
{
    hl_text_paragraph(output, hl_buffer_string(text), INDENT);
    output->text.failed |= text->failed;
    text->size = 0;
}

static void add_field_name(struct hl_buffer *out, const struct hl_layout_row *row)
{
    const struct hl_member *member = row->member;
    hl_buffer_repeat(out, ' ', (size_t)INDENT * row->depth);
    if (!member)
        hl_buffer_add_text(out, "(hole)");
    else if (row->kind == HL_LAYOUT_GROUP)
        hl_buffer_add_text(out, member->role == HL_MEMBER_BASE ? "(base)" : "(unnamed)");
    else
        hl_buffer_add_text(out, row->name);
    if (member && member->bits)
        hl_buffer_format(out, ":%" PRIu32 " from bit %" PRIu32, member->bits, member->first_bit);
}

static const char *use_of(const struct hl_layout_row *row)
{
    if (row->is_read && row->is_written)
        return "read, write";
    if (row->is_used)
        return row->is_read ? "read" : row->is_written ? "write" : "used";
    return row->percent > 0 ? "no" : "";
}

static void add_row(struct hl_table *table, const struct hl_layout_row *row, bool has_order,
                    bool has_threads)
{
    struct hl_buffer name = {0};
    add_field_name(&name, row);
    const struct hl_value blank = hl_text("");
    struct hl_value new_offset = row->member ? hl_unsigned(row->new_offset) : blank;
    struct hl_value readers = row->readers ? hl_unsigned(row->readers) : blank;
    struct hl_value writers = row->writers ? hl_unsigned(row->writers) : blank;
    hl_table_add(table, hl_unsigned(row->offset), hl_unsigned(row->size),
                 hl_text(hl_buffer_string(&name)),
                 hl_text(row->member ? row->member->type->name : ""),
                 row->percent > 0 ? hl_real(row->percent) : blank, hl_text(use_of(row)),
                 has_threads ? readers : HL_NULL, has_threads ? writers : HL_NULL,
                 has_order ? new_offset : HL_NULL);
    if (table)
        table->failed |= name.failed;
    hl_buffer_free(&name);
}

static void add_boundary(struct hl_table *table, uint64_t offset, uint64_t line, bool has_order,
                         bool has_threads)
{
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "--- line %" PRIu64 " ---", line);
    const struct hl_value blank = hl_text("");
    hl_table_add(table, hl_unsigned(offset), blank, hl_text(hl_buffer_string(&text)), blank, blank,
                 blank, has_threads ? blank : HL_NULL, has_threads ? blank : HL_NULL,
                 has_order ? blank : HL_NULL);
    hl_buffer_free(&text);
}

static void add_rows(struct hl_output *output, const struct hl_type_layout *layout,
                     uint32_t line_size)
{
    static const struct hl_column columns[] = {
        {"offset", "Offset", HL_COLUMN_PLAIN},
        {"size", "Size", HL_COLUMN_PLAIN},
        {"field", "Field"},
        {"type", "Type", HL_COLUMN_ELASTIC},
        {"percent", "Share", HL_COLUMN_PERCENT},
        {"use", "Hot code"},
        {"readers", "Readers", HL_COLUMN_OPTIONAL},
        {"writers", "Writers", HL_COLUMN_OPTIONAL},
        {"new_offset", "New offset", HL_COLUMN_OPTIONAL | HL_COLUMN_PLAIN},
    };
    bool has_order = false, has_threads = layout->threads > 1;
    for (const struct hl_layout_row *row = layout->rows; row < layout->rows + layout->row_count;
         row++) {
        has_order |= row->member && row->new_offset != row->offset;
    }
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    uint64_t line = 0;
    for (const struct hl_layout_row *row = layout->rows; row < layout->rows + layout->row_count;
         row++) {
        if ((layout->first_start + row->offset) / line_size > line) {
            line = (layout->first_start + row->offset) / line_size;
            add_boundary(table, line * line_size - layout->first_start, line, has_order,
                         has_threads);
        }
        add_row(table, row, has_order, has_threads);
    }
    if (table && !table->failed)
        hl_text_rows(output, table, 0, INDENT);
    else
        output->text.failed = true;
    hl_table_free(table);
}

static void add_starts(struct hl_buffer *text, const struct hl_type_layout *layout,
                       uint32_t line_size)
{
    if (!layout->knows_starts)
        hl_buffer_add_text(text, "No address shows where objects start; lines are drawn from 0.");
    else if (layout->start_step == line_size)
        hl_buffer_format(text, "Objects start at byte %" PRIu32 " of a line.", layout->first_start);
    else if (layout->start_step == 1)
        hl_buffer_add_text(text, "Objects start at any byte of a line; lines are drawn from 0.");
    else
        hl_buffer_format(text,
                         "Objects start at byte %" PRIu32 " of a line, as drawn, and every %" PRIu32
                         " bytes after it.",
                         layout->first_start, layout->start_step);
}

static void add_declaration(struct hl_output *output, const char *declaration,
                            struct hl_buffer *text)
{
    struct hl_span rest = hl_span_of(declaration), line;
    while (hl_span_split(&rest, '\n', &line) && line.length > 0) {
        hl_buffer_add(text, line.text, line.length);
        hl_escape_terminal(&output->text, hl_buffer_string(text));
        hl_buffer_add_char(&output->text, '\n');
        text->size = 0;
    }
}

static void add_advice(struct hl_output *output, const struct hl_layout_advice *advice,
                       struct hl_buffer *text)
{
    hl_text_paragraph(output, advice->text, INDENT);
    hl_buffer_format(
        text, "Lines for each visit, estimated: %.3g before, %.3g after. Size: %" PRIu64 " bytes.",
        advice->lines_before, advice->lines_after, advice->size);
    add_paragraph(output, text);
    hl_buffer_add_char(&output->text, '\n');
    add_declaration(output, advice->declaration, text);
    hl_buffer_add_char(&output->text, '\n');
}

static void add_type(struct hl_output *output, const struct hl_type_layout *layout,
                     uint32_t line_size, struct hl_buffer *text)
{
    hl_buffer_format(text, "%s: %" PRIu64 " bytes, aligned to %" PRIu32 ", ", layout->type->name,
                     layout->type->size, layout->type->alignment);
    hl_text_value(text, hl_real(layout->percent), HL_COLUMN_PERCENT);
    hl_buffer_add_text(text, " of the cost");
    hl_text_heading(output, hl_buffer_string(text), 0);
    text->size = 0;
    add_starts(text, layout, line_size);
    add_paragraph(output, text);
    hl_buffer_add_char(&output->text, '\n');
    add_rows(output, layout, line_size);
    hl_buffer_add_char(&output->text, '\n');
    for (size_t at = 0; at < layout->advice_count; at++)
        add_advice(output, &layout->advice[at], text);
    hl_text_paragraph(output, layout->caution ? layout->caution : layout->finding, INDENT);
}

void hl_render_layouts(struct hl_output *output, const struct hl_layouts *layouts)
{
    struct hl_buffer text = {0};
    if (layouts->types.count == 0)
        hl_buffer_add_text(&output->text, "No type to draw.\n");
    for (size_t at = 0; at < layouts->types.count && hl_output_drain(output); at++) {
        hl_buffer_add_text(&output->text, at > 0 ? "\n" : "");
        add_type(output, &layouts->types.items[at], layouts->line_size, &text);
    }
    if (layouts->left_out > 0)
        hl_buffer_format(&output->text, "\n... and %zu more (--top N shows N types)\n",
                         layouts->left_out);
    hl_buffer_free(&text);
}
