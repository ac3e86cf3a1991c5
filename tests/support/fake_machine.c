#include "support/fake_machine.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "sample/attr.h"
#include "support/test.h"

/* Far from real descriptors, so that a mix-up fails. */
enum { FIRST_DESCRIPTOR = 100000 };

static int refuse(int error_number)
{
    errno = error_number;
    return -1;
}

struct fake_event *fake_event_of(struct fake_machine *fake, int descriptor)
{
    size_t index = (size_t)descriptor - FIRST_DESCRIPTOR;
    bool open = index < fake->events.count && fake->events.items[index].open;
    return open ? &fake->events.items[index] : NULL;
}

size_t fake_group_size(const struct fake_machine *fake, int leader)
{
    size_t size = 0;
    for (size_t i = 0; i < fake->events.count; i++)
        size += fake->events.items[i].open && fake->events.items[i].leader == leader;
    return size;
}

size_t fake_open_count(const struct fake_machine *fake)
{
    size_t count = 0;
    for (size_t i = 0; i < fake->events.count; i++)
        count += fake->events.items[i].open;
    return count;
}

/* The kernel's own rules for joining a group. */
static bool may_join(const struct fake_event *event, const struct fake_event *leader)
{
    return leader->leader == leader->descriptor && !event->attr.pinned && !event->attr.exclusive &&
           event->attr.inherit == leader->attr.inherit &&
           event->attachment.pid == leader->attachment.pid &&
           event->attachment.cpu == leader->attachment.cpu;
}

static int open_event(void *context, const struct hl_perf_attr *attr, pid_t pid, int cpu, int group,
                      unsigned long flags)
{
    struct fake_machine *fake = context;
    int descriptor = FIRST_DESCRIPTOR + (int)fake->events.count;
    struct fake_event event = {
        .attr = *attr,
        .attachment = {pid, cpu, flags & PERF_FLAG_PID_CGROUP},
        .descriptor = descriptor,
        .leader = group < 0 ? descriptor : group,
        .open = true,
        .enabled = !attr->disabled,
        .output = -1,
    };
    if (group >= 0 && !fake_event_of(fake, group))
        return refuse(EBADF);
    if ((pid == -1 && cpu == -1) || (group >= 0 && !may_join(&event, fake_event_of(fake, group))))
        return refuse(EINVAL);
    int verdict = fake->judge ? fake->judge(fake, &event) : 0;
    if (verdict != 0)
        return refuse(verdict);
    assert_true(hl_array_push(&fake->events, event));
    return descriptor;
}

static void add_word(struct hl_buffer *out, bool wanted, uint64_t word)
{
    if (wanted)
        hl_buffer_add(out, &word, sizeof(word));
}

static void compose_reading(struct fake_machine *fake, struct fake_event *event,
                            struct hl_buffer *out)
{
    uint64_t format = event->attr.read_format;
    bool grouped = format & PERF_FORMAT_GROUP;
    struct hl_buffer members = {0};
    for (size_t i = 0; i < fake->events.count; i++) {
        struct fake_event *member = &fake->events.items[i];
        if (!member->open || (grouped ? member->leader != event->leader : member != event))
            continue;
        if (fake->before_read)
            fake->before_read(fake, member);
        add_word(&members, grouped, member->count);
        add_word(&members, format & PERF_FORMAT_ID, (uint64_t)member->descriptor);
        add_word(&members, format & HL_READ_LOST, member->lost);
    }
    const struct fake_event *leader = &fake->events.items[event->leader - FIRST_DESCRIPTOR];
    add_word(out, true, grouped ? fake_group_size(fake, event->leader) : event->count);
    add_word(out, format & PERF_FORMAT_TOTAL_TIME_ENABLED, leader->time_enabled);
    add_word(out, format & PERF_FORMAT_TOTAL_TIME_RUNNING, leader->time_running);
    hl_buffer_add(out, members.data, members.size);
    hl_buffer_free(&members);
}

static ssize_t read_event(void *context, int descriptor, void *bytes, size_t size)
{
    struct fake_machine *fake = context;
    struct fake_event *event = fake_event_of(fake, descriptor);
    if (!event)
        return refuse(EBADF);
    fake->reads++;
    struct hl_buffer reading = {0};
    compose_reading(fake, event, &reading);
    ssize_t result = reading.size <= size ? (ssize_t)reading.size : -1;
    if (result > 0)
        memcpy(bytes, reading.data, reading.size);
    hl_buffer_free(&reading);
    return result < 0 ? refuse(ENOSPC) : result;
}

static int control_event(void *context, int descriptor, unsigned long request, uintptr_t argument)
{
    struct fake_machine *fake = context;
    struct fake_event *event = fake_event_of(fake, descriptor);
    if (!event)
        return refuse(EBADF);
    if (fake->before_control)
        fake->before_control(fake, event, request);
    if (request == PERF_EVENT_IOC_ID) {
        *(uint64_t *)argument = (uint64_t)descriptor; // NOLINT(performance-no-int-to-ptr)
    } else if (request == PERF_EVENT_IOC_SET_OUTPUT) {
        event->output = (int)argument;
    } else if (request == PERF_EVENT_IOC_REFRESH) {
        event->enabled = true;
        event->sample_limit += argument;
    } else if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE) {
        for (size_t i = 0; i < fake->events.count; i++) {
            struct fake_event *other = &fake->events.items[i];
            if (other == event ||
                ((argument & PERF_IOC_FLAG_GROUP) && other->leader == event->leader))
                other->enabled = request == PERF_EVENT_IOC_ENABLE;
        }
    } else {
        return refuse(ENOTTY);
    }
    return 0;
}

static void *map_event(void *context, int descriptor, size_t size, bool writable)
{
    (void)writable;
    struct fake_machine *fake = context;
    struct fake_event *event = fake_event_of(fake, descriptor);
    if (!event || (fake->most_mapping_bytes > 0 && size > fake->most_mapping_bytes)) {
        errno = event ? EPERM : EBADF;
        return NULL;
    }
    event->mapping = calloc(1, size);
    event->mapping_size = size;
    return event->mapping;
}

static void *map_aux(void *context, int descriptor, size_t size, uint64_t offset)
{
    struct fake_machine *fake = context;
    struct fake_event *event = fake_event_of(fake, descriptor);
    const struct perf_event_mmap_page *control = event ? event->mapping : NULL;
    if (!control || control->aux_offset != offset || offset < event->mapping_size ||
        control->aux_size != size || (size & (size - 1)) != 0)
        errno = EINVAL;
    else if (event->attr.type < PERF_TYPE_MAX)
        errno = EOPNOTSUPP;
    else if (fake->most_mapping_bytes > 0 && event->mapping_size + size > fake->most_mapping_bytes)
        errno = EPERM;
    else if (size < 2 * (size_t)sysconf(_SC_PAGESIZE))
        errno = ENOMEM;
    else
        return event->aux = calloc(1, event->aux_size = size);
    return NULL;
}

static void unmap_event(void *context, void *address, size_t size)
{
    struct fake_machine *fake = context;
    for (size_t i = 0; i < fake->events.count; i++) {
        struct fake_event *event = &fake->events.items[i];
        if (event->aux == address) {
            assert_int_equal(size, event->aux_size);
            free(event->aux);
            event->aux = NULL;
            return;
        }
        if (event->mapping == address) {
            assert_null(event->aux);
            assert_int_equal(size, event->mapping_size);
            free(event->mapping);
            event->mapping = NULL;
            return;
        }
    }
    fail_msg("unmapping what is not mapped");
}

static void close_event(void *context, int descriptor)
{
    struct fake_event *event = fake_event_of(context, descriptor);
    if (event)
        event->open = false;
    else
        fail_msg("closing %d, which is not open", descriptor);
}

static int poll_descriptors(void *context, struct pollfd *descriptors, size_t count,
                            int64_t timeout)
{
    struct fake_machine *fake = context;
    for (size_t i = 0; i < count; i++)
        descriptors[i].revents = 0;
    int ready = fake->on_poll ? fake->on_poll(fake, descriptors, count) : 0;
    if (ready == 0 && timeout > 0)
        fake->now += (uint64_t)timeout;
    return ready;
}

static uint64_t now(void *context)
{
    return ((const struct fake_machine *)context)->now;
}

static struct hl_tick_reading read_ticks(void *context)
{
    struct fake_machine *fake = context;
    return fake->read_ticks(fake);
}

static const struct hl_system fake_system = {
    open_event,  read_event,       control_event, map_event,          unmap_event,
    close_event, poll_descriptors, now,           .map_aux = map_aux, .read_ticks = read_ticks,
};

void fake_file(struct fake_machine *fake, const char *text, const char *path_format, ...)
{
    struct hl_buffer path = {0};
    struct hl_buffer line = {0};
    hl_buffer_format(&path, "%s/", fake->folder);
    va_list arguments;
    va_start(arguments, path_format);
    hl_buffer_vformat(&path, path_format, arguments);
    va_end(arguments);
    hl_buffer_format(&line, "%s\n", text);
    test_write_file(hl_buffer_string(&path), line.data, line.size);
    hl_buffer_free(&line);
    hl_buffer_free(&path);
}

static void open_machine(struct fake_machine *fake, const char *sysfs, const char *procfs)
{
    struct hl_error error;
    struct hl_machine_options options = {
        .sysfs = sysfs, .procfs = procfs, .system = &fake_system, .system_context = fake};
    fake->machine = hl_machine_open(&options, &error);
    assert_succeeds(fake->machine, error);
}

struct fake_machine *fake_machine_of_tree(const char *sysfs)
{
    struct fake_machine *fake = calloc(1, sizeof(*fake));
    char *procfs;
    if (!fake || asprintf(&procfs, "%s/proc", sysfs) < 0)
        abort();
    open_machine(fake, sysfs, procfs);
    free(procfs);
    return fake;
}

struct fake_machine *fake_machine_new(void)
{
    static unsigned made;
    struct fake_machine *fake = calloc(1, sizeof(*fake));
    char *folder;
    char *sysfs;
    char *procfs;
    if (!fake || asprintf(&folder, "machine%u", made++) < 0 ||
        asprintf(&sysfs, "%s/%s/sys", test_folder(), folder) < 0 ||
        asprintf(&procfs, "%s/%s/proc", test_folder(), folder) < 0)
        abort();
    fake->folder = folder;
    fake_pmu(fake, "software", PERF_TYPE_SOFTWARE, NULL);
    fake_file(fake, "2", "proc/sys/kernel/perf_event_paranoid");
    open_machine(fake, sysfs, procfs);
    free(sysfs);
    free(procfs);
    return fake;
}

void fake_machine_free(struct fake_machine *fake)
{
    assert_int_equal(fake_open_count(fake), 0);
    for (size_t i = 0; i < fake->events.count; i++)
        assert_null(fake->events.items[i].mapping);
    hl_machine_close(fake->machine);
    hl_array_free(&fake->events);
    free((void *)fake->folder);
    free(fake);
}

void fake_pmu(struct fake_machine *fake, const char *name, uint32_t type, const char *files)
{
    char text[256];
    snprintf(text, sizeof(text), "%u", type);
    fake_file(fake, text, "sys/bus/event_source/devices/%s/type", name);

    struct hl_span rest = hl_span_of(files ? files : "");
    for (struct hl_span file, path; files && hl_span_split(&rest, ';', &file);) {
        file = hl_span_trim(file);
        assert_true(hl_span_split(&file, ' ', &path));
        snprintf(text, sizeof(text), "%.*s", (int)file.length, file.text ? file.text : "");
        fake_file(fake, text, "sys/bus/event_source/devices/%s/%.*s", name,
                  HL_SPAN_ARGUMENTS(path));
    }
}

void fake_cpus(struct fake_machine *fake, int sockets, int cores, int threads)
{
    char text[32];
    int count = sockets * cores * threads;
    snprintf(text, sizeof(text), "0-%d", count - 1);
    fake_file(fake, text, "sys/devices/system/cpu/online");

    for (int socket = 0; socket < sockets; socket++) {
        struct hl_buffer members = {0};
        for (int cpu = 0; cpu < count; cpu++) {
            if (cpu / cores % sockets != socket)
                continue;
            hl_buffer_format(&members, "%s%d", members.size > 0 ? "," : "", cpu);
            snprintf(text, sizeof(text), "%d", cpu % cores);
            fake_file(fake, text, "sys/devices/system/cpu/cpu%d/topology/core_id", cpu);
            snprintf(text, sizeof(text), "%d", socket);
            fake_file(fake, text, "sys/devices/system/cpu/cpu%d/topology/physical_package_id", cpu);
        }
        fake_file(fake, hl_buffer_string(&members), "sys/devices/system/node/node%d/cpulist",
                  socket);
        hl_buffer_free(&members);
    }
}

void fake_x86(struct fake_machine *fake, const char *vendor, int family, int model, int stepping,
              bool is_guest)
{
    char text[256];
    snprintf(text, sizeof(text),
             "vendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\nstepping\t: %d\nflags\t\t: fpu%s",
             vendor, family, model, stepping, is_guest ? " hypervisor" : "");
    fake_file(fake, text, "proc/cpuinfo");
}
