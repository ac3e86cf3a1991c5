/* Reads the frames of allocations' call stacks. Many stacks share frames, so each is read once. */
#pragma once

#include "symbols/allocation/receiver.h"

/* For one thread. */
struct hl_receipt_cache {
    struct hl_map receipts;   /* by return address and handover */
    struct hl_map bodies;     /* by function */
    size_t instruction_count; /* of those */
    struct hl_arena arena;
};

struct hl_site_frame_reading {
    struct hl_receipt receipt; /* has at least one receiver */
    struct hl_requested_type requested;
};

struct hl_receipt_cache hl_receipt_cache_make(void);
void hl_receipt_cache_free(struct hl_receipt_cache *reader);

/*
 * `object` may be NULL. `incoming` is NULL for the frame that called the allocator. The result
 * lives as long as the reader, and is NULL when memory runs out.
 */
const struct hl_site_frame_reading *hl_read_site_frame(struct hl_receipt_cache *reader,
                                                       struct hl_object *object,
                                                       uint64_t return_address,
                                                       const struct hl_handover *incoming);
