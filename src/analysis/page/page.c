#include "analysis/page/page.h"

#include "analysis/keys/address.h"
#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/task.h"
#include "analysis/page/flame.h"
#include "analysis/page/latencies.h"
#include "analysis/scan/summary.h"
#include "analysis/sharing/table.h"

/* Shared out among the events. */
enum { ROWS_IN_A_SECTION = 200, PAIRS = 1500, FLAME_NODES = 3000, FEWEST_ROWS = 5, LINES = 12 };

static bool finish(struct hl_collector *collector)
{
    struct hl_page *page = (struct hl_page *)collector;
    return hl_find_findings(&page->findings, page->overview, page->sharing);
}

static void free_page(struct hl_collector *collector)
{
    hl_array_free(&((struct hl_page *)collector)->findings);
}

static const struct hl_report *collect_report(struct hl_scan *scan, struct hl_key_list keys,
                                              size_t top)
{
    return hl_collect_report(scan, &(struct hl_report_options){keys, top, .unscaled = true});
}

static bool has_callers(const struct hl_session *session)
{
    for (size_t event = 0; event < hl_session_event_count(session); event++) {
        if (session->measures[event].has_callers)
            return true;
    }
    return false;
}

const struct hl_page *hl_collect_page(struct hl_scan *scan)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_page), .finish = finish, .free = free_page};
    struct hl_page *page = hl_scan_add(scan, &ops, 0);
    if (!page)
        return NULL;
    size_t events = HL_MAX(hl_session_event_count(scan->session), 1);
    page->overview = hl_collect_overview(scan, HL_MAX(ROWS_IN_A_SECTION / events, FEWEST_ROWS));
    page->pairs = collect_report(scan, HL_KEYS(&hl_data_key, &hl_function_key),
                                 HL_MAX(PAIRS / events, FEWEST_ROWS));
    if (scan->session->recording->features.memory.count > 0)
        page->nodes = collect_report(scan, HL_KEYS(&hl_node_key, &hl_data_node_key), 0);
    page->heat = hl_collect_heat(scan);
    page->stacks = has_callers(scan->session) ? hl_collect_stacks(scan, false) : NULL;
    page->sharing = hl_collect_sharing(scan, &(struct hl_sharing_options){LINES});
    return page;
}

static void add_fact(struct hl_table *table, const char *key, struct hl_value value)
{
    hl_table_add_fact(table, (struct hl_column){key}, value);
}

static void add_origin(struct hl_table *table, const struct hl_recording *recording)
{
    const struct hl_features *features = &recording->features;
    struct hl_buffer command = {0};
    for (size_t at = 0; at < features->command_line.count; at++)
        hl_buffer_format(&command, "%s%s", at ? " " : "", features->command_line.items[at]);
    add_fact(table, "file", hl_text(hl_base_name(recording->name)));
    add_fact(table, "command", hl_text(hl_buffer_string(&command)));
    add_fact(table, "cpu", hl_text(features->cpu_description));
    hl_buffer_free(&command);
}

struct hl_table *hl_page_table(const struct hl_page *page, struct hl_error *error)
{
    static const struct hl_column columns[] = {{"event"}, {"finding"}};
    const struct hl_scan *scan = page->collector.scan;
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; at < page->findings.count; at++)
        hl_table_add(table, hl_text(page->findings.items[at].event),
                     hl_text(page->findings.items[at].text));
    add_origin(table, scan->session->recording);
    add_fact(table, "overview", hl_detail(hl_overview_table(page->overview, error)));
    add_fact(table, "pairs", hl_detail(hl_report_table(page->pairs, error)));
    add_fact(table, "latencies",
             hl_detail(hl_latency_table(scan->session, page->overview->levels)));
    add_fact(table, "nodes",
             hl_detail(page->nodes ? hl_report_table(page->nodes, error) : hl_table_new(NULL, 0)));
    add_fact(table, "heat", hl_detail(hl_heat_table(page->heat)));
    add_fact(table, "flame", hl_detail(hl_flame_table(page->stacks, FLAME_NODES)));
    add_fact(table, "sharing", hl_detail(hl_sharing_table(page->sharing, error)));
    if (table)
        hl_scan_warnings(scan, &table->warnings);
    return hl_table_finish(table, error);
}
