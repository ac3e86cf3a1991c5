#include "topdown/tree.h"

#include <math.h>
#include <string.h>

#include "metric/event_key.h"
#include "metric/hierarchy.h"
#include "metric/program.h"

/* Linux 6.1 has the back end of the efficient cores twice. */
#define SECOND_BACK_END "tma_backend_bound_aux"

struct builder {
    struct hl_topdown_tree *tree;
    const struct hl_metric_library *library;
    uint32_t *parents; /* for each entry: another entry, TOP or HL_NO_NAME */
    bool takes_spares; /* in place of the vendor's top level */
    bool takes_users;  /* in place of both */
};

#define TOP (HL_NO_NAME - 1)

static bool is_of_other_tree(const struct builder *builder, const struct hl_library_entry *entry)
{
    bool is_taken = builder->takes_users ? entry->definition.from_user
                                         : entry->is_spare == builder->takes_spares;
    return !is_taken && hl_metric_in_group(&entry->definition, HL_TOP_LEVEL_GROUP);
}

static uint32_t parent_entry(const struct builder *builder, const struct hl_library_entry *entry)
{
    const struct hl_metric_library *library = builder->library;
    const struct hl_metric_definition *definition = &entry->definition;
    if (entry->replaced || !definition->groups || is_of_other_tree(builder, entry) ||
        strcmp(definition->name, SECOND_BACK_END) == 0)
        return HL_NO_NAME;
    if (hl_metric_in_group(definition, HL_TOP_LEVEL_GROUP))
        return TOP;
    struct hl_span rest = hl_span_of(definition->groups), group;
    while (hl_span_split(&rest, ';', &group)) {
        char name[256] = {0};
        memcpy(name, group.text, HL_MIN(group.length, sizeof(name) - 1));
        if (!hl_ends_with(name, HL_CHILDREN_SUFFIX))
            continue;
        name[strlen(name) - strlen(HL_CHILDREN_SUFFIX)] = '\0';
        uint32_t parent = hl_metric_library_find(library, name, definition->pmu);
        if (parent != HL_NO_NAME && !is_of_other_tree(builder, &library->entries.items[parent]))
            return parent;
    }
    return HL_NO_NAME;
}

static enum hl_node_scale scale_of(const struct hl_metric_definition *definition)
{
    const char *unit = definition->scale_unit;
    if (hl_metric_in_group(definition, "Topdown_Backend") ||
        hl_metric_in_group(definition, "Topdown_Frontend"))
        return HL_SCALE_OF_PARENT;
    if (unit && (strchr(unit, '%') || strstr(unit, "percent")))
        return HL_SCALE_PERCENT;
    return hl_ends_with(definition->name, "_CPI") ? HL_SCALE_CPI : HL_SCALE_FRACTION;
}

/* Puts it at the end of the list that starts at `link`. */
static struct hl_topdown_node *add_node(struct hl_topdown_tree *tree, struct hl_topdown_node **link,
                                        struct hl_topdown_node contents)
{
    contents.now.share = NAN;
    struct hl_topdown_node *node = hl_arena_copy(&tree->arena, &contents, sizeof(contents));
    if (!node || !hl_array_push(&tree->nodes, node))
        return NULL;
    while (*link)
        link = &(*link)->next_sibling;
    if (node->entry != HL_NO_NAME)
        tree->of_entry[node->entry] = node;
    return *link = node;
}

static struct hl_topdown_node *root_for(struct builder *builder,
                                        const struct hl_metric_definition *definition)
{
    const char *pmu = definition->pmu && hl_is_core_type(definition->pmu) ? definition->pmu : NULL;
    struct hl_topdown_tree *tree = builder->tree;
    for (struct hl_topdown_node *root = tree->first_root; root; root = root->next_sibling) {
        if (strcmp(root->pmu ? root->pmu : "", pmu ? pmu : "") == 0)
            return root;
    }
    struct hl_topdown_node root = {
        .pmu = pmu,
        .unit = definition->scale_unit,
        .entry = HL_NO_NAME,
        .scale = scale_of(definition),
        .cause = hl_cause_of(""),
    };
    if (root.scale == HL_SCALE_CPI)
        root.entry = hl_metric_library_find(builder->library, HL_WHOLE_CPI, NULL);
    return add_node(tree, &tree->first_root, root);
}

static bool add_level(struct builder *builder, unsigned level)
{
    struct hl_topdown_tree *tree = builder->tree;
    for (uint32_t entry = 0; entry < tree->entry_count; entry++) {
        const struct hl_metric_definition *definition =
            &builder->library->entries.items[entry].definition;
        uint32_t above = builder->parents[entry];
        if (above == HL_NO_NAME || (above == TOP) != (level == 1))
            continue;
        struct hl_topdown_node *parent =
            above == TOP ? root_for(builder, definition) : tree->of_entry[above];
        if (above == TOP && !parent)
            return false;
        if (!parent || parent->level != level - 1)
            continue;
        struct hl_topdown_node node = {
            .name = definition->name,
            .pmu = parent->pmu,
            .entry = entry,
            .level = level,
            .scale = scale_of(definition),
            .cause = hl_cause_of(definition->name),
            .parent = parent,
        };
        if (!add_node(tree, &parent->first_child, node))
            return false;
    }
    return true;
}

static bool is_always_zero(const struct hl_metric *metric)
{
    const struct hl_step *result = &metric->program->steps[metric->program->value];
    return result->operation == HL_OP_NUMBER && result->number == 0;
}

/* A user's metric with the name of a model's only mends the model's tree. */
static bool has_users_tree(const struct hl_metric_library *library)
{
    for (size_t at = 0; at < library->entries.count; at++) {
        const struct hl_library_entry *entry = &library->entries.items[at];
        if (entry->definition.from_user && entry->next_of_name == HL_NO_NAME &&
            hl_metric_in_group(&entry->definition, HL_TOP_LEVEL_GROUP))
            return true;
    }
    return false;
}

bool hl_topdown_tree_build(struct hl_topdown_tree *tree, const struct hl_metric_library *library,
                           const struct hl_metric_set *set, struct hl_error *error)
{
    size_t count = tree->entry_count = library->entries.count;
    struct builder builder = {tree, library,
                              hl_arena_alloc(&tree->arena, count + 1, sizeof(uint32_t))};
    tree->of_entry = hl_arena_alloc(&tree->arena, count + 1, sizeof(struct hl_topdown_node *));
    if (!builder.parents || !tree->of_entry)
        return hl_fail_memory(error);
    builder.takes_users = has_users_tree(library);
    for (size_t at = 0; at < set->metrics.count; at++)
        builder.takes_spares |= library->entries.items[set->metrics.items[at].entry].is_spare;
    for (size_t entry = 0; entry < count; entry++)
        builder.parents[entry] = parent_entry(&builder, &library->entries.items[entry]);
    for (size_t at = 0; at < set->metrics.count; at++) {
        const struct hl_metric *metric = &set->metrics.items[at];
        if (!metric->definition.from_user && is_always_zero(metric))
            builder.parents[metric->entry] = HL_NO_NAME;
    }
    for (unsigned level = 1; level <= HL_MAX_TOPDOWN_LEVEL; level++) {
        if (!add_level(&builder, level))
            return hl_fail_memory(error);
    }
    return true;
}

bool hl_topdown_select(struct hl_metric_set *set, struct hl_metric_library *library,
                       unsigned levels, struct hl_error *error)
{
    struct hl_topdown_tree tree = {0};
    bool done =
        hl_topdown_tree_build(&tree, library, set, error) &&
        (tree.first_root || hl_fail(error, HL_ERROR_NOT_FOUND, "this CPU has no top-down metrics"));
    /* The second level of the CPI stack has 20 events for 4 counters. */
    if (done && levels == 0)
        levels = tree.first_root->scale == HL_SCALE_CPI ? 1 : 2;
    for (size_t at = 0; done && at < tree.nodes.count; at++) {
        const struct hl_topdown_node *node = tree.nodes.items[at];
        if (node->level <= levels && node->entry != HL_NO_NAME)
            done = hl_metric_set_add_entry(set, library, node->entry, error);
    }
    hl_topdown_tree_free(&tree);
    return done;
}

void hl_topdown_tree_free(struct hl_topdown_tree *tree)
{
    hl_array_free(&tree->nodes);
    hl_arena_free(&tree->arena);
    hl_arena_free(&tree->notes);
}
