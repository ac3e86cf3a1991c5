#include "analysis/layout/layout.h"

#include "analysis/footprint/footprints.h"
#include "analysis/layout/proposal.h"
#include "analysis/layout/rows.h"

static uint64_t event_weight(const struct hl_layouts *layouts)
{
    const struct hl_scan_totals *totals = &layouts->collector.scan->totals;
    return totals->event_count > 0 ? totals->events[layouts->event].weight : 0;
}

static struct hl_footprint footprint_of(const struct hl_layouts *layouts,
                                        const struct hl_visits *visits)
{
    return visits->data ? hl_footprint_of(layouts->footprints, visits->items[0].sampled.use->event,
                                          visits->data)
                        : (struct hl_footprint){0};
}

static bool describe(struct hl_layouts *layouts, const struct hl_subject *subject,
                     struct hl_arena *scratch, struct hl_type_layout *layout)
{
    struct hl_visits visits;
    struct hl_proposed_places places;
    if (!hl_visits_find(layouts->collector.scan, subject, scratch, &visits))
        return false;
    layout->data = visits.data;
    layout->threads = visits.thread_count;
    struct hl_proposal_request request = {subject, &visits, footprint_of(layouts, &visits),
                                          &layouts->arena, scratch};
    if (!hl_layout_propose(&request, layout, &places))
        return false;
    struct hl_rows_request rows = {subject,
                                   &visits,
                                   layouts->event,
                                   event_weight(layouts),
                                   places.new_offsets,
                                   places.is_cold,
                                   places.split_offsets};
    return hl_layout_rows_make(&rows, &layouts->arena, layout);
}

static bool add_type(struct hl_layouts *layouts, const struct hl_subject *subject)
{
    const struct hl_layout_options *options = &layouts->options;
    uint64_t all = event_weight(layouts);
    if (!options->type &&
        (subject->own_weight == 0 || hl_percent(subject->own_weight, all) < options->least_percent))
        return true;
    if (options->top != 0 && layouts->types.count == options->top) {
        layouts->left_out++;
        return true;
    }
    struct hl_type_layout layout = {
        .type = subject->type,
        .samples = subject->samples,
        .percent = hl_percent(subject->weight, all),
        .first_start = subject->starts.first,
        .start_step = subject->starts.step,
        .knows_starts = subject->starts.is_measured,
    };
    struct hl_arena scratch = {0};
    bool done =
        describe(layouts, subject, &scratch, &layout) && hl_array_push(&layouts->types, layout);
    hl_arena_free(&scratch);
    return done;
}

static bool finish(struct hl_collector *collector)
{
    struct hl_layouts *layouts = (struct hl_layouts *)collector;
    layouts->event = hl_layout_event(layouts->uses);
    layouts->line_size = layouts->uses->line_size;
    struct hl_subjects subjects = {0};
    bool done = hl_subjects_find(layouts->uses, layouts->event, layouts->options.type, &subjects);
    for (size_t at = 0; done && at < subjects.count; at++)
        done = add_type(layouts, &subjects.items[at]);
    hl_subjects_free(&subjects);
    return done;
}

static void free_layouts(struct hl_collector *collector)
{
    struct hl_layouts *layouts = (struct hl_layouts *)collector;
    hl_array_free(&layouts->types);
    hl_arena_free(&layouts->arena);
}

const struct hl_layouts *hl_collect_layouts(struct hl_scan *scan,
                                            const struct hl_layout_options *options)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_layouts), .finish = finish, .free = free_layouts};
    struct hl_layouts *layouts = hl_scan_add(scan, &ops, 0);
    if (layouts) {
        layouts->options = *options;
        layouts->uses = hl_collect_record_uses(scan);
        layouts->footprints = hl_collect_footprints(scan);
    }
    return layouts;
}
