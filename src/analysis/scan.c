#include "analysis/scan.h"

#include "analysis/callers.h"
#include "analysis/decoder.h"
#include "analysis/selection.h"
#include "base/workers.h"

#define NO_TIMES ((struct hl_number_range){UINT64_MAX, 0})

struct scan {
    const struct hl_session *session;
    const struct hl_visitor *visitor;
    const struct hl_selection *selection; /* NULL takes everything */
    unsigned needs;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t turn;
    size_t chunks_taken;
    size_t chunks_finished;
    bool failed;
    struct hl_scan_totals totals;
};

struct scanner {
    struct scan *scan;
    struct hl_worker worker;
    struct hl_decoder decoder;
    struct hl_batch batch;
    struct hl_frames frames;
    struct hl_scan_totals totals;
};

static bool totals_init(struct hl_scan_totals *totals, size_t event_count)
{
    *totals = (struct hl_scan_totals){calloc(event_count + 1, sizeof(*totals->events)), NO_TIMES,
                                      0, 0, 0};
    return totals->events;
}

void hl_scan_totals_free(struct hl_scan_totals *totals)
{
    free(totals->events);
    totals->events = NULL;
}

static void add_totals(struct hl_scan_totals *into, const struct hl_scan_totals *from,
                       size_t event_count)
{
    for (size_t i = 0; i < event_count; i++) {
        struct hl_event_totals *event = &into->events[i];
        event->samples += from->events[i].samples;
        event->weight += from->events[i].weight;
        event->with_address += from->events[i].with_address;
        event->with_source += from->events[i].with_source;
        event->with_latency += from->events[i].with_latency;
        event->without_ip += from->events[i].without_ip;
        event->invalid_address += from->events[i].invalid_address;
        event->less_certain += from->events[i].less_certain;
        event->object_only += from->events[i].object_only;
    }
    into->times.first = HL_MIN(into->times.first, from->times.first);
    into->times.last = HL_MAX(into->times.last, from->times.last);
    into->filtered += from->filtered;
    into->strays += from->strays;
    into->malformed += from->malformed;
}

static void count_batch(struct hl_scan_totals *totals, const struct hl_batch *batch)
{
    struct hl_number_range times = totals->times;
    for (size_t i = 0; i < batch->count; i++) {
        const struct hl_access *access = &batch->accesses[i];
        struct hl_event_totals *event = &totals->events[access->event];
        event->samples++;
        event->weight += access->weight;
        event->with_address += access->address != 0;
        event->with_source += hl_access_has_source(access);
        event->with_latency += access->latency != 0;
        if (access->flags) {
            event->without_ip += (access->flags & HL_ACCESS_NO_IP) != 0;
            event->invalid_address += (access->flags & HL_ACCESS_INVALID_ADDRESS) != 0;
            event->less_certain += (access->flags & HL_ACCESS_LESS_CERTAIN) != 0;
            event->object_only += (access->flags & HL_ACCESS_OBJECT_ONLY) != 0;
        }
        if (access->time != HL_NO_TIME) {
            times.first = HL_MIN(times.first, access->time);
            times.last = HL_MAX(times.last, access->time);
        }
    }
    totals->times = times;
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

    count_batch(&scanner->totals, batch);
    if (scan->visitor && batch->count > 0 &&
        !scan->visitor->visit(scan->visitor->context, &scanner->worker, batch->accesses,
                              batch->count, error))
        return false;
    return !resolver->labeler.failed || hl_fail_memory(error);
}

static bool take_chunk(struct scan *scan, size_t *chunk)
{
    size_t count = scan->session->recording->chunks.count;
    pthread_mutex_lock(&scan->lock);
    bool taken = !scan->failed && scan->chunks_taken < count;
    if (taken) {
        *chunk = scan->chunks_taken++;
        hl_progress_update(&scan->session->progress, "Analysing samples", *chunk, count);
    }
    pthread_mutex_unlock(&scan->lock);
    return taken;
}

/* Every earlier chunk is in the hands of a running worker, so the wait ends. */
static bool finish_in_turn(struct scanner *scanner, size_t chunk, struct hl_error *error)
{
    struct scan *scan = scanner->scan;
    pthread_mutex_lock(&scan->lock);
    while (!scan->failed && scan->chunks_finished != chunk)
        pthread_cond_wait(&scan->turn, &scan->lock);
    bool abandoned = scan->failed;
    pthread_mutex_unlock(&scan->lock);
    if (abandoned)
        return true;
    if (!scan->visitor->finish_chunk(scan->visitor->context, &scanner->worker, error))
        return false;
    pthread_mutex_lock(&scan->lock);
    scan->chunks_finished++;
    pthread_cond_broadcast(&scan->turn);
    pthread_mutex_unlock(&scan->lock);
    return true;
}

static bool scan_chunks(struct scanner *scanner, struct hl_error *error)
{
    struct scan *scan = scanner->scan;
    for (size_t chunk; take_chunk(scan, &chunk);) {
        if (scan->session->recording->chunks.items[chunk].samples > 0) {
            if (!hl_decoder_seek(&scanner->decoder, chunk, error))
                return false;
            while (hl_decoder_next(&scanner->decoder, &scanner->batch)) {
                if (!process_batch(scanner, error))
                    return false;
            }
        }
        if (scan->visitor && scan->visitor->finish_chunk && !finish_in_turn(scanner, chunk, error))
            return false;
    }
    scanner->totals.strays = scanner->decoder.strays;
    scanner->totals.malformed = scanner->decoder.malformed;
    return true;
}

static bool work(void *context, unsigned number, struct hl_error *error)
{
    struct scan *scan = context;
    size_t event_count = hl_session_event_count(scan->session);
    struct scanner scanner = {.scan = scan, .worker.number = number};
    hl_decoder_init(&scanner.decoder, scan->session);
    scanner.worker.resolver = hl_resolver_new(scan->session, error);
    bool done = scanner.worker.resolver &&
                (totals_init(&scanner.totals, event_count) || hl_fail_memory(error)) &&
                scan_chunks(&scanner, error);

    pthread_mutex_lock(&scan->lock);
    if (done)
        add_totals(&scan->totals, &scanner.totals, event_count);
    else
        scan->failed = true;
    pthread_cond_broadcast(&scan->turn);
    pthread_mutex_unlock(&scan->lock);

    hl_scan_totals_free(&scanner.totals);
    hl_array_free(&scanner.frames);
    hl_decoder_free(&scanner.decoder);
    hl_resolver_free(scanner.worker.resolver);
    return done;
}

static bool run(const struct hl_session *session, const struct hl_selection *selection,
                const struct hl_visitor *visitor, struct hl_scan_totals *totals,
                struct hl_error *error)
{
    struct scan scan = {
        .session = session,
        .visitor = visitor,
        .selection = selection,
        .needs = visitor ? visitor->needs : 0,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn = PTHREAD_COND_INITIALIZER,
    };
    if (selection && hl_selection_needs_code(selection))
        scan.needs |= HL_NEED_CODE;
    if (!totals_init(&scan.totals, hl_session_event_count(session)))
        return hl_fail_memory(error);
    size_t workers = HL_MIN(session->workers, HL_MAX(session->recording->chunks.count, 1));
    bool done = hl_workers_run((unsigned)workers, work, &scan, error);
    if (done && totals)
        *totals = scan.totals;
    else
        hl_scan_totals_free(&scan.totals);
    return done;
}

bool hl_session_times(const struct hl_session *session, struct hl_number_range *times,
                      struct hl_error *error)
{
    const struct hl_features *features = &session->recording->features;
    *times = (struct hl_number_range){features->first_sample_time, features->last_sample_time};
    if (times->first != 0 && times->first <= times->last)
        return true;
    struct hl_scan_totals totals;
    if (!run(session, NULL, NULL, &totals, error))
        return false;
    *times = totals.times.first <= totals.times.last ? totals.times : (struct hl_number_range){0};
    hl_scan_totals_free(&totals);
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
