#include "analysis/scan/pass.h"

#include "analysis/callers/frames.h"
#include "analysis/data/identify.h"
#include "analysis/decode/decoder.h"
#include "base/pages.h"
#include "base/pipeline.h"
#include "base/workers.h"

#define PROGRESS_TEXT "Analysing samples"

/* What a chunk leaves for `take_in_order`. Neighbours belong to other workers. */
struct ordered_bytes {
    _Alignas(HL_CACHE_LINE) struct hl_buffer bytes;
};

struct run {
    const struct hl_pass *pass;
    unsigned needs;
    bool may_fold;
    struct worker **workers;       /* each made when it first has work */
    struct ordered_bytes *ordered; /* for each slot of the pipeline, one for each collector */
    atomic_size_t next_chunk;
};

struct worker {
    const struct run *run;
    struct hl_resolver *resolver;
    struct hl_decoder decoder;
    struct hl_decoded decoded;
    struct hl_frame_reader frames;
    struct hl_scan_totals totals, scaled; /* the latter has only its events counted */
    void *states[];                       /* one for each collector */
};

static void keep_if(struct worker *worker,
                    bool (*takes)(const struct hl_selection *, const struct hl_access *))
{
    struct hl_decoded *decoded = &worker->decoded;
    size_t kept = 0;
    for (size_t i = 0; i < decoded->count; i++) {
        if (!takes(worker->run->pass->selection, &decoded->accesses[i]))
            continue;
        if (kept != i) {
            decoded->accesses[kept] = decoded->accesses[i];
            decoded->stacks[kept] = decoded->stacks[i];
        }
        kept++;
    }
    worker->totals.filtered += decoded->count - kept;
    decoded->count = kept;
}

static bool is_scaled(const struct hl_pass *pass)
{
    return pass->scaled_totals || pass->unscaled_count < pass->collector_count;
}

static void scale_weights(const struct hl_session *session, struct hl_access *accesses,
                          size_t count)
{
    for (struct hl_access *access = accesses; access < accesses + count; access++) {
        if (!session->measures[access->event].sums_periods)
            access->weight *= HL_MAX(access->period, 1);
    }
}

static void count_events(struct hl_scan_totals *totals, const struct hl_batch *batch)
{
    hl_event_totals_count(totals->events, batch->accesses, batch->count);
    hl_event_totals_count(totals->unmatched, batch->accesses + batch->count, batch->unmatched);
}

static bool show_batch(struct worker *worker, struct hl_batch batch, size_t slot, size_t first,
                       size_t end)
{
    const struct hl_pass *pass = worker->run->pass;
    for (size_t at = first; at < end; at++) {
        const struct hl_collector *collector = pass->collectors[at];
        batch.in_order = &worker->run->ordered[slot * pass->collector_count + at].bytes;
        if (!collector->ops->add(collector, worker->states[at], &batch) || batch.in_order->failed)
            return false;
    }
    return !worker->resolver->labeler.failed;
}

static bool collect(struct worker *worker, size_t matched, size_t slot)
{
    const struct hl_pass *pass = worker->run->pass;
    struct hl_batch batch = {worker->resolver, worker->decoded.accesses, matched,
                             worker->decoded.count - matched};
    if (pass->totals)
        count_events(&worker->totals, &batch);
    if (!show_batch(worker, batch, slot, 0, pass->unscaled_count))
        return false;
    if (is_scaled(pass))
        scale_weights(pass->session, worker->decoded.accesses, worker->decoded.count);
    if (pass->scaled_totals)
        count_events(&worker->scaled, &batch);
    return show_batch(worker, batch, slot, pass->unscaled_count, pass->collector_count);
}

/* They were aimed at a few lines, so they would distort every share. Returns how many stay. */
static size_t set_watch_hits_aside(const struct hl_session *session, struct hl_access *accesses,
                                   size_t count)
{
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        struct hl_access access = accesses[at];
        if (session->measures[access.event].kind == HL_MEASURE_WATCH_HITS)
            continue;
        accesses[at] = accesses[kept];
        accesses[kept++] = access;
    }
    return kept;
}

/* Each step comes after the filters that can spare it work. False when memory runs out. */
static bool process_batch(struct worker *worker, size_t slot)
{
    const struct hl_selection *selection = worker->run->pass->selection;
    unsigned needs = worker->run->needs;
    struct hl_resolver *resolver = worker->resolver;
    struct hl_access *accesses = worker->decoded.accesses;
    const size_t *count = &worker->decoded.count;

    hl_resolve_threads(resolver, accesses, *count);
    if (selection->tests_samples)
        keep_if(worker, hl_selection_takes_sample);
    if (needs & HL_NEED_CODE)
        hl_resolve_code(resolver, accesses, *count);
    if (selection->tests_code)
        keep_if(worker, hl_selection_takes_code);
    if (needs & (HL_NEED_DATA | HL_NEED_DATA_MAPPING))
        hl_resolve_data(resolver, accesses, *count, needs & HL_NEED_DATA);
    if (needs & HL_NEED_IDENTITY)
        hl_identify_data(resolver, accesses, *count);
    if (needs & HL_NEED_CALLERS &&
        !hl_read_frames(&worker->frames, accesses, worker->decoded.stacks, *count))
        return false;
    size_t matched = resolver->session->has_watch_hits
                         ? set_watch_hits_aside(resolver->session, accesses, *count)
                         : *count;
    matched = hl_conditions_partition(&selection->filter->conditions, resolver, accesses, matched,
                                      worker->totals.matches);
    return collect(worker, matched, slot);
}

static void free_state(const struct hl_collector *collector, void **state)
{
    if (*state && collector->ops->free_state)
        collector->ops->free_state(*state);
    free(*state);
    *state = NULL;
}

static void free_worker(struct worker *worker)
{
    if (!worker)
        return;
    const struct hl_pass *pass = worker->run->pass;
    for (size_t at = 0; at < pass->collector_count; at++)
        free_state(pass->collectors[at], &worker->states[at]);
    hl_scan_totals_free(&worker->totals);
    hl_scan_totals_free(&worker->scaled);
    hl_frame_reader_free(&worker->frames);
    hl_decoder_free(&worker->decoder);
    free(worker);
}

static bool start_worker(const struct run *run, unsigned number)
{
    const struct hl_pass *pass = run->pass;
    struct worker *worker = run->workers[number] =
        calloc(1, sizeof(*worker) + pass->collector_count * sizeof(*worker->states));
    if (!worker)
        return false;
    if (!pass->resolvers[number])
        pass->resolvers[number] = hl_resolver_new(pass->session);
    worker->run = run;
    worker->resolver = pass->resolvers[number];
    hl_frame_reader_init(&worker->frames, worker->resolver);
    bool done = worker->resolver &&
                hl_decoder_init(&worker->decoder, pass->session, run->needs, run->may_fold) &&
                hl_scan_totals_init(&worker->totals, hl_session_event_count(pass->session),
                                    pass->selection->filter->conditions.count) &&
                hl_scan_totals_init(&worker->scaled, hl_session_event_count(pass->session), 0);
    for (size_t at = 0; done && at < pass->collector_count; at++) {
        const struct hl_collector *collector = pass->collectors[at];
        worker->states[at] = hl_allocate_table(1, collector->ops->state_size + HL_CACHE_LINE);
        done = worker->states[at] &&
               (!collector->ops->start || collector->ops->start(collector, worker->states[at]));
    }
    return done;
}

static bool scan_chunk(void *context, size_t chunk, size_t slot, unsigned number,
                       struct hl_error *error)
{
    const struct run *run = context;
    if (run->pass->cancelled && atomic_load(run->pass->cancelled))
        return hl_fail(error, HL_ERROR_USAGE, "the scan was cancelled");
    if (run->pass->session->recording->chunks.items[chunk].samples == 0)
        return true;
    if (!run->workers[number] && !start_worker(run, number))
        return hl_fail_memory(error);
    struct worker *worker = run->workers[number];
    if (!hl_decoder_seek(&worker->decoder, chunk, error))
        return false;
    while (hl_decoder_next(&worker->decoder, &worker->decoded)) {
        if (!process_batch(worker, slot))
            return hl_fail_memory(error);
    }
    return true;
}

static bool finish_chunk(void *context, size_t chunk, size_t slot, bool *stop,
                         struct hl_error *error)
{
    const struct run *run = context;
    const struct hl_pass *pass = run->pass;
    hl_progress_update(&pass->session->progress, PROGRESS_TEXT, chunk + 1,
                       pass->session->recording->chunks.count);
    for (size_t at = 0; at < pass->collector_count; at++) {
        struct hl_collector *collector = pass->collectors[at];
        struct hl_buffer *bytes = &run->ordered[slot * pass->collector_count + at].bytes;
        if (collector->ops->take_in_order && !collector->ops->take_in_order(collector, bytes, stop))
            return hl_fail_memory(error);
        bytes->size = 0;
    }
    return true;
}

static bool merge_worker(const struct hl_pass *pass, struct worker *worker)
{
    worker->totals.strays = worker->decoder.strays;
    worker->totals.malformed = worker->decoder.malformed;
    worker->totals.stacks = worker->frames.stacks;
    worker->totals.cut_short = worker->frames.cut_short;
    if (pass->totals)
        hl_scan_totals_add(pass->totals, &worker->totals);
    struct hl_scan_totals scaled = worker->totals;
    scaled.events = worker->scaled.events;
    scaled.unmatched = worker->scaled.unmatched;
    if (pass->scaled_totals)
        hl_scan_totals_add(pass->scaled_totals, &scaled);
    for (size_t at = 0; at < pass->collector_count; at++) {
        struct hl_collector *collector = pass->collectors[at];
        if (collector->ops->merge && !collector->ops->merge(collector, worker->states[at]))
            return false;
        free_state(collector, &worker->states[at]);
    }
    return true;
}

static unsigned needs_of(const struct hl_pass *pass)
{
    unsigned needs = hl_conditions_needs(&pass->selection->filter->conditions);
    for (size_t at = 0; at < pass->collector_count; at++)
        needs |= pass->collectors[at]->needs;
    if (needs & HL_NEED_IDENTITY)
        needs |= HL_NEED_CODE | HL_NEED_DATA;
    if (needs & HL_NEED_CALLERS)
        needs |= HL_NEED_CODE;
    /* Only its code tells a sample of the heap tracker from the program's. */
    if (pass->selection->tests_code || pass->session->tracked_heap)
        needs |= HL_NEED_CODE;
    return needs;
}

static bool may_fold(const struct hl_pass *pass)
{
    bool all_take = !pass->selection->tests_samples && !is_scaled(pass);
    for (size_t at = 0; at < pass->collector_count; at++)
        all_take &= pass->collectors[at]->takes_folded;
    return all_take;
}

static bool do_other_work(const struct hl_pass *pass, struct hl_error *error)
{
    return !pass->meanwhile || pass->meanwhile(pass->context, error);
}

static bool scan_chunks_in_any_order(void *context, unsigned number, struct hl_error *error)
{
    struct run *run = context;
    const struct hl_session *session = run->pass->session;
    size_t count = session->recording->chunks.count;
    if (number == 0 && !do_other_work(run->pass, error)) {
        atomic_store(&run->next_chunk, count);
        return false;
    }
    for (size_t chunk; (chunk = atomic_fetch_add(&run->next_chunk, 1)) < count;) {
        if (!scan_chunk(run, chunk, number, number, error)) {
            atomic_store(&run->next_chunk, count);
            return false;
        }
        if (number == 0)
            hl_progress_update(&session->progress, PROGRESS_TEXT, chunk + 1, count);
    }
    struct worker *worker = run->workers[number];
    while (worker && hl_decoder_drain(&worker->decoder, &worker->decoded)) {
        if (!process_batch(worker, number))
            return hl_fail_memory(error);
    }
    return true;
}

/* Keeping the order makes all workers wait whenever one is held up. */
static bool scan_chunks(struct run *run, struct hl_error *error)
{
    const struct hl_pass *pass = run->pass;
    size_t count = pass->session->recording->chunks.count;
    for (size_t at = 0; at < pass->collector_count; at++) {
        if (pass->collectors[at]->ops->take_in_order)
            return do_other_work(pass, error) &&
                   hl_pipeline_run(
                       &(struct hl_pipeline){count, pass->workers, run, scan_chunk, finish_chunk},
                       error);
    }
    return hl_workers_run((unsigned)HL_MIN(pass->workers, count), scan_chunks_in_any_order, run,
                          error);
}

bool hl_pass_run(const struct hl_pass *pass, struct hl_error *error)
{
    size_t buffer_count = hl_pipeline_slots(pass->workers) * pass->collector_count;
    struct run run = {pass, needs_of(pass), may_fold(pass),
                      calloc(pass->workers, sizeof(struct worker *)),
                      hl_allocate_table(buffer_count + 1, sizeof(*run.ordered))};
    bool done = run.workers && run.ordered ? scan_chunks(&run, error) : hl_fail_memory(error);
    for (unsigned number = 0; run.workers && number < pass->workers; number++) {
        struct worker *worker = run.workers[number];
        done = done && (!worker || merge_worker(pass, worker) || hl_fail_memory(error));
        free_worker(worker);
    }
    for (size_t at = 0; run.ordered && at < buffer_count; at++)
        hl_buffer_free(&run.ordered[at].bytes);
    free(run.ordered);
    free((void *)run.workers);
    return done;
}
