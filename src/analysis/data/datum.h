/* The variable, heap object or region that an access went to. */
#pragma once

#include <string.h>

#include "analysis/resolver.h"

enum hl_datum_kind {
    HL_DATUM_REGION, /* no more is known than its name */
    HL_DATUM_ANONYMOUS,
    HL_DATUM_STACK,
    HL_DATUM_VARIABLE, /* global, static or thread-local */
    HL_DATUM_ALLOCATION,
};

struct hl_datum {
    enum hl_datum_kind kind;
    const char *name;      /* a label */
    const char *bare_name; /* of a variable, without the address that tells namesakes apart */
    bool is_thread_local;
    /* Only for a variable or an allocation. */
    const struct hl_type *type; /* NULL when not known. An allocation may hold many. */
    uint64_t size;
    uint64_t offset;
    bool has_offset;
};

#define HL_NEED_DATUM (HL_NEED_CODE | HL_NEED_DATA)

struct hl_datum hl_datum_of(struct hl_resolver *resolver, const struct hl_access *access);

/* The label `prefix`, followed by the way to a byte in `type` as hl_type_path has it. */
const char *hl_path_label(struct hl_resolver *resolver, const char *prefix,
                          const struct hl_type *type, uint64_t offset, uint64_t most_elements);

/* The offset within the one value of `datum->type` that holds the byte. */
static inline uint64_t hl_datum_offset_in_type(const struct hl_datum *datum)
{
    bool repeats =
        datum->kind == HL_DATUM_ALLOCATION && !datum->type->open_ended && datum->type->size > 0;
    return repeats ? datum->offset % datum->type->size : datum->offset;
}

/* Needs HL_NEED_CODE. */
static inline bool hl_access_is_trackers(const struct hl_session *session,
                                         const struct hl_access *access)
{
    return session->tracked_heap && access->code.mapping &&
           strcmp(access->code.mapping->backing->name, HL_HEAP_TRACKER_FILE) == 0;
}
