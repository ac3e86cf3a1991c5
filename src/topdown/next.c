#include "topdown/next.h"

#include <string.h>

#include "catalog/metrics.h"
#include "metric/hierarchy.h"

#define HINT "Sample with: "
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* Intel's hints name other events too, whose samples point at no instruction in particular. */
static const char *const precise_events[] = {"MEM_", "FRONTEND_RETIRED.", "BR_MISP_RETIRED.", NULL};

static enum hl_cause_kind kind_of(const struct hl_topdown_node *node)
{
    while (node->parent && node->cause->kind == HL_CAUSE_AS_PARENT)
        node = node->parent;
    return node->cause->kind;
}

/* The first event that the vendor's description says to sample, or NULL. */
static const char *hinted_event(const struct hl_topdown_node *node, const struct hl_model *model,
                                struct hl_arena *arena)
{
    struct hl_catalog_metric metric;
    for (size_t nth = 0; hl_model_find_metric(model, hl_span_of(node->name), nth, &metric); nth++) {
        const char *hint = strstr(metric.details, HINT);
        if (!hint || (node->pmu && strcmp(node->pmu, metric.pmu) != 0))
            continue;
        hint += strlen(HINT);
        size_t length = strspn(hint, NAME_CHARACTERS);
        length -= length > 0 && hint[length - 1] == '.';
        /* Older tables mark precise sampling in the name. */
        length -= length > 3 && memcmp(hint + length - 3, "_PS", 3) == 0 ? 3 : 0;
        return hl_arena_substring(arena, hint, length);
    }
    return NULL;
}

/* NULL stands for record's own choice, which is the CPU's way to sample loads and stores. */
static const char *event_to_sample(const struct hl_topdown_node *node, const struct hl_model *model,
                                   const struct hl_metric_context *context, struct hl_arena *arena)
{
    for (const struct hl_topdown_node *above = node; above->parent; above = above->parent) {
        const char *event = hinted_event(above, model, arena);
        if (hl_starts_with_any(event, precise_events) &&
            context->has_event(context->data, event, node->pmu))
            return node->pmu ? hl_arena_format(arena, "%s/%s/pp", node->pmu, event)
                             : hl_arena_format(arena, "%s:pp", event);
    }
    enum hl_cause_kind kind = kind_of(node);
    return kind >= HL_CAUSE_BACK_END   ? NULL
           : kind == HL_CAUSE_BRANCHES ? "branch-misses"
                                       : "cycles";
}

/* The children, after the metrics that their shares are worked out from. */
static const char *next_level(const struct hl_bottleneck *bottleneck, struct hl_arena *arena)
{
    const struct hl_topdown_node *node = bottleneck->node;
    const char *metrics = hl_arena_format(arena, "%s" HL_CHILDREN_SUFFIX, node->name);
    if (metrics && node->scale == HL_SCALE_CPI && bottleneck->root->entry != HL_NO_NAME)
        return hl_arena_format(arena, HL_WHOLE_CPI ",%s", metrics);
    if (node->first_child->scale != HL_SCALE_OF_PARENT)
        return metrics;
    for (; metrics && node->level > 1; node = node->parent)
        metrics =
            hl_arena_format(arena, "%s" HL_CHILDREN_SUFFIX ",%s", node->parent->name, metrics);
    return metrics ? hl_arena_format(arena, HL_TOP_LEVEL_GROUP ",%s", metrics) : NULL;
}

static bool add_words(struct hl_string_list *words, const struct hl_string_list *more)
{
    for (size_t at = 0; at < more->count; at++) {
        if (!hl_array_push(words, more->items[at]))
            return false;
    }
    return true;
}

bool hl_next_command(const struct hl_bottleneck *bottleneck, const struct hl_model *model,
                     const struct hl_metric_context *context,
                     const struct hl_repetition *repetition, struct hl_arena *arena,
                     struct hl_string_list *words)
{
    bool counts =
        hl_bottleneck_goes_deeper(bottleneck) && kind_of(bottleneck->node) != HL_CAUSE_MEMORY_LEVEL;
    const char *argument = counts ? next_level(bottleneck, arena)
                                  : event_to_sample(bottleneck->node, model, context, arena);
    return (argument || !counts) && hl_array_push(words, "hwlens") &&
           hl_array_push(words, counts ? "stat" : "record") &&
           (!argument ||
            (hl_array_push(words, counts ? "-M" : "-e") && hl_array_push(words, argument))) &&
           add_words(words, counts ? &repetition->for_stat : &repetition->for_record) &&
           add_words(words, &repetition->for_both);
}

void hl_repetition_free(struct hl_repetition *repetition)
{
    hl_array_free(&repetition->for_stat);
    hl_array_free(&repetition->for_record);
    hl_array_free(&repetition->for_both);
}
