#include "analysis/scan.h"

#include "analysis/callers.h"
#include "analysis/data/datum.h"
#include "analysis/decoder.h"
#include "analysis/selection.h"
#include "base/pipeline.h"

struct scan {
    const struct hl_session *session;
    const struct hl_visitor *visitor;
    const struct hl_selection *selection; /* NULL takes everything */
    unsigned needs;
    struct scanner **scanners; /* one for each worker, made when it first has work */
};

struct scanner {
    const struct scan *scan;
    struct hl_worker worker;
    struct hl_decoder decoder;
    struct hl_batch batch;
    struct hl_frames frames;
    struct hl_scan_totals totals;
};

static bool totals_init(struct hl_scan_totals *totals, size_t event_count)
{
    *totals = (struct hl_scan_totals){calloc(event_count + 1, sizeof(*totals->events))};
    return totals->events;
}

void hl_scan_totals_free(struct hl_scan_totals *totals)
{
    free(totals->events);
    totals->events = NULL;
}

void hl_event_totals_add(struct hl_event_totals *into, const struct hl_event_totals *from)
{
    into->samples += from->samples;
    into->weight += from->weight;
    into->with_address += from->with_address;
    into->source_bits |= from->source_bits;
    into->with_latency += from->with_latency;
    into->in_tracker += from->in_tracker;
    into->without_ip += from->without_ip;
    into->invalid_address += from->invalid_address;
    into->less_certain += from->less_certain;
    into->object_only += from->object_only;
}

static void add_totals(struct hl_scan_totals *into, const struct hl_scan_totals *from,
                       size_t event_count)
{
    for (size_t i = 0; i < event_count; i++)
        hl_event_totals_add(&into->events[i], &from->events[i]);
    into->filtered += from->filtered;
}

static uint64_t telling_bits(uint64_t source)
{
    const uint64_t flags = HL_SOURCE_MASK(HL_SOURCE_OP) | HL_SOURCE_MASK(HL_SOURCE_LEVEL_FLAGS);
    /* The level numbers that say nothing are 0 and 15: with 1 added, their upper bits are clear. */
    return (source + HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, 1)) &
           ((flags & ~HL_SOURCE_NOT_AVAILABLE) | HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, 0xe));
}

static void count_batch(struct hl_event_totals *restrict events,
                        const struct hl_access *restrict accesses, size_t count)
{
    for (const struct hl_access *access = accesses; access < accesses + count; access++) {
        struct hl_event_totals *event = &events[access->event];
        event->samples++;
        event->weight += access->weight;
        event->with_address += access->address != 0;
        event->source_bits |= telling_bits(access->source);
        event->with_latency += access->latency != 0;
        if (HL_UNLIKELY(access->flags)) {
            event->without_ip += (access->flags & HL_ACCESS_NO_IP) != 0;
            event->invalid_address += (access->flags & HL_ACCESS_INVALID_ADDRESS) != 0;
            event->object_only += (access->flags & HL_ACCESS_OBJECT_ONLY) != 0;
            event->less_certain +=
                (access->flags & (HL_ACCESS_LESS_CERTAIN | HL_ACCESS_SKIDDED)) != 0;
        }
    }
}

static void keep_if(struct scanner *scanner,
                    bool (*takes)(const struct hl_selection *, const struct hl_access *))
{
    struct hl_batch *batch = &scanner->batch;
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (!takes(scanner->scan->selection, &batch->accesses[i]))
            continue;
        if (kept != i) {
            batch->accesses[kept] = batch->accesses[i];
            batch->chains[kept] = batch->chains[i];
        }
        kept++;
    }
    scanner->totals.filtered += batch->count - kept;
    batch->count = kept;
}

static bool resolve_callers(struct scanner *scanner)
{
    struct hl_batch *batch = &scanner->batch;
    scanner->frames.count = 0;
    if (!hl_array_reserve(&scanner->frames, 1))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        if (!hl_resolve_callers(scanner->worker.resolver, &batch->accesses[i], &batch->chains[i],
                                &scanner->frames))
            return false;
    }
    /* Only now have the frames stopped moving. */
    const struct hl_frame *next = scanner->frames.items;
    for (size_t i = 0; i < batch->count; next += batch->accesses[i++].caller_count)
        batch->accesses[i].callers = next;
    return true;
}

/* Each step comes after the filters that can spare it work. */
static bool process_batch(struct scanner *scanner, struct hl_error *error)
{
    const struct scan *scan = scanner->scan;
    struct hl_resolver *resolver = scanner->worker.resolver;
    struct hl_batch *batch = &scanner->batch;

    hl_resolve_threads(resolver, batch->accesses, batch->count);
    if (scan->selection)
        keep_if(scanner, hl_selection_takes_sample);
    if (scan->needs & HL_NEED_CODE)
        hl_resolve_code(resolver, batch->accesses, batch->count);
    if (scan->selection && hl_selection_needs_code(scan->selection))
        keep_if(scanner, hl_selection_takes_code);
    if (scan->needs & (HL_NEED_DATA | HL_NEED_DATA_MAPPING))
        hl_resolve_data(resolver, batch->accesses, batch->count, scan->needs & HL_NEED_DATA);
    if (scan->needs & HL_NEED_CALLERS && !resolve_callers(scanner))
        return hl_fail_memory(error);

    count_batch(scanner->totals.events, batch->accesses, batch->count);
    for (size_t i = 0; scan->session->tracked_heap && i < batch->count; i++)
        scanner->totals.events[batch->accesses[i].event].in_tracker +=
            hl_access_is_trackers(scan->session, &batch->accesses[i]);
    if (scan->visitor && batch->count > 0 &&
        !scan->visitor->visit(scan->visitor->context, &scanner->worker, batch->accesses,
                              batch->count, error))
        return false;
    return !resolver->labeler.failed || hl_fail_memory(error);
}

static void free_scanner(struct scanner *scanner)
{
    if (!scanner)
        return;
    hl_scan_totals_free(&scanner->totals);
    hl_array_free(&scanner->frames);
    hl_decoder_free(&scanner->decoder);
    hl_resolver_free(scanner->worker.resolver);
    free(scanner);
}

static struct scanner *new_scanner(const struct scan *scan, unsigned number, struct hl_error *error)
{
    struct scanner *scanner = calloc(1, sizeof(*scanner));
    if (scanner) {
        scanner->scan = scan;
        scanner->worker.number = number;
        scanner->worker.resolver = hl_resolver_new(scan->session, error);
        if (scanner->worker.resolver && hl_decoder_init(&scanner->decoder, scan->session) &&
            totals_init(&scanner->totals, hl_session_event_count(scan->session)))
            return scanner;
    }
    free_scanner(scanner);
    hl_error_set_memory(error);
    return NULL;
}

static bool scan_chunk(void *context, size_t chunk, size_t slot, unsigned worker,
                       struct hl_error *error)
{
    const struct scan *scan = context;
    if (scan->session->recording->chunks.items[chunk].samples == 0)
        return true;
    if (!scan->scanners[worker])
        scan->scanners[worker] = new_scanner(scan, worker, error);
    struct scanner *scanner = scan->scanners[worker];
    if (!scanner || !hl_decoder_seek(&scanner->decoder, chunk, error))
        return false;
    scanner->worker.slot = slot;
    while (hl_decoder_next(&scanner->decoder, &scanner->batch)) {
        if (!process_batch(scanner, error))
            return false;
    }
    return true;
}

static bool finish_chunk(void *context, size_t chunk, size_t slot, bool *stop,
                         struct hl_error *error)
{
    const struct scan *scan = context;
    const struct hl_visitor *visitor = scan->visitor;
    hl_progress_update(&scan->session->progress, "Analysing samples", chunk + 1,
                       scan->session->recording->chunks.count);
    return !visitor || !visitor->finish_chunk ||
           visitor->finish_chunk(visitor->context, slot, stop, error);
}

static bool gather_totals(const struct scan *scan, struct hl_scan_totals *totals)
{
    size_t event_count = hl_session_event_count(scan->session);
    if (!totals_init(totals, event_count))
        return false;
    for (unsigned i = 0; i < scan->session->workers; i++) {
        const struct scanner *scanner = scan->scanners[i];
        if (!scanner)
            continue;
        add_totals(totals, &scanner->totals, event_count);
        totals->strays += scanner->decoder.strays;
        totals->malformed += scanner->decoder.malformed;
    }
    return true;
}

static bool run(const struct hl_session *session, const struct hl_selection *selection,
                const struct hl_visitor *visitor, struct hl_scan_totals *totals,
                struct hl_error *error)
{
    struct scan scan = {session, visitor, selection, visitor ? visitor->needs : 0,
                        calloc(session->workers, sizeof(struct scanner *))};
    if (!scan.scanners)
        return hl_fail_memory(error);
    if (session->tracked_heap || (selection && hl_selection_needs_code(selection)))
        scan.needs |= HL_NEED_CODE;
    const struct hl_pipeline pipeline = {session->recording->chunks.count, session->workers, &scan,
                                         scan_chunk, finish_chunk};
    bool done = hl_pipeline_run(&pipeline, error) &&
                (!totals || gather_totals(&scan, totals) || hl_fail_memory(error));
    for (unsigned i = 0; i < session->workers; i++)
        free_scanner(scan.scanners[i]);
    free((void *)scan.scanners);
    return done;
}

static bool note_times(void *context, const struct hl_worker *worker,
                       const struct hl_access *accesses, size_t count, struct hl_error *error)
{
    (void)error;
    struct hl_number_range *kept = (struct hl_number_range *)context + worker->number;
    struct hl_number_range times = *kept;
    for (size_t i = 0; i < count; i++) {
        times.first = HL_MIN(times.first, accesses[i].time);
        times.last = HL_MAX(times.last, accesses[i].time == HL_NO_TIME ? 0 : accesses[i].time);
    }
    *kept = times;
    return true;
}

bool hl_session_times(const struct hl_session *session, struct hl_number_range *times,
                      struct hl_error *error)
{
    const struct hl_features *features = &session->recording->features;
    *times = (struct hl_number_range){features->first_sample_time, features->last_sample_time};
    if (times->first != 0 && times->first <= times->last)
        return true;

    struct hl_number_range seen[HL_MOST_WORKERS];
    *times = (struct hl_number_range){HL_NO_TIME, 0};
    for (unsigned i = 0; i < session->workers; i++)
        seen[i] = *times;
    if (!run(session, NULL, &(struct hl_visitor){0, seen, note_times}, NULL, error))
        return false;
    for (unsigned i = 0; i < session->workers; i++)
        *times = (struct hl_number_range){HL_MIN(times->first, seen[i].first),
                                          HL_MAX(times->last, seen[i].last)};
    times->first = HL_MIN(times->first, times->last);
    return true;
}

bool hl_scan(const struct hl_session *session, const struct hl_filter *filter,
             const struct hl_visitor *visitor, struct hl_scan_totals *totals,
             struct hl_error *error)
{
    if (!filter || hl_filter_is_empty(filter))
        return run(session, NULL, visitor, totals, error);
    struct hl_number_range times = {0};
    if (filter->time_shares.count > 0 && !hl_session_times(session, &times, error))
        return false;
    struct hl_selection selection;
    bool done = hl_selection_make(&selection, session, filter, times, error) &&
                run(session, &selection, visitor, totals, error);
    hl_selection_free(&selection);
    return done;
}
