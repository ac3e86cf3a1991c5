#include "record/recorder.h"

#include <inttypes.h>
#include <poll.h>
#include <time.h>

#include "machine/errata.h"
#include "perfdata/extension.h"
#include "perfdata/writer.h"
#include "process/heap.h"
#include "record/existing.h"
#include "record/fallback.h"
#include "record/host.h"
#include "record/kernel_maps.h"
#include "record/stream_totals.h"

/* A recorder that is killed loses this much at most. */
enum { FLUSH_NANOSECONDS = 100000000 };

static bool set_property(struct hl_features *features, const char *name, const char *value)
{
    return hl_features_add_setting(features, &features->properties, name, value);
}

static bool describe_calibration(struct hl_recorder *recorder)
{
    const struct hl_timer_decoder *timer = recorder->transcript.timer;
    const struct hl_calibration *calibration = timer ? hl_timer_calibration(timer) : NULL;
    bool done = true;
    for (size_t at = 0; done && calibration && at < calibration->kinds.count; at++) {
        struct hl_buffer text = {0};
        hl_describe_core_kind(&calibration->kinds.items[at], &text, &recorder->choice.notices);
        done = !text.failed &&
               set_property(&recorder->features, HL_PROPERTY_TIMER_STOP, hl_buffer_string(&text));
        hl_buffer_free(&text);
    }
    return done;
}

static void note_clocks(struct hl_features *features)
{
    struct timespec wall, clock;
    clock_gettime(CLOCK_REALTIME, &wall);
    clock_gettime(CLOCK_MONOTONIC_RAW, &clock);
    features->clock_id = CLOCK_MONOTONIC_RAW;
    features->wall_time = (uint64_t)wall.tv_sec * 1000000000 + (uint64_t)wall.tv_nsec;
    features->clock_time = (uint64_t)clock.tv_sec * 1000000000 + (uint64_t)clock.tv_nsec;
}

static bool describe_run(struct hl_recorder *recorder, const struct hl_recorder_options *options)
{
    struct hl_features *features = &recorder->features;
    for (size_t at = 0; at < options->command_line.count; at++) {
        if (!hl_array_push(&features->command_line, options->command_line.items[at]))
            return false;
    }
    if (recorder->choice.events.items[0].attr.use_clockid)
        note_clocks(features);
    return hl_describe_host(features, recorder->request->machine,
                            recorder->request->physical_addresses) &&
           set_property(features, HL_PROPERTY_SOURCE,
                        hl_sampling_source_name(recorder->choice.source)) &&
           (!options->heap || set_property(features, HL_PROPERTY_HEAP, "on"));
}

static bool list_polled(struct hl_recorder *recorder)
{
    for (size_t at = 0; at <= recorder->streams.rings.count; at++) {
        int descriptor = at == 0 ? -1 : recorder->streams.rings.items[at - 1].descriptor;
        if (!hl_array_push(&recorder->polled, (struct pollfd){.fd = descriptor, .events = POLLIN}))
            return false;
    }
    return true;
}

static bool prepare_watchpoints(struct hl_recorder *recorder, struct hl_error *error)
{
    enum hl_watching watching = recorder->request->watching;
    struct hl_transcript *transcript = &recorder->transcript;
    if (watching == HL_WATCH_NEVER || (watching == HL_WATCH_WITH_TIMER && !transcript->timer))
        return true;
    if (recorder->choice.source == HL_SAMPLING_PAGE_FAULTS) {
        hl_warn(&recorder->choice.notices,
                "--watch is ignored: page faults do not show which lines take time");
        return true;
    }
    transcript->watchpoints =
        hl_watchpoints_new(&recorder->streams, &transcript->events, transcript->timer,
                           recorder->features.line_size, error);
    return transcript->watchpoints != NULL;
}

void hl_recorder_track_heap(struct hl_recorder_options *options, const char *program,
                            struct hl_error *reason)
{
    if (!program) {
        options->heap_notice = "heap objects have no names: allocations are tracked only in a "
                               "command that hwlens starts";
    } else if (!(options->heap = hl_heap_tracking_start(program, reason))) {
        hl_error_prefix(reason, "heap objects have no names");
        options->heap_notice = reason->message;
    }
}

bool hl_recorder_open(struct hl_recorder *recorder, const struct hl_sampling_request *request,
                      const struct hl_recorder_options *options, struct hl_error *error)
{
    recorder->request = request;
    recorder->transcript.heap = options->heap;
    recorder->transcript.is_anonymous = request->is_anonymous;
    hl_binary_cache_start(&recorder->transcript.binaries, options->kept_binaries);
    if (!hl_open_best_source(&recorder->choice, &recorder->streams, request, error) ||
        !hl_transcript_prepare(&recorder->transcript, &recorder->choice, &recorder->streams,
                               error) ||
        !hl_destination_prepare(&recorder->destination, options->path, error))
        return false;
    if (!describe_run(recorder, options) || !describe_calibration(recorder) ||
        !list_polled(recorder))
        return hl_fail_memory(error);
    if (request->is_anonymous)
        recorder->features.hostname = NULL;
    if (!prepare_watchpoints(recorder, error) ||
        !hl_spe_sampler_open(&recorder->spe, &recorder->streams, &recorder->choice,
                             options->heap || recorder->transcript.watchpoints, error))
        return false;
    if (options->heap_notice)
        hl_warn(&recorder->choice.notices, "%s", options->heap_notice);

    struct hl_writer_options format = {.compression_level = options->compression_level,
                                       .crash_safe = true,
                                       .shown_name = options->path,
                                       .observe = options->observe,
                                       .observer_context = options->observer_context};
    recorder->writer = hl_writer_open(hl_destination_file(&recorder->destination), &format,
                                      &recorder->features, &recorder->transcript.events, error);
    return recorder->writer != NULL;
}

static bool samples_kernel(const struct hl_choice *choice)
{
    for (size_t at = 0; at < choice->events.count; at++) {
        if (!choice->events.items[at].attr.exclude_kernel)
            return true;
    }
    return false;
}

static void survey(struct hl_recorder *recorder, struct hl_packer *out)
{
    const struct hl_task_list *threads = &recorder->streams.threads;
    struct hl_survey survey = {recorder->request->machine,
                               hl_transcript_origin(&recorder->transcript), out};
    if (samples_kernel(&recorder->choice) && !recorder->request->is_anonymous &&
        !hl_write_kernel_maps(survey.machine, &survey.origin, out))
        hl_warn(&recorder->choice.notices,
                "kernel code has no names: its addresses are hidden (see kernel.kptr_restrict)");
    for (size_t at = 0; hl_sampling_attaches(recorder->request) && at < threads->count; at++) {
        if (threads->items[at] < 0)
            hl_survey_all_threads(&survey);
        else
            hl_survey_thread(&survey, threads->items[at]);
    }
    if (survey.unreadable > 0)
        hl_warn(&recorder->choice.notices,
                "code and data of %zu processes have no names: their mappings cannot be read",
                survey.unreadable);
    hl_survey_free(&survey);
}

static void store_notices(struct hl_recorder *recorder)
{
    const struct hl_warnings *notices = &recorder->choice.notices;
    for (; recorder->notices_stored < hl_warnings_count(notices); recorder->notices_stored++)
        hl_property_encode(hl_writer_records(recorder->writer), HL_PROPERTY_NOTICE,
                           hl_warnings_at(notices, recorder->notices_stored));
}

bool hl_recorder_start(struct hl_recorder *recorder, struct hl_error *error)
{
    /* Tracking comes first, so that no mapping falls between the survey and the kernel's records.
     */
    hl_streams_start_tracking(&recorder->streams);
    struct hl_packer existing = {0};
    survey(recorder, &existing);
    store_notices(recorder);
    bool started = hl_transcribe(&recorder->transcript, &existing.bytes,
                                 hl_writer_records(recorder->writer), error) &&
                   hl_writer_flush(recorder->writer, error);
    hl_buffer_free(&existing.bytes);
    if (started && !recorder->streams.starts_on_exec && !recorder->request->starts_later)
        hl_streams_set_sampling(&recorder->streams, true);
    return started;
}

void hl_recorder_wait(struct hl_recorder *recorder, int descriptor)
{
    struct pollfd *polled = recorder->polled.items;
    polled[0].fd = descriptor;
    const struct hl_heap_tracking *heap = recorder->transcript.heap;
    struct hl_watchpoints *watchpoints = recorder->transcript.watchpoints;
    int64_t timeout = heap ? hl_heap_tracking_patience(heap) : HL_HEAP_LONGEST_PATIENCE_NS;
    bool watches =
        watchpoints && hl_watchpoints_start_round(watchpoints, &recorder->choice.notices);
    int ready = hl_machine_poll(recorder->request->machine, polled, recorder->polled.count,
                                watches ? HL_MIN(timeout, HL_WATCH_ROUND_NS) : timeout);
    if (watches)
        hl_watchpoints_end_round(watchpoints);
    if (ready <= 0)
        return;
    /* Its own thread has ended and it would wake us at once, but others may still feed the ring. */
    for (size_t at = 1; at < recorder->polled.count; at++) {
        if (polled[at].revents & (POLLHUP | POLLERR))
            polled[at].fd = -1;
    }
}

static void take_records(struct hl_recorder *recorder)
{
    if (recorder->spe)
        hl_spe_sampler_flush(recorder->spe);
    /* All heads are read at nearly one moment, so that a sample does not overtake its mapping. */
    struct hl_ring *rings = recorder->streams.rings.items;
    recorder->taken.size = 0;
    for (size_t at = 0; at < recorder->streams.rings.count; at++) {
        if (rings[at].mapping)
            hl_ring_look(&rings[at]);
    }
    for (size_t at = 0; at < recorder->streams.rings.count; at++) {
        size_t start = recorder->taken.size;
        if (rings[at].mapping)
            hl_ring_take(&rings[at], &recorder->taken);
        if (recorder->spe)
            hl_spe_sampler_decode(recorder->spe, at, &recorder->taken, start);
    }
}

bool hl_recorder_drain(struct hl_recorder *recorder, struct hl_error *error)
{
    struct hl_spe_sampler *spe = recorder->spe;
    take_records(recorder);
    struct hl_packer *out = hl_writer_records(recorder->writer);
    if (!hl_transcribe(&recorder->transcript, &recorder->taken, out, error))
        return false;
    if (recorder->transcript.heap && spe)
        hl_heap_tracking_await(recorder->transcript.heap, hl_spe_sampler_complete_until(spe));
    if (recorder->transcript.heap)
        hl_heap_tracking_drain(recorder->transcript.heap, out);
    bool ends_round = recorder->taken.size > 0 && (!spe || hl_spe_sampler_ends_round(spe));
    if (!(ends_round ? hl_writer_end_round : hl_writer_drain)(recorder->writer, error))
        return false;

    uint64_t now = hl_machine_now(recorder->request->machine);
    hl_binary_cache_work(&recorder->transcript.binaries);
    hl_jit_maps_poll(&recorder->transcript.jit_maps, now, out);
    if (now - recorder->last_flush < FLUSH_NANOSECONDS || out->bytes.size == 0)
        return true;
    recorder->last_flush = now;
    return hl_writer_flush(recorder->writer, error);
}

static bool drops_reserved_types(const struct hl_recorder *recorder)
{
    bool has_source = false;
    for (size_t at = 0; at < recorder->choice.events.count; at++)
        has_source |=
            (recorder->choice.events.items[at].attr.sample_type & HL_SAMPLE_DATA_SRC) != 0;
    return has_source &&
           hl_machine_errata(recorder->request->machine) & HL_ERRATUM(RESERVED_TYPES_ARE_LOST);
}

/* The kernel reports a loss with the next record that fits, and at the end there may be none. */
static void store_last_losses(struct hl_recorder *recorder)
{
    struct hl_record_totals *totals = &recorder->transcript.totals;
    uint64_t lost = hl_streams_lost(&recorder->streams);
    if (lost <= totals->lost)
        return;
    bool was_full = false;
    for (size_t at = 0; at < recorder->streams.rings.count; at++)
        was_full |= recorder->streams.rings.items[at].was_full;
    if (!was_full) {
        bool drops_types = drops_reserved_types(recorder);
        hl_warn(&recorder->choice.notices,
                "the kernel skipped %" PRIu64 " samples although the buffers had room%s%s",
                lost - totals->lost,
                drops_types ? ": " : ", as it may when a hypervisor holds a CPU up",
                drops_types ? hl_erratum_text(HL_ERRATUM_RESERVED_TYPES_ARE_LOST) : "");
        return;
    }
    struct hl_record_origin origin = hl_transcript_origin(&recorder->transcript);
    origin.id.time = totals->last_time;
    hl_lost_encode(hl_writer_records(recorder->writer), HL_RECORD_LOST,
                   &(struct hl_lost_record){origin.id.id, lost - totals->lost}, &origin);
    totals->lost = lost;
}

bool hl_recorder_finish(struct hl_recorder *recorder, struct hl_error *error)
{
    struct hl_transcript *transcript = &recorder->transcript;
    struct hl_warnings *notices = &recorder->choice.notices;
    hl_streams_set_sampling(&recorder->streams, false);
    if (!hl_recorder_drain(recorder, error))
        return false;
    store_last_losses(recorder);
    hl_streams_note_multiplexing(&recorder->streams, &recorder->choice);
    if (recorder->spe)
        hl_spe_sampler_warn(recorder->spe, transcript->totals.lost > 0, notices);
    if (transcript->heap)
        hl_heap_tracking_finish(transcript->heap, hl_writer_records(recorder->writer), notices);
    /* They name files. */
    if (transcript->timer && !transcript->is_anonymous)
        hl_warnings_merge(notices, hl_timer_warnings(transcript->timer));
    if (transcript->unwinder)
        hl_live_unwinder_warn(transcript->unwinder, notices);
    if (transcript->unwinder && transcript->totals.lost > 0)
        hl_warn(notices, "copies of stacks overflowed the buffers; --call-graph dwarf,2048 copies "
                         "less, and --call-graph fp nothing");
    hl_binary_cache_finish(&transcript->binaries, notices);
    hl_jit_maps_finish(&transcript->jit_maps, hl_writer_records(recorder->writer), notices);
    if (transcript->totals.throttles > 0)
        hl_warn(notices,
                "the kernel paused the sampling %" PRIu64
                " times because it ran too fast, so some time is missing; lower the rate",
                transcript->totals.throttles);
    store_notices(recorder);
    recorder->features.first_sample_time = transcript->totals.first_time;
    recorder->features.last_sample_time = transcript->totals.last_time;
    return hl_writer_finish(recorder->writer, error);
}

void hl_recorder_close(struct hl_recorder *recorder)
{
    hl_spe_sampler_free(recorder->spe);
    hl_streams_close(&recorder->streams);
    hl_writer_free(recorder->writer);
    hl_destination_discard(&recorder->destination);
    hl_transcript_free(&recorder->transcript);
    hl_features_free(&recorder->features);
    hl_choice_free(&recorder->choice);
    hl_buffer_free(&recorder->taken);
    hl_array_free(&recorder->polled);
}
