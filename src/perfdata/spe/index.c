#include "perfdata/spe/index.h"

#include <inttypes.h>

#include "perfdata/reader.h"
#include "perfdata/spe/cutter.h"
#include "perfdata/spe/survey.h"

static uint32_t event_of_type(const struct hl_recorded_events *events, uint64_t type)
{
    for (uint32_t at = 0; at < events->count; at++) {
        if (events->items[at].attr.type == type)
            return at;
    }
    return HL_NO_EVENT;
}

static uint32_t event_of_cpu(const struct hl_recording *recording, const struct hl_spe_cpu *cpu)
{
    uint32_t event = event_of_type(&recording->events, cpu->pmu_type);
    if (event == HL_NO_EVENT)
        event = event_of_type(&recording->events, recording->spe->any_cpu.pmu_type);
    for (uint32_t at = 0; event == HL_NO_EVENT && at < recording->events.count; at++) {
        if (hl_is_spe_pmu(recording->events.items[at].name))
            event = at;
    }
    return event;
}

/* Records other than samples keep the trailer that they were written with. */
static void set_sample_fields(struct hl_recorded_event *event, uint64_t fields, bool swapped)
{
    struct hl_perf_attr attr = event->attr;
    attr.sample_type = fields;
    struct hl_sample_layout layout = hl_sample_layout_of(&attr, swapped);
    layout.trailer_fields = event->layout.trailer_fields;
    layout.trailer_size = event->layout.trailer_size;
    layout.trailer_id = event->layout.trailer_id;
    event->layout = layout;
}

/* All samples must have their ID in one place. Without stored samples, any place will do. */
static bool put_ids_first(struct hl_recording *recording)
{
    for (size_t at = 0; at < recording->events.count; at++) {
        struct hl_recorded_event *event = &recording->events.items[at];
        if (event->layout.fields & HL_SAMPLE_IDENTIFIER)
            continue;
        if (recording->totals.records[HL_RECORD_SAMPLE] > 0)
            return false;
        set_sample_fields(event, event->layout.fields | HL_SAMPLE_IDENTIFIER, recording->swapped);
    }
    return true;
}

static bool take_event(struct hl_recording *recording, uint32_t number, struct hl_error *error)
{
    struct hl_recorded_event *event = &recording->events.items[number];
    if (event->is_spe_trace)
        return true;
    event->is_spe_trace = true;
    if (event->name_is_derived)
        event->name = "arm_spe";
    set_sample_fields(event, HL_SPE_SAMPLE_FIELDS, recording->swapped);
    return event->ids.count > 0 ||
           hl_events_add_id(&recording->events, number, UINT64_MAX - number, error);
}

static bool assign_events(struct hl_recording *recording, struct hl_error *error)
{
    struct hl_spe_trace *trace = recording->spe;
    struct hl_map by_type = hl_map_make(1, sizeof(uint32_t));
    bool done = true;
    for (size_t at = 0; done && at < trace->buffers.count; at++) {
        const struct hl_spe_cpu *cpu = hl_spe_cpu_of(trace, trace->buffers.items[at].cpu);
        bool added;
        uint32_t *event = hl_map_insert(&by_type, &cpu->pmu_type, &added);
        if (event && added)
            *event = event_of_cpu(recording, cpu);
        done = event ? take_event(recording, *event, error) : hl_fail_memory(error);
        trace->buffers.items[at].event = done ? *event : HL_NO_EVENT;
    }
    hl_map_free(&by_type);
    return done;
}

static int compare_positions(const void *left, const void *right)
{
    return HL_COMPARE(((const struct hl_chunk_place *)left)->position,
                      ((const struct hl_chunk_place *)right)->position);
}

static bool add_chunks(struct hl_recording *recording)
{
    const struct hl_spe_trace *trace = recording->spe;
    for (size_t at = 0; at < trace->pieces.count; at++) {
        const struct hl_spe_piece *piece = &trace->pieces.items[at];
        const struct hl_spe_extent *extent = &trace->buffers.items[piece->buffer].extent;
        recording->totals.spe_samples += piece->samples;
        if (!hl_array_push(&recording->chunks,
                           (struct hl_chunk_place){extent->position + piece->start, piece->size,
                                                   piece->samples, extent->source, piece}))
            return false;
    }
    hl_array_sort(&recording->chunks, compare_positions);
    return true;
}

static void warn_of_losses(struct hl_recording *recording)
{
    const struct hl_spe_trace *trace = recording->spe;
    if (trace->damaged > 0)
        hl_warn_of_damage(recording,
                          "%s: damaged or cut Arm SPE records were skipped, in %" PRIu64
                          " places; the %" PRIu64 " whole ones were read",
                          recording->name, trace->damaged, trace->records);
    if (trace->truncations > 0)
        hl_warn(&recording->warnings, HL_SPE_TRUNCATED, trace->truncations);
    if (trace->collisions > 0)
        hl_warn(&recording->warnings, HL_SPE_COLLIDED, trace->collisions);
    if (trace->overlaps > 0)
        hl_warn(&recording->warnings,
                "%" PRIu64 " Arm SPE snapshots overlap the one before, and the samples that they "
                "repeat count again, as in perf",
                trace->overlaps);
    if (trace->records > 0 && recording->totals.spe_samples == 0)
        hl_warn(&recording->warnings,
                "none of the %" PRIu64 " Arm SPE records is a load or a store; `hwlens dump` "
                "shows them",
                trace->records);
}

/* TIME_CONV describes perf's own clock, whichever the events use. */
static void warn_of_clock(struct hl_recording *recording)
{
    const struct hl_spe_trace *trace = recording->spe;
    if (recording->totals.spe_samples > trace->without_timestamp &&
        recording->events.items[trace->buffers.items[0].event].attr.use_clockid)
        hl_warn(&recording->warnings,
                "Arm SPE's timestamps are not on the clock of the other records (perf record -k), "
                "so samples may be given to the wrong thread or mapping");
}

static void warn_of_cores(struct hl_recording *recording)
{
    const struct hl_spe_trace *trace = recording->spe;
    for (size_t at = 0; recording->totals.spe_samples > 0 && at < trace->buffers.count; at++) {
        const struct hl_spe_cpu *cpu = hl_spe_cpu_of(trace, trace->buffers.items[at].cpu);
        if (!cpu->core.sources) {
            hl_warn_of_unknown_core(&recording->warnings, cpu->midr);
            return;
        }
    }
}

static void warn_of_unknowns(struct hl_recording *recording)
{
    const struct hl_spe_trace *trace = recording->spe;
    if (trace->without_timestamp > 0)
        hl_warn(&recording->warnings,
                "%" PRIu64 " Arm SPE samples have no time of their own, as %s, and are placed "
                "where their buffer was read",
                trace->without_timestamp,
                trace->clock.multiplier ? "they lack timestamps (ts_enable=1)"
                                        : "the recording does not convert timestamps");
    if (trace->without_thread > 0)
        hl_warn(&recording->warnings,
                "%" PRIu64 " Arm SPE samples may be given to the wrong thread: neither context "
                "packets nor the times of switch records tell theirs",
                trace->without_thread);
}

bool hl_spe_index(struct hl_recording *recording, unsigned workers,
                  const struct hl_progress *progress, struct hl_error *error)
{
    if (!(recording->spe = calloc(1, sizeof(*recording->spe))))
        return hl_fail_memory(error);
    if (!hl_spe_survey(recording, recording->spe, error))
        return false;
    bool has_event = event_of_cpu(recording, &recording->spe->any_cpu) != HL_NO_EVENT;
    if (!has_event || !put_ids_first(recording)) {
        hl_warn(&recording->warnings, "the Arm SPE packets of %s were skipped: %s", recording->name,
                has_event ? "its other samples do not start with their event's ID"
                          : "it declares no event for them");
        return true;
    }
    if (!assign_events(recording, error) || !hl_spe_cut(recording, workers, progress, error))
        return false;
    if (!add_chunks(recording))
        return hl_fail_memory(error);
    warn_of_losses(recording);
    warn_of_unknowns(recording);
    warn_of_clock(recording);
    warn_of_cores(recording);
    return true;
}
