#include "count/uncore_sites.h"

#include "machine/topology.h"

enum closeness { APART, SAME_SOCKET, SAME_DIE, SAME_L3, SAME_CORE, SAME_CPU };

static bool share_l3(struct hl_machine *machine, int first, int second)
{
    struct hl_buffer text = {0};
    struct hl_cpu_list cpus = {0};
    struct hl_error ignored;
    bool shared =
        hl_machine_read_text(machine, &text, HL_ROOT_SYSFS,
                             "devices/system/cpu/cpu%d/cache/index3/shared_cpu_list", first) &&
        hl_cpu_list_parse(&cpus, hl_span_of(hl_buffer_string(&text)), &ignored) &&
        hl_cpu_list_has(&cpus, second);
    hl_array_free(&cpus);
    hl_buffer_free(&text);
    return shared;
}

static enum closeness closeness(struct hl_machine *machine, int first, int second)
{
    if (first == second)
        return SAME_CPU;
    const struct hl_cpu_place *one = hl_topology_place(hl_machine_topology(machine), first);
    const struct hl_cpu_place *other = hl_topology_place(hl_machine_topology(machine), second);
    if (!one || !other || one->socket != other->socket)
        return APART;
    if (one->die != other->die)
        return SAME_SOCKET;
    if (one->core == other->core)
        return SAME_CORE;
    return share_l3(machine, first, second) ? SAME_L3 : SAME_DIE;
}

/* Sysfs does not say which CPUs a unit serves, so they are taken to be those nearest to it. */
static bool serves(struct hl_machine *machine, const struct hl_cpu_list *units, int unit, int cpu)
{
    enum closeness own = closeness(machine, unit, cpu);
    for (size_t i = 0; own != APART && i < units->count; i++) {
        if (closeness(machine, units->items[i], cpu) > own)
            return false;
    }
    return own != APART || units->count == 1;
}

static const struct hl_count_site *site_of_unit(const struct hl_target *target,
                                                struct hl_machine *machine,
                                                const struct hl_cpu_list *units, int unit)
{
    if (!hl_target_is_cpus(target))
        return target->sites.items;
    for (size_t i = 0; i < target->sites.count; i++) {
        if (target->sites.items[i].attachment.cpu == unit)
            return &target->sites.items[i];
    }
    for (size_t i = 0; i < target->sites.count; i++) {
        if (serves(machine, units, unit, target->sites.items[i].attachment.cpu))
            return &target->sites.items[i];
    }
    return NULL;
}

bool hl_target_uncore_sites(const struct hl_target *target, struct hl_machine *machine,
                            const struct hl_cpu_list *cpus, struct hl_count_sites *sites)
{
    for (size_t i = 0; i < cpus->count; i++) {
        const struct hl_count_site *served = site_of_unit(target, machine, cpus, cpus->items[i]);
        if (served &&
            !hl_array_push(sites, (struct hl_count_site){{-1, cpus->items[i]}, served->scope}))
            return false;
    }
    return true;
}

void hl_sites_keep_one_per_die(struct hl_count_sites *sites, struct hl_machine *machine)
{
    size_t kept = 0;
    for (size_t i = 0; i < sites->count; i++) {
        struct hl_attachment here = sites->items[i].attachment;
        bool seen = false;
        for (size_t j = 0; j < kept && !seen; j++) {
            struct hl_attachment there = sites->items[j].attachment;
            seen = here.pid == there.pid && closeness(machine, here.cpu, there.cpu) >= SAME_DIE;
        }
        if (!seen)
            sites->items[kept++] = sites->items[i];
    }
    sites->count = kept;
}
