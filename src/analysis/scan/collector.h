/*
 * What a scan shows its samples to. A collector is the first member of a struct of its own, which
 * holds its options and, once the scan has run, its typed result.
 *
 * Workers take chunks of the file as they come free, so samples are not in order of time, and
 * which worker sees which is chance. Add into the worker's state, merge the states, and break every
 * tie by content: then the result is the same for any number of workers.
 */
#pragma once

#include "analysis/resolve/resolver.h"

/* At most HL_BATCH_SIZE accesses, in file order. Only the array and `frames` are reused. */
struct hl_batch {
    struct hl_resolver *resolver; /* the worker's */
    const struct hl_access *accesses;
    size_t count;
    size_t unmatched; /* more after those: watch hits, and what only the conditions left out */
    struct hl_buffer *in_order; /* bytes for `take_in_order` */
};

struct hl_collector {
    const struct hl_collector_ops *ops;
    struct hl_scan *scan;
    unsigned needs;    /* enum hl_need, for the coming pass */
    bool takes_folded; /* it reads only what analysis/decode/fold.h keeps, and counts `samples` */
    bool wants_pass;   /* true at first if it has `add`; after a pass, only if `end_pass` sets it */
};

/* Each function may be NULL. Those that return a bool are false when memory runs out. */
struct hl_collector_ops {
    size_t size;       /* of the struct that starts with the collector */
    size_t state_size; /* of one worker's state, which is zeroed for each pass */

    /* On the worker's thread. */
    bool (*start)(const struct hl_collector *collector, void *state);
    bool (*add)(const struct hl_collector *collector, void *state, const struct hl_batch *batch);

    /* After each chunk, one call at a time and in file order. Setting `*stop` ends the pass. */
    bool (*take_in_order)(struct hl_collector *collector, const struct hl_buffer *bytes,
                          bool *stop);

    /* After a pass: `merge` and `free_state` for each state, then `end_pass`. */
    bool (*merge)(struct hl_collector *collector, void *state);
    void (*free_state)(void *state);
    bool (*end_pass)(struct hl_collector *collector);

    /*
     * For all collectors, the oldest first, on the caller's thread. The other workers go on with
     * any second pass meanwhile, so it must change nothing that they read.
     */
    bool (*end_first_pass)(struct hl_collector *collector);

    /* After the last pass, the newest collector first: so one can build on those that it added. */
    bool (*finish)(struct hl_collector *collector);
    void (*free)(struct hl_collector *collector);
};
