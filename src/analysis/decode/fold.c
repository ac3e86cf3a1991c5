#include "analysis/decode/fold.h"

#include "base/pages.h"

enum { FEWEST_BITS = 8, MOST_BITS = 18, SAMPLES_PER_SLOT = 16, TRIAL_SAMPLES = 1 << 18 };

/* The parts of `context`, from its lowest bit. The history has fewer than 2^27 moments. */
enum { HAS_ADDRESS_AT = 32, HAS_LATENCY_AT, MODE_AT, MOMENT_AT = MODE_AT + 3 };

/* Those of `sums`. Each sum leaves its top bit clear, so that one addition serves for both. */
enum { WEIGHT_AT = 16, EVENT_AT = 48, MOST_SAMPLES = INT16_MAX, MOST_WEIGHT = INT32_MAX };
#define SUM_BITS ((uint64_t)MOST_WEIGHT << WEIGHT_AT | MOST_SAMPLES)

/* Half a cache line. */
struct hl_folded {
    uint64_t ip, source;
    uint64_t context; /* the process, and then the parts above */
    uint64_t sums;    /* the samples, and then the parts above; 0 in an empty slot */
};
_Static_assert(HL_RECORDED_EVENT_LIMIT <= 1 << 16, "an event's number fits");

bool hl_folder_init(struct hl_folder *folder, uint64_t samples)
{
    *folder = (struct hl_folder){.bits = FEWEST_BITS};
    while (folder->bits < MOST_BITS && (uint64_t)SAMPLES_PER_SLOT << folder->bits < samples)
        folder->bits++;
    folder->slots = hl_map_pages((size_t)1 << folder->bits, sizeof(*folder->slots));
    return folder->slots != NULL;
}

void hl_folder_free(struct hl_folder *folder)
{
    if (folder->slots)
        hl_unmap_pages(folder->slots, sizeof(*folder->slots) << folder->bits);
    folder->slots = NULL;
}

bool hl_folder_pays(const struct hl_folder *folder)
{
    return folder->slots && (folder->taken < TRIAL_SAMPLES || folder->evicted < folder->taken / 2);
}

static void unfold(const struct hl_folded *folded, const struct hl_decode_plan *plans,
                   struct hl_access *access)
{
    access->event = (uint32_t)(folded->sums >> EVENT_AT);
    access->moment = (uint32_t)(folded->context >> MOMENT_AT);
    access->pid = access->tid = (uint32_t)folded->context;
    access->samples = folded->sums & MOST_SAMPLES;
    access->mode = folded->context >> MODE_AT & HL_MISC_MODE_MASK;
    access->flags = 0;
    access->ibs_locality = plans[access->event].ibs_locality;
    access->ip = access->access_ip = folded->ip;
    access->address = folded->context >> HAS_ADDRESS_AT & 1;
    access->latency = folded->context >> HAS_LATENCY_AT & 1;
    access->source = folded->source;
    access->weight = folded->sums >> WEIGHT_AT & MOST_WEIGHT;
}

static size_t read_run(const struct hl_sample_run *given, struct hl_moment_span now,
                       struct hl_folded *restrict samples)
{
    const struct hl_recorded_events events = *given->events;
    const struct hl_decode_plan plan = *given->plan;
    const struct hl_sample_run run = {&events,      given->plans, &plan,
                                      given->bytes, given->size,  plan.is_usual ? given->most : 0};
    const uint64_t time_count = HL_MIN(now.time_count, HL_NO_TIME - now.first_time);
    size_t count = 0;
    for (const uint8_t *bytes = run.bytes; count < run.most; count++, bytes += run.size) {
        struct hl_record record;
        struct hl_access access;
        uint64_t event = hl_run_event(&run, bytes, &record);
        if (HL_UNLIKELY(event == HL_NO_EVENT))
            break;
        hl_access_from_flat(&plan, &record, &access);
        if (HL_UNLIKELY(access.time - now.first_time >= time_count || access.weight > MOST_WEIGHT ||
                        access.pid == HL_NO_TASK))
            break;
        uint64_t context = access.pid | (uint64_t)(access.address != 0) << HAS_ADDRESS_AT |
                           (uint64_t)(access.latency != 0) << HAS_LATENCY_AT |
                           (uint64_t)access.mode << MODE_AT | (uint64_t)now.moment << MOMENT_AT;
        samples[count] = (struct hl_folded){access.ip, access.source, context,
                                            event << EVENT_AT | access.weight << WEIGHT_AT | 1};
    }
    return count;
}

/* In loops of their own, since in the reading loop each would wait for the long way from an ID. */
static void find_slots(struct hl_folder folder, const struct hl_folded *samples, size_t count,
                       struct hl_folded **restrict slots)
{
    for (size_t at = 0; at < count; at++) {
        const struct hl_folded *sample = &samples[at];
        uint64_t mixed = hl_hash_mix(sample->ip + (sample->context << 40),
                                     sample->source + (sample->sums >> EVENT_AT));
        slots[at] = &folder.slots[hl_hash_slot(mixed, folder.bits)];
    }
    for (size_t at = 0; at < count; at++)
        __builtin_prefetch(slots[at], 1);
}

size_t hl_fold_run(struct hl_folder *folder, const struct hl_sample_run *run,
                   struct hl_moment_span now, struct hl_access *evicted, size_t *count)
{
    struct hl_folded samples[HL_BATCH_SIZE], *slots[HL_BATCH_SIZE];
    size_t taken = read_run(run, now, samples);
    find_slots(*folder, samples, taken, slots);
    struct hl_access *next = evicted;
    for (size_t at = 0; at < taken; at++) {
        const struct hl_folded *sample = &samples[at];
        struct hl_folded *slot = slots[at];
        uint64_t sums = slot->sums + (sample->sums & SUM_BITS);
        if (((slot->ip ^ sample->ip) | (slot->source ^ sample->source) |
             (slot->context ^ sample->context) | ((sums ^ sample->sums) & ~SUM_BITS)) == 0) {
            slot->sums = sums;
            continue;
        }
        if (slot->sums != 0)
            unfold(slot, run->plans, next++);
        *slot = *sample;
    }
    *count += (size_t)(next - evicted);
    folder->evicted += (uint64_t)(next - evicted);
    folder->taken += taken;
    return taken;
}

size_t hl_folder_drain(struct hl_folder *folder, const struct hl_decode_plan *plans,
                       struct hl_access *evicted)
{
    size_t count = 0, end = folder->slots ? (size_t)1 << folder->bits : 0;
    for (; folder->drained < end && count < HL_BATCH_SIZE; folder->drained++) {
        if (folder->slots[folder->drained].sums != 0)
            unfold(&folder->slots[folder->drained], plans, &evicted[count++]);
    }
    return count;
}
