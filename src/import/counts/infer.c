#include "import/counts/infer.h"

#include <math.h>
#include <string.h>

#include "catalog/events.h"
#include "catalog/metrics.h"
#include "metric/event_key.h"

/* Counts of the same cycles that differ by more than this show a second thread at work. */
#define SAME_CYCLES 1.05
#define PRINTED_TOLERANCE 0.3
#define WIDTH_TOLERANCE 0.25
#define MIDR_PART UINT64_C(0xff00fff0)

struct inference {
    struct hl_metric_context *context;
    const struct hl_model *model;
    const struct hl_counts_snapshot *snapshot;
    struct hl_warnings *warnings;
};

/* Of the first event of that name, in lower case; NaN when there is none. */
static double count_in(const struct hl_counts_place *place, const char *event)
{
    struct hl_arena arena = {0};
    double count = NAN;
    for (size_t at = 0; isnan(count) && at < place->count; at++) {
        struct hl_event_key key;
        if (place->readings[at].state == HL_READING_COUNTED &&
            strcasestr(place->counters[at].name, event) &&
            hl_event_key_parse(place->counters[at].name, NULL, &arena, &key) &&
            strcmp(key.event, event) == 0)
            count = place->readings[at].value;
    }
    hl_arena_free(&arena);
    return count;
}

static double count_of(const struct inference *inference, const char *event)
{
    return count_in(&inference->snapshot->places[0], event);
}

static bool has(const struct inference *inference, const char *event)
{
    return !isnan(count_of(inference, event));
}

static double cycles_of(const struct inference *inference, const char *vendors_name)
{
    double cycles = count_of(inference, vendors_name);
    return isnan(cycles) ? count_of(inference, "cycles") : cycles;
}

static bool is_asked_for(const struct hl_model *model, const char *literal)
{
    struct hl_catalog_metric metric;
    for (size_t at = 0; hl_model_next_metric(model, &at, &metric);) {
        const char *found = strcasestr(metric.formula, literal);
        if (found && found > metric.formula && found[-1] == '#')
            return true;
    }
    return false;
}

static void conclude(const struct inference *inference, enum hl_literal literal, int value,
                     const char *reason)
{
    const char *name = hl_literal_name(literal);
    if (!isnan(inference->context->literals[literal]) || !is_asked_for(inference->model, name))
        return;
    inference->context->literals[literal] = value;
    hl_warn(inference->warnings, "%s=%d is inferred, as %s; if that is wrong, give --literal %s=N",
            name, value, reason, name);
}

static bool has_attached_loads(const struct hl_counts_snapshot *snapshot)
{
    static const char *const events[] = {
        "mem_load_retired.local_pmm",
        "mem_load_retired.local_cxl_mem",
        "mem_load_l3_miss_retired.remote_pmm",
        "mem_load_l3_miss_retired.remote_cxl_mem",
    };
    for (size_t place = 0; place < snapshot->place_count; place++) {
        for (size_t at = 0; at < HL_COUNT(events); at++) {
            if (count_in(&snapshot->places[place], events[at]) > 0)
                return true;
        }
    }
    return false;
}

/* perf counts only the events of the branch that a formula takes, so they show which it took. */
static void infer_attached_memory(const struct inference *inference)
{
    if (has(inference, "mem_load_retired.local_pmm") ||
        has(inference, "mem_load_retired.local_cxl_mem")) {
        /* Only the first interval is known yet, and a later one may have such loads. */
        bool may_come = !isnan(inference->snapshot->places[0].occasion.time) &&
                        has(inference, "mem_load_retired.l1_miss");
        bool has_loads = has_attached_loads(inference->snapshot);
        conclude(inference, HL_LITERAL_HAS_PMEM, has_loads || may_come,
                 has_loads  ? "loads came from persistent or CXL memory"
                 : may_come ? "the events of persistent or CXL memory were counted"
                            : "no load came from persistent or CXL memory");
    } else if (has(inference, "memory_activity.stalls_l3_miss") ||
               has(inference, "cycle_activity.stalls_l3_miss") ||
               has(inference, "memory_stalls.mem")) {
        conclude(inference, HL_LITERAL_HAS_PMEM, 0,
                 "no event of persistent or CXL memory was counted");
    }
}

/* From Ice Lake on, formulas divide these by the thread's fair share of cycles, if SMT is on. */
static bool has_event_of_shared_unit(const struct inference *inference)
{
    static const char *const events[] = {
        "idq.mite_cycles_any",
        "idq.dsb_cycles_any",
        "exe.amx_busy",
        "uops_dispatched.port_0",
        "dtlb_store_misses.walk_active",
    };
    for (size_t at = 0; at < HL_COUNT(events); at++) {
        if (has(inference, events[at]))
            return true;
    }
    return false;
}

static bool model_has(const struct inference *inference, const char *event)
{
    struct hl_event_search search;
    struct hl_catalog_event found;
    hl_search_events(&search, inference->model, hl_span_of(event), hl_span_of(""),
                     HL_SPELLING_VENDOR);
    return hl_search_next_event(&search, &found);
}

static void infer_threads(const struct inference *inference)
{
    double own = cycles_of(inference, "cpu_clk_unhalted.thread");
    double of_core = count_of(inference, "cpu_clk_unhalted.thread_any");
    double fair_share = count_of(inference, "cpu_clk_unhalted.distributed");
    bool for_threads = !isnan(of_core) || has(inference, "int_misc.recovery_cycles_any");
    bool for_one_thread = has(inference, "int_misc.recovery_cycles");
    bool has_fair_shares = model_has(inference, "CPU_CLK_UNHALTED.DISTRIBUTED");
    if (has_fair_shares) {
        for_threads = !isnan(fair_share);
        for_one_thread = !for_threads && has_event_of_shared_unit(inference);
    }
    if (of_core > own * SAME_CYCLES || own > fair_share * SAME_CYCLES)
        conclude(inference, HL_LITERAL_SMT_ON, 1, "a second thread ran on the core");
    else if (own <= fair_share * SAME_CYCLES)
        conclude(inference, HL_LITERAL_SMT_ON, 0, "no second thread ran on the core");
    else if (for_threads != for_one_thread)
        conclude(inference, HL_LITERAL_SMT_ON, for_threads,
                 for_threads ? "the events are those for cores with two threads"
                             : "the events are those for cores with one thread");

    bool for_a_task = has(inference, "cpu_clk_unhalted.one_thread_active");
    if (for_a_task && isnan(of_core))
        conclude(inference, HL_LITERAL_CORE_WIDE, 0, "the events are those for part of a core");
    else if (!for_a_task && !has_fair_shares && (for_threads || for_one_thread))
        conclude(inference, HL_LITERAL_CORE_WIDE, 1, "the events are those for whole cores");
}

struct neoverse {
    const char *name;
    const char *model;
    const char *cpuid;
    int slots;
    int extra_stalls; /* in each cycle, by an erratum */
};

static const struct neoverse neoverse_cores[] = {
    {"N2 before r0p3", "neoverse-n2-v2", "0x410fd490", 5, 1},
    {"N2", "neoverse-n2-v2", "0x410fd493", 5, 0},
    {"V2", "neoverse-n2-v2", "0x410fd4f0", 8, 0},
    {"V1", "neoverse-v1", "0x410fd400", 8, 0},
    {"N3", "neoverse-n3", "0x410fd8e0", 5, 0},
    {"V3", "neoverse-v3", "0x410fd840", 10, 0},
};

/* N2 and V2 are one model, but most of its names are of one of them. 0 for any other name. */
static int slots_by_name(const char *model_name)
{
    static const struct {
        const char *name;
        int slots;
    } names[] = {{"neoverse-n2", 5}, {"cobalt100", 5}, {"yitian710", 5}, {"neoverse-v2", 8},
                 {"grace", 8},       {"graviton4", 8}, {"axion", 8}};
    for (size_t at = 0; model_name && at < HL_COUNT(names); at++) {
        if (hl_equal_ignoring_case(model_name, names[at].name))
            return names[at].slots;
    }
    return 0;
}

static bool agrees_with_facts(const struct inference *inference, const struct neoverse *core,
                              const char *model_name)
{
    const struct hl_metric_context *context = inference->context;
    uint64_t actual, own;
    if (strcmp(core->model, inference->model->name) != 0)
        return false;
    if (strcmp(core->model, "neoverse-n2-v2") != 0)
        return true;
    if (context->cpuid && hl_parse_unsigned(hl_span_of(context->cpuid), 0, &actual) &&
        hl_parse_unsigned(hl_span_of(core->cpuid), 0, &own))
        return (actual & MIDR_PART) == (own & MIDR_PART);
    if (!isnan(context->literals[HL_LITERAL_SLOTS]))
        return context->literals[HL_LITERAL_SLOTS] == core->slots;
    int slots = slots_by_name(model_name);
    return slots == 0 || slots == core->slots;
}

/* By the share that perf printed; without it, stalled slots and operations fill each cycle. */
static bool agrees_with_counts(const struct inference *inference, const struct neoverse *core)
{
    double cycles = cycles_of(inference, "cpu_cycles"), issued = count_of(inference, "op_spec");
    double stalled = count_of(inference, "stall_slot") / cycles - core->extra_stalls;
    double retiring =
        100 * count_of(inference, "op_retired") / issued * (1 - stalled / core->slots);
    for (size_t at = 0; at < inference->snapshot->printed_count; at++) {
        const struct hl_printed_metric *printed = &inference->snapshot->printed[at];
        if (strcmp(printed->name, "retiring") == 0)
            return fabs(printed->value - retiring) <= PRINTED_TOLERANCE;
    }
    return fabs(stalled + issued / cycles - core->slots) <= WIDTH_TOLERANCE;
}

static void infer_neoverse(const struct inference *inference, const char *model_name)
{
    struct hl_metric_context *context = inference->context;
    const struct neoverse *possible = NULL, *shown = NULL;
    size_t shown_count = 0;
    bool has_one_width = true;
    for (const struct neoverse *core = neoverse_cores;
         core < neoverse_cores + HL_COUNT(neoverse_cores); core++) {
        if (!agrees_with_facts(inference, core, model_name))
            continue;
        has_one_width &= !possible || possible->slots == core->slots;
        possible = core;
        if (agrees_with_counts(inference, core) && shown_count++ == 0)
            shown = core;
    }
    if (!possible)
        return;
    bool is_settled = has_one_width && (context->cpuid || strcmp(possible->name, "N2") != 0);
    if (!is_settled && shown_count == 1) {
        possible = shown;
        is_settled = has_one_width = true;
        hl_warn(
            inference->warnings,
            "the core is inferred to be a Neoverse %s from its stalled slots; if that is wrong, "
            "give its MIDR as --model",
            shown->name);
    }
    if (has_one_width && isnan(context->literals[HL_LITERAL_SLOTS]))
        context->literals[HL_LITERAL_SLOTS] = possible->slots;
    if (is_settled && !context->cpuid)
        context->cpuid = possible->cpuid;
}

void hl_infer_facts(struct hl_metric_context *context, const struct hl_model *model,
                    const char *model_name, const struct hl_counts_snapshot *snapshot,
                    struct hl_warnings *warnings)
{
    struct inference inference = {context, model, snapshot, warnings};
    if (strcmp(model->architecture, "x86") == 0) {
        infer_attached_memory(&inference);
        infer_threads(&inference);
    } else {
        infer_neoverse(&inference, model_name);
    }
}
