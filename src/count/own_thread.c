#include "count/own_thread.h"

#include <linux/perf_event.h>
#include <stdatomic.h>

/* Intel's top-down shares are packed into one register, which only the kernel takes apart. */
#define PACKED_METRICS (UINT32_C(1) << 29)

static uint64_t time_since_update(const volatile struct perf_event_mmap_page *page, uint64_t cycles)
{
    unsigned shift = page->time_shift & 63;
    uint64_t rest = cycles & ((UINT64_C(1) << shift) - 1);
    return page->time_offset + (cycles >> shift) * page->time_mult +
           (rest * page->time_mult >> shift);
}

bool hl_read_own_counter(struct hl_machine *machine, const void *mapping,
                         struct hl_raw_count *count)
{
    const volatile struct perf_event_mmap_page *page = mapping;
    uint32_t sequence;
    do {
        /* The kernel changes the page only when it interrupts this thread, so no fence is needed.
         */
        sequence = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        uint32_t index = page->index;
        unsigned unused_bits = (64U - page->pmc_width) & 63;
        if (!page->cap_user_rdpmc || !page->cap_user_time || index == 0 ||
            ((index - 1) & PACKED_METRICS))
            return false;
        uint64_t passed = time_since_update(page, hl_machine_read_cycles(machine));
        int64_t value =
            (int64_t)(hl_machine_read_counter(machine, index - 1) << unused_bits) >> unused_bits;
        *count = (struct hl_raw_count){(uint64_t)page->offset + (uint64_t)value,
                                       page->time_enabled + passed, page->time_running + passed};
        atomic_signal_fence(memory_order_seq_cst);
    } while (page->lock != sequence);
    return true;
}
