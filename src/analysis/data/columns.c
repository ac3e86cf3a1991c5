#include "analysis/data/columns.h"

#include <string.h>

#include "analysis/key_values.h"

static size_t index_of(const struct hl_key_list *keys, const char *name)
{
    size_t at = 0;
    while (at < keys->count && keys->items[at] != hl_key_named(name))
        at++;
    return at;
}

static struct hl_key_value is_from_cxl(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return hl_key_number(hl_source_level(access->source) == HL_LEVEL_CXL);
}

size_t hl_data_columns_prepare(struct hl_data_columns *columns, const struct hl_session *session,
                               const struct hl_key_list *keys, struct hl_grouping *groupings)
{
    static const struct hl_key cxl = {.form = HL_KEY_NUMBER, .value_of = is_from_cxl};
    *columns = (struct hl_data_columns){session, index_of(keys, "data"),
                                        .first_touches = hl_map_make(1, sizeof(const uint64_t *))};
    size_t count = 0;
    if (columns->data_key == keys->count)
        return 0;
    if (hl_session_has(session, HL_MEASURE_PAGE_FAULTS)) {
        columns->touches = &groupings[count++];
        *columns->touches =
            (struct hl_grouping){{{hl_key_named("data"), &hl_function_key}, 2}, HL_SUM_WEIGHT};
    }
    /* CXL memory may be near or far, so `locality` alone does not show it. */
    if (index_of(keys, "locality") < keys->count && keys->count < HL_MOST_KEYS) {
        columns->cxl = &groupings[count++];
        *columns->cxl = (struct hl_grouping){*keys, HL_SUM_WEIGHT};
        columns->cxl->keys.items[columns->cxl->keys.count++] = &cxl;
    }
    return count;
}

static bool touches_more(const struct hl_grouping *touches, const uint64_t *row,
                         const uint64_t *other)
{
    int order = HL_COMPARE(hl_row_sum(touches, row, HL_SUM_WEIGHT),
                           hl_row_sum(touches, other, HL_SUM_WEIGHT));
    return order != 0 ? order > 0
                      : hl_key_compare(&hl_function_key, hl_row_value(touches, row, 1),
                                       hl_row_value(touches, other, 1)) < 0;
}

static bool index_touches(struct hl_data_columns *columns)
{
    for (struct hl_tally_walk walk = {&columns->touches->tally}; hl_tally_next(&walk);) {
        if (columns->session->measures[hl_row_event(walk.row)].kind != HL_MEASURE_PAGE_FAULTS)
            continue;
        const uint64_t **best =
            hl_map_insert(&columns->first_touches,
                          &(uint64_t){hl_row_value(columns->touches, walk.row, 0).label}, NULL);
        if (!best)
            return false;
        if (!*best || touches_more(columns->touches, walk.row, *best))
            *best = walk.row;
    }
    return true;
}

static bool index_cxl(struct hl_data_columns *columns, const struct hl_grouping *report)
{
    columns->cxl_samples = hl_map_make(report->tally.key_words, sizeof(uint64_t));
    for (struct hl_tally_walk walk = {&columns->cxl->tally}; hl_tally_next(&walk);) {
        if (hl_row_value(columns->cxl, walk.row, report->keys.count).number == 0)
            continue;
        /* Its rows begin with the same words as the report's. */
        uint64_t *samples = hl_map_insert(&columns->cxl_samples, walk.row, NULL);
        if (!samples)
            return false;
        *samples = hl_row_sum(columns->cxl, walk.row, HL_SUM_SAMPLES);
    }
    return true;
}

bool hl_data_columns_add(struct hl_data_columns *columns, const struct hl_grouping *report,
                         struct hl_table *table)
{
    static const struct hl_column added[HL_MOST_DATA_COLUMNS] = {
        {"bytes", "Bytes", HL_COLUMN_OPTIONAL},
        {"count", "Allocations", HL_COLUMN_OPTIONAL},
        {"site_function", NULL, HL_COLUMN_DATA_ONLY},
        {"site_file", NULL, HL_COLUMN_DATA_ONLY},
        {"site_line", NULL, HL_COLUMN_DATA_ONLY},
        {"cxl_samples", "From CXL", HL_COLUMN_OPTIONAL},
        {"first_touch", "First touched by", HL_COLUMN_OPTIONAL | HL_COLUMN_ELASTIC},
    };
    for (size_t at = 0; columns->data_key < report->keys.count && at < HL_COUNT(added); at++)
        hl_table_add_column(table, added[at]);
    return (!columns->touches || index_touches(columns)) &&
           (!columns->cxl || index_cxl(columns, report));
}

size_t hl_data_columns_fill(const struct hl_data_columns *columns, const struct hl_grouping *report,
                            const uint64_t *row, struct hl_value *values)
{
    if (columns->data_key == report->keys.count)
        return 0;
    struct hl_key_value data = hl_row_value(report, row, columns->data_key);
    const struct hl_site_name *site = hl_site_with_label(columns->session, hl_key_text(data));
    const uint64_t *cxl = columns->cxl ? hl_map_find(&columns->cxl_samples, row) : NULL;
    const uint64_t *const *touch = hl_map_find(&columns->first_touches, &data.label);
    const struct hl_value filled[HL_MOST_DATA_COLUMNS] = {
        site ? hl_unsigned(site->bytes) : HL_NULL,
        site ? hl_unsigned(site->count) : HL_NULL,
        hl_text(site ? site->place.function : NULL),
        hl_text(site ? site->place.where.file : NULL),
        site && site->place.where.file ? hl_unsigned(site->place.where.line) : HL_NULL,
        cxl ? hl_unsigned(*cxl) : HL_NULL,
        hl_text(touch ? hl_key_text(hl_row_value(columns->touches, *touch, 1)) : NULL),
    };
    memcpy(values, filled, sizeof(filled));
    return HL_COUNT(filled);
}

void hl_data_columns_free(struct hl_data_columns *columns)
{
    hl_map_free(&columns->first_touches);
    hl_map_free(&columns->cxl_samples);
}
