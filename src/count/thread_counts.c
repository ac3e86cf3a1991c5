#include "count/thread_counts.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/cursor.h"
#include "count/state.h"
#include "machine/policy.h"
#include "machine/topology.h"

/* Within what any user may lock for each CPU. */
enum { BYTES_FOR_EACH_CPU = 512 << 10 };

/* The times of an event on several CPUs are taken a moment apart. */
#define ALL_THE_TIME 0.999

/* A thread takes a name, or at its birth its parent's. */
struct hl_naming {
    uint64_t time;
    pid_t tid, parent;
    const char *name; /* NULL for a birth */
};

static struct hl_counted_thread *thread_of(struct hl_thread_counts *counts, pid_t tid)
{
    bool is_new;
    size_t *index = hl_map_insert(&counts->by_tid, &(uint64_t){(uint32_t)tid}, &is_new);
    if (index && is_new) {
        struct hl_counted_thread thread = {.tid = tid, .name = "unknown"};
        thread.counts = hl_arena_alloc(&counts->arena, counts->counters->list.count + 1,
                                       sizeof(*thread.counts));
        *index = counts->threads.count;
        if (!thread.counts || !hl_array_push(&counts->threads, thread))
            return NULL;
    }
    return index ? &counts->threads.items[*index] : NULL;
}

static int open_dummy(struct hl_machine *machine, struct hl_perf_attr attr,
                      struct hl_attachment attachment)
{
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_DUMMY;
    attr.exclude_kernel = attr.exclude_hv = 1;
    int descriptor = hl_machine_open_event(machine, &attr, attachment, -1);
    if (descriptor < 0 && errno == EMFILE && hl_raise_open_file_limit())
        descriptor = hl_machine_open_event(machine, &attr, attachment, -1);
    return descriptor;
}

/*
 * A thread reports from whichever CPU it ends on. A ring bears one writer at a time, and the kernel
 * serialises only the reports of one event, so each event has its own.
 */
static bool list_rings(struct hl_thread_counts *counts, pid_t process,
                       const struct hl_cpu_list *cpus)
{
    const struct hl_counters *counters = counts->counters;
    if (!hl_array_reserve(&counts->rings, counters->open.count + cpus->count))
        return false;
    for (size_t i = 0; i < counters->open.count; i++) {
        const struct hl_open_event *event = &counters->open.items[i];
        if (event->inherits)
            counts->rings.items[counts->rings.count++] =
                (struct hl_thread_ring){{event->descriptor}, event->counter};
    }
    counts->reporting_events = counts->rings.count;
    const struct hl_perf_attr names = {.sample_type = PERF_SAMPLE_TIME,
                                       .inherit = counts->reporting_events > 0,
                                       .comm = 1,
                                       .task = 1,
                                       .sample_id_all = 1};
    for (size_t i = 0; i < cpus->count; i++) {
        int descriptor =
            open_dummy(counters->machine, names, (struct hl_attachment){process, cpus->items[i]});
        if (descriptor < 0)
            return false;
        counts->rings.items[counts->rings.count++] =
            (struct hl_thread_ring){{descriptor}, HL_NO_INDEX};
    }
    return true;
}

static bool map_rings(struct hl_thread_counts *counts, size_t cpu_count)
{
    size_t allowed = BYTES_FOR_EACH_CPU / (size_t)sysconf(_SC_PAGESIZE) * cpu_count, pages = 1;
    while ((2 * pages + 1) * counts->rings.count <= allowed)
        pages *= 2;
    for (size_t i = 0; i < counts->rings.count; i++) {
        struct hl_ring *ring = &counts->rings.items[i].ring;
        struct epoll_event filled = {.events = EPOLLIN | EPOLLET};
        if (!hl_ring_map(ring, counts->counters->machine, pages) ||
            epoll_ctl(counts->descriptor, EPOLL_CTL_ADD, ring->descriptor, &filled) != 0)
            return false;
    }
    return true;
}

bool hl_thread_counts_open(struct hl_thread_counts *counts, struct hl_counters *counters,
                           pid_t process, struct hl_error *error)
{
    const struct hl_cpu_list *cpus = hl_machine_online_cpus(counters->machine);
    *counts = (struct hl_thread_counts){
        .descriptor = epoll_create1(EPOLL_CLOEXEC),
        .counters = counters,
        /* One event that is not inherited keeps the kernel from swapping the rest with a child's.
         */
        .anchor = open_dummy(counters->machine, (struct hl_perf_attr){0},
                             (struct hl_attachment){process, -1}),
        .by_tid = hl_map_make(1, sizeof(size_t)),
    };
    if (cpus->count == 0)
        return hl_fail(error, HL_ERROR_UNSUPPORTED, "sysfs lists no online CPUs");
    counts->spread =
        hl_arena_alloc(&counts->arena, counters->open.count + 1, sizeof(*counts->spread));
    return (counts->descriptor >= 0 && counts->anchor >= 0 && counts->spread &&
            thread_of(counts, process) && list_rings(counts, process, cpus) &&
            map_rings(counts, cpus->count)) ||
           hl_fail_errno(error, "cannot follow the command's threads");
}

static bool take_report(struct hl_thread_counts *counts, size_t counter, struct hl_cursor body)
{
    hl_cursor_u32(&body); /* the process */
    struct hl_counted_thread *thread = thread_of(counts, (pid_t)hl_cursor_u32(&body));
    if (!thread)
        return false;
    /* Added, since an ID may be used again. */
    thread->counts[counter].count += hl_cursor_u64(&body);
    thread->counts[counter].enabled += hl_cursor_u64(&body);
    thread->counts[counter].running += hl_cursor_u64(&body);
    thread->reports++;
    return true;
}

static bool take_birth(struct hl_thread_counts *counts, struct hl_cursor body)
{
    struct hl_naming naming = {0};
    hl_cursor_u64(&body); /* the two processes */
    naming.tid = (pid_t)hl_cursor_u32(&body);
    naming.parent = (pid_t)hl_cursor_u32(&body);
    naming.time = hl_cursor_u64(&body);
    return counts->reporting_events == 0 || hl_array_push(&counts->namings, naming);
}

static bool take_name(struct hl_thread_counts *counts, struct hl_cursor body, size_t size)
{
    struct hl_naming naming = {0};
    size_t length;
    hl_cursor_u32(&body); /* the process */
    naming.tid = (pid_t)hl_cursor_u32(&body);
    const char *name = hl_cursor_text(&body, size - 2 * sizeof(uint64_t), &length);
    naming.time = hl_cursor_u64(&body);
    uint32_t number = hl_names_add(&counts->names, name, length);
    if (number == HL_NO_NAME)
        return false;
    naming.name = hl_names_text(&counts->names, number);
    return hl_array_push(&counts->namings, naming);
}

static bool take_records(struct hl_thread_counts *counts, size_t counter)
{
    const struct hl_buffer *taken = &counts->taken;
    struct perf_event_header header;
    bool done = !taken->failed;
    for (size_t at = 0; done && at + sizeof(header) <= taken->size; at += header.size) {
        memcpy(&header, taken->data + at, sizeof(header));
        if (header.size < sizeof(header) || header.size > taken->size - at)
            break;
        size_t size = header.size - sizeof(header);
        struct hl_cursor body = hl_cursor_over(taken->data + at + sizeof(header), size, false);
        counts->lost_records |= header.type == PERF_RECORD_LOST;
        if (header.type == PERF_RECORD_READ && counter != HL_NO_INDEX)
            done = take_report(counts, counter, body);
        else if (header.type == PERF_RECORD_FORK)
            done = take_birth(counts, body);
        else if (header.type == PERF_RECORD_COMM)
            done = take_name(counts, body, size);
    }
    return done;
}

bool hl_thread_counts_drain(struct hl_thread_counts *counts, struct hl_error *error)
{
    struct epoll_event ready[16];
    while (epoll_wait(counts->descriptor, ready, HL_COUNT(ready), 0) == HL_COUNT(ready))
        continue;
    for (size_t i = 0; i < counts->rings.count; i++) {
        struct hl_thread_ring *next = &counts->rings.items[i];
        counts->taken.size = 0;
        hl_ring_look(&next->ring);
        hl_ring_take(&next->ring, &counts->taken);
        if (!take_records(counts, next->counter))
            return hl_fail_memory(error);
    }
    return true;
}

static int compare_namings(const void *left, const void *right)
{
    return HL_COMPARE(((const struct hl_naming *)left)->time,
                      ((const struct hl_naming *)right)->time);
}

static int compare_threads(const void *left, const void *right)
{
    return HL_COMPARE(((const struct hl_counted_thread *)left)->tid,
                      ((const struct hl_counted_thread *)right)->tid);
}

static bool name_threads(struct hl_thread_counts *counts)
{
    hl_array_sort(&counts->namings, compare_namings);
    for (size_t i = 0; i < counts->namings.count; i++) {
        const struct hl_naming *naming = &counts->namings.items[i];
        const size_t *parent = hl_map_find(&counts->by_tid, &(uint64_t){(uint32_t)naming->parent});
        const char *name = parent ? counts->threads.items[*parent].name : "unknown";
        struct hl_counted_thread *thread = thread_of(counts, naming->tid);
        if (!thread)
            return false;
        thread->name = naming->name ? naming->name : name;
    }
    for (size_t i = 0; i < counts->threads.count; i++) {
        struct hl_counted_thread *thread = &counts->threads.items[i];
        thread->label = hl_arena_format(&counts->arena, "%s-%d", thread->name, (int)thread->tid);
        if (!thread->label)
            return false;
    }
    return true;
}

static void subtract(struct hl_raw_count *rest, const struct hl_raw_count *part, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rest[i].count -= HL_MIN(rest[i].count, part[i].count);
        rest[i].enabled -= HL_MIN(rest[i].enabled, part[i].enabled);
        rest[i].running -= HL_MIN(rest[i].running, part[i].running);
    }
}

bool hl_thread_counts_finish(struct hl_thread_counts *counts, struct hl_warnings *warnings,
                             struct hl_error *error)
{
    const struct hl_raw_counts *totals = hl_counters_read(counts->counters, error);
    if (!totals || !hl_thread_counts_drain(counts, error))
        return false;
    if (!name_threads(counts))
        return hl_fail_memory(error);

    struct hl_counted_thread *threads = counts->threads.items;
    size_t kept = 1;
    const struct hl_counters *counters = counts->counters;
    memset(threads[0].counts, 0, counters->list.count * sizeof(*threads[0].counts));
    for (size_t i = 0; i < totals->count; i++) {
        struct hl_raw_count *sum = &threads[0].counts[counters->open.items[i].counter];
        sum->count += totals->items[i].count;
        sum->enabled += totals->items[i].enabled;
        sum->running += totals->items[i].running;
    }
    for (size_t i = 1; i < counts->threads.count; i++) {
        if (threads[i].reports == 0 || threads[i].reports % counts->reporting_events != 0)
            continue;
        subtract(threads[0].counts, threads[i].counts, counters->list.count);
        threads[kept++] = threads[i];
    }
    if (kept < counts->threads.count || counts->lost_records) {
        hl_warn(warnings, "the rows of " HL_OTHER_THREADS_SCOPE " hold %s, and the threads that %s",
                threads[0].label,
                counts->lost_records ? "ended too fast for the kernel to report each"
                                     : "had not ended: a thread's counts are known only then");
        threads[0].label = HL_OTHER_THREADS_SCOPE;
    }
    counts->threads.count = kept;
    hl_sort(threads + 1, kept - 1, sizeof(*threads), compare_threads);
    return true;
}

/* On each CPU an event is enabled for all of its thread's time, and runs for a part. */
void hl_thread_readings(const struct hl_thread_counts *counts, size_t thread,
                        struct hl_reading *readings)
{
    const struct hl_counters *counters = counts->counters;
    memset(counts->spread, 0, counters->open.count * sizeof(*counts->spread));
    for (size_t counter = 0; counter < counters->list.count; counter++) {
        size_t cpus = 0, last = 0;
        for (size_t i = 0; i < counters->open.count; i++) {
            if (counters->open.items[i].counter == counter) {
                cpus++;
                last = i;
            }
        }
        if (cpus == 0)
            continue;
        struct hl_raw_count sum = counts->threads.items[thread].counts[counter];
        sum.enabled /= cpus;
        if (hl_counter_unit(counters, counter, 0)->kind == HL_EVENT_SOFTWARE ||
            (double)sum.running >= ALL_THE_TIME * (double)sum.enabled)
            sum.enabled = sum.running;
        /* The other CPUs add nothing, but must not pass for a count where there is none. */
        for (size_t i = 0; i <= last; i++) {
            if (counters->open.items[i].counter == counter && (i == last || sum.running == 0))
                counts->spread[i] = sum;
        }
    }
    hl_counters_sum(counters, NULL, counts->spread, readings);
}

void hl_thread_counts_close(struct hl_thread_counts *counts)
{
    if (!counts->counters)
        return;
    for (size_t i = 0; i < counts->rings.count; i++) {
        hl_ring_unmap(&counts->rings.items[i].ring, counts->counters->machine);
        if (counts->rings.items[i].counter == HL_NO_INDEX)
            hl_machine_close_event(counts->counters->machine,
                                   counts->rings.items[i].ring.descriptor);
    }
    if (counts->anchor >= 0)
        hl_machine_close_event(counts->counters->machine, counts->anchor);
    if (counts->descriptor >= 0)
        close(counts->descriptor);
    hl_array_free(&counts->threads);
    hl_array_free(&counts->rings);
    hl_array_free(&counts->namings);
    hl_map_free(&counts->by_tid);
    hl_names_free(&counts->names);
    hl_buffer_free(&counts->taken);
    hl_arena_free(&counts->arena);
}
