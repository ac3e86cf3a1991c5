#include "topdown/values.h"

#include <math.h>
#include <string.h>

#include "metric/event_key.h"

/* Only weighs one kind of core against another, and Intel's have 5 to 8. */
#define SLOTS_PER_CYCLE 6

/* Intel's nodes below it overlap with other branches: idle ports include the waits for memory. */
#define LAST_DISJOINT_LEVEL 3

/* In slots, or in instructions for a CPI stack. NaN when the counts do not tell. */
static double activity_of(const struct hl_topdown_node *root, const struct hl_results *results,
                          struct hl_arena *arena)
{
    const char *wanted = root->scale == HL_SCALE_CPI ? "instructions" : "cycles";
    for (size_t at = 0; at < results->count && !results->items[at].metric; at++) {
        const struct hl_result *event = &results->items[at];
        struct hl_event_key key;
        if (event->reading.state != HL_READING_COUNTED ||
            !hl_event_key_parse(event->name, event->pmu, arena, &key) ||
            (root->pmu && strcmp(key.pmu, root->pmu) != 0))
            continue;
        /* A task's count on one kind of core is extrapolated over its time on the others. */
        double count = event->reading.value * (root->pmu ? event->reading.coverage : 1);
        const char *generic = hl_event_key_generic(key.event);
        if (strcmp(key.event, "slots") == 0)
            return count;
        if (strcmp(generic ? generic : key.event, wanted) == 0)
            return count * SLOTS_PER_CYCLE;
    }
    return NAN;
}

static bool add_value(struct hl_node_value *now, const struct hl_result *result, double weight,
                      struct hl_arena *notes)
{
    const struct hl_reading *reading = &result->reading;
    bool has_value = reading->state == HL_READING_COUNTED;
    enum hl_node_state state = !has_value || weight == 0 ? HL_NODE_UNAVAILABLE
                               : result->invalid         ? HL_NODE_INVALID
                                                         : HL_NODE_VALID;
    now->invalid_count += state == HL_NODE_INVALID;
    if (state > now->state) {
        const char *note = has_value && weight == 0 ? "unavailable: nothing ran" : reading->note;
        now->state = state;
        now->value = reading->value;
        now->coverage = reading->coverage;
        now->note = state == HL_NODE_VALID ? "" : hl_arena_string(notes, note ? note : "");
    }
    if (state == HL_NODE_VALID) {
        now->weight += weight;
        now->value += (reading->value - now->value) * weight / now->weight;
        now->coverage = HL_MIN(now->coverage, reading->coverage);
    }
    return now->note != NULL;
}

static const struct hl_topdown_node *root_of(const struct hl_topdown_node *node)
{
    while (node->parent)
        node = node->parent;
    return node;
}

/* The CPI of the highest nodes that have one. */
static double counted_cpi(const struct hl_topdown_node *node)
{
    if (node->now.state == HL_NODE_VALID)
        return node->now.value;
    double sum = 0;
    HL_FOR_EACH_SUBNODE (child, node)
        sum += counted_cpi(child);
    return sum;
}

/* A few lower nodes are a by-product of other counts. */
static bool has_counted_children(const struct hl_topdown_node *node)
{
    size_t counted = hl_count_children(node, HL_NODE_UNAVAILABLE);
    return counted > 0 &&
           (!node->parent || 2 * counted > HL_MAX(hl_count_children(node, HL_NODE_UNCOUNTED), 2));
}

static bool has_values_outside(const struct hl_topdown_node *node,
                               const struct hl_topdown_node *branch)
{
    if (node == branch)
        return false;
    HL_FOR_EACH_SUBNODE (child, node) {
        if (has_values_outside(child, branch))
            return true;
    }
    return has_counted_children(node);
}

/* Some nodes compare only with their siblings, unless their parent has a share. */
static bool is_comparable(const struct hl_topdown_node *node)
{
    bool needs_parent = node->scale == HL_SCALE_OF_PARENT ||
                        (node->scale != HL_SCALE_CPI && node->level > LAST_DISJOINT_LEVEL);
    return !needs_parent || !isnan(node->parent->now.share) ||
           !has_values_outside(root_of(node), node->parent);
}

static double share_of(const struct hl_topdown_node *node)
{
    double value = node->now.value;
    if (node->now.state != HL_NODE_VALID || !node->parent || !is_comparable(node))
        return NAN;
    switch (node->scale) {
    case HL_SCALE_FRACTION:
        return 100 * value;
    case HL_SCALE_OF_PARENT:
        return isnan(node->parent->now.share) ? value : node->parent->now.share * value / 100;
    case HL_SCALE_CPI:
        return 100 * value / counted_cpi(root_of(node));
    default:
        return value;
    }
}

static bool add_to_root(struct hl_topdown_tree *tree, struct hl_topdown_node *root,
                        const struct hl_results *results, struct hl_arena *scratch)
{
    double weight = -1; /* found when it is first needed */
    for (size_t at = 0; at < results->count; at++) {
        const struct hl_result *result = &results->items[at];
        struct hl_topdown_node *node =
            result->metric ? tree->of_entry[result->metric->entry] : NULL;
        if (!node || root_of(node) != root)
            continue;
        if (weight < 0) {
            weight = activity_of(root, results, scratch);
            weight = weight >= 0 ? weight : 1;
            root->activity += weight;
        }
        if (!add_value(&node->now, result, weight, &tree->notes))
            return false;
    }
    return true;
}

bool hl_topdown_add(struct hl_topdown_tree *tree, const struct hl_results *results)
{
    struct hl_arena scratch = {0};
    bool done = true;
    for (struct hl_topdown_node *root = tree->first_root; done && root; root = root->next_sibling)
        done = add_to_root(tree, root, results, &scratch);
    hl_arena_free(&scratch);
    for (size_t at = 0; at < tree->nodes.count; at++)
        tree->nodes.items[at]->now.share = share_of(tree->nodes.items[at]);
    tree->place_count++;
    return done;
}

void hl_topdown_clear(struct hl_topdown_tree *tree)
{
    for (size_t at = 0; at < tree->nodes.count; at++) {
        tree->nodes.items[at]->now = (struct hl_node_value){.share = NAN};
        tree->nodes.items[at]->activity = 0;
    }
    tree->place_count = 0;
    hl_arena_reset(&tree->notes);
}

bool hl_topdown_has_values(const struct hl_topdown_node *node)
{
    return has_values_outside(node, NULL);
}
