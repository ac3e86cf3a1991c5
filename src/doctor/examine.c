#include "doctor/examine.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "catalog/age.h"
#include "catalog/libpfm.h"
#include "machine/errata.h"
#include "machine/identity.h"
#include "machine/pmu.h"
#include "machine/policy.h"
#include "machine/topology.h"
#include "metric/event_key.h"
#include "record/fallback.h"
#include "record/heap/tracking.h"

#define FACT "Machine"
#define ABILITY "What can be measured"

HL_PRINTF(4, 5)
static void add_fact(struct hl_table *table, const char *check, const char *remedy,
                     const char *format, ...)
{
    char finding[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding, sizeof(finding), format, arguments);
    va_end(arguments);
    hl_table_add(table, hl_text(FACT), hl_text(check), HL_NULL, hl_text(finding), hl_text(remedy));
}

static void add_ability(struct hl_table *table, const char *check, bool works, const char *finding,
                        const char *remedy)
{
    hl_table_add(table, hl_text(ABILITY), hl_text(check), hl_boolean(works), hl_text(finding),
                 hl_text(remedy && *remedy ? remedy : NULL));
}

static void add_pmus(struct hl_table *table, struct hl_machine *machine)
{
    const struct hl_string_list *names = hl_machine_pmu_names(machine);
    struct hl_buffer text = {0};
    for (size_t at = 0, end; at < names->count; at = end) {
        size_t length = hl_pmu_family_length(hl_span_of(names->items[at]));
        for (end = at + 1; end < names->count &&
                           hl_pmu_family_length(hl_span_of(names->items[end])) == length &&
                           strncmp(names->items[at], names->items[end], length) == 0;)
            end++;
        hl_buffer_add_text(&text, at > 0 ? ", " : "");
        if (end - at > 1)
            hl_buffer_format(&text, "%.*s (%zu)", (int)length, names->items[at], end - at);
        else
            hl_buffer_add_text(&text, names->items[at]);
    }
    add_fact(table, "PMUs", NULL, "%s", text.size > 0 ? hl_buffer_string(&text) : "none");
    hl_buffer_free(&text);
}

static void add_kernel(struct hl_table *table, struct hl_machine *machine)
{
    const char *release = hl_machine_release(machine);
    struct hl_buffer names = {0};
    for (unsigned left = hl_machine_known_errata(machine); left != 0; left &= left - 1)
        hl_buffer_format(&names, "%s%s", names.size > 0 ? ", " : "",
                         hl_erratum_name((enum hl_erratum)__builtin_ctz(left)));
    add_fact(table, "kernel", NULL, "%s", release ? release : "of unknown release");
    add_fact(table, "errata allowed for", NULL, "%s", hl_buffer_string(&names));
    hl_buffer_free(&names);
}

static void add_hardware(struct hl_table *table, const struct hl_cpu *cpu)
{
    const struct hl_identity *identity = hl_machine_identity(cpu->machine);
    const struct hl_topology *topology = hl_machine_topology(cpu->machine);
    add_fact(table, "CPU", NULL, "%s (%s), model %s",
             identity->description ? identity->description : "unnamed",
             identity->cpuid ? identity->cpuid : "no ID", cpu->model->name);
    add_fact(table, "topology", NULL, "CPUs %zu, cores %zu, sockets %zu, NUMA nodes %zu",
             topology->cpus.count, topology->core_count, topology->socket_count,
             topology->nodes.count);
    add_fact(table, "hypervisor", NULL, "%s",
             !identity->is_guest    ? "none"
             : identity->hypervisor ? identity->hypervisor
                                    : "one that does not name itself");
    add_pmus(table, cpu->machine);
    add_kernel(table, cpu->machine);
}

static void add_settings(struct hl_table *table, const struct hl_policy *policy)
{
    if (!policy->has_perf_events) {
        add_fact(table, "perf_event_paranoid", NULL, "cannot be read");
        return;
    }
    add_fact(table, "perf_event_paranoid", NULL, "%d%s", policy->paranoid,
             hl_policy_forbids_all(policy) ? ", which some kernels lift only for CAP_SYS_ADMIN"
             : policy->privileged          ? ", which does not bind this privileged user"
                                           : "");
    add_fact(table, "seccomp", NULL, "%s",
             policy->seccomp ? "a filter applies to this process" : "no filter");
    add_fact(table, "NMI watchdog",
             policy->nmi_watchdog ? "sysctl kernel.nmi_watchdog=0 frees it" : NULL, "%s",
             policy->nmi_watchdog ? "holds one counter" : "off");
    char locked[32] = "unlimited";
    if (policy->locked_bytes != HL_UNLIMITED)
        snprintf(locked, sizeof(locked), "%" PRIu64 " KiB", policy->locked_bytes / 1024);
    add_fact(table, "limits", NULL,
             "%" PRIu64 " samples a second; buffers of %" PRIu64
             " KiB a CPU, then locked memory (%s); %" PRIu64 " open files",
             policy->most_samples_per_second, policy->ring_bytes_per_cpu / 1024, locked,
             policy->open_files);
}

static void add_catalog(struct hl_table *table, const struct hl_model *model)
{
    struct hl_catalog_origin origin;
    const char *gap = hl_model_table_gap(model);
    if (hl_catalog_origin(model->catalog, &origin))
        add_fact(table, "catalog", gap ? HL_REIMPORT_REMEDY : NULL, "%s, from %s%s%s", origin.path,
                 origin.source, gap ? "; its tables " : "", gap ? gap : "");
    else
        add_fact(table, "catalog",
                 "hwlens catalog import KERNEL_SOURCE_TARBALL adds the vendors' tables",
                 "built-in tables only");
    if (hl_libpfm_origin(model->catalog, &origin, NULL))
        add_fact(table, "libpfm4's names", NULL, "from %s", origin.source);
    else
        add_fact(table, "libpfm4's names",
                 "hwlens catalog import LIBPFM4_SOURCE_TARBALL adds the rest",
                 "only the built-in ones");
}

static void try_event(struct hl_table *table, struct hl_machine *machine, const char *check,
                      const char *gives, struct hl_perf_attr attr, struct hl_attachment attachment)
{
    struct hl_refusal refusal;
    attr.disabled = 1;
    if (attr.type == HL_TYPE_HARDWARE && hl_explain_missing_pmu(machine, &refusal)) {
        add_ability(table, check, false, refusal.reason, refusal.remedy);
        return;
    }
    int descriptor = hl_machine_open_event(machine, &attr, attachment, -1);
    if (descriptor >= 0) {
        hl_machine_close_event(machine, descriptor);
        add_ability(table, check, true, gives, NULL);
        return;
    }
    hl_explain_refusal(machine, &attr, attachment, errno, &refusal);
    add_ability(table, check, false, refusal.reason, refusal.remedy);
}

static void try_counting(struct hl_table *table, struct hl_machine *machine)
{
    const struct hl_cpu_list *online = hl_machine_online_cpus(machine);
    const struct hl_attachment self = {0, -1}, all = {-1, online->count > 0 ? online->items[0] : 0};
    const struct hl_perf_attr user = {HL_TYPE_SOFTWARE, .config = HL_SOFTWARE_TASK_CLOCK,
                                      .exclude_kernel = 1, .exclude_hv = 1};
    try_event(table, machine, "software events", "task-clock, page-faults and the like", user,
              self);
    try_event(table, machine, "hardware counters", "cycles, instructions and the CPU's own events",
              (struct hl_perf_attr){HL_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS,
                                    .exclude_kernel = 1, .exclude_hv = 1},
              self);
    try_event(table, machine, "kernel time", "is counted and sampled too",
              (struct hl_perf_attr){HL_TYPE_SOFTWARE, .config = HL_SOFTWARE_TASK_CLOCK}, self);
    try_event(table, machine, "whole machine", "-a and -C",
              (struct hl_perf_attr){HL_TYPE_SOFTWARE, .config = HL_SOFTWARE_CPU_CLOCK,
                                    .exclude_kernel = 1, .exclude_hv = 1},
              all);
}

static bool try_source(struct hl_table *table, const struct hl_cpu *cpu,
                       enum hl_sampling_source source, const char *check, const char *gives)
{
    struct hl_sampling_request request = {cpu->machine,
                                          cpu->encoder,
                                          source,
                                          .command_pid = getpid(),
                                          .starts_later = true,
                                          .may_raise_limits = true};
    struct hl_choice choice = {0};
    struct hl_streams streams = {0};
    struct hl_error error;
    struct hl_refusal no_pmu;
    bool works = hl_open_best_source(&choice, hl_machine_has_kernel(cpu->machine) ? &streams : NULL,
                                     &request, &error);
    bool lacks_pmu =
        !works && source == HL_SAMPLING_HARDWARE && hl_explain_missing_pmu(cpu->machine, &no_pmu);
    add_ability(table, check, works, works ? gives : error.message,
                lacks_pmu ? no_pmu.remedy : NULL);
    if (table)
        hl_warnings_merge(&table->warnings, &choice.notices);
    hl_streams_close(&streams);
    hl_choice_free(&choice);
    return works;
}

static void try_recording(struct hl_table *table, const struct hl_cpu *cpu)
{
    bool hardware = try_source(table, cpu, HL_SAMPLING_HARDWARE, "memory sampling",
                               "address, level and latency of loads and stores");
    bool timer = try_source(table, cpu, HL_SAMPLING_TIMER, "timer sampling",
                            "the data that time goes to, without level or latency");
    bool faults = try_source(table, cpu, HL_SAMPLING_PAGE_FAULTS, "page faults",
                             "the first touch of each page");
    enum hl_sampling_source best = hardware ? HL_SAMPLING_HARDWARE
                                   : timer  ? HL_SAMPLING_TIMER
                                            : HL_SAMPLING_PAGE_FAULTS;
    hl_table_add_fact(table, (struct hl_column){"source"},
                      hl_text(hardware || timer || faults ? hl_sampling_source_name(best) : NULL));
}

static void try_heap_tracking(struct hl_table *table)
{
    struct hl_error error;
    struct hl_heap_tracking *heap = hl_heap_tracking_start("/proc/self/exe", &error);
    add_ability(table, "heap tracking", heap != NULL,
                heap ? "heap objects by allocation site" : error.message, NULL);
    hl_heap_tracking_free(heap);
}

static const struct hl_column columns[] = {
    {"section"}, {"check"}, {"works"}, {"finding"}, {"remedy"}};

struct hl_table *hl_try_events(const struct hl_cpu *cpu, struct hl_error *error)
{
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    try_counting(table, cpu->machine);
    try_recording(table, cpu);
    return hl_table_finish(table, error);
}

struct hl_table *hl_examine(struct hl_cpu *cpu, struct hl_error *error)
{
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    add_hardware(table, cpu);
    add_settings(table, hl_machine_policy(cpu->machine));
    add_catalog(table, cpu->model);
    if (hl_machine_has_kernel(cpu->machine))
        try_counting(table, cpu->machine);
    else if (table)
        hl_warn(&table->warnings,
                "this is what another machine's sysfs offers; nothing was opened");
    try_recording(table, cpu);
    try_heap_tracking(table);
    return hl_cpu_check(cpu, hl_table_finish(table, error), error);
}
