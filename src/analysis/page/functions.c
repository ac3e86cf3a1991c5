#include "analysis/page/functions.h"

#include "analysis/keys/data.h"
#include "analysis/page/listing.h"
#include "analysis/page/parts.h"
#include "base/text.h"
#include "symbols/source.h"

/* The first two are shared out among the events. Detailed functions get many rows and a listing. */
enum { FUNCTIONS = 8000, DETAILED_FUNCTIONS = 40, MANY_ROWS = 30, FEW_ROWS = 2 };

struct maker {
    const struct hl_page_results *results;
    size_t event;
    uint64_t whole;
    bool has_data;
    struct hl_table *data, *callers;
    size_t data_total, caller_total;
};

/* Both return how many rows there are in full. */
static size_t add_data(struct maker *maker, const struct hl_sampled_function *function, size_t rank,
                       size_t most_rows)
{
    const struct hl_page_results *results = maker->results;
    if (!maker->has_data)
        return 0;
    struct hl_step_list steps =
        hl_steps_from(results->steps, HL_DATA_OF_CODE, maker->event, function);
    for (size_t at = 0; at < HL_MIN(steps.count, most_rows); at++) {
        const struct hl_step *step = &steps.items[at];
        hl_table_add(
            maker->data, HL_PAGE_COST(*step, maker->whole), hl_unsigned(rank),
            hl_object_rank(results, maker->event, step->data),
            hl_text(hl_key_label(results->scan->resolver, &hl_data_key, hl_key_name(step->data))));
    }
    maker->data_total += steps.count;
    return steps.count;
}

static size_t add_callers(struct maker *maker, const struct hl_sampled_function *function,
                          size_t rank, size_t most_rows)
{
    struct hl_step_list steps =
        hl_steps_from(maker->results->steps, HL_CALLERS_OF_CODE, maker->event, function);
    for (size_t at = 0; at < HL_MIN(steps.count, most_rows); at++)
        hl_table_add(maker->callers, HL_PAGE_COST(steps.items[at], maker->whole), hl_unsigned(rank),
                     hl_text(steps.items[at].callers));
    maker->caller_total += steps.count;
    return steps.count;
}

/* Where it starts, which tells statics and overloads of one name apart. */
static struct hl_source_line start_of(const struct hl_sampled_function *function)
{
    struct hl_source_frame outermost = {0};
    if (function->symbol)
        hl_object_frames(function->binary, function->range.start, &outermost, 1);
    return outermost.where;
}

static void add_function(struct maker *maker, struct hl_table *table,
                         const struct hl_sampled_function *function, size_t rank, size_t most_rows)
{
    struct hl_sums sums = {function->samples, function->weight};
    for (size_t at = 0; at < function->row_count; at++) {
        if (!hl_row_adds_up(maker->results->steps->functions, &function->rows[at]))
            continue;
        sums.timed += function->rows[at].timed;
        sums.latency += function->rows[at].latency;
    }
    size_t data = add_data(maker, function, rank, most_rows),
           callers = add_callers(maker, function, rank, most_rows);
    struct hl_source_line start = start_of(function);
    hl_table_add(table, HL_PAGE_COST(sums, maker->whole), hl_unsigned(rank),
                 hl_text(function->name), hl_text(function->dso),
                 hl_text(start.file ? hl_base_name(start.file) : NULL),
                 hl_unsigned_unless_zero(start.line), hl_unsigned(data), hl_unsigned(callers));
}

/* Whether the function has the costliest line of one of the costliest objects. */
static bool is_led_to(const struct maker *maker, const struct hl_sampled_function *function)
{
    enum { LEADING_OBJECTS = 8 };
    const struct hl_page_results *results = maker->results;
    size_t count = HL_MIN(hl_object_count(results, maker->event), LEADING_OBJECTS);
    for (size_t rank = 0; rank < count; rank++) {
        struct hl_step_list lines = hl_steps_from(results->steps, HL_LINES_OF_DATA, maker->event,
                                                  hl_object_at(results, maker->event, rank));
        if (lines.count > 0 && lines.items->function == function)
            return true;
    }
    return false;
}

struct hl_table *hl_functions_table(const struct hl_page_results *results, size_t event,
                                    struct hl_source_files *source)
{
    static const struct hl_column columns[] = {
        HL_PAGE_COST_COLUMNS, {"id"},          {"name"}, {"dso"}, {"file"}, {"line"},
        {"data_count"},       {"caller_count"}};
    static const struct hl_column data_columns[] = {
        HL_PAGE_COST_COLUMNS, {"function"}, {"object"}, {"name"}};
    static const struct hl_column caller_columns[] = {
        HL_PAGE_COST_COLUMNS, {"function"}, {"callers"}};
    static const struct hl_column listing_columns[] = {{"function"}, {"instructions"}};
    struct maker maker = {results,
                          event,
                          results->scan->totals.events[event].weight,
                          hl_object_count(results, event) > 0,
                          hl_table_new(data_columns, HL_COUNT(data_columns)),
                          hl_table_new(caller_columns, HL_COUNT(caller_columns))};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns)),
                    *listings = hl_table_new(listing_columns, HL_COUNT(listing_columns));
    size_t count, shown = hl_rows_for_event(results, FUNCTIONS),
                  detailed = hl_rows_for_event(results, DETAILED_FUNCTIONS);
    const struct hl_sampled_function *functions = hl_event_functions(results->steps, event, &count);
    uint64_t unmapped = maker.whole;
    for (size_t rank = 0; rank < count; rank++) {
        const struct hl_sampled_function *function = &functions[rank];
        unmapped -= function->weight;
        if (rank >= shown)
            continue;
        bool is_detailed = rank < detailed || is_led_to(&maker, function);
        add_function(&maker, table, function, rank, is_detailed ? MANY_ROWS : FEW_ROWS);
        if (is_detailed)
            hl_table_add(listings, hl_unsigned(rank),
                         hl_detail(hl_listing_table(results->steps->functions, function, source)));
    }
    hl_page_add(table, "data", hl_detail(hl_page_list(maker.data, maker.data_total)));
    hl_page_add(table, "callers", hl_detail(hl_page_list(maker.callers, maker.caller_total)));
    hl_page_add(table, "listings", hl_detail(hl_page_list(listings, count)));
    hl_page_add(table, "unmapped_percent", hl_real(hl_percent(unmapped, maker.whole)));
    return hl_page_list(table, count);
}
