/*
 * Runs a program under the allocation tracker, with no sampling: the program prints the samples,
 * as lines of "LABEL PID TIME ADDRESS". They go through the stored format, and come out as JSON
 * lines that say what held each address.
 */
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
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
    uint64_t *numbers[] = {&probe.pid, &probe.time, &probe.address};
    for (size_t index = 0; index < HL_COUNT(numbers); index++)
        require(hl_span_split(&line, ' ', &word) && hl_parse_unsigned(word, 0, numbers[index]),
                "a line is not a probe");
    return probe;
}

/* The probes are fed only once all are in: then the result does not depend on timing. */
static void read_probes(int descriptor, struct probes *probes)
{
    FILE *input = fdopen(descriptor, "r");
    for (char line[256]; fgets(line, sizeof(line), input);)
        require(hl_array_push(probes, parse_probe(hl_span_trim(hl_span_of(line)))), "no memory");
    fclose(input);
}

static int run(char **command, char *const *environment, struct probes *probes)
{
    int ends[2];
    posix_spawn_file_actions_t actions;
    pid_t child;
    require(pipe(ends) == 0, "no pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    require(posix_spawnp(&child, command[0], &actions, NULL, command, environment) == 0,
            "cannot run the program");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    read_probes(ends[0], probes);
    int status;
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

static void print(const struct hl_heap *heap, const struct probe *probe)
{
    const struct hl_heap_object *object =
        hl_heap_find(heap, (uint32_t)probe->pid, probe->address, probe->time);
    printf("{\"label\": \"%s\", \"address\": %" PRIu64, probe->label, probe->address);
    if (object) {
        const struct hl_site *site = &heap->sites.items[object->site];
        printf(", \"kind\": %d, \"offset\": %" PRIu64 ", \"size\": %" PRIu64 ", \"count\": %" PRIu64
               ", \"bytes\": %" PRIu64 ", \"frames\": [",
               site->kind, probe->address - object->start, object->size, site->count, site->bytes);
        for (uint32_t frame = 0; frame < site->frame_count; frame++)
            printf("%s%" PRIu64, frame ? ", " : "", site->frames[frame]);
        putchar(']');
    }
    puts("}");
}

int main(int argc, char **argv)
{
    require(argc > 1, "usage: track-heap PROGRAM...");
    struct hl_error error;
    struct hl_heap_tracking *tracking = hl_heap_tracking_start(&error);
    require(tracking, error.message);

    struct probes probes = {0};
    int status = run(argv + 1, hl_heap_tracking_environment(tracking), &probes);
    for (struct probe *probe = probes.items; probe < probes.items + probes.count; probe++)
        hl_heap_tracking_sample(tracking, (uint32_t)probe->pid, probe->time, probe->address);
    struct hl_packer stored = {0};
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
