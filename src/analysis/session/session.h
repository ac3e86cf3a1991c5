/*
 * A recording that is ready to be asked questions: its header, the history of its processes, and
 * the symbols of its binaries. Open it with analysis/open.h, and scan it as often as needed.
 */
#pragma once

#include "analysis/session/group_reads.h"
#include "analysis/session/labels.h"
#include "analysis/source/source.h"
#include "process/attachments.h"
#include "process/heap.h"
#include "process/history.h"
#include "symbols/symbols.h"

#define HL_NO_SYMBOL_NAME "[no symbol]"

enum {
    /* More threads than this gain little, because memory is the limit, and each has its tables. */
    HL_DEFAULT_MOST_WORKERS = 8,
    HL_MOST_WORKERS = 256,
};

/* Of the recorded kernel's base pages and transparent huge pages. */
struct hl_page_shifts {
    uint8_t base, huge;
};

struct hl_session {
    struct hl_recording *recording;
    struct hl_history *history;
    struct hl_symbols *symbols;
    struct hl_measure *measures; /* one for each event */
    const char **event_names;    /* distinct, since tables tell events apart by name */
    struct hl_attachments attachments;
    struct hl_heap heap;
    bool tracked_heap;
    uint64_t time_quantum; /* of the key `time`, in nanoseconds */
    uint32_t line_size;    /* the recording's, or else the usual one of its architecture */
    struct hl_page_shifts pages;
    bool hides_inlined;
    unsigned workers;
    struct hl_progress progress;

    /* These grow as scans meet new things, each under a lock of its own. */
    struct hl_labels *labels;
    struct hl_interned *data_objects; /* see analysis/data/object.h */
    struct hl_interned *data_parts;   /* see analysis/keys/data.h */
    struct hl_source_sites *source_sites;

    /* For the scan. */
    bool timed;          /* see hl_records_are_timed */
    size_t timed_events; /* how many events that was decided on */
    bool has_kernel_mapping;
    bool has_watch_hits;
    struct hl_object **objects;  /* one for each backing */
    const char **backing_labels; /* likewise */
    const char *no_symbol_label;
    const char *tracker_label;     /* the heap tracker's among them; NULL unless it ran */
    struct hl_map deferred_chains; /* from a thread and a cookie to struct hl_words */
    struct hl_group_reads group_reads;
    uint64_t malformed_records;
    struct hl_arena arena;
};

/* Where a backing's symbols are. NULL for memory that has none. */
static inline struct hl_object *hl_session_object(const struct hl_session *session,
                                                  const struct hl_backing *backing)
{
    return session->objects[backing->index];
}

static inline size_t hl_session_event_count(const struct hl_session *session)
{
    return session->recording->events.count;
}

static inline const char *hl_session_event_name(const struct hl_session *session, size_t event)
{
    return session->event_names[event];
}

static inline bool hl_session_has(const struct hl_session *session, enum hl_measure_kind kind)
{
    for (size_t event = 0; event < hl_session_event_count(session); event++) {
        if (session->measures[event].kind == kind)
            return true;
    }
    return false;
}
