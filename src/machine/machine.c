#include "machine/machine.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include "machine/state.h"

static const char *keep_root(struct hl_machine *machine, const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    return hl_machine_keep(machine, "%.*s", (int)length, path);
}

static bool set_roots(struct hl_machine *machine, const struct hl_machine_options *options,
                      struct hl_error *error)
{
    const char **roots = machine->roots;
    machine->is_host = !options->sysfs;
    machine->has_host_procfs = !options->sysfs && !options->procfs;

    roots[HL_ROOT_SYSFS] = options->sysfs ? keep_root(machine, options->sysfs) : "/sys";
    roots[HL_ROOT_PROCESSES] = options->procfs ? keep_root(machine, options->procfs) : "/proc";
    roots[HL_ROOT_TRACEFS] = options->tracefs ? keep_root(machine, options->tracefs) : NULL;
    roots[HL_ROOT_PROCFS] = roots[HL_ROOT_PROCESSES];
    if (options->sysfs && !options->procfs && !machine->out_of_memory)
        roots[HL_ROOT_PROCFS] = hl_machine_keep(machine, "%s/proc", roots[HL_ROOT_SYSFS]);
    return hl_machine_check(machine, NULL, error);
}

static bool check_sysfs(struct hl_machine *machine, const char *typed, struct hl_error *error)
{
    if (access(typed, F_OK) != 0)
        return hl_fail_errno(error, "cannot read the sysfs tree %s", typed);
    const char *devices = hl_machine_keep(machine, "%s/bus/event_source/devices", typed);
    if (!devices)
        return hl_fail_memory(error);
    if (access(devices, X_OK) != 0)
        return hl_fail(error, HL_ERROR_INPUT,
                       "%s is not a sysfs tree: it has no bus/event_source/devices; name the "
                       "folder that stands for /sys",
                       typed);
    return true;
}

struct hl_machine *hl_machine_open(const struct hl_machine_options *options, struct hl_error *error)
{
    static const struct hl_machine_options host = {0};
    if (!options)
        options = &host;

    struct hl_machine *machine = calloc(1, sizeof(*machine));
    if (!machine) {
        hl_error_set_memory(error);
        return NULL;
    }
    machine->system = options->system ? options->system : &hl_linux_system;
    machine->system_context = options->system_context;

    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&machine->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);

    if (!set_roots(machine, options, error) ||
        (options->sysfs && !check_sysfs(machine, options->sysfs, error))) {
        hl_machine_close(machine);
        return NULL;
    }
    return machine;
}

static void free_topology(struct hl_machine *machine)
{
    for (size_t i = 0; i < machine->topology.nodes.count; i++)
        hl_array_free(&machine->topology.nodes.items[i].cpus);
    hl_array_free(&machine->topology.nodes);
    hl_array_free(&machine->topology.cpus);
    hl_array_free(&machine->online_cpus);
}

void hl_machine_close(struct hl_machine *machine)
{
    if (!machine)
        return;
    if (machine->free_pmus)
        machine->free_pmus(machine);
    free_topology(machine);
    hl_warnings_free(&machine->warnings);
    hl_arena_free(&machine->arena);
    pthread_mutex_destroy(&machine->lock);
    free(machine);
}

bool hl_machine_is_host(const struct hl_machine *machine)
{
    return machine->is_host;
}

bool hl_machine_has_kernel(const struct hl_machine *machine)
{
    return machine->is_host || machine->system != &hl_linux_system;
}

void hl_machine_observe(struct hl_machine *machine, const struct hl_open_observer *observer)
{
    machine->observer = observer;
}

bool hl_machine_check(struct hl_machine *machine, struct hl_warnings *warnings,
                      struct hl_error *error)
{
    pthread_mutex_lock(&machine->lock);
    if (warnings)
        hl_warnings_merge(warnings, &machine->warnings);
    bool out_of_memory = machine->out_of_memory;
    pthread_mutex_unlock(&machine->lock);
    return out_of_memory ? hl_fail_memory(error) : true;
}

int hl_machine_open_event(struct hl_machine *machine, const struct hl_perf_attr *attr,
                          struct hl_attachment attachment, int group)
{
    struct hl_perf_attr sized = *attr;
    sized.size = sizeof(sized);
    unsigned long flags = PERF_FLAG_FD_CLOEXEC | (attachment.is_cgroup ? PERF_FLAG_PID_CGROUP : 0);
    int descriptor = machine->system->perf_event_open(machine->system_context, &sized,
                                                      attachment.pid, attachment.cpu, group, flags);
    if (machine->observer) {
        int error_number = descriptor < 0 ? errno : 0;
        machine->observer->note(machine->observer->context, attr, attachment, group, descriptor,
                                error_number);
        errno = error_number;
    }
    return descriptor;
}

ssize_t hl_machine_read_event(struct hl_machine *machine, int descriptor, void *bytes, size_t size)
{
    return machine->system->read(machine->system_context, descriptor, bytes, size);
}

int hl_machine_ioctl(struct hl_machine *machine, int descriptor, unsigned long request,
                     uintptr_t argument)
{
    return machine->system->ioctl(machine->system_context, descriptor, request, argument);
}

void *hl_machine_map_event(struct hl_machine *machine, int descriptor, size_t size, bool writable)
{
    return machine->system->mmap(machine->system_context, descriptor, size, writable);
}

void hl_machine_unmap_event(struct hl_machine *machine, void *address, size_t size)
{
    machine->system->munmap(machine->system_context, address, size);
}

void hl_machine_close_event(struct hl_machine *machine, int descriptor)
{
    machine->system->close(machine->system_context, descriptor);
}

int hl_machine_poll(struct hl_machine *machine, struct pollfd *descriptors, size_t count,
                    int64_t timeout)
{
    return machine->system->poll(machine->system_context, descriptors, count, timeout);
}

uint64_t hl_machine_now(struct hl_machine *machine)
{
    return machine->system->now(machine->system_context);
}

bool hl_machine_reads_counters(const struct hl_machine *machine)
{
    return machine->system->read_counter != NULL;
}

uint64_t hl_machine_read_counter(struct hl_machine *machine, uint32_t number)
{
    return machine->system->read_counter(machine->system_context, number);
}

uint64_t hl_machine_read_cycles(struct hl_machine *machine)
{
    return machine->system->read_cycles(machine->system_context);
}

void *hl_machine_map_aux(struct hl_machine *machine, int descriptor, size_t size, uint64_t offset)
{
    if (machine->system->map_aux)
        return machine->system->map_aux(machine->system_context, descriptor, size, offset);
    errno = ENODEV;
    return NULL;
}

bool hl_machine_read_ticks(struct hl_machine *machine, struct hl_tick_reading *reading)
{
    if (machine->system->read_ticks)
        *reading = machine->system->read_ticks(machine->system_context);
    return machine->system->read_ticks != NULL;
}
