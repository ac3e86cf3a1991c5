#include "terminal/views.h"

#include "analysis/keys/callers.h"
#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/hardware.h"
#include "analysis/keys/own_code.h"
#include "analysis/keys/task.h"
#include "analysis/scan/summary.h"
#include "print/text.h"
#include "render/annotation.h"
#include "render/layout.h"
#include "render/report.h"
#include "render/sharing.h"

enum { REPORT_ROWS = 10, TYPES = 3, SHARED_LINES = 10, ANNOTATED_INSTRUCTIONS = 10 };

// clang-format off
const struct hl_view hl_views[HL_VIEW_COUNT] = {
    [HL_VIEW_DATA] = {"Data", "report", {{&hl_data_key}, 1}, 1, HL_VIEW_FIELDS},
    [HL_VIEW_FIELDS] = {"Fields", "report", {{&hl_field_key}, 1}, 1, HL_VIEW_LINES},
    [HL_VIEW_LINES] = {"Lines", "report",
        {{&hl_own_line_key, &hl_distinct_function_key, &hl_dso_key, &hl_own_place_key}, 4}, 3,
        HL_VIEW_INSTRUCTIONS},
    [HL_VIEW_INSTRUCTIONS] = {"Instructions", "report",
        {{&hl_symbol_offset_key, &hl_dso_key, &hl_instruction_key}, 3}, 2, HL_VIEW_CALLERS},
    [HL_VIEW_CALLERS] = {"Callers", "report", {{&hl_callers_key}, 1}, 1, HL_VIEW_CALLERS},
    [HL_VIEW_FUNCTIONS] = {"Functions", "report", {{&hl_distinct_function_key, &hl_dso_key}, 2}, 2,
        HL_VIEW_DATA},
    [HL_VIEW_LEVELS] = {"Levels", "report", {{&hl_level_key}, 1}, 1, HL_VIEW_DATA},
    [HL_VIEW_THREADS] = {"Threads", "report", {{&hl_tid_key, &hl_comm_key}, 2}, 1, HL_VIEW_THREADS},
    [HL_VIEW_REPORT] = {"Report", "report"},
    [HL_VIEW_LAYOUT] = {"Layout", "layout"},
    [HL_VIEW_ANNOTATION] = {"Annotation", "annotate"},
    [HL_VIEW_SHARING] = {"Sharing", "sharing"},
};
// clang-format on

static void collect(struct hl_view_results *results, enum hl_view_name view, bool is_whole)
{
    struct hl_scan *scan = results->scan;
    if (hl_views[view].keys.count > 0)
        results->ranking = hl_collect_ranking(scan, hl_views[view].keys, HL_SUM_LATENCY, 0);
    if (view == HL_VIEW_DATA)
        results->footprints = hl_collect_footprints(scan);
    if (view == HL_VIEW_DATA && is_whole && results->ranking) {
        struct hl_scan *scaled = hl_scaled_scan(scan);
        results->advice =
            scaled
                ? hl_collect_advice(scaled, hl_collect_grouping(scaled, HL_KEYS(&hl_data_key), 0))
                : hl_collect_advice(scan, results->ranking->grouping);
        results->verdicts = results->advice ? results->advice->verdicts : NULL;
    }
    if (view == HL_VIEW_FIELDS || view == HL_VIEW_LAYOUT)
        results->layouts = hl_collect_layouts(scan, &(struct hl_layout_options){.top = TYPES});
    if (view == HL_VIEW_REPORT)
        results->overview = hl_collect_overview(scan, REPORT_ROWS);
    if (view == HL_VIEW_ANNOTATION)
        results->functions = hl_collect_sampled_functions(scan, 1);
    if (view == HL_VIEW_SHARING) {
        hl_scan_scale(scan);
        results->sharing = hl_collect_sharing(scan, &(struct hl_sharing_options){SHARED_LINES});
    }
}

bool hl_view_run(struct hl_view_results *results, enum hl_view_name view, bool is_whole,
                 struct hl_error *error)
{
    collect(results, view, is_whole);
    if (!hl_scan_run(results->scan, error))
        return false;
    if (results->functions && results->functions->list.count > 0) {
        results->annotation =
            hl_annotate(results->functions, &(struct hl_annotation_options){0}, error);
        if (!results->annotation)
            return false;
        hl_warnings_merge(&results->warnings, &results->annotation->warnings);
    }
    if (results->sharing)
        hl_warnings_merge(&results->warnings, &results->sharing->warnings);
    hl_scan_warnings(results->scan, &results->warnings);
    return true;
}

void hl_view_summary(struct hl_output *output, const struct hl_view_results *results,
                     enum hl_view_name view, size_t event)
{
    const struct hl_scan *scan = results->scan;
    if (event >= scan->totals.event_count || scan->totals.events[event].samples == 0) {
        hl_text_paragraph(output, "There are no samples here.", 0);
        return;
    }
    for (size_t at = 0; results->verdicts && at < results->verdicts->list.count; at++) {
        if (results->verdicts->list.items[at].event == event)
            hl_text_paragraph(output, results->verdicts->list.items[at].text, 0);
    }
    const struct hl_advice *advice = results->advice;
    for (size_t at = 0; advice && advice->event == event && at < advice->items.count; at++)
        hl_render_advice_item(output, advice, at, 0);
    if (view == HL_VIEW_LAYOUT && results->layouts->types.count == 0)
        hl_text_paragraph(output, "None of these samples is known to lie in a struct or class.", 0);
    if (view == HL_VIEW_CALLERS && !scan->session->measures[event].has_callers)
        hl_text_paragraph(output, "The samples have no call chains: record with -g.", 0);
    if (view == HL_VIEW_LEVELS && scan->session->measures[event].kind != HL_MEASURE_ACCESSES)
        hl_text_paragraph(output, "This event measures no cache level.", 0);
}

void hl_view_text(struct hl_output *output, const struct hl_view_results *results)
{
    if (results->layouts && results->ranking && results->layouts->types.count > 0)
        hl_buffer_add_char(&output->text, '\n');
    if (results->layouts)
        hl_render_layouts(output, results->layouts);
    if (results->overview)
        hl_render_overview(output, results->overview);
    if (results->annotation)
        hl_render_annotation(output, results->annotation, ANNOTATED_INSTRUCTIONS);
    if (results->sharing)
        hl_render_sharing(output, results->sharing);
}

void hl_view_results_free(struct hl_view_results *results)
{
    if (!results)
        return;
    hl_annotation_free(results->annotation);
    hl_scan_free(results->scan);
    hl_warnings_free(&results->warnings);
    hl_filter_free(&results->filter);
    free(results);
}
