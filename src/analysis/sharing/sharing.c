#include "analysis/sharing/sharing.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/sharing/doubt.h"
#include "analysis/sharing/naming.h"
#include "analysis/sharing/offsets.h"
#include "analysis/summary.h"

/* With fewer, finding no contention means nothing. */
enum { LEAST_USABLE_SAMPLES = 30 };
/* Contention that is spread over many lines leaves each too few samples. This much is a sign of it.
 */
#define LEAST_FAINT_PERCENT 5

struct analysis {
    const struct hl_session *session;
    uint32_t line_size;
    struct hl_line_uses found;
    HL_ARRAY(struct hl_line) lines;
    uint64_t total_weight, contended_weight, faint_weight;
    uint64_t explained_hitm; /* on the lines that are listed */
};

static bool in_one_line(const struct analysis *analysis, const struct hl_use *one,
                        const struct hl_use *other)
{
    return one->key.memory.owner == other->key.memory.owner &&
           (one->key.memory.position ^ other->key.memory.position) < analysis->line_size;
}

static int compare_lines(const void *left, const void *right)
{
    const struct hl_line *one = left, *other = right;
    return one->weight != other->weight ? HL_COMPARE(other->weight, one->weight)
                                        : HL_COMPARE(one->uses, other->uses);
}

static bool judge_lines(struct analysis *analysis)
{
    const struct hl_use **uses = analysis->found.uses.items;
    size_t count = analysis->found.uses.count;
    for (size_t start = 0, end = 1; start < count; end++) {
        if (end < count && in_one_line(analysis, uses[start], uses[end]))
            continue;
        struct hl_line line = {uses + start, hl_drop_doubtful_uses(uses + start, end - start),
                               analysis->line_size};
        start = end;
        if (!hl_judge_line(&line, &analysis->found))
            return false;
        analysis->faint_weight += line.is_faint ? line.weight : 0;
        if (!line.shared && !line.apart[0])
            continue;
        if (!hl_array_push(&analysis->lines, line))
            return false;
        analysis->contended_weight += line.weight;
        for (size_t at = 0; at < line.use_count; at++)
            analysis->explained_hitm +=
                line.uses[at]->key.classes & HL_CLASSES_HITM ? line.uses[at]->samples : 0;
    }
    hl_array_sort(&analysis->lines, compare_lines);
    for (size_t event = 0; event < hl_session_event_count(analysis->session); event++) {
        const struct hl_event_totals *totals = &analysis->found.scan.events[event];
        enum hl_measure_kind kind = hl_measured_kind(analysis->session, event, totals);
        analysis->total_weight +=
            kind == HL_MEASURE_ACCESSES || kind == HL_MEASURE_TIME ? totals->weight : 0;
    }
    return true;
}

static const struct hl_column own_columns[] = {
    {"line"},    {"verdict"}, {"evidence"}, {"data"}, {"samples"},  {"weight"},
    {"percent"}, {"pid"},     {"remedy"},   {"note"}, {"accesses"},
};

static const char *note_of(const struct hl_line *line)
{
    if (!(line->classes & HL_CLASSES_WRITING))
        return "no store was sampled, so the writers are not known";
    return line->is_less_certain ? "every store was sampled where a jump may have passed it by"
                                 : NULL;
}

static void add_line(struct hl_table *table, const struct analysis *analysis,
                     struct hl_resolver *resolver, const struct hl_line *line)
{
    struct hl_buffer data = {0}, remedy = {0};
    hl_line_add_data(&data, resolver, line);
    hl_line_add_remedy(&remedy, resolver, line);
    struct hl_value values[HL_COUNT(own_columns) + HL_CLASS_COUNT] = {
        hl_hex(line->uses[0]->address - hl_use_offset(line, line->uses[0])),
        hl_text(!line->shared    ? "false sharing"
                : line->apart[0] ? "both"
                                 : "true sharing"),
        hl_text(line->classes & (HL_CLASSES_HITM | HL_CLASSES_PEER) ? "hardware" : "inferred"),
        hl_text(hl_buffer_string(&data)),
        hl_unsigned(line->samples),
        hl_unsigned(line->weight),
        hl_real(hl_percent(line->weight, analysis->total_weight)),
        line->uses[0]->pid == HL_NO_TASK ? HL_NULL : hl_unsigned(line->uses[0]->pid),
        hl_text(hl_buffer_string(&remedy)),
        hl_text(note_of(line)),
        hl_detail(hl_line_accesses(resolver, line)),
    };
    struct hl_class_counts counts = {0};
    for (size_t at = 0; at < line->use_count; at++)
        hl_class_counts_add(&counts, line->uses[at]->key.classes, line->uses[at]->samples);
    for (size_t class = 0; class < HL_CLASS_COUNT; class ++)
        values[HL_COUNT(own_columns) + class] = hl_unsigned(counts.samples[class]);
    hl_table_add_row(table, values, HL_COUNT(values));
    resolver->labeler.failed |= data.failed || remedy.failed;
    hl_buffer_free(&data);
    hl_buffer_free(&remedy);
}

static void add_fact(struct hl_table *table, const char *key, struct hl_value value)
{
    hl_table_add_fact(table, (struct hl_column){key}, value);
}

static void add_finding(struct hl_table *table, const struct analysis *analysis)
{
    uint64_t usable = analysis->found.usable;
    size_t count = analysis->lines.count;
    double percent = hl_percent(analysis->contended_weight, analysis->total_weight);
    uint64_t unusable = analysis->found.unusable;
    double faint = hl_percent(analysis->faint_weight, analysis->total_weight);
    bool has_enough = usable >= LEAST_USABLE_SAMPLES && usable >= unusable;
    bool can_tell = count > 0 || (has_enough && faint < LEAST_FAINT_PERCENT);
    char finding[200];
    if (count > 0)
        snprintf(finding, sizeof(finding), "%zu contended cache %s %.1f%% of the %s.", count,
                 count == 1 ? "line takes" : "lines take", percent,
                 hl_session_has(analysis->session, HL_MEASURE_TIME) ? "time" : "cost");
    else if (can_tell)
        snprintf(finding, sizeof(finding),
                 "No contention was found in %" PRIu64 " samples of loads and stores.", usable);
    else if (has_enough)
        snprintf(finding, sizeof(finding),
                 "Too few samples on any one line to tell, but threads took turns at lines that "
                 "take %.1f%% in all. Record for longer, or raise -F.",
                 faint);
    else
        snprintf(finding, sizeof(finding),
                 "Too few usable samples to tell: %" PRIu64 " of %" PRIu64
                 " loads and stores have an exact address.%s",
                 usable, usable + unusable, usable >= unusable ? " Record for longer." : "");
    add_fact(table, "finding", hl_text(finding));
    add_fact(table, "contended_lines", can_tell ? hl_unsigned(count) : HL_NULL);
    add_fact(table, "contended_percent", can_tell ? hl_real(percent) : HL_NULL);
    add_fact(table, "usable_samples", hl_unsigned(usable));
    add_fact(table, "line_size", hl_unsigned(analysis->line_size));
    if (count > 0 && faint >= LEAST_FAINT_PERCENT)
        hl_warn(&table->warnings,
                "threads also took turns at lines that take %.1f%% in all, with too few samples on "
                "each to list it",
                faint);
    if (!can_tell)
        hl_warn(&table->warnings, "too few usable samples to tell whether there is contention");
}

static void add_totals(struct hl_table *table, const struct analysis *analysis)
{
    const uint64_t *totals = analysis->found.totals.samples;
    struct hl_value values[HL_CLASS_COUNT];
    for (size_t class = 0; class < HL_CLASS_COUNT; class ++)
        values[class] = hl_unsigned(totals[class]);
    struct hl_table *detail = hl_table_new(hl_class_columns, HL_CLASS_COUNT);
    hl_table_add_row(detail, values, HL_CLASS_COUNT);
    add_fact(table, "totals", hl_detail(detail));
    if (analysis->explained_hitm < analysis->found.hitm)
        hl_warn(&table->warnings, "some HITM loads are on lines that are not listed, since the "
                                  "samples show only one thread using them at a time");
}

static struct hl_table *make_table(const struct analysis *analysis, size_t top,
                                   struct hl_error *error)
{
    struct hl_resolver *resolver = hl_resolver_new(analysis->session, error);
    struct hl_table *table = resolver ? hl_table_new(own_columns, HL_COUNT(own_columns)) : NULL;
    if (table) {
        for (size_t class = 0; class < HL_CLASS_COUNT; class ++)
            hl_table_add_column(table, hl_class_columns[class]);
        for (size_t at = 0; at < analysis->lines.count && (top == 0 || at < top); at++)
            add_line(table, analysis, resolver, &analysis->lines.items[at]);
        add_finding(table, analysis);
        add_totals(table, analysis);
        hl_add_scan_summary(table, analysis->session, &analysis->found.scan);
        table->failed |= resolver->labeler.failed;
    }
    hl_resolver_free(resolver);
    return hl_table_finish(table, error);
}

struct hl_table *hl_sharing(const struct hl_session *session,
                            const struct hl_sharing_options *options, struct hl_error *error)
{
    struct analysis analysis = {session, HL_MIN(session->line_size, HL_LARGEST_LINE / 2)
                                             << options->double_lines};
    struct hl_table *table = NULL;
    if (hl_find_line_uses(&analysis.found, session, options->filter, analysis.line_size, error) &&
        (judge_lines(&analysis) || hl_fail_memory(error)))
        table = make_table(&analysis, options->top, error);
    hl_array_free(&analysis.lines);
    hl_line_uses_free(&analysis.found);
    return table;
}
