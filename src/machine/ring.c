#include "machine/ring.h"

#include <linux/perf_event.h>
#include <unistd.h>

enum { LEAST_AUX_PAGES = 2 };

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static bool map_aux(struct hl_ring *ring, struct hl_machine *machine, size_t pages)
{
    struct perf_event_mmap_page *control = ring->mapping;
    control->aux_offset = ring->mapping_size;
    control->aux_size = ring->aux_size = HL_MAX(pages, LEAST_AUX_PAGES) * page_size();
    ring->aux = hl_machine_map_aux(machine, ring->descriptor, ring->aux_size, control->aux_offset);
    return ring->aux != NULL;
}

bool hl_ring_map(struct hl_ring *ring, struct hl_machine *machine, size_t pages)
{
    /* Writable, so that the kernel drops and counts new records rather than overwrite unread ones.
     */
    ring->mapping_size = (pages + 1) * page_size();
    ring->mapping = hl_machine_map_event(machine, ring->descriptor, ring->mapping_size, true);
    return ring->mapping && (!ring->has_aux || map_aux(ring, machine, pages));
}

void hl_ring_unmap(struct hl_ring *ring, struct hl_machine *machine)
{
    if (ring->aux)
        hl_machine_unmap_event(machine, ring->aux, ring->aux_size);
    if (ring->mapping)
        hl_machine_unmap_event(machine, ring->mapping, ring->mapping_size);
    ring->mapping = ring->aux = NULL;
}

void hl_ring_look(struct hl_ring *ring)
{
    struct perf_event_mmap_page *control = ring->mapping;
    /* This comes first, so that the records tell of all that happened before the trace ends. */
    if (ring->aux)
        ring->aux_head = __atomic_load_n(&control->aux_head, __ATOMIC_ACQUIRE);
    /* Acquire: the records are read only after the head that announces them. */
    ring->head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
}

static size_t copy_out(struct hl_buffer *out, const char *data, size_t capacity, uint64_t tail,
                       uint64_t head)
{
    size_t start = (size_t)(tail % capacity);
    size_t size = (size_t)HL_MIN(head - tail, capacity);
    size_t before_end = HL_MIN(size, capacity - start);
    hl_buffer_add(out, data + start, before_end);
    hl_buffer_add(out, data, size - before_end);
    return size;
}

void hl_ring_take(struct hl_ring *ring, struct hl_buffer *out)
{
    struct perf_event_mmap_page *control = ring->mapping;
    const char *data = (const char *)ring->mapping + page_size();
    size_t capacity = ring->mapping_size - page_size();
    size_t size = copy_out(out, data, capacity, control->data_tail, ring->head);
    ring->was_full |= capacity - size <= UINT16_MAX;
    /* Release: the kernel may reuse the space only after it has been copied. */
    __atomic_store_n(&control->data_tail, ring->head, __ATOMIC_RELEASE);
}

uint64_t hl_ring_take_aux(struct hl_ring *ring, struct hl_buffer *out)
{
    struct perf_event_mmap_page *control = ring->mapping;
    uint64_t tail = control->aux_tail;
    copy_out(out, ring->aux, ring->aux_size, tail, ring->aux_head);
    __atomic_store_n(&control->aux_tail, ring->aux_head, __ATOMIC_RELEASE);
    return tail;
}

bool hl_ring_aux_is_full(const struct hl_ring *ring)
{
    const struct perf_event_mmap_page *control = ring->mapping;
    return ring->aux_head - control->aux_tail + page_size() >= ring->aux_size;
}
