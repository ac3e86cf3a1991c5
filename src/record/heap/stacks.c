#include "record/heap/stacks.h"

#include "record/heap/small_blocks.h"

struct hl_stacks *hl_stacks_new(void)
{
    struct hl_stacks *stacks = calloc(1, sizeof(*stacks));
    if (!stacks)
        return NULL;
    stacks->owners = 1;
    stacks->children = hl_map_make(2, sizeof(uint32_t));
    stacks->by_name = hl_map_make(1, sizeof(uint32_t));
    for (unsigned kind = 0; kind < HL_SITE_KIND_COUNT; kind++) {
        if (!hl_array_push(&stacks->nodes, (struct hl_stack_node){.kind = (uint8_t)kind})) {
            hl_stacks_release(stacks);
            return NULL;
        }
    }
    return stacks;
}

void hl_stacks_release(struct hl_stacks *stacks)
{
    if (!stacks || --stacks->owners > 0)
        return;
    hl_array_free(&stacks->nodes);
    hl_map_free(&stacks->children);
    hl_map_free(&stacks->by_name);
    hl_array_free(&stacks->thread_local_blocks);
    free(stacks);
}

static bool add_caller(struct hl_stacks *stacks, uint32_t *node, uint64_t frame)
{
    bool added;
    uint32_t *child = hl_array_reserve(&stacks->nodes, 1)
                          ? hl_map_insert(&stacks->children, (uint64_t[]){*node, frame}, &added)
                          : NULL;
    if (!child)
        return false;
    if (added) {
        const struct hl_stack_node *parent = &stacks->nodes.items[*node];
        *child = (uint32_t)stacks->nodes.count++;
        stacks->nodes.items[*child] =
            (struct hl_stack_node){frame, *node, (uint8_t)(parent->depth + 1), parent->kind};
    }
    *node = *child;
    return true;
}

bool hl_stacks_define(struct hl_stacks *stacks, const struct hl_log_entry *entry)
{
    uint32_t node = (uint32_t)entry->address;
    if ((node != HL_SITE_HEAP && node != HL_SITE_MAPPING && node != HL_SITE_ALLOCATOR) ||
        entry->size == 0 || hl_map_find(&stacks->by_name, &entry->detail))
        return true;
    if (stacks->nodes.count + entry->size > HL_SMALL_MOST_SITES) {
        stacks->is_full = true;
        return true;
    }
    for (size_t at = 0; at < entry->size; at++) {
        if (!add_caller(stacks, &node, entry->frames[at]))
            return false;
    }
    uint32_t *named = hl_map_insert(&stacks->by_name, &entry->detail, NULL);
    if (named)
        *named = node;
    return named != NULL;
}

uint32_t hl_stacks_look_up(struct hl_stacks *stacks, uint64_t name)
{
    const uint32_t *node = hl_map_find(&stacks->by_name, &name);
    if (!node)
        return HL_SITE_UNTRACKED;
    stacks->recent[name >> (64 - HL_STACKS_RECENT_BITS)] = (struct hl_recent_stack){name, *node};
    return *node;
}
