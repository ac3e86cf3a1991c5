#include "cli/topdown_report.h"

#include <math.h>

#include "print/escape.h"
#include "print/text.h"
#include "render/shell.h"
#include "render/topdown.h"
#include "topdown/values.h"
#include "topdown/verdict.h"

static bool has_tree(const struct hl_topdown_tree *tree)
{
    for (const struct hl_topdown_node *root = tree->first_root; root; root = root->next_sibling) {
        if (hl_topdown_has_values(root))
            return true;
    }
    return false;
}

static bool add_to_trees(struct hl_topdown_report *report, const struct hl_results *results,
                         const struct hl_occasion *occasion, bool is_text, struct hl_error *error)
{
    if (!report->whole.of_entry &&
        !(hl_topdown_tree_build(&report->whole, report->library, report->set, error) &&
          (!is_text ||
           hl_topdown_tree_build(&report->latest, report->library, report->set, error))))
        return false;
    hl_topdown_clear(&report->latest);
    report->has_regions |= occasion->scope && hl_starts_with(occasion->scope, HL_WHOLE_RUN_SCOPE);
    bool is_region = report->has_regions && hl_is_region_scope(occasion->scope);
    return ((is_region || hl_topdown_add(&report->whole, results)) &&
            hl_topdown_add(&report->latest, results)) ||
           hl_fail_memory(error);
}

static bool tree_stands_for(const struct hl_topdown_tree *tree, const struct hl_result *result)
{
    /* The terms of the vendors' formulas, of which Intel has dozens. */
    static const char *const terms[] = {"tma_", "total_dispatch_slots", "macro_ops_",
                                        "classified_slots", NULL};
    if (!result->metric || hl_starts_with_any(result->name, terms))
        return true;
    const struct hl_topdown_node *node = tree->of_entry[result->metric->entry];
    return node && node->level > 0;
}

bool hl_topdown_report_add(struct hl_topdown_report *report, const struct hl_results *results,
                           const struct hl_occasion *occasion, bool is_text,
                           struct hl_results *shown, struct hl_error *error)
{
    if (!report->has_no_verdict && !add_to_trees(report, results, occasion, is_text, error))
        return false;
    bool prunes = report->rows.tree_suffices && !report->rows.verbose && is_text &&
                  has_tree(report->shows_only_whole ? &report->whole : &report->latest);
    *shown = *results;
    if (!prunes && !report->rows.only_metrics)
        return true;
    report->has_hidden_rows |= prunes;
    report->shown.count = 0;
    for (size_t at = 0; at < results->count; at++) {
        const struct hl_result *result = &results->items[at];
        if (result->metric && !(prunes && tree_stands_for(&report->whole, result)) &&
            !hl_array_push(&report->shown, *result))
            return hl_fail_memory(error);
    }
    *shown = (struct hl_results){report->shown.items, report->shown.count};
    return true;
}

void hl_topdown_report_place(struct hl_topdown_report *report, const struct hl_occasion *occasion,
                             struct hl_output *output)
{
    if (report->shows_only_whole || !has_tree(&report->latest))
        return;
    struct hl_buffer place = {0};
    if (occasion->run > 0)
        hl_buffer_format(&place, " of run %u", occasion->run);
    if (occasion->scope)
        hl_buffer_format(&place, " for %s", occasion->scope);
    if (occasion->cgroup)
        hl_buffer_format(&place, " in %s", occasion->cgroup);
    if (!isnan(occasion->time))
        hl_buffer_format(&place, " at %.3fs", occasion->time);
    if (!report->has_hidden_rows || report->shown.count > 0)
        hl_buffer_add_char(&output->text, '\n');
    hl_text_topdown(output, &report->latest, hl_buffer_string(&place));
    hl_buffer_free(&place);
}

static void add_next(struct hl_buffer *out, struct hl_topdown_report *report,
                     const struct hl_bottleneck *bottleneck)
{
    struct hl_string_list words = {0};
    out->failed |= !hl_next_command(bottleneck, report->model, &report->set->context,
                                    &report->repetition, &report->arena, &words);
    hl_add_shell_command(out, &words);
    hl_array_free(&words);
}

void hl_topdown_report_end(struct hl_topdown_report *report, struct hl_output *output)
{
    struct hl_bottleneck bottleneck = hl_find_bottleneck(&report->whole);
    if (!bottleneck.root)
        return;
    if (report->shows_only_whole && (!report->has_hidden_rows || report->shown.count > 0))
        hl_buffer_add_char(&output->text, '\n');
    bool has_parts = report->whole.place_count > 1 || report->has_regions;
    if (report->shows_only_whole || has_parts)
        hl_text_topdown(output, &report->whole, has_parts ? " overall" : "");

    struct hl_buffer text = {0};
    hl_add_verdict(&text, &bottleneck);
    hl_text_paragraph(output, hl_buffer_string(&text), 1);
    output->text.failed |= text.failed;
    hl_buffer_free(&text);
    if (bottleneck.node) {
        hl_buffer_add_text(&output->text, " Next: ");
        add_next(&output->text, report, &bottleneck);
        hl_buffer_add_char(&output->text, '\n');
    }
    if (bottleneck.node && report->remark)
        hl_text_paragraph(output, report->remark, 1);
    if (report->has_hidden_rows)
        hl_text_paragraph(output, "With -v, every count and metric is listed.", 1);
}

static void add_object(struct hl_buffer *out, struct hl_topdown_report *report,
                       const struct hl_bottleneck *bottleneck, const char *text)
{
    const struct hl_topdown_node *path[HL_MAX_TOPDOWN_LEVEL];
    size_t length = hl_bottleneck_path(bottleneck, path);
    for (size_t at = 0; at < length; at++) {
        hl_buffer_add_text(out, at == 0 ? "{\"path\": [" : ", ");
        hl_escape_json(out, path[at]->name);
    }
    hl_buffer_add_text(out, "], \"text\": ");
    hl_escape_json(out, text);

    struct hl_buffer next = {0};
    add_next(&next, report, bottleneck);
    hl_buffer_add_text(out, ", \"next\": ");
    hl_escape_json(out, hl_buffer_string(&next));
    hl_buffer_add_char(out, '}');
    out->failed |= next.failed;
    hl_buffer_free(&next);
}

const char *hl_topdown_report_json(struct hl_topdown_report *report, struct hl_warnings *warnings)
{
    struct hl_bottleneck bottleneck = hl_find_bottleneck(&report->whole);
    struct hl_buffer text = {0}, json = {0};
    if (bottleneck.root)
        hl_add_verdict(&text, &bottleneck);
    if (bottleneck.node && report->remark)
        hl_buffer_format(&text, " %s", report->remark);
    hl_buffer_add_text(&json, "\"bottleneck\": ");
    if (bottleneck.node)
        add_object(&json, report, &bottleneck, hl_buffer_string(&text));
    else
        hl_buffer_add_text(&json, "null");
    if (!bottleneck.node && bottleneck.is_undecided)
        hl_warn(warnings, "%s", hl_buffer_string(&text));
    const char *member = text.failed || json.failed
                             ? NULL
                             : hl_arena_string(&report->arena, hl_buffer_string(&json));
    hl_buffer_free(&text);
    hl_buffer_free(&json);
    return member;
}

void hl_topdown_report_free(struct hl_topdown_report *report)
{
    hl_topdown_tree_free(&report->latest);
    hl_topdown_tree_free(&report->whole);
    hl_repetition_free(&report->repetition);
    hl_array_free(&report->shown);
    hl_arena_free(&report->arena);
}
