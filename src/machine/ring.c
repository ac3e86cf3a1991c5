#include "machine/ring.h"

#include <linux/perf_event.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool hl_ring_map(struct hl_ring *ring, struct hl_machine *machine, size_t pages)
{
    /* Writable, so that the kernel drops and counts new records rather than overwrite unread ones.
     */
    ring->mapping_size = (pages + 1) * page_size();
    ring->mapping = hl_machine_map_event(machine, ring->descriptor, ring->mapping_size, true);
    return ring->mapping != NULL;
}

void hl_ring_unmap(struct hl_ring *ring, struct hl_machine *machine)
{
    if (ring->mapping)
        hl_machine_unmap_event(machine, ring->mapping, ring->mapping_size);
    ring->mapping = NULL;
}

void hl_ring_look(struct hl_ring *ring)
{
    struct perf_event_mmap_page *control = ring->mapping;
    /* Acquire: the records are read only after the head that announces them. */
    ring->head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
}

void hl_ring_take(struct hl_ring *ring, struct hl_buffer *out)
{
    struct perf_event_mmap_page *control = ring->mapping;
    const char *data = (const char *)ring->mapping + page_size();
    size_t capacity = ring->mapping_size - page_size();
    size_t start = (size_t)(control->data_tail % capacity);
    size_t size = (size_t)HL_MIN(ring->head - control->data_tail, capacity);
    ring->was_full |= capacity - size <= UINT16_MAX;
    size_t before_end = HL_MIN(size, capacity - start);
    hl_buffer_add(out, data + start, before_end);
    hl_buffer_add(out, data, size - before_end);
    /* Release: the kernel may reuse the space only after it has been copied. */
    __atomic_store_n(&control->data_tail, ring->head, __ATOMIC_RELEASE);
}
