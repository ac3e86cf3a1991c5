/* A visit is what code does to one object around a sampled access. Page faults make none. */
#pragma once

#include "analysis/layout/touches.h"

struct hl_visitor {
    uint32_t thread; /* counts from 0 within a type */
    uint64_t samples, cost;
    struct hl_time_range times;
    uint64_t least_hash;
};

struct hl_visit {
    struct hl_placed_use sampled;
    const struct hl_touch *touches;
    size_t touch_count;
    const struct hl_visitor *visitors;
    size_t visitor_count;
    uint64_t cost; /* comparable between events */
    struct hl_time_range times;
    bool is_sweep;      /* over consecutive elements */
    bool is_concurrent; /* with the costliest visit */
};

struct hl_visits {
    struct hl_visit *items; /* the costliest first, without those that only set objects up */
    size_t count;
    size_t thread_count;
    uint64_t samples, cost;
    uint64_t blind_cost;                 /* of visits of which only the sampled bytes are known */
    uint64_t in_arrays;                  /* samples */
    const struct hl_data_identity *data; /* the costliest visit's */
};

/* Everything is allocated in the arena. False when memory runs out. */
bool hl_visits_find(const struct hl_scan *scan, const struct hl_subject *subject,
                    struct hl_arena *arena, struct hl_visits *visits);

/* Set beside HL_OP_LOAD and HL_OP_STORE, and alone when the direction is not known. */
enum { HL_ANY_USE = HL_OP_NOT_AVAILABLE };

/* What a visit does to some bytes. */
unsigned hl_visit_op(const struct hl_visit *visit, struct hl_bit_extent bits, bool only_certain);

/* The same for all visits, leaving out what is too rare to call hot. */
unsigned hl_hot_op(const struct hl_visits *visits, struct hl_bit_extent bits);

/* `offsets` has one for each member; those at HL_NO_OFFSET are left out. */
double hl_visit_lines(const struct hl_visit *visit, const struct hl_type *type,
                      const uint64_t *offsets, uint64_t size, struct hl_starts starts);
