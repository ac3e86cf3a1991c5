/*
 * A sparse array of leaves of one size, as a radix tree that is copied on write. A fork takes
 * constant time and memory, and each side then pays only for the leaves that it changes.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

struct hl_tree hl_tree_share(const struct hl_tree *tree);
void hl_tree_free(struct hl_tree *tree);
