/*
 * Shows every selected sample of a session to a visitor, decoded and resolved, on several threads.
 *
 * Workers take chunks of the file as they come free, so samples are not in order of time, and
 * which worker sees which is chance. Keep state for each worker, merge it afterwards, and break
 * every tie by content: then the result is the same for any number of workers.
 */
#pragma once

#include "analysis/filter.h"
#include "analysis/resolver.h"

struct hl_worker {
    unsigned number; /* below the session's `workers` */
    size_t slot;     /* the current chunk's own; below hl_pipeline_slots(workers) */
    struct hl_resolver *resolver;
};

struct hl_visitor {
    unsigned needs; /* enum hl_need */
    void *context;
    /* At most HL_BATCH_SIZE accesses, in file order. Only the array and `callers` are reused. */
    bool (*visit)(void *context, const struct hl_worker *worker, const struct hl_access *accesses,
                  size_t count, struct hl_error *error);
    /*
     * May be NULL. Follows the visits of each chunk, one call at a time and in file order: the
     * place to write out what they left in `slot`. Setting `*stop` ends the scan early.
     */
    bool (*finish_chunk)(void *context, size_t slot, bool *stop, struct hl_error *error);
};

/* Of the samples of one event that the filter took. */
struct hl_event_totals {
    uint64_t samples;
    uint64_t weight;
    uint64_t with_address;
    uint64_t source_bits; /* 0 unless some data-source word names an operation or a level */
    uint64_t with_latency;
    uint64_t in_tracker; /* taken in the heap tracker's code */
    uint64_t without_ip; /* these four count the flags of enum hl_access_flag */
    uint64_t invalid_address;
    uint64_t less_certain;
    uint64_t object_only; /* among those with an address */
};

void hl_event_totals_add(struct hl_event_totals *into, const struct hl_event_totals *from);

struct hl_scan_totals {
    struct hl_event_totals *events; /* one for each */
    uint64_t filtered;              /* samples that the filter left out */
    uint64_t strays;                /* of no known event */
    uint64_t malformed;
};

/* `filter`, `visitor` and `totals` may each be NULL. The totals must be freed after a success. */
bool hl_scan(const struct hl_session *session, const struct hl_filter *filter,
             const struct hl_visitor *visitor, struct hl_scan_totals *totals,
             struct hl_error *error);

void hl_scan_totals_free(struct hl_scan_totals *totals);

/* From the first sample to the last; zeros without times. Scans if the header does not say. */
bool hl_session_times(const struct hl_session *session, struct hl_number_range *times,
                      struct hl_error *error);
