/*
 * A sparse array of leaves of one size, as a radix tree that is copied on write. A fork takes
 * constant time and memory, and each side then pays only for the leaves that it changes.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HL_TREE_LEVEL_BITS = 8 };

/* A branch, or at the lowest level a leaf with the caller's bytes in place of the children. */
struct hl_tree_node {
    uint32_t owners;
    uint32_t size;
    struct hl_tree_node *children[];
};

/* A zeroed one is empty. */
struct hl_tree {
    struct hl_tree_node *root;
    unsigned key_bits; /* that the root covers */
};

/* NULL if the leaf was never made. Keys are below 2^56. */
const void *hl_tree_find(const struct hl_tree *tree, uint64_t key);

/*
 * The leaf, zeroed if it is new, for this tree alone to change; NULL when memory runs out. It stays
 * in place until the tree is shared or the leaf is asked for with a larger size, which adds zeros.
 */
void *hl_tree_own(struct hl_tree *tree, uint64_t key, size_t leaf_size);

/*
 * The lowest branch above a key, or NULL. Once one of its leaves is owned, it stays in place until
 * the tree is shared, so a caller can keep it as a short cut to the others.
 */
const struct hl_tree_node *hl_tree_twig(const struct hl_tree *tree, uint64_t key);

static inline struct hl_tree_node *hl_twig_leaf(const struct hl_tree_node *twig, uint64_t key)
{
    return twig ? twig->children[key % (1 << HL_TREE_LEVEL_BITS)] : NULL;
}

struct hl_tree hl_tree_share(const struct hl_tree *tree);
void hl_tree_free(struct hl_tree *tree);
