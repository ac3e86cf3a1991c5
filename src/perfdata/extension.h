/*
 * Records of our own. They travel as EVENT_TYPE records, which perf retired and skips in silence
 * (it stops at a type that it does not know). docs/formats.md describes them.
 *
 *     record header | "HWLENS\0\0" | u16 kind | u16 version | u32 size | payload | zeros
 */
#pragma once

#include "sample/record.h"

enum hl_extension_kind {
    HL_EXTENSION_PROPERTY = 1, /* a name and a value, each ending in NUL */
    HL_EXTENSION_HEAP = 2,     /* allocation sites, and the objects that were hit */
    HL_EXTENSION_FEATURE = 3,  /* an early copy of a header feature: its u64 number, its contents */
    HL_EXTENSION_JIT_MAP = 4,  /* a piece of a process's /tmp/perf-PID.map */
    HL_EXTENSION_KEPT_FILE = 5, /* the cache's key for a binary without a build ID */
};

enum { HL_EXTENSION_MAX_PAYLOAD = 65528 - 24 };

/* Properties: the reader gathers them in `features.properties`. */
#define HL_PROPERTY_SOURCE "source" /* one of the next four; absent if perf recorded the file */
#define HL_SAMPLED_BY_HARDWARE "hardware"
#define HL_SAMPLED_BY_TIMER "timer"
#define HL_SAMPLED_BY_PAGE_FAULTS "page-faults"
#define HL_SAMPLED_BY_EVENTS "events" /* that the user named */
#define HL_PROPERTY_NOTICE "notice"   /* a sentence on a fallback or omission; may be repeated */

/* How the notice of the fallback to the timer starts. */
#define HL_NOTICE_OF_TIMER "sampled by timer"

struct hl_extension {
    uint16_t kind;
    uint16_t version; /* from 1; skip, with a warning, a version that you do not know */
    struct hl_cursor payload;
};

/* False for any record that is not one of ours. */
bool hl_extension_parse(const struct hl_record *record, struct hl_extension *extension);

/* False if the payload is too large. */
bool hl_extension_encode(struct hl_packer *out, enum hl_extension_kind kind, uint16_t version,
                         const void *payload, size_t size);
bool hl_property_encode(struct hl_packer *out, const char *name, const char *value);
