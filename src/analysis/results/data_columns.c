#include "analysis/results/data_columns.h"

#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/hardware.h"

struct hl_data_columns {
    struct hl_collector collector;
    const struct hl_grouping *touches, *cxl; /* each NULL when it does not apply */
    struct hl_map first_touches;             /* by data: the row of `touches` with most faults */
    struct hl_map cxl_samples;               /* by the key words of the report's row */
};

static const struct hl_column added[] = {
    {"bytes", NULL, HL_COLUMN_DATA_ONLY},
    {"count", "Allocations", HL_COLUMN_OPTIONAL},
    {"site_function", NULL, HL_COLUMN_DATA_ONLY},
    {"site_file", NULL, HL_COLUMN_DATA_ONLY},
    {"site_line", NULL, HL_COLUMN_DATA_ONLY},
    {"cxl_samples", "From CXL", HL_COLUMN_OPTIONAL},
    {"first_touch", "First touched by", HL_COLUMN_OPTIONAL | HL_COLUMN_ELASTIC},
    {"peak_bytes", "Bytes", HL_COLUMN_OPTIONAL},
    {"size_note", "Size", HL_COLUMN_OPTIONAL},
};
_Static_assert(HL_COUNT(added) <= HL_MOST_DATA_COLUMNS, "a row has room for them");

/* How much of a pool each of its types takes is not known. */
static const char *size_note(const struct hl_source_site *site, bool is_part_of_pool)
{
    static const char *const notes[][2] = {
        [HL_SIZE_EXACT] = {NULL, "whole pool"},
        [HL_SIZE_PEAK_IS_BOUND] = {"at most", "whole pool, at most"},
        [HL_SIZE_ESTIMATED] = {"estimated", "whole pool, estimated"},
    };
    return notes[site->accuracy][is_part_of_pool];
}

static bool touches_more(const struct hl_grouping *touches, const uint64_t *row,
                         const uint64_t *other)
{
    int order = HL_COMPARE(hl_row_sums(touches, row).weight, hl_row_sums(touches, other).weight);
    return order != 0 ? order > 0
                      : strcmp(hl_row_label(touches, row, 1), hl_row_label(touches, other, 1)) < 0;
}

static bool index_touches(struct hl_data_columns *columns)
{
    const struct hl_session *session = columns->collector.scan->session;
    for (struct hl_tally_walk walk = {&columns->touches->tally}; hl_tally_next(&walk);) {
        if (session->measures[hl_row_event(walk.row)].kind != HL_MEASURE_PAGE_FAULTS)
            continue;
        uint64_t data = hl_row_value(columns->touches, walk.row, 0).name;
        const uint64_t **best = hl_map_insert(&columns->first_touches, &data, NULL);
        if (!best)
            return false;
        if (!*best || touches_more(columns->touches, walk.row, *best))
            *best = walk.row;
    }
    return true;
}

/* The rows begin with the same words as the report's, and have one more. */
static bool index_cxl(struct hl_data_columns *columns)
{
    const struct hl_grouping *cxl = columns->cxl;
    columns->cxl_samples = hl_map_make(cxl->tally.key_words - 1, sizeof(uint64_t));
    for (struct hl_tally_walk walk = {&cxl->tally}; hl_tally_next(&walk);) {
        if (hl_row_value(cxl, walk.row, cxl->keys.count - 1).number == 0)
            continue;
        uint64_t *samples = hl_map_insert(&columns->cxl_samples, walk.row, NULL);
        if (!samples)
            return false;
        *samples = hl_row_sums(cxl, walk.row).samples;
    }
    return true;
}

static bool finish(struct hl_collector *collector)
{
    struct hl_data_columns *columns = (struct hl_data_columns *)collector;
    return (!columns->touches || index_touches(columns)) && (!columns->cxl || index_cxl(columns));
}

static void free_columns(struct hl_collector *collector)
{
    struct hl_data_columns *columns = (struct hl_data_columns *)collector;
    hl_map_free(&columns->first_touches);
    hl_map_free(&columns->cxl_samples);
}

static struct hl_key_value is_from_cxl(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return hl_key_number(hl_source_level(access->source) == HL_LEVEL_CXL);
}

const struct hl_data_columns *hl_collect_data_columns(struct hl_scan *scan, struct hl_key_list keys)
{
    static const struct hl_key cxl = {.form = HL_KEY_NUMBER, .value_of = is_from_cxl};
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_data_columns), .finish = finish, .free = free_columns};
    struct hl_data_columns *columns = hl_scan_add(scan, &ops, 0);
    if (!columns)
        return NULL;
    columns->first_touches = hl_map_make(1, sizeof(const uint64_t *));
    if (hl_session_has(scan->session, HL_MEASURE_PAGE_FAULTS))
        columns->touches = hl_collect_grouping(scan, HL_KEYS(&hl_data_key, &hl_function_key), 0);
    /* CXL memory may be near or far, so `locality` alone does not show it. */
    if (hl_key_index(&keys, &hl_locality_key) < keys.count && keys.count < HL_MOST_KEYS) {
        keys.items[keys.count++] = &cxl;
        columns->cxl = hl_collect_grouping(scan, keys, 0);
    }
    return columns;
}

void hl_data_columns_add(struct hl_table *table)
{
    for (size_t at = 0; at < HL_COUNT(added); at++)
        hl_table_add_column(table, added[at]);
}

size_t hl_data_columns_fill(const struct hl_data_columns *columns, const struct hl_grouping *report,
                            const uint64_t *row, struct hl_value *values)
{
    struct hl_key_value data = hl_row_value(report, row, hl_key_index(&report->keys, &hl_data_key));
    const struct hl_data_object *object = hl_key_identity(data)->object;
    const struct hl_source_site *site = object->kind == HL_DATA_ALLOCATION ? object->site : NULL;
    const uint64_t *cxl = hl_map_find(&columns->cxl_samples, row);
    const uint64_t *const *touch = hl_map_find(&columns->first_touches, &data.name);
    const struct hl_value filled[HL_COUNT(added)] = {
        site ? hl_unsigned(site->bytes) : HL_NULL,
        site ? hl_unsigned(site->count) : HL_NULL,
        hl_text(site ? site->frame.function : NULL),
        hl_text(site ? site->frame.where.file : NULL),
        site && site->frame.where.file ? hl_unsigned(site->frame.where.line) : HL_NULL,
        cxl ? hl_unsigned(*cxl) : HL_NULL,
        hl_text(touch ? hl_row_label(columns->touches, *touch, 1) : NULL),
        hl_unsigned_unless_zero(site ? site->peak_bytes : 0),
        hl_text(site ? size_note(site, hl_key_identity(data)->type != NULL) : NULL),
    };
    memcpy(values, filled, sizeof(filled));
    return HL_COUNT(filled);
}
