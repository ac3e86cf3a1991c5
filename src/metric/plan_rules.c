/* What each vendor's events demand. Whether demands fit together is in plan_fit.c. */
#include "metric/plan_rules.h"

#include "catalog/pmus.h"

#define FIXED(number) (UINT64_C(1) << (HL_FIRST_FIXED_COUNTER + (number)))
#define BITS(first, last) ((UINT64_MAX >> (63 - (last))) & (UINT64_MAX << (first)))

/* Hardly any core has fewer, and a group that proves too large is split when it is opened. */
enum { ASSUMED_COUNTERS = 4 };

static enum hl_counter_rules core_rules(const struct hl_model *model,
                                        const struct hl_catalog_pmu *pmu)
{
    struct hl_catalog_field field;
    if (strcmp(model->architecture, "x86") == 0)
        return pmu->fixed_counters > 0 ||
                       hl_catalog_pmu_find_field(pmu, hl_span_of("offcore_rsp"), &field)
                   ? HL_RULES_INTEL
                   : HL_RULES_AMD;
    if (strcmp(model->architecture, "arm64") == 0)
        return HL_RULES_ARM;
    return strcmp(model->architecture, "powerpc") == 0 ? HL_RULES_POWER : HL_RULES_PLAIN;
}

static struct hl_capacity core_capacity(const struct hl_model *model, const char *name)
{
    struct hl_catalog_pmu pmu;
    if (!model || !(hl_model_find_pmu(model, hl_span_of(name), &pmu) ||
                    hl_model_find_pmu(model, hl_span_of(""), &pmu)))
        return (struct hl_capacity){HL_RULES_PLAIN, ASSUMED_COUNTERS};

    struct hl_capacity capacity = {
        .rules = core_rules(model, &pmu),
        .general = pmu.counters > 0 ? HL_MIN(pmu.counters, 32) : ASSUMED_COUNTERS,
        .fixed = pmu.fixed_counters,
    };
    if (capacity.rules == HL_RULES_POWER)
        return (struct hl_capacity){HL_RULES_POWER, .general = 4, .fixed = 2};
    if (capacity.rules == HL_RULES_ARM)
        capacity.fixed = 1;
    return capacity;
}

struct hl_capacity hl_capacity_of(const struct hl_model *model, const struct hl_event *event,
                                  bool nmi_watchdog)
{
    if (event->kind == HL_EVENT_SOFTWARE || event->kind == HL_EVENT_TRACEPOINT)
        return (struct hl_capacity){HL_RULES_UNLIMITED};
    if (event->kind == HL_EVENT_CORE) {
        struct hl_capacity capacity = core_capacity(model, event->pmu);
        /* POWER's watchdog runs from a timer. */
        capacity.watchdog = nmi_watchdog && capacity.rules != HL_RULES_POWER;
        return capacity;
    }
    struct hl_catalog_pmu pmu;
    if (event->kind == HL_EVENT_UNCORE && model && !strstr(event->pmu, "free_running") &&
        hl_model_find_pmu(model, hl_span_of(event->pmu), &pmu) && pmu.counters > 0)
        return (struct hl_capacity){HL_RULES_UNCORE, HL_MIN(pmu.counters, 32), pmu.fixed_counters};
    return (struct hl_capacity){HL_RULES_UNKNOWN};
}

static uint64_t general_counters(const struct hl_capacity *capacity)
{
    return BITS(0, capacity->general - 1);
}

/* Those that the tables allow. */
static uint64_t listed_counters(const struct hl_capacity *capacity, const struct hl_event *event)
{
    uint64_t listed = event->counter_mask & general_counters(capacity);
    return listed ? listed : general_counters(capacity);
}

/* What a driver turns a generic event into, where that bears on its counters. */
struct generic_code {
    uint32_t type;
    uint32_t config;
    uint64_t code;
};

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define CACHE(cache, operation, result)                                                         \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

static uint64_t native_code(const struct hl_event *event, const struct generic_code *codes,
                            size_t count, uint64_t other_generic)
{
    if (!hl_event_is_generic(event))
        return event->attr.config;
    for (size_t i = 0; i < count; i++) {
        if (codes[i].type == event->attr.type && codes[i].config == (uint32_t)event->attr.config)
            return codes[i].code;
    }
    return other_generic;
}

/* Since Ice Lake there are eight counters, but many events still reach only the first four. */
static uint64_t intel_unlisted_counters(const struct hl_capacity *capacity, uint64_t code)
{
    unsigned select = code & 0xff;
    bool anywhere = select == 0x2e || select == 0x3c || (select >= 0x90 && select >> 4 != 0xd);
    return capacity->general == 8 && !anywhere ? BITS(0, 3) : general_counters(capacity);
}

static uint64_t intel_counters(const struct hl_capacity *capacity, const struct hl_event *event,
                               uint64_t code)
{
    enum { ANY_THREAD = 1 << 21, INSTRUCTIONS = 0xc0, CYCLES = 0x3c };
    code &= ~(uint64_t)ANY_THREAD;
    /* Event select 0 is no real event: its unit mask names a fixed or a top-down counter. */
    uint64_t pseudo = (code & 0xff) == 0 ? code >> 8 : 0;
    if (pseudo >= 0x80 && pseudo <= 0x87)
        return UINT64_C(1) << (HL_FIRST_TOPDOWN_COUNTER + pseudo - 0x80);
    if (pseudo >= 1 && pseudo <= 7)
        return FIXED(pseudo - 1);
    if (capacity->fixed >= 2 && (code == INSTRUCTIONS || code == CYCLES))
        return general_counters(capacity) | FIXED(code == CYCLES);
    return event->counter_mask & general_counters(capacity)
               ? listed_counters(capacity, event)
               : intel_unlisted_counters(capacity, code);
}

static struct hl_demand intel_demand(const struct hl_capacity *capacity,
                                     const struct hl_event *event)
{
    static const struct generic_code codes[] = {
        {HARDWARE(CPU_CYCLES), 0x3c},          {HARDWARE(INSTRUCTIONS), 0xc0},
        {HARDWARE(REF_CPU_CYCLES), 0x300},     {HARDWARE(BUS_CYCLES), 0x13c},
        {HARDWARE(CACHE_REFERENCES), 0x4f2e},  {HARDWARE(CACHE_MISSES), 0x412e},
        {HARDWARE(BRANCH_INSTRUCTIONS), 0xc4}, {HARDWARE(BRANCH_MISSES), 0xc5},
    };
    static const enum hl_shared_register registers[] = {
        [HL_EXTRA_OFFCORE] = HL_REGISTER_OFFCORE,
        [HL_EXTRA_LOAD_LATENCY] = HL_REGISTER_LOAD_LATENCY,
        [HL_EXTRA_FRONTEND] = HL_REGISTER_FRONTEND,
    };
    enum { A_LOAD_EVENT = 0x81d0 }; /* as confined as any generic cache event */
    struct hl_demand demand = {
        .counters = intel_counters(capacity, event,
                                   native_code(event, codes, HL_COUNT(codes), A_LOAD_EVENT)),
        .shared_register = registers[event->extra_register],
        .register_value = event->attr.config1,
    };
    /* The generic last-level and node events are offcore responses underneath. */
    unsigned cache = event->attr.config & 0xff;
    if (event->attr.type == PERF_TYPE_HW_CACHE &&
        (cache == PERF_COUNT_HW_CACHE_LL || cache == PERF_COUNT_HW_CACHE_NODE)) {
        demand.shared_register = HL_REGISTER_OFFCORE;
        demand.register_value = ~event->attr.config;
    }
    return demand;
}

static struct hl_demand amd_demand(const struct hl_capacity *capacity, const struct hl_event *event)
{
    /* Retired floating-point operations can rise by more than one counter takes in a cycle. */
    enum { RETIRED_FLOPS = 0x003 };
    uint64_t select = native_code(event, NULL, 0, 0) & (BITS(0, 7) | BITS(32, 35));
    return (struct hl_demand){listed_counters(capacity, event), .paired = select == RETIRED_FLOPS};
}

static struct hl_demand arm_demand(const struct hl_capacity *capacity, const struct hl_event *event)
{
    enum { CPU_CYCLES = 0x11 };
    static const struct generic_code codes[] = {{HARDWARE(CPU_CYCLES), CPU_CYCLES}};
    bool is_cycles = native_code(event, codes, HL_COUNT(codes), 0) == CPU_CYCLES;
    return (struct hl_demand){general_counters(capacity) | (is_cycles ? FIXED(0) : 0)};
}

/* An event's code holds its PMC, or 0 for any of the first four. PMC5 and PMC6 are fixed. */
static struct hl_demand power_demand(const struct hl_capacity *capacity,
                                     const struct hl_event *event)
{
    enum { INSTRUCTIONS = 0x500fa, CYCLES = 0x600f4, ANY_INSTRUCTIONS = 0x2, ANY_CYCLES = 0x1e };
    static const struct generic_code codes[] = {
        {HARDWARE(CPU_CYCLES), CYCLES},           {HARDWARE(INSTRUCTIONS), INSTRUCTIONS},
        {HARDWARE(BRANCH_INSTRUCTIONS), 0x2f04a}, {HARDWARE(BRANCH_MISSES), 0x3e098},
        {HARDWARE(CACHE_REFERENCES), 0x100fc},    {HARDWARE(CACHE_MISSES), 0x400f0},
        {CACHE(L1D, READ, ACCESS), 0x100fc},      {CACHE(L1D, READ, MISS), 0x3e054},
        {CACHE(L1D, WRITE, MISS), 0x300f0},       {CACHE(L1I, READ, MISS), 0x200fc},
        {CACHE(LL, READ, ACCESS), 0x1c040},       {CACHE(LL, READ, MISS), 0x300fe},
        {CACHE(DTLB, READ, MISS), 0x300fc},       {CACHE(ITLB, READ, MISS), 0x400fc},
        {CACHE(BPU, READ, ACCESS), 0x4d05e},      {CACHE(BPU, READ, MISS), 0x400f6},
    };
    uint64_t code = native_code(event, codes, HL_COUNT(codes), 0);
    if (code == INSTRUCTIONS || code == ANY_INSTRUCTIONS)
        return (struct hl_demand){general_counters(capacity) | FIXED(0)};
    if (code == CYCLES || code == ANY_CYCLES)
        return (struct hl_demand){general_counters(capacity) | FIXED(1)};

    const uint64_t marked = BITS(8, 8), radix_scope = BITS(9, 9), cache_select = BITS(20, 21),
                   sample_mode = BITS(24, 28), threshold_select = BITS(29, 31),
                   threshold_control = BITS(32, 39), l2_l3_select = BITS(40, 44);
    unsigned unit = (code >> 12) & 0xf;
    unsigned pmc = (code >> 16) & 0xf;
    struct hl_demand demand = {
        .counters = pmc >= 1 && pmc <= 4 ? UINT64_C(1) << (pmc - 1) : general_counters(capacity),
        .common_bits = radix_scope | (unit == 6 ? l2_l3_select : 0) |
                       (unit < 6 || unit > 9 ? cache_select : 0) |
                       (code & marked ? sample_mode : 0),
        .config = code,
    };
    if (code & threshold_select) {
        demand.common_bits |= threshold_select | threshold_control;
        demand.shared_register = HL_REGISTER_FILTER;
        demand.register_value = event->attr.config1;
    }
    return demand;
}

static struct hl_demand uncore_demand(const struct hl_capacity *capacity,
                                      const struct hl_event *event)
{
    enum { INTEL_CLOCK = 0xff };
    bool is_clock = event->attr.config == INTEL_CLOCK && hl_starts_with(event->pmu, "uncore_");
    return (struct hl_demand){
        .counters = is_clock ? FIXED(0) : listed_counters(capacity, event),
        .shared_register = event->attr.config1 ? HL_REGISTER_FILTER : HL_REGISTER_NONE,
        .register_value = event->attr.config1,
    };
}

struct hl_demand hl_demand_of(const struct hl_capacity *capacity, const struct hl_event *event)
{
    /* A software event that was typed into a hardware group. */
    if (event->kind != HL_EVENT_CORE && event->kind != HL_EVENT_UNCORE)
        return (struct hl_demand){0};
    switch (capacity->rules) {
    case HL_RULES_PLAIN:
        return (struct hl_demand){listed_counters(capacity, event)};
    case HL_RULES_UNCORE:
        return uncore_demand(capacity, event);
    case HL_RULES_INTEL:
        return intel_demand(capacity, event);
    case HL_RULES_AMD:
        return amd_demand(capacity, event);
    case HL_RULES_ARM:
        return arm_demand(capacity, event);
    case HL_RULES_POWER:
        return power_demand(capacity, event);
    default:
        return (struct hl_demand){0};
    }
}

void hl_counter_name(struct hl_buffer *out, const struct hl_capacity *capacity, int counter)
{
    int fixed = counter - HL_FIRST_FIXED_COUNTER;
    if (capacity->rules == HL_RULES_POWER)
        hl_buffer_format(out, "PMC%d", fixed >= 0 ? 5 + fixed : 1 + counter);
    else if (counter >= HL_FIRST_TOPDOWN_COUNTER)
        hl_buffer_add_text(out, "top-down");
    else if (fixed >= 0)
        hl_buffer_format(out, "fixed %d", fixed);
    else
        hl_buffer_format(out, "%d", counter);
}
