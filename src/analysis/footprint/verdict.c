#include "analysis/footprint/verdict.h"

#include "analysis/scan/summary.h"

enum {
    FEWEST_SAMPLES = 50,
    /* In percent of the time. */
    BOUND = 40,
    PARTLY_BOUND = 15,
    MAY_BE_BOUND = 25,
    MOSTLY = 50,
    WORTH_A_WORD = 1,
};

static double slow_percent(const struct hl_cost_verdict *verdict)
{
    return verdict->memory + verdict->contended + verdict->page_faults;
}

static enum hl_bound bound_of(const struct hl_cost_verdict *verdict)
{
    double slow = slow_percent(verdict);
    if (slow >= BOUND)
        return HL_MEMORY_BOUND;
    if (slow + verdict->in_l3 >= BOUND && verdict->in_l3 > slow)
        return HL_CACHE_BOUND;
    if (slow >= PARTLY_BOUND || slow + verdict->in_l3 >= MAY_BE_BOUND)
        return HL_PARTLY_MEMORY_BOUND;
    return slow + verdict->unknown >= MAY_BE_BOUND || verdict->kernel + verdict->tracker >= MOSTLY
               ? HL_BOUND_UNKNOWN
               : HL_NOT_MEMORY_BOUND;
}

static void add_remainder(struct hl_buffer *out, const struct hl_cost_verdict *verdict)
{
    const struct {
        double percent;
        const char *use;
    } parts[] = {
        {verdict->contended, "lines that threads contend for (see `hwlens sharing`)"},
        {verdict->kernel, "the kernel"},
        {verdict->tracker, "the heap tracker"},
        {verdict->in_flight, "fill buffers (lines on their way from any level)"},
        {verdict->unknown - verdict->in_flight, "accesses whose level cannot be told"},
    };
    size_t left = 0, told = 0;
    for (size_t at = 0; at < HL_COUNT(parts); at++)
        left += parts[at].percent >= WORTH_A_WORD;
    for (size_t at = 0; at < HL_COUNT(parts); at++) {
        if (parts[at].percent < WORTH_A_WORD)
            continue;
        const char *joint = --left == 0 ? " and" : ",";
        hl_buffer_format(out, "%s %.0f%% %s %s%s", told == 0 ? " Another" : joint,
                         parts[at].percent, told == 0 ? "goes to" : "to", parts[at].use,
                         left == 0 ? "." : "");
        told++;
    }
}

static void describe_time(struct hl_buffer *out, const struct hl_cost_verdict *verdict,
                          const struct hl_event_activity *activity)
{
    static const char *const openings[] = {
        [HL_BOUND_UNKNOWN] = "The samples do not tell whether memory limits the program",
        [HL_MEMORY_BOUND] = "The program is memory-bound",
        [HL_PARTLY_MEMORY_BOUND] = "The program is partly memory-bound",
        [HL_CACHE_BOUND] = "The program is bound by the L3 cache",
        [HL_NOT_MEMORY_BOUND] = "The program is not memory-bound",
    };
    bool is_partly_l3 =
        verdict->bound == HL_PARTLY_MEMORY_BOUND && slow_percent(verdict) < PARTLY_BOUND;
    hl_buffer_format(out, "%s: ",
                     is_partly_l3 ? "The program is partly bound by the L3 cache"
                                  : openings[verdict->bound]);
    if (activity->has_cache_sizes || activity->samples[HL_ACTIVITY_DATA] == 0) {
        hl_buffer_format(out,
                         "an estimated %.0f%% of the time goes to data that probably misses the "
                         "caches, %.0f%% to cached data",
                         verdict->memory, verdict->cached);
        if (verdict->in_l3 >= PARTLY_BOUND)
            hl_buffer_format(out, " (%.0f%% in L3)", verdict->in_l3);
        hl_buffer_format(out, ", %.0f%% to", verdict->page_faults);
    } else {
        hl_buffer_format(out, "the recording has no cache sizes. Of the time, %.0f%% goes to",
                         verdict->page_faults);
    }
    hl_buffer_format(out, " page faults and %.0f%% to computing.", verdict->computing);
    add_remainder(out, verdict);
    if (verdict->bound == HL_NOT_MEMORY_BOUND && activity->has_threads)
        hl_buffer_add_text(out, " Cached lines can still be slow if another thread writes them: "
                                "see `hwlens sharing`.");
}

static void judge_time(struct hl_cost_verdict *verdict, const struct hl_event_activity *activity,
                       uint64_t samples, struct hl_buffer *text)
{
    const double *shares = activity->data_shares;
    double data = hl_percent(activity->samples[HL_ACTIVITY_DATA], samples);
    verdict->is_estimate = true;
    verdict->memory = data * shares[HL_DATA_COST_MEMORY];
    verdict->in_l3 = data * shares[HL_DATA_COST_LAST_CACHE];
    verdict->cached = data * shares[HL_DATA_COST_NEAR_CACHE] + verdict->in_l3;
    verdict->contended = data * shares[HL_DATA_COST_CONTENDED];
    verdict->page_faults = hl_percent(activity->samples[HL_ACTIVITY_PAGE_FAULT], samples);
    verdict->computing = hl_percent(activity->samples[HL_ACTIVITY_COMPUTING], samples);
    verdict->kernel = hl_percent(activity->samples[HL_ACTIVITY_KERNEL], samples);
    verdict->tracker = hl_percent(activity->samples[HL_ACTIVITY_TRACKER], samples);
    verdict->unknown = hl_percent(activity->samples[HL_ACTIVITY_UNKNOWN], samples) +
                       data * shares[HL_DATA_COST_UNKNOWN];
    if (samples < FEWEST_SAMPLES) {
        hl_buffer_add_text(text, "There are too few samples for a verdict: record for longer, or "
                                 "raise the rate with -F.");
        return;
    }
    verdict->bound = bound_of(verdict);
    describe_time(text, verdict, activity);
}

enum hl_data_cost hl_cost_of_level(enum hl_level level)
{
    switch (level) {
    case HL_LEVEL_L0:
    case HL_LEVEL_L1:
    case HL_LEVEL_L2:
    case HL_LEVEL_L4:
    case HL_LEVEL_NODE_CACHE:
    case HL_LEVEL_PEER_CACHE:
    case HL_LEVEL_REMOTE_CACHE:
        return HL_DATA_COST_NEAR_CACHE;
    case HL_LEVEL_L3:
        return HL_DATA_COST_LAST_CACHE;
    case HL_LEVEL_FILL_BUFFER:
    case HL_LEVEL_BEYOND_L1:
    case HL_LEVEL_BEYOND_L2:
    case HL_LEVEL_UNKNOWN:
        return HL_DATA_COST_UNKNOWN;
    default:
        return HL_DATA_COST_MEMORY;
    }
}

/* False when the event measured no level. */
static bool judge_accesses(struct hl_cost_verdict *verdict, const struct hl_levels *levels,
                           const struct hl_event_summary *event, struct hl_buffer *text)
{
    uint64_t weights[HL_DATA_COST_COUNT] = {0}, in_flight = 0, total = 0;
    size_t count = levels->levels.count;
    const struct hl_level_totals *all = levels->levels.items;
    for (size_t at = hl_partition_point(i, count, all[i].event < verdict->event);
         at < count && all[at].event == verdict->event; at++) {
        uint64_t weight = all[at].op != 0 || all[at].level != HL_LEVEL_UNKNOWN ? all[at].weight : 0;
        weights[hl_cost_of_level(all[at].level)] += weight;
        in_flight += all[at].level == HL_LEVEL_FILL_BUFFER ? weight : 0;
        total += weight;
    }
    if (weights[HL_DATA_COST_UNKNOWN] == total)
        return false;
    verdict->memory = hl_percent(weights[HL_DATA_COST_MEMORY], total);
    verdict->in_l3 = hl_percent(weights[HL_DATA_COST_LAST_CACHE], total);
    verdict->cached = hl_percent(weights[HL_DATA_COST_NEAR_CACHE], total) + verdict->in_l3;
    verdict->unknown = hl_percent(weights[HL_DATA_COST_UNKNOWN], total);
    verdict->in_flight = hl_percent(in_flight, total);
    hl_buffer_format(text,
                     "As measured by %.200s, %.0f%% of the %s goes to data that misses the caches, "
                     "and %.0f%% to cached data.",
                     event->name, verdict->memory,
                     event->unit == HL_WEIGHED_BY_LATENCY ? "sampled latency" : "sampled accesses",
                     verdict->cached);
    add_remainder(text, verdict);
    return true;
}

static bool finish(struct hl_collector *collector)
{
    struct hl_cost_verdicts *verdicts = (struct hl_cost_verdicts *)collector;
    const struct hl_scan *scan = collector->scan;
    for (size_t at = 0; at < scan->totals.event_count; at++) {
        struct hl_event_summary event = hl_event_summary(scan, at, HL_MATCHED_SAMPLES);
        struct hl_cost_verdict verdict = {at};
        struct hl_buffer text = {0};
        if (event.kind == HL_MEASURE_TIME && event.totals.samples > 0)
            judge_time(&verdict, &verdicts->footprints->events[at], event.totals.samples, &text);
        else if (event.kind != HL_MEASURE_ACCESSES ||
                 !judge_accesses(&verdict, verdicts->levels, &event, &text))
            continue;
        verdict.text = hl_label_take(&scan->resolver->labeler, &text);
        if (!hl_array_push(&verdicts->list, verdict))
            return false;
    }
    return true;
}

static void free_verdicts(struct hl_collector *collector)
{
    hl_array_free(&((struct hl_cost_verdicts *)collector)->list);
}

const struct hl_cost_verdicts *hl_collect_cost_verdicts(struct hl_scan *scan)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_cost_verdicts), .finish = finish, .free = free_verdicts};
    struct hl_cost_verdicts *verdicts = hl_scan_add(scan, &ops, 0);
    if (verdicts)
        verdicts->footprints = hl_collect_footprints(scan);
    if (verdicts && hl_session_has(scan->session, HL_MEASURE_ACCESSES))
        verdicts->levels = hl_collect_levels(scan);
    return verdicts;
}

struct hl_table *hl_cost_verdicts_table(const struct hl_cost_verdicts *verdicts)
{
    static const char *const kinds[] = {
        [HL_MEMORY_BOUND] = "memory-bound",
        [HL_PARTLY_MEMORY_BOUND] = "partly memory-bound",
        [HL_CACHE_BOUND] = "L3-bound",
        [HL_NOT_MEMORY_BOUND] = "not memory-bound",
    };
    static const struct hl_column columns[] = {
        {"event"},
        {"kind"},
        {"text"},
        {"estimated"},
        {"memory_percent"},
        {"cached_percent"},
        {"unknown_percent"},
        {"contended_percent"},
        {"fault_percent"},
        {"computing_percent"},
        {"kernel_percent"},
        {"tracker_percent"},
    };
    enum { MEASURED_COLUMNS = 7 };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; verdicts && at < verdicts->list.count; at++) {
        const struct hl_cost_verdict *verdict = &verdicts->list.items[at];
        const struct hl_value values[HL_COUNT(columns)] = {
            hl_text(hl_session_event_name(verdicts->collector.scan->session, verdict->event)),
            hl_text(kinds[verdict->bound]),
            hl_text(verdict->text),
            hl_boolean(verdict->is_estimate),
            hl_real(verdict->memory),
            hl_real(verdict->cached),
            hl_real(verdict->unknown),
            hl_real(verdict->contended),
            hl_real(verdict->page_faults),
            hl_real(verdict->computing),
            hl_real(verdict->kernel),
            hl_real(verdict->tracker),
        };
        hl_table_add_row(table, values, verdict->is_estimate ? HL_COUNT(values) : MEASURED_COLUMNS);
    }
    return table;
}
