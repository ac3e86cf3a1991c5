/* Does nothing but allocate. usage: allocate churn|list|strdup|trees COUNT */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LIVE_BLOCKS = 1024, TREE_HEIGHT = 18 };

static void *volatile live[LIVE_BLOCKS];

static void replace(size_t index, void *block)
{
    free(live[index % LIVE_BLOCKS]);
    live[index % LIVE_BLOCKS] = block;
}

static void grow_list(size_t count)
{
    for (size_t index = 0; index < count; index++) {
        void **node = malloc(24);
        if (!node)
            abort();
        *node = live[0];
        live[0] = node;
    }
}

struct tree {
    long payload[4];
    struct tree *children[2];
};

static struct tree *grow_tree(int height)
{
    struct tree *tree = malloc(sizeof(*tree));
    if (!tree)
        abort();
    tree->payload[0] = height;
    tree->children[0] = height > 1 ? grow_tree(height - 1) : NULL;
    tree->children[1] = height > 1 ? grow_tree(height - 1) : NULL;
    return tree;
}

static void free_tree(struct tree *tree)
{
    if (!tree)
        return;
    free_tree(tree->children[0]);
    free_tree(tree->children[1]);
    free(tree);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: allocate churn|list|strdup|trees COUNT\n", stderr);
        return 2;
    }
    size_t count = strtoul(argv[2], NULL, 10);
    if (strcmp(argv[1], "list") == 0) {
        grow_list(count);
    } else if (strcmp(argv[1], "trees") == 0) {
        for (size_t made = 0; made < count; made += 1 << TREE_HEIGHT)
            free_tree(grow_tree(TREE_HEIGHT));
    } else if (strcmp(argv[1], "strdup") == 0) {
        for (size_t index = 0; index < count; index++)
            replace(index, strdup(argv[2]));
    } else {
        for (size_t index = 0; index < count; index++)
            replace(index, malloc(16 + index * 8 % 248));
    }
    return 0;
}
