#include "event/libpfm/generic.h"

#include <string.h>

#include "event/target.h"
#include "event/terms.h"

enum { OPERATIONS, RESULTS };

// clang-format off
#define READ {"READ", 0 << 8, OPERATIONS, true, "Loads and fetches."}
#define WRITE {"WRITE", 1 << 8, OPERATIONS, false, "Stores."}
#define PREFETCH {"PREFETCH", 2 << 8, OPERATIONS, false, "Prefetches."}
#define ACCESS_OR_MISS \
    {"ACCESS", 0 << 16, RESULTS, false, "Hits and misses."}, \
    {"MISS", 1 << 16, RESULTS, true, "Misses alone."}

static const struct hl_generic_mask data_masks[] = {READ, WRITE, PREFETCH, ACCESS_OR_MISS};
static const struct hl_generic_mask code_masks[] = {READ, PREFETCH, ACCESS_OR_MISS};
static const struct hl_generic_mask lookup_masks[] = {READ, ACCESS_OR_MISS};

#define NAMED(text) .name = {text, sizeof(text) - 1}
#define HW(id, number) {NAMED("PERF_COUNT_HW_" id), .type = HL_TYPE_HARDWARE, .code = (number)}
#define SW(id, number) {NAMED("PERF_COUNT_SW_" id), .type = HL_TYPE_SOFTWARE, .code = (number)}
#define HW_ALIAS(text, id, number) \
    {NAMED(text), .type = HL_TYPE_HARDWARE, .code = (number), .same_as = "PERF_COUNT_HW_" id}
#define SW_ALIAS(text, id, number) \
    {NAMED(text), .type = HL_TYPE_SOFTWARE, .code = (number), .same_as = "PERF_COUNT_SW_" id}
#define HW_PAIR(text, id, number) HW(id, number), HW_ALIAS(text, id, number)
#define SW_PAIR(text, id, number) SW(id, number), SW_ALIAS(text, id, number)

#define CACHE(id, number, its_masks) \
    {NAMED("PERF_COUNT_HW_CACHE_" id), .type = HL_TYPE_HW_CACHE, .code = (number), \
     .masks = (its_masks), .mask_count = HL_COUNT(its_masks)}
#define CACHE_ALIAS(text, id, number) \
    {NAMED(text), .type = HL_TYPE_HW_CACHE, .code = (number), .same_as = "PERF_COUNT_HW_CACHE_" id}
#define LOADS(text, id, number) \
    CACHE_ALIAS(text "-LOADS", id ":READ:ACCESS", number), \
    CACHE_ALIAS(text "-LOAD-MISSES", id ":READ:MISS", number)
#define STORES(text, id, number) \
    CACHE_ALIAS(text "-STORES", id ":WRITE:ACCESS", number), \
    CACHE_ALIAS(text "-STORE-MISSES", id ":WRITE:MISS", number)
#define PREFETCHES(text, id, number) \
    CACHE_ALIAS(text "-PREFETCHES", id ":PREFETCH:ACCESS", number), \
    CACHE_ALIAS(text "-PREFETCH-MISSES", id ":PREFETCH:MISS", number)
#define DATA_CACHE(text, id, number) \
    CACHE(id, number, data_masks), \
    LOADS(text, id, number), STORES(text, id, number), PREFETCHES(text, id, number)

const struct hl_generic_event hl_generic_events[] = {
    {NAMED("PERF_COUNT_HW_CPU_CYCLES"), .type = HL_TYPE_HARDWARE, .code = 0, .precise = true},
    HW_ALIAS("CYCLES", "CPU_CYCLES", 0),
    HW_ALIAS("CPU-CYCLES", "CPU_CYCLES", 0),
    HW_PAIR("INSTRUCTIONS", "INSTRUCTIONS", 1),
    HW_PAIR("CACHE-REFERENCES", "CACHE_REFERENCES", 2),
    HW_PAIR("CACHE-MISSES", "CACHE_MISSES", 3),
    HW_PAIR("BRANCH-INSTRUCTIONS", "BRANCH_INSTRUCTIONS", 4),
    HW_ALIAS("BRANCHES", "BRANCH_INSTRUCTIONS", 4),
    HW_PAIR("BRANCH-MISSES", "BRANCH_MISSES", 5),
    HW_PAIR("BUS-CYCLES", "BUS_CYCLES", 6),
    HW_PAIR("STALLED-CYCLES-FRONTEND", "STALLED_CYCLES_FRONTEND", 7),
    HW_ALIAS("IDLE-CYCLES-FRONTEND", "STALLED_CYCLES_FRONTEND", 7),
    HW_PAIR("STALLED-CYCLES-BACKEND", "STALLED_CYCLES_BACKEND", 8),
    HW_ALIAS("IDLE-CYCLES-BACKEND", "STALLED_CYCLES_BACKEND", 8),
    HW_PAIR("REF-CYCLES", "REF_CPU_CYCLES", 9),

    SW_PAIR("CPU-CLOCK", "CPU_CLOCK", 0),
    SW_PAIR("TASK-CLOCK", "TASK_CLOCK", 1),
    SW_PAIR("PAGE-FAULTS", "PAGE_FAULTS", 2),
    SW_ALIAS("FAULTS", "PAGE_FAULTS", 2),
    SW_PAIR("CONTEXT-SWITCHES", "CONTEXT_SWITCHES", 3),
    SW_ALIAS("CS", "CONTEXT_SWITCHES", 3),
    SW_PAIR("CPU-MIGRATIONS", "CPU_MIGRATIONS", 4),
    SW_ALIAS("MIGRATIONS", "CPU_MIGRATIONS", 4),
    SW_PAIR("MINOR-FAULTS", "PAGE_FAULTS_MIN", 5),
    SW_PAIR("MAJOR-FAULTS", "PAGE_FAULTS_MAJ", 6),
    SW_PAIR("CGROUP-SWITCHES", "CGROUP_SWITCHES", 11),

    DATA_CACHE("L1-DCACHE", "L1D", 0),
    CACHE("L1I", 1, code_masks), LOADS("L1-ICACHE", "L1I", 1), PREFETCHES("L1-ICACHE", "L1I", 1),
    DATA_CACHE("LLC", "LL", 2),
    DATA_CACHE("DTLB", "DTLB", 3),
    CACHE("ITLB", 4, lookup_masks), LOADS("ITLB", "ITLB", 4),
    CACHE("BPU", 5, lookup_masks), LOADS("BRANCH", "BPU", 5),
    DATA_CACHE("NODE", "NODE", 6),
};
// clang-format on

const size_t hl_generic_event_count = HL_COUNT(hl_generic_events);

const struct hl_generic_event *hl_find_generic_event(struct hl_span name)
{
    if (name.length == 0)
        return NULL;
    /* Many names begin alike, so the end tells more. */
    size_t last = name.length - 1;
    char letter = hl_upper(name.text[last]);
    for (const struct hl_generic_event *event = hl_generic_events;
         event < hl_generic_events + HL_COUNT(hl_generic_events); event++)
        if (event->name.length == name.length && event->name.text[last] == letter &&
            (memcmp(name.text, event->name.text, name.length) == 0 ||
             hl_span_is_ignoring_case(name, event->name.text)))
            return event;
    return NULL;
}

uint64_t hl_generic_modifiers(const struct hl_generic_event *event, unsigned core_levels,
                              enum hl_layer layer)
{
    uint64_t modifiers = HL_PERF_MODIFIERS & ~HL_WITH(HARDWARE_SAMPLING);
    bool on_counters = event->type == HL_TYPE_HARDWARE || event->type == HL_TYPE_HW_CACHE;
    if (!on_counters)
        modifiers &= ~HL_WITH(PRECISE);
    if (!on_counters || !(core_levels & HL_LEVEL_HYPERVISOR))
        modifiers &= ~HL_WITH(HYPERVISOR);
    return modifiers & hl_modifiers_of_layer(layer);
}

bool hl_make_raw_event(struct hl_span name, struct hl_generic_event *event)
{
    *event = (struct hl_generic_event){.name = {"r0000", 5}, .type = HL_TYPE_RAW};
    return hl_parse_raw_code(name, &event->code) && event->code != UINT64_MAX;
}

static const struct hl_generic_mask *find_mask(const struct hl_generic_event *event,
                                               struct hl_span name)
{
    for (size_t i = 0; i < event->mask_count; i++)
        if (hl_span_is_ignoring_case(name, event->masks[i].name))
            return &event->masks[i];
    return NULL;
}

static void read_attributes(struct hl_generic_encoding *encoding, struct hl_span rest,
                            unsigned *groups)
{
    struct hl_attributes *attributes = &encoding->attributes;
    bool is_tracepoint = encoding->event->type == HL_TYPE_TRACEPOINT;
    while (rest.text && hl_attributes_go_on(attributes)) {
        struct hl_attribute attribute = hl_take_attribute(&rest);
        const struct hl_generic_mask *mask = find_mask(encoding->event, attribute.text);
        if (!mask) {
            hl_attributes_add_modifier(attributes, &attribute);
        } else if (hl_attributes_add_mask(attributes, mask->name, attribute.text)) {
            if (*groups >> mask->group & 1)
                hl_attributes_fail(attributes, HL_STAGE_BITS,
                                   is_tracepoint ? HL_FAULT_COMBINATION : HL_FAULT_MASK,
                                   attribute.text, "is a second mask of its kind");
            *groups |= 1U << mask->group;
            encoding->config |= mask->code;
        }
    }
}

bool hl_encode_generic(struct hl_generic_encoding *encoding, const struct hl_generic_event *event,
                       uint64_t accepted, struct hl_span rest)
{
    struct hl_attributes *attributes = &encoding->attributes;
    struct hl_span implied = {0};
    if (event->same_as) {
        /* The event that it stands for is the nearest one above it. */
        const char *masks = strchr(event->same_as, ':');
        implied = masks ? hl_span_of(masks + 1) : implied;
        while (event->same_as)
            event--;
    }
    encoding->event = event;
    encoding->config = event->code;
    hl_attributes_begin(attributes, accepted);

    unsigned groups = 0;
    read_attributes(encoding, implied, &groups);
    read_attributes(encoding, rest, &groups);
    for (size_t i = 0; i < event->mask_count; i++) {
        const struct hl_generic_mask *mask = &event->masks[i];
        if (mask->is_default && !(groups >> mask->group & 1)) {
            attributes->masks[attributes->mask_count++] = mask->name;
            encoding->config |= mask->code;
        }
    }
    return attributes->fault == HL_FAULT_NONE;
}
