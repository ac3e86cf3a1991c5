#include "analysis/page/page.h"

#include "analysis/footprint/caches.h"
#include "analysis/page/flame.h"
#include "analysis/page/functions.h"
#include "analysis/page/layouts.h"
#include "analysis/page/levels.h"
#include "analysis/page/objects.h"
#include "analysis/page/parts.h"
#include "analysis/scan/summary.h"
#include "analysis/sharing/table.h"

enum { FLAME_NODES = 4000 }; /* shared out among the events */

static bool finish(struct hl_collector *collector)
{
    struct hl_page *page = (struct hl_page *)collector;
    return hl_find_findings(&page->findings, &page->judged);
}

static void free_page(struct hl_collector *collector)
{
    hl_array_free(&((struct hl_page *)collector)->findings);
}

const struct hl_page *hl_collect_page(struct hl_scan *scan, const struct hl_page_options *options)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_page), .finish = finish, .free = free_page};
    struct hl_page *page = hl_scan_add(scan, &ops, 0);
    if (page) {
        page->options = *options;
        struct hl_scan *scaled = hl_scaled_scan(scan);
        page->results =
            hl_collect_page_results(scan, HL_PAGE_TABLES | (scaled ? 0 : HL_PAGE_FINDINGS));
        page->judged = scaled ? hl_collect_page_results(scaled, HL_PAGE_FINDINGS) : page->results;
    }
    return page;
}

/* The parts of the cost. `verdict` may be NULL. */
static struct hl_table *verdict_table(const struct hl_cost_verdict *verdict)
{
    static const struct hl_column columns[] = {{"part"}, {"percent"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    if (!verdict)
        return table;
    const struct {
        const char *name;
        double percent;
    } parts[] = {
        {"memory", verdict->memory},       {"contended", verdict->contended},
        {"faults", verdict->page_faults},  {"cached", verdict->cached},
        {"computing", verdict->computing}, {"kernel", verdict->kernel},
        {"tracker", verdict->tracker},     {"unknown", verdict->unknown},
    };
    for (size_t at = 0; at < HL_COUNT(parts); at++) {
        if (parts[at].percent > 0)
            hl_table_add(table, hl_text(parts[at].name), hl_real(parts[at].percent));
    }
    hl_page_add(table, "estimated", hl_boolean(verdict->is_estimate));
    return table;
}

static struct hl_table *advice_table(const struct hl_page *page, size_t event)
{
    const struct hl_page_results *results = &page->judged;
    static const struct hl_column columns[] = {
        {"kind"}, {"name"}, {"object"}, {"percent"}, {"sentence"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; results->advice->event == event && at < results->advice->items.count;
         at++) {
        const struct hl_advice_item *item = &results->advice->items.items[at];
        hl_table_add(table, hl_text(item->kind), hl_text(item->data),
                     hl_object_rank(&page->results, event, item->identity), hl_real(item->percent),
                     hl_text(item->text));
    }
    return table;
}

static struct hl_value node_of(const struct hl_grouping *grouping, const uint64_t *row, size_t key)
{
    uint64_t node = hl_row_value(grouping, row, key).number;
    return node == HL_NO_NUMBER ? HL_NULL : hl_unsigned(node);
}

/* `nodes` may be NULL. */
static struct hl_table *nodes_table(const struct hl_ranking *nodes, size_t event)
{
    static const struct hl_column columns[] = {{"node"}, {"data_node"}, {"percent"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    size_t count = nodes ? nodes->events[event].rows.count : 0;
    for (size_t at = 0; at < count; at++) {
        const struct hl_ranked_row *row = &nodes->events[event].rows.items[at];
        hl_table_add(
            table, node_of(nodes->grouping, row->row, 0), node_of(nodes->grouping, row->row, 1),
            hl_real(hl_percent(row->weight, nodes->collector.scan->totals.events[event].weight)));
    }
    return hl_page_list(table, count);
}

static struct hl_table *caches_table(const struct hl_session *session)
{
    static const struct hl_column columns[] = {{"name"}, {"bytes"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    struct hl_cache_sizes caches = hl_cache_sizes_of(session, HL_NO_CPU);
    for (unsigned level = 0; level < caches.count; level++)
        hl_table_add(table, hl_text(hl_fit_name((enum hl_fit)(HL_FITS_L1 + level))),
                     hl_unsigned(caches.bytes[level]));
    return table;
}

/* Whether a sample lies after the instruction that caused it, and nothing corrects that. */
static bool is_skidded(const struct hl_measure *measure)
{
    return !measure->source->ip_accuracy && measure->kind != HL_MEASURE_PAGE_FAULTS &&
           measure->ip_accuracy != HL_IP_EXACT;
}

static const struct hl_column event_columns[] = {
    {"name"},     {"cost"},    {"samples"}, {"skidded"}, {"has_callers"},
    {"findings"}, {"verdict"}, {"advice"},  {"objects"}, {"functions"},
    {"layouts"},  {"levels"},  {"nodes"},   {"heat"},    {"flame"},
};

static void add_event(struct hl_table *table, const struct hl_page *page, size_t event,
                      struct hl_source_files *source)
{
    const struct hl_page_results *results = &page->results;
    const struct hl_measure *measure = &results->scan->session->measures[event];
    struct hl_event_summary summary = hl_event_summary(results->scan, event, HL_MATCHED_SAMPLES);
    /* Reading source files adds warnings, whose order a list of initializers would leave open. */
    struct hl_table *objects = hl_objects_table(results, event, source);
    struct hl_table *functions = hl_functions_table(results, event, source);
    hl_table_add(
        table, hl_text(summary.name), hl_text(hl_cost_word(results->scan, event)),
        hl_unsigned(summary.totals.samples), hl_boolean(is_skidded(measure)),
        hl_boolean(measure->has_callers), hl_detail(hl_findings_table(&page->findings, event)),
        hl_detail(verdict_table(hl_event_verdict(&page->judged, event))),
        hl_detail(advice_table(page, event)), hl_detail(objects), hl_detail(functions),
        hl_detail(hl_page_layouts_table(results->layouts, event)),
        hl_detail(hl_page_levels_table(results->verdicts->levels, event)),
        hl_detail(nodes_table(results->nodes, event)),
        event < HL_PAGE_MAPPED_EVENTS ? hl_detail(hl_heat_cells_table(results->heat, event))
                                      : HL_NULL,
        hl_detail(hl_flame_table(results->stacks, event, hl_rows_for_event(results, FLAME_NODES))));
}

struct hl_table *hl_page_notes_table(const struct hl_warnings *warnings)
{
    struct hl_table *table = hl_table_new(&(struct hl_column){"sentence"}, 1);
    for (size_t at = 0; at < hl_warnings_count(warnings); at++)
        hl_table_add(table, hl_text(hl_warnings_at(warnings, at)));
    return hl_page_list(table, hl_warnings_count(warnings));
}

void hl_page_add_selection(struct hl_table *table, const struct hl_filter *filter)
{
    struct hl_buffer text = {0};
    hl_filter_describe(&text, filter);
    hl_page_add(table, "selection", hl_text(hl_buffer_string(&text)));
    if (table)
        table->failed |= text.failed;
    hl_buffer_free(&text);
}

static void add_origin(struct hl_table *table, const struct hl_scan *scan)
{
    const struct hl_session *session = scan->session;
    const struct hl_features *features = &session->recording->features;
    struct hl_buffer command = {0};
    for (size_t at = 0; at < features->command_line.count; at++)
        hl_buffer_format(&command, "%s%s", at ? " " : "", features->command_line.items[at]);
    hl_page_add(table, "file", hl_text(hl_base_name(session->recording->name)));
    hl_page_add(table, "command", hl_text(hl_buffer_string(&command)));
    hl_page_add(table, "cpu", hl_text(features->cpu_description));
    hl_page_add(table, "caches", hl_detail(caches_table(session)));
    hl_page_add(table, "line_size", hl_unsigned(session->line_size));
    hl_page_add_selection(table, scan->filter);
    hl_buffer_free(&command);
}

static void add_events(struct hl_table *table, const struct hl_page *page)
{
    const struct hl_scan *scan = page->collector.scan;
    /* Most missing files are a library's, so they are told beside a listing and not here. */
    struct hl_warnings source_warnings = {0};
    struct hl_source_files source = {page->options.source_folders, &source_warnings};
    for (size_t event = 0; event < scan->totals.event_count && table->row_count < HL_PAGE_EVENTS;
         event++) {
        if (scan->totals.events[event].samples > 0)
            add_event(table, page, event, page->options.hides_source ? NULL : &source);
    }
    hl_page_add(table, "hides_source", hl_boolean(page->options.hides_source));
    hl_page_add(table, "source_notes", hl_detail(hl_page_notes_table(&source_warnings)));
    table->failed |= source.failed;
    hl_source_files_free(&source);
    hl_warnings_free(&source_warnings);
}

struct hl_table *hl_page_table(const struct hl_page *page, struct hl_error *error)
{
    const struct hl_scan *scan = page->collector.scan;
    const struct hl_sharing *sharing = page->judged.sharing;
    struct hl_table *table = hl_table_new(event_columns, HL_COUNT(event_columns));
    if (!table)
        return hl_table_finish(NULL, error);
    add_events(table, page);
    add_origin(table, scan);
    hl_page_add(table, "bands", hl_detail(hl_heat_bands_table(page->results.heat)));
    hl_page_add(table, "sharing",
                hl_detail(hl_page_list(hl_sharing_table(sharing, error), sharing->line_count)));
    hl_scan_warnings(scan, &table->warnings);
    hl_page_add(table, "notes", hl_detail(hl_page_notes_table(&table->warnings)));
    table->failed |= scan->resolver->labeler.failed;
    return hl_table_finish(hl_page_list(table, hl_sampled_events(scan)), error);
}
