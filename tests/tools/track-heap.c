/*
 * Runs a program under the allocation tracker, with no sampling: the program prints the samples,
 * as lines of "LABEL PID ADDRESS", and waits for a byte in answer to each. They go through the
 * stored format, and come out as JSON lines that say what held each address.
 */
#include <inttypes.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "process/heap_records.h"
#include "record/heap/tracking.h"

struct probe {
    char label[64];
    uint64_t pid;
    uint64_t time;
    uint64_t address;
};

struct probes HL_ARRAY_OF(struct probe);

static void require(bool condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "track-heap: %s\n", message);
        exit(1);
    }
}

static struct probe parse_probe(struct hl_span line)
{
    struct probe probe;
    struct hl_span word;
    require(hl_span_split(&line, ' ', &word), "no label");
    snprintf(probe.label, sizeof(probe.label), "%.*s", HL_SPAN_ARGUMENTS(word));
    uint64_t *numbers[] = {&probe.pid, &probe.address};
    for (size_t index = 0; index < HL_COUNT(numbers); index++)
        require(hl_span_split(&line, ' ', &word) && hl_parse_unsigned(word, 0, numbers[index]),
                "a line is not a probe");
    return probe;
}

/* The program stands still until the answer, so the result does not depend on timing. */
static bool take_probe(struct hl_heap_tracking *tracking, int channel, struct probes *probes)
{
    char line[256] = "";
    if (recv(channel, line, sizeof(line) - 1, 0) <= 0)
        return false;
    struct probe probe = parse_probe(hl_span_trim(hl_span_of(line)));
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    probe.time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    hl_heap_tracking_sample(tracking, (uint32_t)probe.pid, probe.time, probe.address);
    require(hl_array_push(probes, probe), "no memory");
    return send(channel, "", 1, MSG_NOSIGNAL) == 1;
}

static pid_t start(char **command, char *const *environment, int channel)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, STDOUT_FILENO);
    require(posix_spawnp(&child, command[0], &actions, NULL, command,
                         environment ? environment : environ) == 0,
            "cannot run the program");
    posix_spawn_file_actions_destroy(&actions);
    close(channel);
    return child;
}

static int run(char **command, struct hl_heap_tracking *tracking, struct probes *probes,
               struct hl_packer *stored)
{
    int ends[2], status;
    require(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0, "no sockets");
    pid_t child = start(command, hl_heap_tracking_environment(tracking), ends[1]);
    struct pollfd channel = {ends[0], POLLIN};
    do
        hl_heap_tracking_drain(tracking, stored);
    while (ppoll(&channel, 1, &(struct timespec){0, hl_heap_tracking_patience(tracking)}, NULL) ==
               0 ||
           take_probe(tracking, ends[0], probes));
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void load(struct hl_heap *heap, const struct hl_buffer *stored)
{
    struct hl_error error;
    struct hl_record record;
    for (size_t at = 0; at < stored->size; at += record.size) {
        require(hl_record_at((const uint8_t *)stored->data + at, stored->size - at, false, &record),
                "a record is cut short");
        require(hl_heap_read_record(heap, &record, NULL, &error), error.message);
    }
    require(hl_heap_seal(heap, &error), error.message);
}

static void print_list(const char *key, const uint64_t *numbers, uint32_t count)
{
    printf(", \"%s\": [", key);
    for (uint32_t at = 0; at < count; at++)
        printf("%s%" PRIu64, at ? ", " : "", numbers[at]);
    putchar(']');
}

static void print(const struct hl_heap *heap, const struct probe *probe)
{
    const struct hl_heap_object *object =
        hl_heap_find(heap, (uint32_t)probe->pid, probe->address, probe->time);
    printf("{\"label\": \"%s\", \"address\": %" PRIu64, probe->label, probe->address);
    if (object) {
        const struct hl_site *site = &heap->sites.items[object->site];
        printf(", \"kind\": %d, \"offset\": %" PRIu64 ", \"size\": %" PRIu64 ", \"count\": %" PRIu64
               ", \"bytes\": %" PRIu64 ", \"freed\": %" PRIu64
               ", \"estimated\": %d, \"peak_estimated\": %d",
               site->kind, probe->address - object->start, object->size, site->count, site->bytes,
               site->freed, site->is_estimated, site->is_peak_estimated);
        print_list("frames", site->frames, site->frame_count);
        print_list("peaks", site->peaks, site->frame_count);
    }
    puts("}");
}

int main(int argc, char **argv)
{
    require(argc > 1, "usage: track-heap PROGRAM...");
    struct hl_error error;
    struct hl_heap_tracking *tracking = hl_heap_tracking_start(argv[1], &error);
    require(tracking, error.message);

    struct probes probes = {0};
    struct hl_packer stored = {0};
    int status = run(argv + 1, tracking, &probes, &stored);
    hl_heap_tracking_finish(tracking, &stored, NULL);
    hl_heap_tracking_free(tracking);

    struct hl_heap heap = {0};
    load(&heap, &stored.bytes);
    for (size_t index = 0; index < probes.count; index++)
        print(&heap, &probes.items[index]);
    hl_heap_free(&heap);
    hl_buffer_free(&stored.bytes);
    hl_array_free(&probes);
    return status;
}
