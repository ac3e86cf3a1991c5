#include "analysis/sharing/sharing.h"

#include <inttypes.h>

#include "analysis/scan/summary.h"
#include "analysis/sharing/branch_targets.h"
#include "analysis/sharing/naming.h"
#include "analysis/sharing/remedy.h"

/* With fewer, finding no contention means nothing. */
enum { LEAST_USABLE_SAMPLES = 30 };
/* Contention that is spread over many lines leaves each too few samples. This much is a sign. */
#define LEAST_UNDERSAMPLED_PERCENT 5

struct judged {
    HL_ARRAY(struct hl_line) lines;
    uint64_t total_weight, contended_weight, undersampled_weight;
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

static bool judge_lines(struct hl_line_uses *found, struct judged *judged)
{
    const struct hl_use **uses = found->uses.items;
    for (size_t start = 0, end = 1; start < found->uses.count; end++) {
        if (end < found->uses.count && in_one_line(found, uses[start], uses[end]))
            continue;
        struct hl_line line = {uses + start, hl_drop_misattributed_uses(uses + start, end - start),
                               found->line_size};
        start = end;
        if (!hl_judge_line(&line, found))
            return false;
        bool is_contended = line.shared || line.apart[0];
        judged->explained_hitm += is_contended ? line.hitm : 0;
        if (!line.is_selected)
            continue;
        judged->undersampled_weight += line.is_undersampled ? line.weight : 0;
        judged->contended_weight += is_contended ? line.weight : 0;
        if (is_contended && !hl_array_push(&judged->lines, line))
            return false;
    }
    hl_array_sort(&judged->lines, compare_lines);
    return true;
}

static uint64_t total_weight_of(const struct hl_scan *scan)
{
    uint64_t weight = 0;
    for (size_t at = 0; at < scan->totals.event_count; at++) {
        struct hl_event_summary event = hl_event_summary(scan, at, HL_UNMATCHED_TOO);
        if (event.kind == HL_MEASURE_ACCESSES || event.kind == HL_MEASURE_TIME)
            weight += event.totals.weight;
    }
    return weight;
}

static const char *note_of(const struct hl_line *line)
{
    if (!(line->classes & HL_CLASSES_WRITING))
        return "no store was sampled, so the writers are not known";
    return line->is_less_certain ? "every store was sampled where a jump may have passed it by"
                                 : NULL;
}

static struct hl_contended_line describe_line(struct hl_resolver *resolver,
                                              const struct hl_line *line, uint64_t total_weight)
{
    struct hl_contended_line described = {
        .address = line->uses[0]->address - hl_use_offset(line, line->uses[0]),
        .pid = line->uses[0]->pid,
        .verdict = !line->shared    ? HL_FALSE_SHARING
                   : line->apart[0] ? HL_BOTH_KINDS_OF_SHARING
                                    : HL_TRUE_SHARING,
        .evidence = line->classes & HL_CLASSES_SNOOPED ? "hardware" : "inferred",
        .data = hl_line_data(resolver, line),
        .remedy = hl_line_remedy(resolver, line),
        .note = note_of(line),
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
        const struct hl_line *line = &judged->lines.items[at];
        struct hl_memory_identity key = line->uses[0]->key.memory;
        key.position -= hl_use_offset(line, line->uses[0]);
        done =
            hl_array_push(&sharing->lines, describe_line(resolver, line, judged->total_weight)) &&
            hl_map_insert(&shown, &key.owner, NULL) &&
            hl_describe_offsets(resolver, line, &code, &sharing->lines.items[at].offsets);
    }
    count_levels(sharing, &shown);
    hl_map_free(&shown);
    hl_busiest_code_free(&code);
    return done;
}

static void conclude(struct hl_sharing *sharing, const struct judged *judged)
{
    const struct hl_scan *scan = sharing->collector.scan;
    const struct hl_sharing_counts *counts = &sharing->found->counts;
    uint64_t usable = counts->selected_usable, unusable = counts->selected_unusable;
    size_t count = sharing->line_count = judged->lines.count;
    double undersampled = hl_percent(judged->undersampled_weight, judged->total_weight);
    bool has_enough = usable >= LEAST_USABLE_SAMPLES && usable >= unusable;
    sharing->percent = hl_percent(judged->contended_weight, judged->total_weight);
    sharing->can_tell = count > 0 || (has_enough && undersampled < LEAST_UNDERSAMPLED_PERCENT);

    struct hl_buffer text = {0};
    if (count > 0)
        hl_buffer_format(&text, "%zu contended cache %s %.1f%% of the %s.", count,
                         count == 1 ? "line takes" : "lines take", sharing->percent,
                         hl_session_has(scan->session, HL_MEASURE_TIME) ? "time" : "cost");
    else if (sharing->can_tell)
        hl_buffer_format(
            &text, "No contention was found in %" PRIu64 " samples of loads and stores.", usable);
    else if (has_enough)
        hl_buffer_format(&text,
                         "Too few samples on any one line to tell, but threads took turns at lines "
                         "that take %.1f%% in all. Record for longer, or raise -F.",
                         undersampled);
    else if (scan->filter->conditions.count > 0 && hl_sampled_events(scan) == 0)
        hl_buffer_add_text(&text, "No line was selected: --where matches none of the samples.");
    else
        hl_buffer_format(&text,
                         "Too few usable samples to tell: %" PRIu64 " of %" PRIu64
                         " loads and stores have an exact address.%s",
                         usable, usable + unusable,
                         usable >= unusable ? " Record for longer." : "");
    sharing->finding = hl_label_take(&scan->resolver->labeler, &text);

    if (count > 0 && undersampled >= LEAST_UNDERSAMPLED_PERCENT)
        hl_warn(&sharing->warnings,
                "threads also took turns at lines that take %.1f%% in all, with too few samples on "
                "each to list it",
                undersampled);
    if (!sharing->can_tell)
        hl_warn(&sharing->warnings, "too few usable samples to tell whether there is contention");
    if (judged->explained_hitm < counts->hitm)
        hl_warn(&sharing->warnings, "some HITM loads are on lines that are not listed, since the "
                                    "samples show only one thread using them at a time");
}

static bool finish(struct hl_collector *collector)
{
    struct hl_sharing *sharing = (struct hl_sharing *)collector;
    struct judged judged = {.total_weight = total_weight_of(collector->scan)};
    bool done = judge_lines(sharing->found, &judged) && describe_lines(sharing, &judged);
    conclude(sharing, &judged);
    hl_array_free(&judged.lines);
    return done;
}

static void free_sharing(struct hl_collector *collector)
{
    struct hl_sharing *sharing = (struct hl_sharing *)collector;
    for (size_t at = 0; at < sharing->lines.count; at++)
        hl_array_free(&sharing->lines.items[at].offsets);
    hl_array_free(&sharing->lines);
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
        sharing->found = hl_collect_line_uses(
            scan, HL_MIN(scan->session->line_size, HL_LARGEST_LINE / 2) << options->double_lines);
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
