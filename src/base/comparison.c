#include "base/comparison.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ABSOLUTE_COLUMNS = 6 };

static bool is_within(double change, double standard_error)
{
    return change == 0 || fabs(change) <= HL_STANDARD_ERRORS_OF_NOISE * standard_error;
}

bool hl_is_noise(const struct hl_compared *row)
{
    return is_within(row->change, row->standard_error);
}

bool hl_is_absolute_noise(const struct hl_absolute_costs *costs)
{
    return is_within(costs->after - costs->before, costs->standard_error);
}

static bool sorts_as_noise(const struct hl_compared *row)
{
    return row->absolute.is_time ? hl_is_absolute_noise(&row->absolute) : hl_is_noise(row);
}

static double size_of(const struct hl_compared *row)
{
    if (row->absolute.is_time)
        return fabs(row->absolute.after - row->absolute.before);
    return isnan(row->change) ? -1 : fabs(row->change);
}

static int compare_texts(const char *one, const char *other)
{
    return strcmp(one ? one : "", other ? other : "");
}

static int compare_rows(const void *left, const void *right)
{
    const struct hl_compared *one = left, *other = right;
    int order = compare_texts(one->event, other->event);
    if (order == 0)
        order = HL_COMPARE(sorts_as_noise(one), sorts_as_noise(other));
    if (order == 0)
        order = HL_COMPARE(size_of(other), size_of(one));
    if (order == 0)
        order = compare_texts(one->kind, other->kind);
    return order != 0 ? order : compare_texts(one->name, other->name);
}

static void add_row(struct hl_table *table, const struct hl_compared *row)
{
    bool is_known = !isnan(row->change) && (!isnan(row->standard_error) || row->change == 0);
    const struct hl_absolute_costs *absolute = &row->absolute;
    const struct hl_value values[] = {
        hl_text(row->event),
        hl_real(row->before),
        hl_real(row->after),
        hl_text(row->unit),
        hl_real(row->change),
        hl_real(HL_STANDARD_ERRORS_OF_NOISE * row->standard_error),
        is_known ? hl_boolean(hl_is_noise(row)) : HL_NULL,
        hl_text(row->kind),
        hl_text(row->name),
        hl_text(row->note                      ? row->note
                : is_known && hl_is_noise(row) ? "within noise"
                                               : NULL),
        hl_real(absolute->before),
        hl_real(absolute->after),
        hl_text(absolute->unit),
        hl_real(absolute->after - absolute->before),
        hl_real(HL_STANDARD_ERRORS_OF_NOISE * absolute->standard_error),
        hl_boolean(hl_is_absolute_noise(absolute)),
    };
    hl_table_add_row(table, values, HL_COUNT(values) - (absolute->unit ? 0 : ABSOLUTE_COLUMNS));
}

struct hl_table *hl_comparison_table(struct hl_comparison *rows, const char *change_heading,
                                     size_t top, double *largest_change)
{
    const struct hl_column columns[] = {
        {"event", NULL, HL_COLUMN_GROUP | HL_COLUMN_DATA_ONLY},
        {"before", "Before"},
        {"after", "After"},
        {"unit", "", HL_COLUMN_OPTIONAL},
        {"change", change_heading},
        {"noise", "Noise", HL_COLUMN_OPTIONAL},
        {"within_noise", NULL, HL_COLUMN_DATA_ONLY},
        {"kind", "Kind"},
        {"name", "Name", HL_COLUMN_ELASTIC},
        {"note", "Note", HL_COLUMN_OPTIONAL},
        {"absolute_before", NULL, HL_COLUMN_DATA_ONLY},
        {"absolute_after", NULL, HL_COLUMN_DATA_ONLY},
        {"absolute_unit", NULL, HL_COLUMN_DATA_ONLY},
        {"absolute_change", NULL, HL_COLUMN_DATA_ONLY},
        {"absolute_noise", NULL, HL_COLUMN_DATA_ONLY},
        {"absolute_within_noise", NULL, HL_COLUMN_DATA_ONLY},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    hl_array_sort(rows, compare_rows);
    double largest = 0;
    for (size_t at = 0, in_event = 0; at < rows->count; at++, in_event++) {
        const struct hl_compared *row = &rows->items[at];
        if (at > 0 && compare_texts(row->event, row[-1].event) != 0)
            in_event = 0;
        if (top == 0 || in_event < top)
            add_row(table, row);
        if (row->can_fail_gate && !hl_is_noise(row))
            largest = fmax(largest, row->fails_either_way ? fabs(row->change) : row->change);
    }
    *largest_change = fmin(largest, DBL_MAX);
    hl_table_add_fact(table, (struct hl_column){"largest_change", NULL, HL_COLUMN_DATA_ONLY},
                      hl_real(*largest_change));
    return table;
}
