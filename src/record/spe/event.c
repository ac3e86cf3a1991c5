#include "record/spe/event.h"

#include <inttypes.h>

#include "base/text.h"
#include "machine/policy.h"
#include "sample/data_source.h"
#include "sample/spe_access.h"

enum { TIMESTAMPS = 1 << 0, PHYSICAL_ADDRESSES = 1 << 1 }; /* of `config` */
enum { LEAST_LATENCY_BITS = 0xfff };                       /* of `config2` */

/*
 * The period counts all operations, before any filter. With a third of 3 billion a second being
 * loads and stores, the usual one gives about as many samples as other CPUs' two events do.
 */
enum { PERIOD_STEP = 256, USUAL_PERIOD = 1 << 17, FILTERED_SHARE = 16 };
#define LONGEST_PERIOD UINT64_C(0xffffff00)

/* The driver hands packets over when it has this many: some dozen times a second on a busy CPU. */
enum { WATERMARK_BYTES = 32 << 10 };

const char *hl_spe_event_text(const struct hl_pmu *pmu, const struct hl_sampling_request *request,
                              struct hl_arena *arena, struct hl_warnings *notices)
{
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "%s/ts_enable=1,jitter=1", pmu->name);
    if (request->directions != HL_OP_STORE)
        hl_buffer_add_text(&text, ",load_filter=1");
    if (request->directions != HL_OP_LOAD)
        hl_buffer_add_text(&text, ",store_filter=1");
    if (request->least_latency > 0)
        hl_buffer_format(&text, ",min_latency=%" PRIu64, request->least_latency);
    hl_buffer_add_char(&text, '/');
    if (request->l3_misses_only)
        hl_warn(notices, "--l3missonly is ignored: the PMU %s has no such filter", pmu->name);
    const char *kept = text.failed ? NULL : hl_arena_string(arena, hl_buffer_string(&text));
    hl_buffer_free(&text);
    return kept;
}

static uint64_t period_for_frequency(const struct hl_perf_attr *attr)
{
    bool keeps_few =
        attr->config1 != 0 || (attr->config2 & LEAST_LATENCY_BITS) >= HL_USUAL_LEAST_LATENCY;
    return (uint64_t)USUAL_PERIOD / (keeps_few ? FILTERED_SHARE : 1) * HL_USUAL_FREQUENCY /
           HL_MAX(attr->sample_freq, 1);
}

/* The kernel would round it too, and the file would then give a period that was not used. */
static void set_period(struct hl_chosen_event *event, const struct hl_sampling_request *request,
                       struct hl_warnings *notices)
{
    struct hl_perf_attr *attr = &event->attr;
    uint64_t wanted = attr->freq ? period_for_frequency(attr) : attr->sample_period;
    uint64_t period = HL_MIN(HL_MAX(wanted - wanted % PERIOD_STEP, PERIOD_STEP), LONGEST_PERIOD);
    if (attr->freq && attr->sample_freq != HL_USUAL_FREQUENCY)
        hl_warn(notices, "Arm SPE cannot keep a frequency, so it samples one operation in %" PRIu64,
                period);
    attr->freq = 0;
    attr->sample_period = period;

    const struct hl_pmu *pmu = hl_machine_pmu(request->machine, hl_span_of(event->pmu));
    const char *advice = pmu ? hl_pmu_capability(pmu, "min_interval") : NULL;
    uint64_t least;
    if (advice && hl_parse_unsigned(hl_span_of(advice), 10, &least) && period < least)
        hl_warn(notices, "this CPU advises a period (-c) of at least %" PRIu64, least);
}

void hl_adapt_to_spe(struct hl_chosen_event *event, const struct hl_sampling_request *request,
                     struct hl_warnings *notices)
{
    struct hl_perf_attr *attr = &event->attr;
    event->is_spe = true;
    event->is_unwound = false;
    set_period(event, request, notices);
    attr->config |= TIMESTAMPS;
    if (request->physical_addresses && hl_policy_allows_kernel(hl_machine_policy(request->machine)))
        attr->config |= PHYSICAL_ADDRESSES;
    else if (request->physical_addresses)
        hl_warn(notices, "physical addresses are left out: Arm SPE gives them only to a user who "
                         "may profile the kernel");
    if (request->call_chains || request->page_sizes)
        hl_warn(notices, "Arm SPE records neither callers nor page sizes; --source timer -g gives "
                         "callers");

    /* The kernel writes no sample of it, so these describe the ones that the recorder makes. */
    attr->sample_type = HL_SPE_SAMPLE_FIELDS;
    if (!(attr->config & PHYSICAL_ADDRESSES))
        attr->sample_type &= ~(uint64_t)HL_SAMPLE_PHYS_ADDR;
    attr->sample_regs_user = attr->sample_stack_user = attr->sample_max_stack = 0;
    attr->precise_ip = event->least_precise = 0;
    attr->aux_watermark = WATERMARK_BYTES;
}
