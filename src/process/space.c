#include "process/space.h"

#include <string.h>

/* A range that was laid over whatever was there. */
struct hl_layer {
    uint64_t start;
    uint64_t last;
    uint32_t moment;
    const struct hl_mapping *mapping; /* NULL for a removal */
};

/*
 * A segment tree. The ends of all layers divide the addresses into slices, which are its leaves.
 * A layer is listed in the few nodes that together make up its range, so the layers over an
 * address are those listed on the way from its leaf to the root. Size and time are O(n log n)
 * however the layers overlap.
 */
struct hl_space_tree {
    size_t slice_count;
    uint64_t *slice_starts;
    uint32_t *list_starts; /* node n lists entries list_starts[n] up to list_starts[n + 1] */
    uint32_t *entries;     /* layer numbers, oldest first */
    struct hl_slice *slices;
};

/* Most slices only ever have one layer, and need no walk through the tree. */
struct hl_slice {
    const struct hl_mapping *mapping;
    uint32_t moment;
    uint32_t layer_count; /* the rest is that of its layer, if this is 1 */
};

bool hl_space_add(struct hl_space *space, const struct hl_mapping *mapping)
{
    return hl_array_push(
        &space->layers, (struct hl_layer){mapping->start, mapping->last, mapping->moment, mapping});
}

bool hl_space_remove(struct hl_space *space, uint64_t start, uint64_t last, uint32_t moment)
{
    return hl_array_push(&space->layers, (struct hl_layer){start, last, moment, NULL});
}

static int compare_addresses(const void *left, const void *right)
{
    return HL_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static bool cut_slices(const struct hl_space *space, struct hl_space_tree *tree,
                       struct hl_arena *arena)
{
    size_t count = 1; /* the first slice starts at 0 */
    uint64_t *starts = hl_arena_alloc(arena, 2 * space->layers.count + 1, sizeof(*starts));
    if (!starts)
        return false;
    for (size_t i = 0; i < space->layers.count; i++) {
        starts[count++] = space->layers.items[i].start;
        starts[count++] = space->layers.items[i].last + 1; /* the top of memory wraps to 0 */
    }
    hl_sort(starts, count, sizeof(*starts), compare_addresses);
    tree->slice_starts = starts;
    tree->slice_count = 1;
    for (size_t i = 1; i < count; i++) {
        if (starts[i] != starts[tree->slice_count - 1])
            starts[tree->slice_count++] = starts[i];
    }
    return true;
}

static size_t slice_of(const struct hl_space_tree *tree, uint64_t address)
{
    return hl_partition_point(at, tree->slice_count, tree->slice_starts[at] <= address) - 1;
}

enum { MOST_COVERING_NODES = 2 * 64 };

static size_t covering_nodes(const struct hl_space_tree *tree, const struct hl_layer *layer,
                             size_t nodes[MOST_COVERING_NODES])
{
    size_t count = 0;
    size_t low = tree->slice_count + slice_of(tree, layer->start);
    size_t high = tree->slice_count + slice_of(tree, layer->last) + 1;
    for (; low < high; low /= 2, high /= 2) {
        if (low % 2 == 1)
            nodes[count++] = low++;
        if (high % 2 == 1)
            nodes[count++] = --high;
    }
    return count;
}

static bool fill_lists(const struct hl_space *space, struct hl_space_tree *tree,
                       struct hl_arena *arena)
{
    size_t nodes[MOST_COVERING_NODES];
    size_t node_count = 2 * tree->slice_count;
    uint32_t *ends = hl_arena_alloc(arena, node_count + 1, sizeof(*ends));
    if (!ends)
        return false;
    for (size_t layer = 0; layer < space->layers.count; layer++) {
        for (size_t i = covering_nodes(tree, &space->layers.items[layer], nodes); i-- > 0;)
            ends[nodes[i]]++;
    }
    for (size_t node = 1; node <= node_count; node++)
        ends[node] += ends[node - 1];

    /* Filling each list from its end turns the ends into starts. */
    tree->entries = hl_arena_alloc(arena, ends[node_count], sizeof(*tree->entries));
    if (!tree->entries)
        return false;
    for (size_t layer = space->layers.count; layer-- > 0;) {
        for (size_t i = covering_nodes(tree, &space->layers.items[layer], nodes); i-- > 0;)
            tree->entries[--ends[nodes[i]]] = (uint32_t)layer;
    }
    tree->list_starts = ends;
    return true;
}

static bool describe_slices(const struct hl_space *space, struct hl_space_tree *tree,
                            struct hl_arena *arena)
{
    tree->slices = hl_arena_alloc(arena, tree->slice_count, sizeof(*tree->slices));
    for (size_t at = 0; tree->slices && at < tree->slice_count; at++) {
        struct hl_slice *slice = &tree->slices[at];
        for (size_t node = tree->slice_count + at; node > 0; node /= 2) {
            uint32_t first = tree->list_starts[node], count = tree->list_starts[node + 1] - first;
            if (count == 0)
                continue;
            const struct hl_layer *layer = &space->layers.items[tree->entries[first]];
            *slice = (struct hl_slice){layer->mapping, layer->moment, slice->layer_count + count};
        }
    }
    return tree->slices != NULL;
}

bool hl_space_seal(struct hl_space *space, struct hl_arena *arena)
{
    if (space->layers.count == 0)
        return true;
    space->tree = hl_arena_alloc(arena, 1, sizeof(*space->tree));
    return space->tree && cut_slices(space, space->tree, arena) &&
           fill_lists(space, space->tree, arena) && describe_slices(space, space->tree, arena);
}

/* The first of a node's entries that is later than `moment`. */
static uint32_t first_later(const struct hl_space *space, size_t node, uint32_t moment)
{
    uint32_t first = space->tree->list_starts[node];
    const uint32_t *entries = space->tree->entries;
    return first +
           (uint32_t)hl_partition_point(i, space->tree->list_starts[node + 1] - first,
                                        space->layers.items[entries[first + i]].moment <= moment);
}

static const struct hl_layer *top_layer(const struct hl_space *space, size_t slice, uint32_t moment,
                                        struct hl_validity *validity)
{
    const struct hl_space_tree *tree = space->tree;
    const struct hl_layer *top = NULL;
    for (size_t node = tree->slice_count + slice; node > 0; node /= 2) {
        uint32_t later = first_later(space, node, moment);
        if (later < tree->list_starts[node + 1]) {
            uint32_t next_change = space->layers.items[tree->entries[later]].moment;
            validity->until = HL_MIN(validity->until, next_change);
        }
        if (later > tree->list_starts[node]) {
            const struct hl_layer *layer = &space->layers.items[tree->entries[later - 1]];
            top = top && top > layer ? top : layer;
        }
    }
    return top;
}

/*
 * Looks at the space's own layers, and narrows the region to where their answer holds. False when
 * none lies over the address.
 */
static bool find_own(const struct hl_space *space, uint64_t address, uint32_t moment,
                     struct hl_region *region)
{
    const struct hl_space_tree *tree = space->tree;
    if (!tree)
        return false;
    size_t at = slice_of(tree, address);
    region->start = HL_MAX(region->start, tree->slice_starts[at]);
    if (at + 1 < tree->slice_count)
        region->last = HL_MIN(region->last, tree->slice_starts[at + 1] - 1);

    struct hl_slice slice = tree->slices[at];
    if (slice.layer_count > 1) {
        const struct hl_layer *top = top_layer(space, at, moment, &region->validity);
        slice = top ? (struct hl_slice){top->mapping, top->moment, 1} : (struct hl_slice){0};
    }
    if (slice.layer_count == 0)
        return false;
    if (slice.moment > moment) {
        region->validity.until = HL_MIN(region->validity.until, slice.moment);
        return false;
    }
    region->validity.from = slice.moment;
    region->mapping = slice.mapping;
    return true;
}

struct hl_region hl_space_find(const struct hl_space *space, uint64_t address, uint32_t moment)
{
    struct hl_region region = {.last = UINT64_MAX, .validity = HL_ALWAYS};
    bool is_found = find_own(space, address, moment, &region);

    /* What was inherited is frozen, so only the space's own layers limit the validity. */
    struct hl_validity validity = region.validity;
    for (; !is_found && space->parent; space = space->parent)
        is_found = find_own(space->parent, address, space->fork_moment, &region);
    region.validity = validity;
    return region;
}

void hl_space_free(struct hl_space *space)
{
    hl_array_free(&space->layers);
}
