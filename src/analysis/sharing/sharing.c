#include "analysis/sharing/sharing.h"

#include <inttypes.h>

#include "analysis/scan/summary.h"
#include "analysis/sharing/locks.h"
#include "analysis/sharing/misattribution.h"
#include "analysis/sharing/naming.h"
#include "analysis/sharing/remedy.h"
#include "symbols/fields.h"

enum { LEAST_SEQUENTIAL_PERCENT = 5 };

struct judged {
    HL_ARRAY(struct hl_line) lines;
    uint64_t total_weight, contended_weight, undersampled_weight, sequential_weight;
    uint64_t explained_hitm; /* on the contended lines, selected or not */
};

static bool in_one_line(const struct hl_line_uses *found, const struct hl_use *one,
                        const struct hl_use *other)
{
    return one->key.memory.owner == other->key.memory.owner &&
           (one->key.memory.position ^ other->key.memory.position) < found->line_size;
}

static int compare_lines(const void *left, const void *right)
{
    const struct hl_line *one = left, *other = right;
    return one->weight != other->weight ? HL_COMPARE(other->weight, one->weight)
                                        : HL_COMPARE(one->uses, other->uses);
}

static bool judge_lines(const struct hl_sharing *sharing, struct judged *judged)
{
    struct hl_line_uses *found = sharing->found;
    const struct hl_use **uses = found->uses.items;
    for (size_t start = 0, end = 1; start < found->uses.count; end++) {
        if (end < found->uses.count && in_one_line(found, uses[start], uses[end]))
            continue;
        struct hl_line line = {uses + start, hl_drop_misattributed_uses(uses + start, end - start),
                               found->line_size};
        start = end;
        bool done = hl_judge_line(&line, found, sharing->timeline);
        bool is_contended = line.shared || line.disjoint[0];
        judged->explained_hitm += is_contended ? line.hitm : 0;
        uint64_t weight = line.is_selected ? line.weight : 0;
        judged->undersampled_weight += line.is_undersampled ? weight : 0;
        judged->sequential_weight += line.is_sequential ? weight : 0;
        judged->contended_weight += is_contended ? weight : 0;
        bool is_listed = done && is_contended && line.is_selected;
        if (is_listed && hl_array_push(&judged->lines, line))
            continue;
        hl_array_free(&line.contenders);
        if (!done || is_listed)
            return false;
    }
    hl_array_sort(&judged->lines, compare_lines);
    return true;
}

static uint64_t total_weight_of(const struct hl_line_uses *found)
{
    const struct hl_scan *scan = found->collector.scan;
    uint64_t weight = 0;
    for (size_t at = 0; at < scan->totals.event_count; at++) {
        struct hl_event_summary event = hl_event_summary(scan, at, HL_UNMATCHED_TOO);
        bool is_watchpoint = scan->session->measures[at].watchpoint.size != 0;
        if (is_watchpoint ? found->has_only_watchpoints
                          : event.kind == HL_MEASURE_ACCESSES || event.kind == HL_MEASURE_TIME)
            weight += event.totals.weight;
    }
    return weight;
}

static bool may_be_neighbours(struct hl_resolver *resolver, const struct hl_use *use)
{
    if (!use || !use->key.whole_watchpoint)
        return false;
    struct hl_data_identity data = hl_use_access(resolver, use).identity;
    const struct hl_type *scalar =
        data.type && data.offset != HL_NO_OFFSET ? hl_type_scalar_at(data.type, data.offset) : NULL;
    return (scalar ? scalar->size : 1) < use->key.size;
}

static uint64_t count_writes(const struct hl_line *line)
{
    uint64_t samples = 0;
    for (size_t at = 0; at < line->use_count; at++)
        samples += line->uses[at]->key.classes & HL_CLASSES_WRITING ? line->uses[at]->samples : 0;
    return samples;
}

static const char *note_of(const struct hl_sharing *sharing, const struct hl_line *line)
{
    if (!(line->classes & HL_CLASSES_WRITING))
        return "no store was sampled, so the writers are not known";
    if (line->is_less_certain)
        return "every store was sampled where another instruction may have stalled";
    if (!(line->classes & HL_CLASSES_SNOOPED) && count_writes(line) == 1)
        return "only one store was sampled; `record --watch` can confirm it";
    if (may_be_neighbours(sharing->collector.scan->resolver, line->shared))
        return "a watchpoint does not tell its bytes apart, so the threads may use different ones";
    if (line->classes & HL_CLASSES_SNOOPED || sharing->timeline->has_cpus)
        return NULL;
    return sharing->timeline->by_thread.count > 0
               ? "the samples name no CPU, so their times alone show the threads running at once"
               : "the samples do not show whether the threads ran at once";
}

static struct hl_contended_line describe_line(const struct hl_sharing *sharing,
                                              const struct hl_line *line, uint64_t total_weight)
{
    struct hl_resolver *resolver = sharing->collector.scan->resolver;
    struct hl_contended_line described = {
        .address = line->uses[0]->address - hl_use_offset(line, line->uses[0]),
        .pid = line->uses[0]->pid,
        .verdict = !line->shared       ? HL_FALSE_SHARING
                   : line->disjoint[0] ? HL_BOTH_KINDS_OF_SHARING
                                       : HL_TRUE_SHARING,
        .evidence = line->classes & HL_CLASSES_SNOOPED ? "hardware"
                    : line->is_watched                 ? "watched"
                                                       : "inferred",
        .data = hl_line_data(resolver, line),
        .remedy = hl_line_remedy(sharing->found, line),
        .note = note_of(sharing, line),
        .samples = line->samples,
        .weight = line->weight,
        .percent = hl_percent(line->weight, total_weight),
    };
    for (size_t at = 0; at < line->use_count; at++)
        hl_class_counts_add(&described.counts, line->uses[at]->key.classes,
                            line->uses[at]->samples);
    return described;
}

/* `shown` has each line that is shown, under its index. */
static void count_levels(struct hl_sharing *sharing, const struct hl_map *shown)
{
    for (struct hl_tally_walk walk = {&sharing->found->levels}; hl_tally_next(&walk);) {
        struct hl_level_row row;
        memcpy(&row, walk.row, sizeof(row));
        const void *entry = hl_map_find(shown, &row.line.owner);
        if (entry)
            hl_class_counts_add(&sharing->lines.items[hl_map_index_of(shown, entry)].counts,
                                (uint32_t)row.classes, row.samples);
    }
}

static bool describe_lines(struct hl_sharing *sharing, const struct judged *judged)
{
    struct hl_resolver *resolver = sharing->collector.scan->resolver;
    size_t count = sharing->top ? HL_MIN(sharing->top, judged->lines.count) : judged->lines.count;
    struct hl_map shown = hl_map_make(2, 0);
    struct hl_busiest_code code;
    bool done = hl_find_busiest_code(&code, sharing->found, judged->lines.items, count);
    for (size_t at = 0; done && at < count; at++) {
        struct hl_line *line = &judged->lines.items[at];
        struct hl_memory_identity key = hl_line_memory(line);
        hl_join_lock_fields(resolver, line);
        done = hl_array_push(&sharing->lines, describe_line(sharing, line, judged->total_weight)) &&
               hl_map_insert(&shown, &key.owner, NULL) &&
               hl_describe_offsets(resolver, line, &code, &sharing->lines.items[at].offsets);
    }
    count_levels(sharing, &shown);
    hl_map_free(&shown);
    hl_busiest_code_free(&code);
    return done;
}

static bool may_miss_writers(const struct hl_sharing *sharing)
{
    const struct hl_session *session = sharing->collector.scan->session;
    const struct hl_timed_samples *samples = &sharing->timeline->by_thread;
    return hl_session_has(session, HL_MEASURE_TIME) && !session->has_watch_hits &&
           samples->count > 0 && samples->items[0].tid != samples->items[samples->count - 1].tid;
}

static const char *finding_of(const struct hl_sharing *sharing, double sequential)
{
    const struct hl_scan *scan = sharing->collector.scan;
    const char *cost = sharing->found->has_only_watchpoints             ? "watched accesses"
                       : hl_session_has(scan->session, HL_MEASURE_TIME) ? "time"
                                                                        : "cost";
    struct hl_buffer text = {0};
    if (sharing->line_count > 0)
        hl_buffer_format(&text, "%zu contended cache %s %.1f%% of the %s.", sharing->line_count,
                         sharing->line_count == 1 ? "line takes" : "lines take", sharing->percent,
                         cost);
    else if (sharing->can_tell)
        hl_buffer_format(&text,
                         "No contention was found in %" PRIu64 " samples of loads and stores.",
                         sharing->found->counts.selected_usable);
    else
        hl_buffer_format(&text, "%s This recording cannot tell whether there is contention.",
                         sharing->gap.cause);
    if (sharing->line_count == 0 && sequential >= LEAST_SEQUENTIAL_PERCENT)
        hl_buffer_format(&text,
                         " Threads share lines that take %.1f%% of the %s, but in this run they "
                         "used them one after the other, not at once on different CPUs.",
                         sequential, cost);
    else if (sharing->line_count == 0 && sharing->can_tell && may_miss_writers(sharing))
        hl_buffer_add_text(&text, " A timer can miss a thread that only stores; `record --watch` "
                                  "catches it.");
    return hl_label_take(&scan->resolver->labeler, &text);
}

static void conclude(struct hl_sharing *sharing, const struct judged *judged)
{
    const struct hl_sharing_counts *counts = &sharing->found->counts;
    sharing->line_count = judged->lines.count;
    sharing->percent = hl_percent(judged->contended_weight, judged->total_weight);
    sharing->gap = hl_find_coverage_gap(
        sharing->found, hl_percent(judged->undersampled_weight, judged->total_weight));
    sharing->can_tell = sharing->line_count > 0 || !sharing->gap.cause;
    double sequential = hl_percent(judged->sequential_weight, judged->total_weight);
    sharing->finding = finding_of(sharing, sequential);

    if (!sharing->can_tell)
        hl_warn(&sharing->warnings, "too few usable samples to tell whether there is contention");
    else if (sharing->gap.cause && sharing->gap.percent > 0)
        hl_warn(&sharing->warnings, "more lines may be contended. %s", sharing->gap.cause);
    if (sharing->line_count > 0 && sequential >= LEAST_SEQUENTIAL_PERCENT)
        hl_warn(&sharing->warnings,
                "shared lines that take %.1f%% are not listed: in this run the threads used them "
                "one after the other",
                sequential);
    if (judged->explained_hitm < counts->hitm)
        hl_warn(&sharing->warnings, "some HITM loads are on lines that are not listed, since the "
                                    "samples show only one thread using them at a time");
}

static bool finish(struct hl_collector *collector)
{
    struct hl_sharing *sharing = (struct hl_sharing *)collector;
    struct judged judged = {.total_weight = total_weight_of(sharing->found)};
    bool done = judge_lines(sharing, &judged) && describe_lines(sharing, &judged) &&
                hl_sharing_matrix_make(&sharing->matrix, collector->scan->resolver,
                                       judged.lines.items, judged.lines.count, judged.total_weight);
    conclude(sharing, &judged);
    for (size_t at = 0; at < judged.lines.count; at++)
        hl_array_free(&judged.lines.items[at].contenders);
    hl_array_free(&judged.lines);
    return done;
}

static void free_sharing(struct hl_collector *collector)
{
    struct hl_sharing *sharing = (struct hl_sharing *)collector;
    for (size_t at = 0; at < sharing->lines.count; at++)
        hl_array_free(&sharing->lines.items[at].offsets);
    hl_array_free(&sharing->lines);
    hl_sharing_matrix_free(&sharing->matrix);
    hl_warnings_free(&sharing->warnings);
}

const struct hl_sharing *hl_collect_sharing(struct hl_scan *scan,
                                            const struct hl_sharing_options *options)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_sharing), .finish = finish, .free = free_sharing};
    struct hl_sharing *sharing = hl_scan_add(scan, &ops, 0);
    if (sharing) {
        sharing->top = options->top;
        uint32_t line_size = HL_MIN(scan->session->line_size, HL_LARGEST_LINE / 2)
                             << options->double_lines;
        sharing->found = hl_collect_line_uses(scan, line_size);
        sharing->timeline = hl_collect_timeline(scan, line_size);
    }
    return sharing;
}

const char *hl_sharing_verdict_name(enum hl_sharing_verdict verdict)
{
    static const char *const names[] = {
        [HL_FALSE_SHARING] = "false sharing",
        [HL_TRUE_SHARING] = "true sharing",
        [HL_BOTH_KINDS_OF_SHARING] = "both",
    };
    return names[verdict];
}
