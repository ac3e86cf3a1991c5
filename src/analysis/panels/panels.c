#include "analysis/panels/panels.h"

#include "analysis/overview.h"
#include "analysis/panels/parts.h"
#include "analysis/report.h"
#include "analysis/sharing/sharing.h"
#include "base/text.h"

/* Shared out among the events. */
enum { ROWS_IN_A_SECTION = 200, PAIRS = 1500, FLAME_NODES = 3000, FEWEST_ROWS = 5, LINES = 12 };

/* The lower bound of the latency's bucket: two buckets for each power of two. */
static struct hl_key_value latency_bucket(struct hl_resolver *resolver,
                                          const struct hl_access *access)
{
    (void)resolver;
    if (access->latency < 4)
        return hl_key_number(access->latency ? access->latency : HL_NO_NUMBER);
    unsigned dropped = 62 - (unsigned)__builtin_clzll(access->latency);
    return hl_key_number(access->latency >> dropped << dropped);
}

static struct hl_table *report_by(const struct hl_session *session, const struct hl_filter *filter,
                                  const struct hl_key *first, const struct hl_key *second,
                                  size_t top, struct hl_error *error)
{
    return hl_report(session, &(struct hl_report_options){{{first, second}, 2}, filter, top},
                     error);
}

static bool add_panel(struct hl_table *page, const char *key, struct hl_table *panel)
{
    if (panel)
        hl_table_add_fact(page, (struct hl_column){key}, hl_detail(panel));
    return panel != NULL;
}

static void add_origin(struct hl_table *page, const struct hl_recording *recording)
{
    const struct hl_features *features = &recording->features;
    struct hl_buffer command = {0};
    for (size_t at = 0; at < features->command_line.count; at++)
        hl_buffer_format(&command, "%s%s", at ? " " : "", features->command_line.items[at]);
    hl_table_add_fact(page, (struct hl_column){"file"}, hl_text(hl_base_name(recording->name)));
    hl_table_add_fact(page, (struct hl_column){"command"}, hl_text(hl_buffer_string(&command)));
    hl_table_add_fact(page, (struct hl_column){"cpu"}, hl_text(features->cpu_description));
    hl_buffer_free(&command);
}

static bool add_panels(struct hl_table *page, const struct hl_session *session,
                       const struct hl_filter *filter, struct hl_error *error)
{
    static const struct hl_key bucket = {"latency", NULL, HL_KEY_NUMBER, 0, latency_bucket};
    size_t events = HL_MAX(hl_session_event_count(session), 1);
    const struct hl_key *level = hl_key_named("level");
    bool done =
        add_panel(
            page, "overview",
            hl_overview(session, filter, HL_MAX(ROWS_IN_A_SECTION / events, FEWEST_ROWS), error)) &&
        add_panel(page, "pairs",
                  report_by(session, filter, hl_key_named("data"), &hl_function_key,
                            HL_MAX(PAIRS / events, FEWEST_ROWS), error)) &&
        add_panel(page, "latencies", report_by(session, filter, level, &bucket, 0, error)) &&
        add_panel(page, "nodes",
                  report_by(session, filter, hl_key_named("node"), hl_key_named("data_node"), 0,
                            error)) &&
        add_panel(page, "heat", hl_heat_panel(session, filter, error)) &&
        add_panel(page, "flame", hl_flame_panel(session, filter, FLAME_NODES, error)) &&
        add_panel(page, "sharing",
                  hl_sharing(session, &(struct hl_sharing_options){filter, LINES}, error));
    struct hl_table *localities =
        done ? report_by(session, filter, level, hl_key_named("locality"), 0, error) : NULL;
    if (!localities)
        return false;
    if (!page->failed) {
        const struct hl_table *overview = hl_table_fact(page, "overview").table;
        hl_add_findings(page, overview, localities, hl_table_fact(page, "sharing").table);
        hl_table_add_warnings(page, &overview->warnings);
    }
    hl_table_free(localities);
    return true;
}

struct hl_table *hl_panels(const struct hl_session *session, const struct hl_filter *filter,
                           struct hl_error *error)
{
    static const struct hl_column columns[] = {{"event"}, {"finding"}};
    struct hl_table *page = hl_table_new(columns, HL_COUNT(columns));
    add_origin(page, session->recording);
    if (!page || add_panels(page, session, filter, error))
        return hl_table_finish(page, error);
    hl_table_free(page);
    return NULL;
}
