/*
 * Keeps a bounded number of accesses: those whose hash starts with `halvings` zeros, for the fewest
 * halvings that let them fit. Which are kept does not depend on their order.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "analysis/access.h"
#include "analysis/footprint/sample.h"
#include "base/map.h"

enum { HL_MOST_KEPT_ACCESSES = 1 << 16 };

struct hl_kept_access {
    uint64_t hash;
    struct hl_data_sample sample;
    uint32_t event;
    const struct hl_data_identity *data; /* the value of the key `data` */
    const struct hl_backing *binary;     /* NULL when the instruction is not known */
    uint64_t code_position;

    /* For advice. */
    const struct hl_type *type; /* these three are the access's identity's */
    uint64_t offset;
    struct hl_access_width width;
    uint64_t source;
};

struct hl_reservoir {
    HL_ARRAY(struct hl_kept_access) kept;
    atomic_uint halvings; /* any thread may ask what it takes while one adds */
    pthread_mutex_t adding;
};

static inline uint64_t hl_reservoir_hash(const struct hl_access *access)
{
    return hl_hash_mix(hl_hash_mix(access->time, access->ip), access->address);
}

static inline bool hl_reservoir_takes(const struct hl_reservoir *reservoir, uint64_t hash)
{
    unsigned halvings = atomic_load_explicit(&reservoir->halvings, memory_order_relaxed);
    return halvings < 64 && hash <= UINT64_MAX >> halvings;
}

/* From any thread. False when memory runs out. */
bool hl_reservoir_add(struct hl_reservoir *reservoir, const struct hl_kept_access *access);

/* By event, then by time. */
void hl_reservoir_sort(struct hl_reservoir *reservoir);
