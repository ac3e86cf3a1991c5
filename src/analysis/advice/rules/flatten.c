#include "analysis/advice/rules/flatten.h"

#include "base/text.h"

#define GAIN 0.7

/* A container's few large blocks are its buckets. */
enum { FEWEST_NODES = 1000 };

static const char general_remedy[] =
    "Take fewer steps (more buckets for a hash table, wider nodes for a tree), keep the nodes in "
    "an array in the order of their use, or interleave several independent walks.";

/* NULL unless the data is the nodes of a standard container. */
static const char *container_remedy(const struct hl_data_object *object)
{
    static const char *const trees[] = {"std::map<", "std::set<", "std::multimap<",
                                        "std::multiset<", NULL};
    static const char *const lists[] = {"std::list<", "std::forward_list<", NULL};
    if (object->kind != HL_DATA_ALLOCATION || !object->site->container ||
        object->site->count < FEWEST_NODES)
        return NULL;
    const char *name = object->site->container->name;
    if (hl_starts_with_any(name, trees))
        return "If the order does not matter, keep the value in the object that is its key, or in "
               "an array or a hash table. Otherwise use a sorted array or a B-tree.";
    if (hl_starts_with_any(name, lists))
        return "Use a std::vector or a std::deque.";
    return hl_starts_with(name, "std::unordered_")
               ? "Use a hash table with open addressing, which has no nodes."
               : NULL;
}

bool hl_advise_flatten(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    for (size_t at = 0; at < evidence->suspects.count; at++) {
        const struct hl_suspect *suspect = &evidence->suspects.items[at];
        const char *remedy = container_remedy(suspect->data->object);
        enum hl_pattern pattern = suspect->footprint.pattern;
        double percent = suspect->in_memory + suspect->in_l3;
        if (percent < HL_LEAST_ADVISED_PERCENT ||
            !(pattern == HL_PATTERN_POINTER_CHASE || (pattern == HL_PATTERN_RANDOM && remedy)) ||
            (suspect->hottest.is_in_library && !remedy))
            continue;
        struct hl_buffer text = {0};
        hl_buffer_add_text(&text, "It is reached from node to node");
        hl_add_hot_access(&text, suspect);
        hl_buffer_format(&text, ", so each miss waits for the one before. %s",
                         remedy ? remedy : general_remedy);
        if (!hl_propose(evidence, items, hl_advice_on(suspect, "flatten", percent, GAIN), &text))
            return false;
    }
    return true;
}
