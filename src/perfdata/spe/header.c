#include "perfdata/spe/header.h"

#include "perfdata/features.h"

#define CPU_MAGIC UINT64_C(0x1010101010101010)

enum { VERSION_1_WORDS = 2, LEAST_HEADER_WORDS = 4 };

struct hl_spe_cpu *hl_spe_add_cpu(struct hl_spe_trace *trace, uint32_t number)
{
    bool added;
    struct hl_spe_cpu *cpu = hl_map_insert(&trace->cpus, &(uint64_t){number}, &added);
    if (cpu && added)
        *cpu = trace->any_cpu;
    return cpu;
}

static void keep_what_is_common(struct hl_spe_cpu *common, const struct hl_spe_cpu *cpu)
{
    if (common->core.sources != cpu->core.sources)
        common->core.sources = NULL;
    if (common->midr != cpu->midr)
        common->midr = 0;
    common->core.reports_snoops &= cpu->core.reports_snoops;
}

/* Older files have fewer words for each CPU, and newer ones may have more. */
static enum hl_spe_header_outcome read_cpu(struct hl_spe_trace *trace, struct hl_cursor *body,
                                           bool is_first)
{
    uint64_t magic = hl_cursor_u64(body), number = hl_cursor_u64(body);
    struct hl_words words = hl_cursor_words(body, hl_cursor_u64(body));
    if (body->overrun || magic != CPU_MAGIC || number >= HL_RECORDED_CPU_LIMIT || words.count == 0)
        return HL_SPE_HEADER_DAMAGED;
    struct hl_spe_cpu *cpu = hl_spe_add_cpu(trace, (uint32_t)number);
    if (!cpu)
        return HL_SPE_HEADER_NO_MEMORY;
    cpu->midr = hl_word_at(&words, 0);
    cpu->pmu_type = words.count > 1 ? hl_word_at(&words, 1) : cpu->pmu_type;
    cpu->core = hl_spe_core_of(cpu->midr, words.count > 3 ? hl_word_at(&words, 3) : 0);
    if (is_first) {
        trace->any_cpu.core = cpu->core;
        trace->any_cpu.midr = cpu->midr;
    }
    keep_what_is_common(&trace->any_cpu, cpu);
    return HL_SPE_HEADER_READ;
}

enum hl_spe_header_outcome hl_spe_read_header(struct hl_spe_trace *trace,
                                              const struct hl_record *record, const char *cpuid)
{
    struct hl_cursor body = hl_record_body(record);
    hl_cursor_u64(&body); /* the kind of trace */
    trace->any_cpu.midr = cpuid ? strtoull(cpuid, NULL, 16) : 0;
    trace->any_cpu.core = hl_spe_core_of(trace->any_cpu.midr, 0);
    if (body.left == VERSION_1_WORDS * sizeof(uint64_t)) {
        trace->any_cpu.pmu_type = hl_cursor_u64(&body);
        return HL_SPE_HEADER_READ;
    }
    hl_cursor_u64(&body); /* the version: sizes are given, so later ones can be read too */
    uint64_t header_words = hl_cursor_u64(&body);
    trace->any_cpu.pmu_type = hl_cursor_u64(&body);
    uint64_t cpu_count = hl_cursor_u64(&body);
    hl_cursor_words(&body, header_words - LEAST_HEADER_WORDS);
    enum hl_spe_header_outcome outcome = body.overrun ? HL_SPE_HEADER_DAMAGED : HL_SPE_HEADER_READ;
    for (uint64_t at = 0; outcome == HL_SPE_HEADER_READ && at < cpu_count; at++)
        outcome = read_cpu(trace, &body, at == 0);
    return outcome;
}

void hl_read_tick_conversion(struct hl_tick_conversion *clock, const struct hl_record *record)
{
    struct hl_cursor body = hl_record_body(record);
    struct hl_tick_conversion read = {.shift = hl_cursor_u64(&body)};
    read.multiplier = hl_cursor_u64(&body);
    read.zero = hl_cursor_u64(&body);
    if (body.overrun || read.shift >= 64)
        return;
    /* Older records end here. */
    read.cycles = hl_cursor_u64(&body);
    read.mask = hl_cursor_u64(&body);
    hl_cursor_u8(&body);
    bool wraps = hl_cursor_u8(&body);
    read.mask = wraps ? read.mask : UINT64_MAX;
    *clock = read;
}
