#include "record/heap/tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

enum {
    LEVEL_BITS = HL_TREE_LEVEL_BITS,
    FANOUT = 1 << LEVEL_BITS,
    BRANCH_SIZE = FANOUT * sizeof(void *)
};

const struct hl_tree_node *hl_tree_twig(const struct hl_tree *tree, uint64_t key)
{
    const struct hl_tree_node *node =
        tree->key_bits > 0 && key >> tree->key_bits == 0 ? tree->root : NULL;
    for (unsigned bits = tree->key_bits; node && bits > LEVEL_BITS; bits -= LEVEL_BITS)
        node = node->children[(key >> (bits - LEVEL_BITS)) % FANOUT];
    return node;
}

const void *hl_tree_find(const struct hl_tree *tree, uint64_t key)
{
    const struct hl_tree_node *leaf = hl_twig_leaf(hl_tree_twig(tree, key), key);
    return leaf ? (const void *)leaf->children : NULL;
}

static struct hl_tree_node *replace(struct hl_tree_node **place, size_t size, bool is_branch)
{
    struct hl_tree_node *old = *place;
    size = old ? HL_MAX(size, old->size) : size;
    struct hl_tree_node *node = calloc(1, sizeof(*node) + size);
    if (!node)
        return NULL;
    node->owners = 1;
    node->size = (uint32_t)size;
    if (old)
        memcpy((void *)node->children, (const void *)old->children, old->size);
    for (size_t at = 0; old && is_branch && at < FANOUT; at++) {
        if (node->children[at])
            node->children[at]->owners++;
    }
    if (old && --old->owners == 0)
        free(old);
    return *place = node;
}

static inline struct hl_tree_node *own(struct hl_tree_node **place, size_t size, bool is_branch)
{
    struct hl_tree_node *node = *place;
    return HL_LIKELY(node && node->owners == 1 && node->size >= size)
               ? node
               : replace(place, size, is_branch);
}

void *hl_tree_own(struct hl_tree *tree, uint64_t key, size_t leaf_size)
{
    for (; HL_UNLIKELY(!tree->key_bits || key >> tree->key_bits); tree->key_bits += LEVEL_BITS) {
        struct hl_tree_node *root = NULL;
        if (tree->root && !replace(&root, BRANCH_SIZE, true))
            return NULL;
        if (root)
            root->children[0] = tree->root;
        tree->root = root;
    }
    struct hl_tree_node **place = &tree->root;
    for (unsigned bits = tree->key_bits; bits > 0; bits -= LEVEL_BITS) {
        struct hl_tree_node *branch = own(place, BRANCH_SIZE, true);
        if (!branch)
            return NULL;
        place = &branch->children[(key >> (bits - LEVEL_BITS)) % FANOUT];
    }
    struct hl_tree_node *leaf = own(place, leaf_size, false);
    return leaf ? (void *)leaf->children : NULL;
}

struct hl_tree hl_tree_share(const struct hl_tree *tree)
{
    if (tree->root)
        tree->root->owners++;
    return *tree;
}

static void release(struct hl_tree_node *node, unsigned key_bits)
{
    if (!node || --node->owners > 0)
        return;
    for (size_t at = 0; key_bits > 0 && at < FANOUT; at++)
        release(node->children[at], key_bits - LEVEL_BITS);
    free(node);
}

void hl_tree_free(struct hl_tree *tree)
{
    release(tree->root, tree->key_bits);
    *tree = (struct hl_tree){0};
}
