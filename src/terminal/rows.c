#include "terminal/rows.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/own_code.h"
#include "analysis/keys/value.h"
#include "print/number.h"
#include "print/text_table.h"
#include "render/report.h"

/* On a narrower screen, names need the room more than bars and lesser columns do. */
enum { WIDE_SCREEN = 110, CURSOR_WIDTH = 2, SOURCE_ROWS = 200 };

static struct hl_value key_value(const struct hl_grouping *grouping, const uint64_t *row,
                                 size_t key, struct hl_key_room *room)
{
    return hl_key_show(grouping->collector.scan->resolver, grouping->keys.items[key],
                       hl_row_value(grouping, row, key), room);
}

static bool matches(const struct hl_grouping *grouping, const uint64_t *row, const char *search)
{
    for (size_t at = 0; *search && at < grouping->keys.count; at++) {
        struct hl_key_room room;
        struct hl_value value = key_value(grouping, row, at, &room);
        if (value.kind == HL_VALUE_UNSIGNED)
            snprintf(room.text, sizeof(room.text), "%" PRIu64, value.number);
        if ((value.kind == HL_VALUE_TEXT && strcasestr(value.text, search)) ||
            (value.kind == HL_VALUE_UNSIGNED && strstr(room.text, search)))
            return true;
    }
    return !*search;
}

static double mean_latency(struct hl_sums sums)
{
    return sums.timed ? (double)sums.latency / (double)sums.timed : 0;
}

static int compare_rows(const void *left_pointer, const void *right_pointer, void *context)
{
    const struct hl_ranked_row *left = left_pointer, *right = right_pointer;
    const struct hl_path_step *step = context;
    const struct hl_grouping *grouping = step->results->ranking->grouping;
    struct hl_sums one = hl_row_sums(grouping, left->row),
                   other = hl_row_sums(grouping, right->row);
    int order = step->order == HL_BY_SAMPLES   ? HL_COMPARE(other.samples, one.samples)
                : step->order == HL_BY_LATENCY ? HL_COMPARE(mean_latency(other), mean_latency(one))
                                               : 0;
    if (order == 0)
        order = hl_key_compare(grouping->collector.scan->resolver, grouping->keys.items[0],
                               hl_row_value(grouping, left->row, 0),
                               hl_row_value(grouping, right->row, 0));
    return order != 0 ? order : HL_COMPARE(right->weight, left->weight);
}

static bool select_rows(struct hl_listed_rows *rows, const struct hl_path_step *step, size_t event)
{
    const struct hl_ranking *ranking = step->results->ranking;
    const struct hl_event_ranking *all = &ranking->events[event];
    for (size_t at = 0; at < all->rows.count; at++) {
        if (matches(ranking->grouping, all->rows.items[at].row, step->search) &&
            !hl_array_push(&rows->list, all->rows.items[at]))
            return false;
    }
    if (step->order != HL_BY_COST && rows->list.count > 1)
        qsort_r(rows->list.items, rows->list.count, sizeof(*rows->list.items), compare_rows,
                (void *)step);
    rows->left_out = rows->list.count - HL_MIN(rows->list.count, HL_MOST_LISTED_ROWS);
    rows->list.count -= rows->left_out;
    return true;
}

static struct hl_footprint footprint_of(const struct hl_view_results *results, const uint64_t *row)
{
    const struct hl_grouping *grouping = results->ranking->grouping;
    return grouping->keys.items[0] == &hl_data_key
               ? hl_footprint_of(results->footprints, hl_row_event(row),
                                 hl_key_identity(hl_row_value(grouping, row, 0)))
               : (struct hl_footprint){0};
}

static struct hl_table *new_table(const struct hl_key_list *keys, bool is_wide)
{
    const unsigned if_wide = is_wide ? 0 : HL_COLUMN_DATA_ONLY;
    const struct hl_column columns[] = {
        {"percent", "Share", HL_COLUMN_PERCENT},
        {"bar", "", if_wide},
        {"samples", "Samples"},
        {"mean", "Cycles", HL_COLUMN_OPTIONAL},
        {"footprint", "~Footprint", HL_COLUMN_OPTIONAL | HL_COLUMN_ROUGH_BYTES | if_wide},
        {"fits", "~Fits", HL_COLUMN_OPTIONAL},
        {"pattern", "~Pattern", HL_COLUMN_OPTIONAL | if_wide},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; at < keys->count; at++) {
        const struct hl_key *key = keys->items[at];
        struct hl_column column = hl_key_column(key);
        if (key == &hl_own_place_key)
            column = (struct hl_column){"source", "Source", HL_COLUMN_OPTIONAL | HL_COLUMN_ELASTIC};
        else if (key == &hl_own_line_key)
            column.heading = "Line";
        else if (key == &hl_field_key || key == &hl_symbol_offset_key)
            column.style |= HL_COLUMN_KEEPS_END;
        else if (key == &hl_dso_key && keys->count > 2)
            column.style |= if_wide;
        hl_table_add_column(table, column);
    }
    return table;
}

static const char *source_of(struct hl_source_files *sources, struct hl_key_value value)
{
    struct hl_source_line line;
    struct hl_object *binary = hl_key_source_place(value, &line);
    return binary ? hl_source_text(sources, binary, line) : NULL;
}

static void add_row(struct hl_table *table, struct hl_source_files *sources,
                    const struct hl_view_results *results, const uint64_t *row)
{
    enum { OWN_COLUMNS = 7 };
    const struct hl_grouping *grouping = results->ranking->grouping;
    struct hl_sums sums = hl_row_sums(grouping, row);
    struct hl_footprint footprint = footprint_of(results, row);
    double percent =
        hl_percent(sums.weight, results->scan->totals.events[hl_row_event(row)].weight);
    struct hl_buffer bar = {0};
    struct hl_key_room rooms[HL_MOST_KEYS];
    struct hl_value values[OWN_COLUMNS + HL_MOST_KEYS] = {
        hl_real(percent),
        hl_text(hl_draw_bar(&bar, percent)),
        hl_unsigned(sums.samples),
        hl_unsigned_unless_zero((uint64_t)(mean_latency(sums) + 0.5)),
        hl_unsigned_unless_zero(footprint.bytes),
        hl_text(hl_fit_name(footprint.fits)),
        hl_text(hl_pattern_name(footprint.pattern)),
    };
    for (size_t at = 0; at < grouping->keys.count; at++) {
        if (grouping->keys.items[at] != &hl_own_place_key)
            values[OWN_COLUMNS + at] = key_value(grouping, row, at, &rooms[at]);
        else if (sources)
            values[OWN_COLUMNS + at] = hl_text(source_of(sources, hl_row_value(grouping, row, at)));
    }
    hl_table_add_row(table, values, OWN_COLUMNS + grouping->keys.count);
    hl_buffer_free(&bar);
}

bool hl_list_rows(struct hl_listed_rows *rows, const struct hl_path_step *step, size_t event,
                  size_t width)
{
    struct hl_view_results *results = step->results;
    struct hl_output *output = hl_lines_begin(&rows->lines, width);
    rows->list.count = rows->left_out = 0;
    if (!results->ranking || event >= results->scan->totals.event_count)
        return true;
    if (!select_rows(rows, step, event))
        return false;
    rows->sources.warnings = &results->warnings;
    struct hl_table *table = new_table(&results->ranking->grouping->keys, width >= WIDE_SCREEN);
    for (size_t at = 0; at < rows->list.count; at++)
        add_row(table, at < SOURCE_ROWS ? &rows->sources : NULL, results, rows->list.items[at].row);
    bool is_whole = table && !table->failed;
    if (is_whole)
        hl_text_rows(output, table, 0, CURSOR_WIDTH);
    hl_table_free(table);
    return is_whole && hl_lines_end(&rows->lines, false);
}

static void describe_footprint(struct hl_buffer *out, struct hl_footprint footprint)
{
    if (footprint.bytes) {
        hl_buffer_add_text(out, "; uses ~");
        hl_text_rough_bytes(out, footprint.bytes);
    }
    if (footprint.pattern)
        hl_buffer_format(out, "; ~%s", hl_pattern_name(footprint.pattern));
    if (footprint.note)
        hl_buffer_format(out, "; %s", footprint.note);
}

void hl_add_row_detail(struct hl_buffer *out, struct hl_listed_rows *rows,
                       const struct hl_path_step *step, const uint64_t *row)
{
    const struct hl_grouping *grouping = step->results->ranking->grouping;
    for (size_t at = 0; at < grouping->keys.count; at++) {
        const struct hl_key *key = grouping->keys.items[at];
        const char *label = hl_row_label(grouping, row, at);
        uint64_t address = hl_row_value(grouping, row, at).number;
        if (label)
            hl_buffer_format(out, "%s%s",
                             out->size == 0       ? ""
                             : key == &hl_dso_key ? " in "
                                                  : ", ",
                             label);
        if (key == &hl_distinct_function_key && address)
            hl_buffer_format(out, "@0x%" PRIx64, address);
        const char *source = key == &hl_own_place_key
                                 ? source_of(&rows->sources, hl_row_value(grouping, row, at))
                                 : NULL;
        if (source)
            hl_buffer_format(out, ": %s", source);
    }
    describe_footprint(out, footprint_of(step->results, row));
}

uint64_t hl_row_hash(const struct hl_path_step *step, const uint64_t *row)
{
    const struct hl_grouping *grouping = step->results->ranking->grouping;
    uint64_t hash = 0;
    for (size_t at = 0; at < hl_views[step->view].selecting; at++) {
        const char *label = hl_row_label(grouping, row, at);
        hash = hl_hash_mix(hash, label ? hl_hash_bytes(label, strlen(label)) : 0);
        hash = hl_hash_mix(hash, hl_row_value(grouping, row, at).number);
    }
    return hash;
}

void hl_listed_rows_free(struct hl_listed_rows *rows)
{
    hl_array_free(&rows->list);
    hl_lines_free(&rows->lines);
    hl_source_files_free(&rows->sources);
    *rows = (struct hl_listed_rows){0};
}
