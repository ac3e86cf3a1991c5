#include "perfdata/event_names.h"

#include <inttypes.h>

static const char *const hardware_events[] = {
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
};

static const char *const software_events[] = {
    "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
    "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
};

static const char *const caches[] = {
    "L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

/* By operation, then by result. */
static const char *const cache_outcomes[][2] = {
    {"loads", "load-misses"},
    {"stores", "store-misses"},
    {"prefetches", "prefetch-misses"},
};

static void add_cache_name(struct hl_buffer *out, uint64_t config)
{
    unsigned cache = config & 0xff;
    unsigned operation = config >> 8 & 0xff;
    unsigned result = config >> 16 & 0xff;
    if (cache < HL_COUNT(caches) && operation < HL_COUNT(cache_outcomes) && result < 2)
        hl_buffer_format(out, "%s-%s", caches[cache], cache_outcomes[operation][result]);
    else
        hl_buffer_add_text(out, "invalid-cache");
}

static void add_letter_if(struct hl_buffer *out, bool condition, char letter)
{
    if (condition)
        hl_buffer_add_char(out, letter);
}

static void add_modifiers(struct hl_buffer *out, const struct hl_perf_attr *attr)
{
    size_t start = out->size;
    hl_buffer_add_char(out, ':');
    if (attr->exclude_kernel || attr->exclude_user || attr->exclude_hv) {
        add_letter_if(out, !attr->exclude_kernel, 'k');
        add_letter_if(out, !attr->exclude_user, 'u');
        add_letter_if(out, !attr->exclude_hv, 'h');
    }
    hl_buffer_repeat(out, 'p', attr->precise_ip);
    if (attr->exclude_host || attr->exclude_guest) {
        add_letter_if(out, !attr->exclude_host, 'H');
        add_letter_if(out, !attr->exclude_guest, 'G');
    }
    if (out->size == start + 1)
        out->size = start;
}

void hl_add_derived_event_name(struct hl_buffer *out, const struct hl_perf_attr *attr)
{
    /* On a hybrid CPU the upper half of a generic event's config selects the PMU. */
    uint32_t generic = (uint32_t)attr->config;
    switch (attr->type) {
    case HL_TYPE_HARDWARE:
        hl_buffer_add_text(out, generic < HL_COUNT(hardware_events) ? hardware_events[generic]
                                                                    : "unknown-hardware");
        break;
    case HL_TYPE_SOFTWARE:
        hl_buffer_add_text(out, generic < HL_COUNT(software_events) ? software_events[generic]
                                                                    : "unknown-software");
        break;
    case HL_TYPE_HW_CACHE:
        add_cache_name(out, generic);
        break;
    case HL_TYPE_RAW:
        hl_buffer_format(out, "raw 0x%" PRIx64, attr->config);
        break;
    case HL_TYPE_BREAKPOINT:
        hl_buffer_format(out, "mem:0x%" PRIx64 ":", attr->config1);
        for (unsigned bit = 0; bit < 3; bit++)
            add_letter_if(out, attr->bp_type >> bit & 1, "rwx"[bit]);
        break;
    case HL_TYPE_TRACEPOINT:
        hl_buffer_format(out, "unknown tracepoint id=%#" PRIx64, attr->config);
        return;
    default:
        hl_buffer_format(out, "unknown event PMU=%" PRIu32 " config=%#" PRIx64, attr->type,
                         attr->config);
        return;
    }
    add_modifiers(out, attr);
}
