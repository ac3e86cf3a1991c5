#include "record/call_graph.h"

#include "code/architectures.h"
#include "machine/policy.h"

enum {
    USUAL_STACK_BYTES = 32 << 10,
    LEAST_USUAL_STACK_BYTES = 4 << 10,
    LEAST_STACK_BYTES = 256,
    /* A copy takes its full size in the ring, however shallow the stack is. */
    BYTES_PER_SECOND = 64 << 20,
    USUAL_SAMPLES_PER_RING = 32,
    LEAST_SAMPLES_PER_RING = 4,
};

/* 0 when it depends on what the program does. */
static uint64_t samples_per_second(const struct hl_perf_attr *attr)
{
    if (attr->freq)
        return attr->sample_freq;
    return hl_attr_is_clock(attr) ? 1000000000 / HL_MAX(attr->sample_period, 1) + 1 : 0;
}

static uint32_t usual_stack_bytes(const struct hl_perf_attr *attr)
{
    uint64_t rate = samples_per_second(attr);
    uint32_t bytes = rate > 0 ? USUAL_STACK_BYTES : 2 * LEAST_USUAL_STACK_BYTES;
    while (bytes > LEAST_USUAL_STACK_BYTES && rate > BYTES_PER_SECOND / bytes)
        bytes /= 2;
    return bytes;
}

void hl_ask_for_callers(struct hl_chosen_event *event, const struct hl_sampling_request *request)
{
    const struct hl_architecture *architecture = hl_host_architecture();
    struct hl_perf_attr *attr = &event->attr;
    if (!request->call_chains)
        return;
    attr->sample_type |= HL_SAMPLE_CALLCHAIN;
    /* The kernel's own limit, stated so that readers can tell which chains reached it. */
    attr->sample_max_stack =
        (uint16_t)HL_MIN(hl_machine_policy(request->machine)->most_stack_frames, UINT16_MAX);
    event->is_unwound = hl_sampling_unwinds(request) && architecture && architecture->sampled;
    if (!event->is_unwound)
        return;
    attr->sample_type |= HL_SAMPLE_REGS_USER | HL_SAMPLE_STACK_USER;
    attr->sample_regs_user |= architecture->sampled->mask;
    attr->sample_stack_user = request->stack_bytes ? request->stack_bytes : usual_stack_bytes(attr);
}

bool hl_fit_stack_copies(struct hl_choice *choice, const struct hl_sampling_request *request,
                         size_t ring_bytes)
{
    size_t samples = request->stack_bytes ? LEAST_SAMPLES_PER_RING : USUAL_SAMPLES_PER_RING;
    uint32_t most = (uint32_t)HL_MIN(HL_MAX(ring_bytes / samples, LEAST_STACK_BYTES), UINT32_MAX);
    bool changed = false;
    for (size_t at = 0; at < choice->events.count; at++) {
        struct hl_chosen_event *event = &choice->events.items[at];
        if (event->is_unwound && event->attr.sample_stack_user > most) {
            event->attr.sample_stack_user = most;
            changed = true;
        }
    }
    if (changed && request->stack_bytes)
        hl_warn(&choice->notices, "only %u bytes of each stack are copied: the buffers are small",
                most);
    return changed;
}
