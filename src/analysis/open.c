#include "analysis/open.h"

#include <elf.h>

#include "analysis/data/sites.h"
#include "analysis/session/binaries.h"
#include "analysis/source/measure.h"
#include "base/text.h"
#include "base/workers.h"
#include "perfdata/records.h"
#include "process/heap_records.h"
#include "process/records.h"

#define DEFAULT_TIME_QUANTUM UINT64_C(100000000)

static bool keep_deferred_chain(struct hl_session *session, const struct hl_record *record,
                                struct hl_error *error)
{
    struct hl_deferred_callchain_record deferred;
    if (!hl_deferred_callchain_parse(record, &deferred)) {
        session->malformed_records++;
        return true;
    }
    struct hl_sample_id id;
    hl_event_of_record(&session->recording->events, record, &id);
    struct hl_words *kept =
        hl_map_insert(&session->deferred_chains, (uint64_t[]){id.tid, deferred.cookie}, NULL);
    if (!kept)
        return hl_fail_memory(error);
    if (deferred.callchain.count == 0)
        return true;
    *kept = deferred.callchain;
    kept->bytes = hl_arena_copy(&session->arena, kept->bytes, kept->count * sizeof(uint64_t));
    return kept->bytes || hl_fail_memory(error);
}

/* Events can be declared among the data, but come before the records that they time. */
static void update_timing(struct hl_session *session)
{
    const struct hl_recorded_events *events = &session->recording->events;
    if (session->timed_events != events->count)
        session->timed = hl_records_are_timed(events);
    session->timed_events = events->count;
}

static bool take_record(void *context, const struct hl_record *record, struct hl_error *error)
{
    struct hl_session *session = context;
    if (record->type == HL_RECORD_CALLCHAIN_DEFERRED)
        return keep_deferred_chain(session, record, error);

    if (record->type == HL_RECORD_EVENT_TYPE)
        return hl_heap_read_record(&session->heap, record, &session->recording->warnings, error) &&
               hl_attachments_read_record(&session->attachments, record,
                                          &session->recording->warnings, error);

    struct hl_change change;
    enum hl_change_outcome outcome = hl_change_of_record(record, &change);
    session->malformed_records += outcome == HL_CHANGE_MALFORMED;
    if (outcome == HL_CHANGE_TOO_NEW)
        hl_warn(&session->recording->warnings,
                "the program named its memory in a way that only a later hwlens reads");
    if (outcome != HL_CHANGE_READ)
        return true;
    struct hl_sample_id id;
    hl_event_of_record(&session->recording->events, record, &id);
    update_timing(session);
    change.when = hl_instant_of(id.time, record->position, session->timed);
    session->has_kernel_mapping |= change.kind == HL_CHANGE_KERNEL_MAP;
    return hl_history_add(session->history, &change, error);
}

/* Lets a symbol table that the user names serve a recording that does not mention the kernel. */
static bool assume_kernel(struct hl_session *session, struct hl_error *error)
{
    const struct hl_change everywhere = {.kind = HL_CHANGE_KERNEL_MAP, .text = "[kernel.kallsyms]"};
    return session->has_kernel_mapping || hl_history_add(session->history, &everywhere, error);
}

/*
 * No recording states them. An aarch64 kernel has pages of 4, 16 or 64 KiB, and its vDSO fills one
 * of the larger kinds. A huge page is what a page of 8-byte table entries maps.
 */
static struct hl_page_shifts page_shifts_of(const struct hl_session *session)
{
    uint32_t machine = session->recording->features.elf_machine;
    if (machine == EM_PPC64)
        return (struct hl_page_shifts){16, 21};
    uint64_t alignment = machine == EM_AARCH64 ? hl_history_vdso_alignment(session->history) : 0;
    uint8_t base = alignment >= 64 << 10 ? 16 : alignment >= 16 << 10 ? 14 : 12;
    return (struct hl_page_shifts){base, (uint8_t)(2 * base - 3)};
}

static bool read_history(struct hl_session *session, const struct hl_session_options *options,
                         struct hl_error *error)
{
    const struct hl_scan_options scan = {take_record, session, session->workers,
                                         &session->progress};
    session->history = hl_history_new(error);
    if (!session->history || !hl_recording_scan(session->recording, &scan, error))
        return false;
    update_timing(session);
    session->tracked_heap =
        hl_features_property(&session->recording->features, HL_PROPERTY_HEAP) != NULL;
    if (session->tracked_heap &&
        !(session->tracker_label = hl_labels_add(session->labels, HL_HEAP_TRACKER_FILE)))
        return hl_fail_memory(error);
    if (!hl_heap_seal(&session->heap, error) ||
        (options->kallsyms && !assume_kernel(session, error)) ||
        !hl_history_seal(session->history, error))
        return false;
    session->pages = page_shifts_of(session);
    return true;
}

static uint32_t line_size_of(const struct hl_features *features)
{
    uint32_t size = features->line_size;
    if (size != 0 && (size & (size - 1)) == 0)
        return size;
    const char *architecture = features->architecture ? features->architecture : "";
    if (hl_starts_with(architecture, "s390"))
        return 256;
    return hl_starts_with(architecture, "ppc64") ? 128 : 64;
}

static bool name_events(struct hl_session *session)
{
    const struct hl_recorded_events *events = &session->recording->events;
    struct hl_names seen = {0};
    session->event_names = hl_arena_alloc(&session->arena, events->count + 1, sizeof(char *));
    bool done = session->event_names != NULL;
    for (size_t at = 0; done && at < events->count; at++) {
        const char *name = events->items[at].name;
        if (hl_names_find(&seen, name, strlen(name)) != HL_NO_NAME)
            name = hl_arena_format(&session->arena, "%s #%zu", name, at + 1);
        session->event_names[at] = name;
        done = name && hl_names_add(&seen, name, strlen(name)) != HL_NO_NAME;
    }
    hl_names_free(&seen);
    return done;
}

static bool describe_events(struct hl_session *session, struct hl_error *error)
{
    const struct hl_recording *recording = session->recording;
    session->measures =
        hl_arena_alloc(&session->arena, recording->events.count + 1, sizeof(*session->measures));
    session->no_symbol_label = hl_labels_add(session->labels, HL_NO_SYMBOL_NAME);
    if (!session->measures || !session->no_symbol_label || !name_events(session))
        return hl_fail_memory(error);
    for (uint32_t i = 0; i < recording->events.count; i++)
        session->measures[i] = hl_measure_of(recording, i);
    session->has_watch_hits = hl_session_has(session, HL_MEASURE_WATCH_HITS);
    session->line_size = line_size_of(&recording->features);
    return hl_group_reads_prepare(&session->group_reads, recording, error);
}

static bool open_symbols(struct hl_session *session, const struct hl_session_options *options,
                         struct hl_error *error)
{
    const struct hl_symbols_options symbols = {
        .symfs = options->symfs,
        .kallsyms = options->kallsyms,
        .architecture = session->recording->features.architecture,
        .asks_servers = options->debuginfod,
    };
    session->symbols = hl_symbols_new(&symbols, error);
    return session->symbols && hl_session_declare_binaries(session, error);
}

/* A scan has only a const session, so it reaches what it adds to through pointers. */
static struct hl_session *new_session(void)
{
    struct {
        struct hl_session session;
        struct hl_labels labels;
        struct hl_interned data_objects, data_parts;
    } *whole = calloc(1, sizeof(*whole));
    if (!whole)
        return NULL;
    struct hl_session *session = &whole->session;
    hl_labels_init(session->labels = &whole->labels);
    hl_interned_init(session->data_objects = &whole->data_objects);
    hl_interned_init(session->data_parts = &whole->data_parts);
    session->source_sites = hl_source_sites_new();
    return session;
}

struct hl_session *hl_session_open(const struct hl_session_options *options, struct hl_error *error)
{
    struct hl_session *session = new_session();
    if (!session || !session->source_sites) {
        hl_session_close(session);
        hl_error_set_memory(error);
        return NULL;
    }
    session->hides_inlined = options->hides_inlined;
    session->time_quantum = options->time_quantum ? options->time_quantum : DEFAULT_TIME_QUANTUM;
    session->deferred_chains = hl_map_make(2, sizeof(struct hl_words));
    session->progress = options->progress;
    session->workers = options->workers ? HL_MIN(options->workers, HL_MOST_WORKERS)
                                        : HL_MIN(hl_workers_available(), HL_DEFAULT_MOST_WORKERS);

    session->recording = hl_recording_open(options->path, error);
    if (session->recording && read_history(session, options, error) &&
        describe_events(session, error) && open_symbols(session, options, error))
        return session;
    hl_session_close(session);
    return NULL;
}

void hl_session_close(struct hl_session *session)
{
    if (!session)
        return;
    if (session->symbols)
        hl_symbols_free(session->symbols);
    if (session->recording)
        hl_recording_close(session->recording);
    hl_history_free(session->history);
    hl_source_sites_free(session->source_sites);
    hl_heap_free(&session->heap);
    hl_attachments_free(&session->attachments);
    hl_group_reads_free(&session->group_reads);
    hl_map_free(&session->deferred_chains);
    hl_labels_free(session->labels);
    hl_interned_free(session->data_objects);
    hl_interned_free(session->data_parts);
    hl_arena_free(&session->arena);
    free(session);
}
