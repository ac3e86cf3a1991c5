#include "record/streams.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <unistd.h>

#include "machine/policy.h"
#include "machine/topology.h"
#include "record/call_graph.h"

/* Copies of stacks fill a ring so fast that waking when it is half full would be too late. */
enum { NO_DESCRIPTOR = -1, WAKEUP_BYTES_FOR_STACKS = 256 << 10 };

struct opener {
    struct hl_streams *streams;
    struct hl_choice *choice;
    const struct hl_sampling_request *request;
    struct hl_cpu_list cpus; /* one for each ring */
    bool *is_settled;        /* for each event: it is open somewhere, so its attribute is final */
    int *descriptors;        /* for each event, at the current thread and CPU */
    enum hl_refusal_cause *cause;
    struct hl_error *error;
};

static struct hl_chosen_event tracking_event(const struct hl_sampling_request *request,
                                             const struct hl_perf_attr *first)
{
    return (struct hl_chosen_event){
        .name = "the record of mappings and tasks",
        .attr = {.type = HL_TYPE_SOFTWARE,
                 .config = HL_SOFTWARE_DUMMY,
                 .sample_period = 1,
                 .sample_type = HL_RECORD_ID_FIELDS,
                 .read_format = HL_READ_TIME_ENABLED | HL_READ_TIME_RUNNING,
                 .disabled = 1,
                 .inherit = 1,
                 .enable_on_exec = !hl_sampling_attaches(request),
                 .exclude_kernel = 1,
                 .exclude_hv = 1,
                 .mmap = 1,
                 .mmap2 = 1,
                 .mmap_data = 1,
                 .build_id = 1,
                 .comm = 1,
                 .comm_exec = 1,
                 .task = 1,
                 .watermark = hl_sampling_unwinds(request),
                 .wakeup_watermark = hl_sampling_unwinds(request) ? WAKEUP_BYTES_FOR_STACKS : 0,
                 .sample_id_all = 1,
                 .use_clockid = first->use_clockid,
                 .clockid = first->clockid},
    };
}

/* Gives up the newest feature that an older kernel would not know. */
static bool step_back_in_time(struct hl_perf_attr *attr)
{
    if (attr->read_format & HL_READ_LOST) {
        attr->read_format &= ~(uint64_t)HL_READ_LOST;
    } else if (attr->build_id) {
        attr->build_id = 0;
    } else if (attr->sample_type & HL_SAMPLE_WEIGHT_STRUCT) {
        attr->sample_type ^= HL_SAMPLE_ANY_WEIGHT;
    } else {
        return false;
    }
    return true;
}

/* Precision goes first, since it is the usual cause and costs the least. */
static bool ask_for_less(struct hl_chosen_event *event, unsigned first_precision, int error_number)
{
    if ((error_number == EACCES || error_number == EPERM) && event->may_leave_out_kernel) {
        hl_chosen_leave_out_kernel(event);
        return true;
    }
    if ((error_number == EINVAL || error_number == EOPNOTSUPP) &&
        event->attr.precise_ip > event->least_precise) {
        event->attr.precise_ip--;
        return true;
    }
    if (error_number == EOPNOTSUPP && event->may_leave_out_guests && !event->attr.exclude_guest)
        event->attr.exclude_guest = 1;
    else if (error_number != EINVAL || !step_back_in_time(&event->attr))
        return false;
    event->attr.precise_ip = first_precision & 3;
    return true;
}

static int open_event(struct opener *opener, struct hl_chosen_event *event, bool is_settled,
                      struct hl_attachment attachment, int group)
{
    unsigned first_precision = event->attr.precise_ip;
    for (;;) {
        /* Linux 7.3 refuses an ordinary user the kernel's frames, even if no sample can have any.
         */
        event->attr.exclude_callchain_kernel =
            event->attr.exclude_kernel && event->attr.sample_type & HL_SAMPLE_CALLCHAIN;
        int descriptor =
            hl_machine_open_event(opener->request->machine, &event->attr, attachment, group);
        int error_number = errno;
        if (descriptor >= 0 ||
            !((error_number == EMFILE && opener->request->may_raise_limits &&
               hl_raise_open_file_limit()) ||
              (!is_settled && ask_for_less(event, first_precision, error_number)))) {
            errno = error_number;
            return descriptor;
        }
    }
}

static bool keep(struct opener *opener, int descriptor, size_t event, size_t ring)
{
    struct hl_streams *streams = opener->streams;
    struct hl_stream stream = {descriptor, event, ring};
    bool has_id = hl_machine_ioctl(streams->machine, descriptor, PERF_EVENT_IOC_ID,
                                   (uintptr_t)&stream.id) == 0 ||
                  hl_fail_errno(opener->error, "cannot get the ID of an event");
    if (has_id && (hl_array_push(&streams->list, stream) || hl_fail_memory(opener->error))) {
        /* An AUX area is mapped from the event that writes it, and so is its ring. */
        struct hl_ring *own = &streams->rings.items[ring];
        bool needs_aux = event != HL_TRACKING_EVENT && opener->choice->events.items[event].is_spe;
        if (own->descriptor == NO_DESCRIPTOR || (needs_aux && !own->has_aux))
            own->descriptor = descriptor;
        own->has_aux |= needs_aux;
        return true;
    }
    hl_machine_close_event(streams->machine, descriptor);
    return false;
}

/* True when the recording can go on without this event here. */
static bool survive_refusal(struct opener *opener, const struct hl_chosen_event *event,
                            bool is_settled, struct hl_attachment attachment)
{
    struct hl_refusal refusal;
    hl_explain_refusal(opener->request->machine, &event->attr, attachment, errno, &refusal);
    /* A thread may have ended, or a CPU gone offline, since they were listed. */
    if (refusal.cause == HL_REFUSAL_NO_SUCH_TASK || refusal.cause == HL_REFUSAL_NO_SUCH_CPU ||
        (is_settled && refusal.error_number == ENODEV))
        return true;
    if (event->is_optional && refusal.cause != HL_REFUSAL_OPEN_FILES) {
        hl_warn(&opener->choice->notices, "%s is not sampled: %s", event->name, refusal.reason);
        return true;
    }
    *opener->cause = refusal.cause;
    hl_fail_refused(opener->error, &refusal);
    opener->error->kind = HL_ERROR_UNSUPPORTED;
    if (event->pmu)
        hl_error_prefix(opener->error, "cannot sample %s", event->name);
    else
        hl_error_prefix(opener->error, "cannot record");
    return false;
}

static bool open_samplers(struct opener *opener, struct hl_attachment attachment, size_t ring)
{
    for (size_t at = 0; at < opener->choice->events.count; at++) {
        struct hl_chosen_event *event = &opener->choice->events.items[at];
        bool leads = event->leader == at;
        int group = leads ? NO_DESCRIPTOR : opener->descriptors[event->leader];
        opener->descriptors[at] = NO_DESCRIPTOR;
        if ((!leads && group == NO_DESCRIPTOR) ||
            (event->cpus.count > 0 && !hl_cpu_list_has(&event->cpus, attachment.cpu)))
            continue;
        event->attr.disabled = leads;
        event->attr.enable_on_exec = leads && opener->streams->starts_on_exec;
        int descriptor = opener->descriptors[at] =
            open_event(opener, event, opener->is_settled[at], attachment, group);
        if (descriptor < 0 ? !survive_refusal(opener, event, opener->is_settled[at], attachment)
                           : !keep(opener, descriptor, at, ring))
            return false;
        opener->is_settled[at] |= descriptor >= 0;
    }
    return true;
}

/* SPE's packets do not say which thread they are from. */
static bool needs_switches(const struct opener *opener, int cpu)
{
    const struct hl_cpu_list *sampled = &opener->request->cpus;
    bool has_spe = false;
    for (size_t at = 0; at < opener->choice->events.count; at++) {
        const struct hl_chosen_event *event = &opener->choice->events.items[at];
        has_spe |= event->is_spe && (event->cpus.count == 0 || hl_cpu_list_has(&event->cpus, cpu));
    }
    return has_spe && (sampled->count == 0 || hl_cpu_list_has(sampled, cpu));
}

static bool open_everywhere(struct opener *opener)
{
    struct hl_streams *streams = opener->streams;
    const struct hl_cpu_list *sampled = &opener->request->cpus;
    struct hl_chosen_event tracking =
        tracking_event(opener->request, &opener->choice->events.items[0].attr);
    bool samples = false;
    for (size_t thread = 0; thread < streams->threads.count; thread++) {
        for (size_t ring = 0; ring < opener->cpus.count; ring++) {
            struct hl_attachment attachment = {streams->threads.items[thread],
                                               opener->cpus.items[ring]};
            bool is_settled = streams->list.count > 0;
            tracking.attr.context_switch = needs_switches(opener, attachment.cpu);
            int descriptor = open_event(opener, &tracking, is_settled, attachment, NO_DESCRIPTOR);
            if (descriptor < 0 ? !survive_refusal(opener, &tracking, is_settled, attachment)
                               : !keep(opener, descriptor, HL_TRACKING_EVENT, ring))
                return false;
            size_t before = streams->list.count;
            if (descriptor >= 0 &&
                (sampled->count == 0 || hl_cpu_list_has(sampled, attachment.cpu)) &&
                !open_samplers(opener, attachment, ring))
                return false;
            samples |= streams->list.count > before;
        }
    }
    streams->tracking = tracking.attr;
    return samples || hl_fail(opener->error, HL_ERROR_NOT_FOUND,
                              "there is nothing to sample: the tasks have ended, or the CPUs are "
                              "offline or lack the events");
}

static bool list_threads(struct opener *opener)
{
    const struct hl_sampling_request *request = opener->request;
    struct hl_task_list *threads = &opener->streams->threads;
    if (request->processes.count + request->threads.count == 0)
        return hl_array_push(threads, request->command_pid ? request->command_pid : -1) ||
               hl_fail_memory(opener->error);
    if (!hl_machine_list_threads(request->machine, &request->processes, &request->threads, threads,
                                 opener->error))
        return false;
    for (size_t at = 0; at < threads->count; at++) {
        if (threads->items[at] == request->spared_thread)
            threads->items[at] = threads->items[--threads->count];
    }
    return true;
}

static bool list_cpus(struct opener *opener)
{
    const struct hl_cpu_list *online = hl_machine_online_cpus(opener->request->machine);
    const struct hl_cpu_list *wanted = &opener->request->cpus;
    size_t count = online->count > 0 ? online->count : (size_t)sysconf(_SC_NPROCESSORS_CONF);
    for (size_t at = 0; at < count; at++) {
        int cpu = online->count > 0 ? online->items[at] : (int)at;
        if (!hl_array_push(&opener->cpus, cpu) ||
            !hl_array_push(&opener->streams->rings, (struct hl_ring){NO_DESCRIPTOR, cpu}))
            return hl_fail_memory(opener->error);
    }
    for (size_t at = 0; at < wanted->count; at++) {
        if (!hl_cpu_list_has(&opener->cpus, wanted->items[at]))
            return hl_fail(opener->error, HL_ERROR_NOT_FOUND, "CPU %d is not online",
                           wanted->items[at]);
    }
    return true;
}

static bool direct_to_rings(struct opener *opener)
{
    struct hl_streams *streams = opener->streams;
    for (size_t at = 0; at < streams->list.count; at++) {
        const struct hl_stream *stream = &streams->list.items[at];
        int owner = streams->rings.items[stream->ring].descriptor;
        if (stream->descriptor != owner &&
            hl_machine_ioctl(streams->machine, stream->descriptor, PERF_EVENT_IOC_SET_OUTPUT,
                             (uintptr_t)owner) != 0)
            return hl_fail_errno(opener->error, "cannot direct an event to its buffer");
    }
    return true;
}

static bool open_once(struct hl_streams *streams, struct hl_choice *choice,
                      const struct hl_sampling_request *request, enum hl_refusal_cause *cause,
                      struct hl_error *error)
{
    streams->machine = request->machine;
    streams->starts_on_exec = !hl_sampling_attaches(request) && !request->starts_later;
    streams->is_sampling = streams->starts_on_exec;
    struct opener opener = {
        .streams = streams,
        .choice = choice,
        .request = request,
        .is_settled = calloc(choice->events.count + 1, sizeof(bool)),
        .descriptors = calloc(choice->events.count + 1, sizeof(int)),
        .cause = cause,
        .error = error,
    };
    bool opened = ((opener.is_settled && opener.descriptors) || hl_fail_memory(error)) &&
                  list_cpus(&opener) && list_threads(&opener) && open_everywhere(&opener) &&
                  hl_rings_map(&streams->rings, request, &choice->notices, error) &&
                  direct_to_rings(&opener);
    free(opener.is_settled);
    free(opener.descriptors);
    hl_array_free(&opener.cpus);
    return opened;
}

/* The size of the rings is known only once the events are open, and theirs is fixed by then. */
bool hl_streams_open(struct hl_streams *streams, struct hl_choice *choice,
                     const struct hl_sampling_request *request, enum hl_refusal_cause *cause,
                     struct hl_error *error)
{
    if (!open_once(streams, choice, request, cause, error))
        return false;
    if (!hl_fit_stack_copies(choice, request, hl_rings_capacity(&streams->rings)))
        return true;
    hl_streams_close(streams);
    return open_once(streams, choice, request, cause, error);
}

void hl_streams_close(struct hl_streams *streams)
{
    for (size_t at = 0; at < streams->rings.count; at++)
        hl_ring_unmap(&streams->rings.items[at], streams->machine);
    for (size_t at = streams->list.count; at-- > 0;)
        hl_machine_close_event(streams->machine, streams->list.items[at].descriptor);
    hl_array_free(&streams->list);
    hl_array_free(&streams->rings);
    hl_array_free(&streams->threads);
}

static void switch_events(struct hl_streams *streams, bool tracking, unsigned long request)
{
    for (size_t at = 0; at < streams->list.count; at++) {
        if ((streams->list.items[at].event == HL_TRACKING_EVENT) == tracking)
            hl_machine_ioctl(streams->machine, streams->list.items[at].descriptor, request, 0);
    }
}

void hl_streams_start_tracking(struct hl_streams *streams)
{
    if (!streams->tracking.enable_on_exec)
        switch_events(streams, true, PERF_EVENT_IOC_ENABLE);
}

void hl_streams_set_sampling(struct hl_streams *streams, bool on)
{
    streams->is_sampling = on;
    switch_events(streams, false, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
}
