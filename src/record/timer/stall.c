#include "record/timer/stall.h"

#include <linux/perf_event.h>
#include <stdlib.h>

#include "base/map.h"
#include "machine/ring.h"
#include "sample/layout.h"

enum {
    LINKS = 512,
    LINK_DISTANCE = 512, /* too far for a prefetch of neighbouring lines */
    PERIOD_NS = 25000,
    USUAL_NS = 3000000,
    LONGEST_NS = 12000000,
    LONGEST_PASS_NS = 1000000, /* beyond this, the thread or its virtual CPU was not running */
    ENOUGH_SAMPLES = 40,
    LEAST_SAMPLES = 20,
    RING_PAGES = 4,
};

#ifdef __aarch64__
void hl_follow_links(const void *link);
extern const char hl_links_start[], hl_links_load[], hl_links_skid_end[], hl_links_end[];

__asm__(".pushsection .text\n"
        ".balign 64\n"
        ".type hl_follow_links, %function\n"
        "hl_follow_links: hint #34\n" /* bti c */
        "hl_links_start: add x2, x2, #1; add x3, x3, #1; add x4, x4, #1\n"
        "hl_links_load: ldr x1, [x0]\n"
        "add x2, x2, #1; add x3, x3, #1; add x4, x4, #1; add x5, x5, #1\n"
        "hl_links_skid_end: add x2, x2, #1; add x3, x3, #1; add x4, x4, #1; add x5, x5, #1\n"
        "add x0, x1, #0; add x2, x2, #1; add x3, x3, #1\n"
        "cbnz x0, hl_links_start\n"
        "hl_links_end: ret\n"
        ".size hl_follow_links, . - hl_follow_links\n"
        ".popsection");

static void evict(const void *line)
{
    __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
}

static void follow(const void *link)
{
    __asm__ volatile("dsb sy" : : : "memory");
    hl_follow_links(link);
}

const struct hl_stalling_loop *hl_host_stalling_loop(void)
{
    static const struct hl_stalling_loop loop = {
        evict, follow, hl_links_start, hl_links_load, hl_links_skid_end, hl_links_end};
    return &loop;
}
#else
const struct hl_stalling_loop *hl_host_stalling_loop(void)
{
    return NULL;
}
#endif

struct link {
    const struct link *next;
    char gap[LINK_DISTANCE - sizeof(void *)];
};

/* In another order each time, since some prefetchers replay a sequence of misses. */
static const struct link *shuffle(struct link *links, uint64_t seed)
{
    uint16_t order[LINKS] = {0};
    for (size_t i = 0; i < LINKS; i++) {
        size_t other = (size_t)(hl_hash_mix(hl_hash_mix(seed, i), seed) >> 32) % (i + 1);
        order[i] = order[other];
        order[other] = (uint16_t)i;
    }
    for (size_t i = 0; i < LINKS; i++)
        links[order[i]].next = i + 1 < LINKS ? &links[order[i + 1]] : NULL;
    return &links[order[0]];
}

static void count_samples(struct hl_ring *ring, const struct hl_sample_layout *layout,
                          const struct hl_stalling_loop *loop, struct hl_stop_counts *counts)
{
    struct hl_buffer taken = {0};
    struct hl_record record;
    struct hl_sample sample;
    hl_ring_look(ring);
    hl_ring_take(ring, &taken);
    for (size_t at = 0; at < taken.size &&
                        hl_record_at((uint8_t *)taken.data + at, taken.size - at, false, &record);
         at += record.size) {
        if (record.type != HL_RECORD_SAMPLE || !hl_sample_parse(layout, &record, &sample))
            continue;
        counts->on += sample.ip == (uintptr_t)loop->load;
        counts->after += sample.ip > (uintptr_t)loop->load && sample.ip < (uintptr_t)loop->skid_end;
        counts->all += sample.ip >= (uintptr_t)loop->start && sample.ip < (uintptr_t)loop->end;
    }
    hl_buffer_free(&taken);
}

struct hl_stop_counts hl_sample_stalls(struct hl_machine *machine,
                                       const struct hl_stalling_loop *loop)
{
    const struct hl_perf_attr attr = {.type = HL_TYPE_SOFTWARE,
                                      .config = HL_SOFTWARE_CPU_CLOCK,
                                      .sample_period = PERIOD_NS,
                                      .sample_type = HL_SAMPLE_IP,
                                      .disabled = 1,
                                      .exclude_kernel = 1,
                                      .exclude_hv = 1};
    const struct hl_sample_layout layout = hl_sample_layout_of(&attr, false);
    struct hl_stop_counts counts = {0};
    struct hl_ring ring = {
        hl_machine_open_event(machine, &attr, (struct hl_attachment){0, -1}, -1)};
    if (ring.descriptor < 0)
        return counts;
    struct link *links = aligned_alloc(LINK_DISTANCE, LINKS * sizeof(*links));
    if (links && hl_ring_map(&ring, machine, RING_PAGES)) {
        shuffle(links, 0);
        hl_machine_ioctl(machine, ring.descriptor, PERF_EVENT_IOC_ENABLE, 0);
        for (uint64_t spent = 0; spent < (counts.all < ENOUGH_SAMPLES ? LONGEST_NS : USUAL_NS);) {
            uint64_t start = hl_machine_now(machine);
            const struct link *first = shuffle(links, start);
            for (size_t i = 0; i < LINKS; i++)
                loop->evict(&links[i]);
            loop->follow(first);
            count_samples(&ring, &layout, loop, &counts);
            spent += HL_MIN(hl_machine_now(machine) - start, LONGEST_PASS_NS);
        }
    }
    hl_ring_unmap(&ring, machine);
    hl_machine_close_event(machine, ring.descriptor);
    free(links);
    return counts;
}

/* Without a stall, or on a core that waits only where the value is used, neither has most. */
enum hl_timer_stop hl_judge_stalls(struct hl_stop_counts counts)
{
    if (counts.all < LEAST_SAMPLES)
        return HL_STOP_UNKNOWN;
    if (4 * counts.on >= 3 * counts.all)
        return HL_STOPS_ON;
    return 4 * counts.after >= 3 * counts.all ? HL_STOPS_AFTER : HL_STOP_UNKNOWN;
}
