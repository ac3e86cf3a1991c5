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
};

/* `pages` is a power of two. On failure errno tells why. */
bool hl_ring_map(struct hl_ring *ring, struct hl_machine *machine, size_t pages);
void hl_ring_unmap(struct hl_ring *ring, struct hl_machine *machine);

/* Notes how far the kernel has written. */
void hl_ring_look(struct hl_ring *ring);
/* Moves the records up to there to `out`, in one piece even if they wrap around the end. */
void hl_ring_take(struct hl_ring *ring, struct hl_buffer *out);
