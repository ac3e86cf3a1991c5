/* A model's top-down metrics as a tree, with a root for each kind of core. */
#pragma once

#include "metric/set.h"
#include "topdown/causes.h"

#define HL_MAX_TOPDOWN_LEVEL 8
#define HL_WHOLE_CPI "RUN_CPI"

/* How a node's value becomes a share of the whole. */
enum hl_node_scale {
    HL_SCALE_PERCENT,
    HL_SCALE_FRACTION,
    HL_SCALE_OF_PARENT, /* a percentage of its parent, as on Arm */
    HL_SCALE_CPI,       /* cycles per instruction, as on POWER */
};

/* A better state outranks a worse one when several places are added. */
enum hl_node_state { HL_NODE_UNCOUNTED, HL_NODE_UNAVAILABLE, HL_NODE_INVALID, HL_NODE_VALID };

/* Filled in by values.h. A root's value is the run's cycles per instruction. */
struct hl_node_value {
    enum hl_node_state state;
    double value;
    double share;     /* in percent of the whole; NaN when not known */
    double coverage;  /* the least of its places */
    const char *note; /* why it is unavailable or invalid */
    double weight;    /* of the places in `value` */
    size_t invalid_count;
};

struct hl_topdown_node {
    const char *name; /* NULL for a root */
    const char *pmu;
    const char *unit;
    uint32_t entry;           /* in the library; a root's is that of the run's CPI, or HL_NO_NAME */
    unsigned level;           /* 0 for a root */
    enum hl_node_scale scale; /* a root's is that of its children */
    const struct hl_cause *cause;
    struct hl_topdown_node *parent, *first_child, *next_sibling;

    struct hl_node_value now;
    double activity; /* a root's: the slots that its kind of core had */
};

/* A zeroed tree is empty. */
struct hl_topdown_tree {
    HL_ARRAY(struct hl_topdown_node *) nodes; /* parents before their children */
    struct hl_topdown_node *first_root;
    struct hl_topdown_node **of_entry; /* NULL for a metric that is no node */
    size_t entry_count;
    size_t place_count; /* that have been added */
    struct hl_arena arena;
    struct hl_arena notes;
};

#define HL_FOR_EACH_SUBNODE(child, node)                                   \
    for (const struct hl_topdown_node *child = (node)->first_child; child; \
         child = child->next_sibling)

/* Metrics that `set` has compiled to a constant, as for memory that is not there, are left out. */
bool hl_topdown_tree_build(struct hl_topdown_tree *tree, const struct hl_metric_library *library,
                           const struct hl_metric_set *set, struct hl_error *error);

/* Adds the metrics of the first `levels` levels to a set; 0 stands for the usual depth. */
bool hl_topdown_select(struct hl_metric_set *set, struct hl_metric_library *library,
                       unsigned levels, struct hl_error *error);

void hl_topdown_tree_free(struct hl_topdown_tree *tree);
