#include "record/spe/sampler.h"

#include <linux/perf_event.h>

#include "machine/identity.h"
#include "perfdata/spe/trace.h"
#include "record/spe/area.h"

/* Stopping an event interrupts every thread that has inherited it, so it gets a share of time. */
enum { USUAL_FLUSH_NANOSECONDS = 100000000, TIME_PER_FLUSH_TIME = 50 };

/* The kernel disables the event a moment after it has told of that, so one try may be too early. */
enum { ENABLING_TRIES = 2 };

struct cpu {
    struct hl_spe_area area; /* its ring is NULL if the CPU is not sampled */
    unsigned enablings_left;
    bool is_flushed; /* in this pass */
};

struct hl_spe_sampler {
    struct hl_streams *streams;
    const struct hl_choice *choice;
    struct hl_spe_decoding decoding;
    uint64_t least_interval, next_flush;
    uint64_t pass_time, round_time;
    struct cpu cpus[]; /* by ring */
};

static bool is_spe(const struct hl_choice *choice, const struct hl_stream *stream)
{
    return stream->event != HL_TRACKING_EVENT && choice->events.items[stream->event].is_spe;
}

static void prepare_cpu(struct hl_spe_sampler *sampler, const struct hl_stream *stream,
                        struct hl_warnings *notices)
{
    struct hl_machine *machine = sampler->streams->machine;
    const struct hl_chosen_event *event = &sampler->choice->events.items[stream->event];
    struct hl_ring *ring = &sampler->streams->rings.items[stream->ring];
    const struct hl_pmu *pmu = hl_machine_pmu(machine, hl_span_of(event->pmu));
    const char *filter = pmu ? hl_pmu_capability(pmu, "event_filter") : NULL;
    const char *midr_text = hl_machine_midr(machine, ring->cpu);
    uint64_t midr = midr_text ? strtoull(midr_text, NULL, 16) : 0;
    struct hl_spe_core core = hl_spe_core_of(midr, filter ? strtoull(filter, NULL, 0) : 0);
    if (!core.sources)
        hl_warn_of_unknown_core(notices, midr);
    sampler->cpus[stream->ring].area =
        (struct hl_spe_area){ring, hl_sample_layout_of(&event->attr, false), stream->id, core,
                             .complete_until = sampler->decoding.first.time};
}

bool hl_spe_sampler_open(struct hl_spe_sampler **result, struct hl_streams *streams,
                         struct hl_choice *choice, bool is_urgent, struct hl_error *error)
{
    bool has_spe = false;
    for (size_t at = 0; at < streams->list.count; at++)
        has_spe |= is_spe(choice, &streams->list.items[at]);
    if (!has_spe)
        return true;
    struct hl_spe_sampler *sampler = *result =
        calloc(1, sizeof(*sampler) + streams->rings.count * sizeof(*sampler->cpus));
    if (!sampler)
        return hl_fail_memory(error);
    sampler->streams = streams;
    sampler->choice = choice;
    sampler->least_interval = is_urgent ? 0 : USUAL_FLUSH_NANOSECONDS;
    if (!hl_machine_read_ticks(streams->machine, &sampler->decoding.first))
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "Arm SPE needs a build of hwlens for aarch64; use --source timer");
    for (size_t at = 0; at < streams->list.count; at++) {
        const struct hl_stream *stream = &streams->list.items[at];
        if (is_spe(choice, stream) && !sampler->cpus[stream->ring].area.ring)
            prepare_cpu(sampler, stream, &choice->notices);
    }
    return true;
}

static uint64_t read_time(struct hl_spe_sampler *sampler)
{
    hl_machine_read_ticks(sampler->streams->machine, &sampler->decoding.latest);
    return sampler->decoding.latest.time;
}

static void restart_events(const struct hl_spe_sampler *sampler)
{
    const struct hl_streams *streams = sampler->streams;
    for (size_t at = 0; at < streams->list.count; at++) {
        const struct hl_stream *stream = &streams->list.items[at];
        const struct cpu *cpu = &sampler->cpus[stream->ring];
        if (!is_spe(sampler->choice, stream))
            continue;
        if (cpu->is_flushed)
            hl_machine_ioctl(streams->machine, stream->descriptor, PERF_EVENT_IOC_DISABLE, 0);
        if (cpu->is_flushed || cpu->enablings_left > 0)
            hl_machine_ioctl(streams->machine, stream->descriptor, PERF_EVENT_IOC_ENABLE, 0);
    }
}

void hl_spe_sampler_flush(struct hl_spe_sampler *sampler)
{
    uint64_t last_pass = sampler->pass_time, now = sampler->pass_time = read_time(sampler);
    bool is_sampling = sampler->streams->is_sampling, flushes = false, enables = false;
    for (size_t at = 0; at < sampler->streams->rings.count; at++) {
        struct cpu *cpu = &sampler->cpus[at];
        cpu->is_flushed = is_sampling && now >= sampler->next_flush && cpu->area.is_running &&
                          cpu->area.complete_until <= last_pass;
        flushes |= cpu->is_flushed;
        enables |= cpu->enablings_left > 0;
    }
    if (is_sampling && (flushes || enables))
        restart_events(sampler);
    if (flushes)
        sampler->next_flush =
            now + HL_MAX(sampler->least_interval, TIME_PER_FLUSH_TIME * (read_time(sampler) - now));
}

void hl_spe_sampler_decode(struct hl_spe_sampler *sampler, size_t ring, struct hl_buffer *records,
                           size_t start)
{
    struct cpu *cpu = &sampler->cpus[ring];
    struct hl_spe_area *area = &cpu->area;
    if (!area->ring)
        return;
    bool was_running = area->is_running;
    /* A full area is not always announced, and the announcement may have been lost. */
    area->was_truncated = hl_ring_aux_is_full(area->ring);
    read_time(sampler);
    hl_spe_area_decode(area, &sampler->decoding, records, start);
    if (cpu->is_flushed || !sampler->streams->is_sampling || (!was_running && !area->is_running))
        area->complete_until = HL_MAX(area->complete_until, sampler->pass_time);
    if (area->was_truncated)
        cpu->enablings_left = ENABLING_TRIES;
    else if (cpu->enablings_left > 0)
        cpu->enablings_left--;
}

uint64_t hl_spe_sampler_complete_until(const struct hl_spe_sampler *sampler)
{
    uint64_t time = sampler->pass_time;
    for (size_t at = 0; at < sampler->streams->rings.count; at++) {
        if (sampler->cpus[at].area.ring)
            time = HL_MIN(time, sampler->cpus[at].area.complete_until);
    }
    return time;
}

bool hl_spe_sampler_ends_round(struct hl_spe_sampler *sampler)
{
    if (hl_spe_sampler_complete_until(sampler) < sampler->round_time)
        return false;
    sampler->round_time = read_time(sampler);
    return true;
}

void hl_spe_sampler_warn(const struct hl_spe_sampler *sampler, bool records_were_lost,
                         struct hl_warnings *notices)
{
    const struct hl_spe_totals *totals = &sampler->decoding.totals;
    if (totals->truncations > 0)
        hl_warn(notices, HL_SPE_TRUNCATED, totals->truncations);
    if (totals->collisions > 0)
        hl_warn(notices, HL_SPE_COLLIDED, totals->collisions);
    if (totals->damaged > 0)
        hl_warn(notices, "damaged or cut Arm SPE records were skipped, in %" PRIu64 " places",
                totals->damaged);
    if (totals->not_samples > 0)
        hl_warn(notices,
                "%" PRIu64 " Arm SPE records are not of loads or stores, and were left out",
                totals->not_samples);
    if (totals->undated > 0)
        hl_warn(notices,
                "%" PRIu64 " Arm SPE samples had no usable timestamp, and have the time and thread "
                "with which their buffer was handed over",
                totals->undated);
    if (records_were_lost)
        hl_warn(notices, "records of context switches were lost, so some Arm SPE samples may be "
                         "given to the wrong thread");
}

void hl_spe_sampler_free(struct hl_spe_sampler *sampler)
{
    if (!sampler)
        return;
    for (size_t at = 0; at < sampler->streams->rings.count; at++)
        hl_schedule_free(&sampler->cpus[at].area.schedule);
    hl_buffer_free(&sampler->decoding.packets);
    free(sampler);
}
