#include "record/timer/calibration.h"

#include <sched.h>

#include "machine/topology.h"

#define MIDR_FILE "devices/system/cpu/cpu%d/regs/identification/midr_el1"

static bool add_cpu(struct hl_calibration *calibration, const char *id, int cpu)
{
    size_t at = 0;
    while (at < calibration->kinds.count && strcmp(calibration->kinds.items[at].id, id) != 0)
        at++;
    if (at == calibration->kinds.count) {
        struct hl_core_kind kind = {hl_arena_string(&calibration->arena, id),
                                    .stop = HL_STOP_UNKNOWN};
        if (!kind.id || !hl_array_push(&calibration->kinds, kind))
            return false;
    }
    return hl_array_push(&calibration->kinds.items[at].cpus, cpu);
}

static bool list_kinds(struct hl_calibration *calibration, struct hl_machine *machine)
{
    const struct hl_cpu_list *online = hl_machine_online_cpus(machine);
    struct hl_buffer id = {0};
    bool done = true;
    for (size_t i = 0; done && i < online->count; i++) {
        bool is_known =
            hl_machine_read_text(machine, &id, HL_ROOT_SYSFS, MIDR_FILE, online->items[i]);
        done = add_cpu(calibration, is_known ? hl_buffer_string(&id) : "?", online->items[i]);
    }
    hl_buffer_free(&id);
    /* Without sysfs, no sample's CPU is of a known kind. */
    return done && (online->count > 0 || add_cpu(calibration, "?", HL_MOST_CPUS - 1));
}

struct affinity {
    cpu_set_t sets[HL_MOST_CPUS / CPU_SETSIZE];
};

static bool move_to(const struct hl_cpu_list *cpus, const struct affinity *allowed)
{
    int cpu = sched_getcpu();
    for (size_t i = 0; i < cpus->count && !hl_cpu_list_has(cpus, cpu); i++) {
        if (CPU_ISSET_S((size_t)cpus->items[i], sizeof(*allowed), allowed->sets))
            cpu = cpus->items[i];
    }
    if (!hl_cpu_list_has(cpus, cpu))
        return false;
    struct affinity one = {0};
    CPU_SET_S((size_t)cpu, sizeof(one), one.sets);
    return sched_setaffinity(0, sizeof(one), one.sets) == 0;
}

bool hl_calibrate(struct hl_calibration *calibration, struct hl_machine *machine,
                  const struct hl_stalling_loop *loop)
{
    struct affinity allowed;
    if (!list_kinds(calibration, machine))
        return false;
    if (sched_getaffinity(0, sizeof(allowed), allowed.sets) != 0)
        return true;
    for (size_t i = 0; i < calibration->kinds.count; i++) {
        struct hl_core_kind *kind = &calibration->kinds.items[i];
        if (!move_to(&kind->cpus, &allowed))
            continue;
        kind->counts = hl_sample_stalls(machine, loop);
        kind->stop = hl_judge_stalls(kind->counts);
    }
    sched_setaffinity(0, sizeof(allowed), allowed.sets);
    return true;
}

enum hl_timer_stop hl_calibrated_stop(const struct hl_calibration *calibration, uint32_t cpu)
{
    for (size_t i = 0; i < calibration->kinds.count; i++) {
        if (hl_cpu_list_has(&calibration->kinds.items[i].cpus, (int)cpu))
            return calibration->kinds.items[i].stop;
    }
    return calibration->kinds.count > 0 ? HL_STOP_UNKNOWN : HL_STOPS_AFTER;
}

void hl_describe_core_kind(const struct hl_core_kind *kind, struct hl_buffer *property,
                           struct hl_warnings *notices)
{
    struct hl_buffer list = {0};
    hl_cpu_list_format(&list, &kind->cpus);
    const char *cpus = hl_buffer_string(&list);
    hl_stop_finding_format(property,
                           &(struct hl_stop_finding){kind->stop, kind->counts, hl_span_of(kind->id),
                                                     hl_span_of(cpus)});
    if (kind->stop == HL_STOP_UNKNOWN)
        hl_warn(notices,
                "addresses are less certain: it is unknown whether the timer stops %s %s on the "
                "instruction that stalled or after it",
                kind->cpus.count > 1 ? "CPUs" : "CPU", cpus);
    hl_buffer_free(&list);
}

void hl_calibration_free(struct hl_calibration *calibration)
{
    for (size_t i = 0; i < calibration->kinds.count; i++)
        hl_array_free(&calibration->kinds.items[i].cpus);
    hl_array_free(&calibration->kinds);
    hl_arena_free(&calibration->arena);
}
