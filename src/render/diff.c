#include "render/diff.h"

#include <math.h>

#include "print/number.h"
#include "print/text_table.h"

enum { INDENT = 2, FEW_MILLISECONDS = 100 };

static bool has_fraction(const struct hl_absolute_costs *total)
{
    return total->is_time && fmax(total->before, total->after) < FEW_MILLISECONDS;
}

/* With as many decimals as suit the total. */
static struct hl_value amount(double value, const struct hl_absolute_costs *total)
{
    if (!total->unit)
        return HL_NULL;
    return has_fraction(total) || fabs(value) >= (double)INT64_MAX ? hl_real(value)
                                                                   : hl_signed(llround(value));
}

static void add_amount(struct hl_buffer *text, const char *before, double value,
                       const struct hl_absolute_costs *total)
{
    hl_buffer_add_text(text, before);
    hl_text_fixed(text, value, (struct hl_number_form){has_fraction(total) ? 2 : 0, 0, true});
}

static void add_total(struct hl_output *output, const struct hl_absolute_costs *total)
{
    struct hl_buffer text = {0};
    double change = total->after - total->before;
    add_amount(&text,
               total->is_time ? "CPU time, estimated: " : "In all, estimated: ", total->before,
               total);
    hl_buffer_format(&text, " %s before", total->unit);
    add_amount(&text, " and ", total->after, total);
    add_amount(&text, " after, which is ", fabs(change), total);
    add_amount(&text, " ± ", HL_STANDARD_ERRORS_OF_NOISE * total->standard_error, total);
    hl_buffer_format(&text, " %s (%+.0f%%%s). ± is three standard errors of sampling.",
                     change > 0 ? "more" : "less", 100 * change / total->before,
                     hl_is_absolute_noise(total) ? ", within noise" : "");
    hl_text_paragraph(output, hl_buffer_string(&text), INDENT);
    hl_buffer_add_char(&output->text, '\n');
    output->text.failed |= text.failed;
    hl_buffer_free(&text);
}

static void add_rows(struct hl_output *output, const struct hl_compared *rows, size_t count,
                     const struct hl_absolute_costs *total, size_t top)
{
    const struct hl_column columns[] = {
        {"absolute_before", total->is_time ? "Before, ms" : "Before", HL_COLUMN_OPTIONAL},
        {"absolute_after", "After", HL_COLUMN_OPTIONAL},
        {"absolute_change", "Change", HL_COLUMN_OPTIONAL},
        {"absolute_noise", "±", HL_COLUMN_OPTIONAL},
        {"before", "Share before", HL_COLUMN_PERCENT},
        {"after", "After", HL_COLUMN_PERCENT},
        {"kind", "Kind"},
        {"name", "Name", HL_COLUMN_ELASTIC},
        {"note", "Note", HL_COLUMN_OPTIONAL},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (const struct hl_compared *row = rows; row < rows + count; row++) {
        const struct hl_absolute_costs *costs = &row->absolute;
        const char *noise = !hl_is_noise(row) ? NULL
                            : costs->unit && !hl_is_absolute_noise(costs)
                                ? "its share is within noise"
                                : "within noise";
        hl_table_add(table, amount(costs->before, total), amount(costs->after, total),
                     amount(costs->after - costs->before, total),
                     amount(HL_STANDARD_ERRORS_OF_NOISE * costs->standard_error, total),
                     hl_real(row->before), hl_real(row->after), hl_text(row->kind),
                     hl_text(row->name), hl_text(row->note ? row->note : noise));
    }
    if (table && !table->failed)
        hl_text_rows(output, table, top, INDENT);
    else
        output->text.failed = true;
    hl_table_free(table);
}

void hl_render_diff(struct hl_output *output, const struct hl_diff *diff, size_t top)
{
    const struct hl_compared *rows = diff->rows.items;
    for (size_t at = 0; at < diff->totals.count; at++) {
        const struct hl_compared *total = &diff->totals.items[at];
        size_t first =
            hl_partition_point(i, diff->rows.count, strcmp(rows[i].event, total->event) < 0);
        size_t end =
            hl_partition_point(i, diff->rows.count, strcmp(rows[i].event, total->event) <= 0);
        if (at > 0)
            hl_buffer_add_char(&output->text, '\n');
        hl_text_heading(output, total->event, 0);
        if (total->absolute.unit)
            add_total(output, &total->absolute);
        add_rows(output, rows + first, end - first, &total->absolute, top);
    }
}
