/* The buffer through which the kernel hands over records. */
#pragma once

#include "machine/machine.h"

struct hl_ring {
    int descriptor; /* of the event that it is mapped from; -1 for none */
    int cpu;
    void *mapping; /* a page of control words, then the data */
    size_t mapping_size;
    uint64_t head; /* as last seen */
    bool was_full; /* so nearly that a record may not have fitted */

    bool has_aux; /* its event writes a trace, into a second area of about the same size */
    void *aux;
    size_t aux_size;
    uint64_t aux_head;
};

/* `pages` is a power of two. On failure errno tells why. */
bool hl_ring_map(struct hl_ring *ring, struct hl_machine *machine, size_t pages);
void hl_ring_unmap(struct hl_ring *ring, struct hl_machine *machine);

/* Notes how far the kernel has written. */
void hl_ring_look(struct hl_ring *ring);
/* Moves the records up to there to `out`, in one piece even if they wrap around the end. */
void hl_ring_take(struct hl_ring *ring, struct hl_buffer *out);
/* Likewise for the AUX area. Returns the offset of the first byte in the trace. */
uint64_t hl_ring_take_aux(struct hl_ring *ring, struct hl_buffer *out);

/* Between looking and taking: whether a driver, which writes whole pages, may have run out. */
bool hl_ring_aux_is_full(const struct hl_ring *ring);
