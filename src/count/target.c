#include "count/target.h"

#include <stdio.h>
#include <unistd.h>

#include "machine/tasks.h"
#include "machine/topology.h"

static bool add_scope(struct hl_target *target, const char *label, const char *cgroup)
{
    struct hl_scope scope = {label ? hl_arena_string(&target->arena, label) : NULL, cgroup};
    return (scope.label || !label) && hl_array_push(&target->scopes, scope);
}

static bool add_thread_scope(struct hl_target *target, struct hl_machine *machine, pid_t thread)
{
    struct hl_buffer label = {0};
    hl_machine_read_text(machine, &label, HL_ROOT_PROCESSES, "%d/comm", (int)thread);
    hl_buffer_format(&label, "-%d", (int)thread);
    bool added = !label.failed && add_scope(target, hl_buffer_string(&label), NULL);
    hl_buffer_free(&label);
    return added;
}

bool hl_target_add_thread(struct hl_target *target, struct hl_machine *machine, pid_t thread,
                          struct hl_error *error)
{
    bool scoped = target->breakdown == HL_BREAKDOWN_THREAD
                      ? add_thread_scope(target, machine, thread)
                      : target->scopes.count > 0 || add_scope(target, NULL, NULL);
    struct hl_count_site site = {{.pid = thread, .cpu = -1}, target->scopes.count - 1};
    return (scoped && hl_array_push(&target->sites, site)) || hl_fail_memory(error);
}

/* A CPU, and the numbers that name its scope, from the outermost level in. */
struct placed_cpu {
    int levels[3];
    int cpu;
};

static struct placed_cpu place_cpu(struct hl_machine *machine, enum hl_breakdown breakdown, int cpu)
{
    if (breakdown == HL_BREAKDOWN_NONE || breakdown == HL_BREAKDOWN_CPU)
        return (struct placed_cpu){{breakdown == HL_BREAKDOWN_CPU ? cpu : 0}, cpu};
    const struct hl_cpu_place *place = hl_topology_place(hl_machine_topology(machine), cpu);
    switch (place ? breakdown : HL_BREAKDOWN_NONE) {
    case HL_BREAKDOWN_CORE:
        return (struct placed_cpu){{place->socket, place->die, place->core}, cpu};
    case HL_BREAKDOWN_DIE:
        return (struct placed_cpu){{place->socket, place->die}, cpu};
    case HL_BREAKDOWN_SOCKET:
        return (struct placed_cpu){{place->socket}, cpu};
    case HL_BREAKDOWN_NODE:
        return (struct placed_cpu){{place->node}, cpu};
    default:
        return (struct placed_cpu){.cpu = cpu};
    }
}

static int compare_scopes(const struct placed_cpu *left, const struct placed_cpu *right)
{
    for (size_t i = 0; i < HL_COUNT(left->levels); i++) {
        if (left->levels[i] != right->levels[i])
            return HL_COMPARE(left->levels[i], right->levels[i]);
    }
    return 0;
}

static int compare_placed(const void *left_item, const void *right_item)
{
    const struct placed_cpu *left = left_item;
    const struct placed_cpu *right = right_item;
    int order = compare_scopes(left, right);
    return order != 0 ? order : HL_COMPARE(left->cpu, right->cpu);
}

static bool add_cpu_scope(struct hl_target *target, const int *levels, const char *cgroup)
{
    char label[48];
    switch (target->breakdown) {
    case HL_BREAKDOWN_CPU:
        snprintf(label, sizeof(label), "CPU%d", levels[0]);
        break;
    case HL_BREAKDOWN_CORE:
        snprintf(label, sizeof(label), "S%d-D%d-C%d", levels[0], levels[1], levels[2]);
        break;
    case HL_BREAKDOWN_DIE:
        snprintf(label, sizeof(label), "S%d-D%d", levels[0], levels[1]);
        break;
    case HL_BREAKDOWN_SOCKET:
        snprintf(label, sizeof(label), "S%d", levels[0]);
        break;
    case HL_BREAKDOWN_NODE:
        snprintf(label, sizeof(label), "N%d", levels[0]);
        break;
    default:
        return add_scope(target, NULL, cgroup);
    }
    return add_scope(target, label, cgroup);
}

static bool add_cpu_sites(struct hl_target *target, struct hl_machine *machine,
                          const struct hl_cpu_list *cpus, struct hl_attachment attachment,
                          const char *cgroup)
{
    struct placed_cpu *placed = hl_arena_alloc(&target->arena, cpus->count, sizeof(*placed));
    if (!placed)
        return false;
    for (size_t i = 0; i < cpus->count; i++)
        placed[i] = place_cpu(machine, target->breakdown, cpus->items[i]);
    hl_sort(placed, cpus->count, sizeof(*placed), compare_placed);

    for (size_t i = 0; i < cpus->count; i++) {
        if ((i == 0 || compare_scopes(&placed[i - 1], &placed[i]) != 0) &&
            !add_cpu_scope(target, placed[i].levels, cgroup))
            return false;
        attachment.cpu = placed[i].cpu;
        if (!hl_array_push(&target->sites,
                           (struct hl_count_site){attachment, target->scopes.count - 1}))
            return false;
    }
    return true;
}

static bool check_online(struct hl_machine *machine, const struct hl_cpu_list *cpus,
                         struct hl_error *error)
{
    const struct hl_cpu_list *online = hl_machine_online_cpus(machine);
    if (online->count == 0)
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "cannot tell which CPUs are online: %s/devices/system/cpu/online is missing",
                       hl_machine_root(machine, HL_ROOT_SYSFS));
    if (cpus->count == 0)
        return hl_fail(error, HL_ERROR_USAGE, "the list of CPUs is empty");
    for (size_t i = 0; i < cpus->count; i++) {
        if (hl_cpu_list_has(online, cpus->items[i]))
            continue;
        struct hl_buffer list = {0};
        hl_cpu_list_format(&list, online);
        hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION,
                     "CPU %d is not online; choose from %s", cpus->items[i],
                     hl_buffer_string(&list));
        hl_buffer_free(&list);
        return false;
    }
    return true;
}

bool hl_target_add_cpus(struct hl_target *target, struct hl_machine *machine,
                        const struct hl_cpu_list *cpus, const char *cgroup, struct hl_error *error)
{
    if (!check_online(machine, cpus, error))
        return false;
    struct hl_attachment attachment = {.pid = -1};
    if (cgroup) {
        cgroup = hl_arena_string(&target->arena, cgroup);
        if (!cgroup || !hl_array_reserve(&target->cgroup_descriptors, 1))
            return hl_fail_memory(error);
        attachment.pid = hl_machine_open_cgroup(machine, cgroup, error);
        attachment.is_cgroup = true;
        if (attachment.pid < 0)
            return false;
        target->cgroup_descriptors.items[target->cgroup_descriptors.count++] = attachment.pid;
    }
    return add_cpu_sites(target, machine, cpus, attachment, cgroup) || hl_fail_memory(error);
}

bool hl_target_sites(const struct hl_target *target, const struct hl_cpu_list *cpus,
                     struct hl_count_sites *sites)
{
    for (size_t i = 0; i < target->sites.count; i++) {
        int cpu = target->sites.items[i].attachment.cpu;
        if ((cpu < 0 || cpus->count == 0 || hl_cpu_list_has(cpus, cpu)) &&
            !hl_array_push(sites, target->sites.items[i]))
            return false;
    }
    return true;
}

void hl_target_free(struct hl_target *target)
{
    for (size_t i = 0; i < target->cgroup_descriptors.count; i++)
        close(target->cgroup_descriptors.items[i]);
    hl_array_free(&target->cgroup_descriptors);
    hl_array_free(&target->sites);
    hl_array_free(&target->scopes);
    hl_arena_free(&target->arena);
}
