/*
 * Writes a large recording of loads and stores, the same for the same arguments, shaped as
 * `perf mem record` shapes one on a two-socket Intel server.
 *
 * usage: make-profile OUTPUT SAMPLES BINARY...
 */
#include <stdio.h>

#include "base/text.h"
#include "perfdata/writer.h"
#include "workload.h"

enum { LOADS, STORES, SAMPLES_PER_RING = 2000, INTERVAL = 250000, FIRST_ID = 500, PAGE = 4096 };

#define START_TIME UINT64_C(86400000000000)

struct profile {
    struct workload workload;
    struct hl_features features;
    struct hl_recorded_events events;
    struct hl_writer *writer;
};

static bool describe_machine(struct hl_features *features)
{
    *features = (struct hl_features){
        .hostname = "server",
        .os_release = "6.12.0",
        .architecture = "x86_64",
        .cpuid = "GenuineIntel,6,106,6",
        .cpus_available = CPUS,
        .cpus_online = CPUS,
        .line_size = LINE_SIZE,
    };
    if (!hl_features_reserve_cpus(features, CPUS))
        return false;
    for (int32_t cpu = 0; cpu < CPUS; cpu++)
        features->cpus.items[cpu] =
            (struct hl_recorded_cpu){cpu % (CPUS / 2), 0, cpu / (CPUS / 2), cpu / (CPUS / 2)};
    return hl_array_push(&features->nodes, (struct hl_recorded_node){0, 1 << 26, 1 << 25, "0-7"}) &&
           hl_array_push(&features->nodes, (struct hl_recorded_node){1, 1 << 26, 1 << 25, "8-15"});
}

static uint64_t id_of(unsigned event, unsigned cpu)
{
    return FIRST_ID + event * CPUS + cpu;
}

static bool add_event(struct profile *profile, unsigned event, struct hl_error *error)
{
    const struct hl_perf_attr attr = {
        .type = HL_TYPE_RAW,
        .config = event == LOADS ? 0x1cd : 0x82d0,
        .config1 = event == LOADS ? 3 : 0,
        .sample_period = 4000,
        .sample_type = HL_SAMPLE_IDENTIFIER | HL_SAMPLE_IP | HL_SAMPLE_TID | HL_SAMPLE_TIME |
                       HL_SAMPLE_ADDR | HL_SAMPLE_CPU | HL_SAMPLE_PERIOD | HL_SAMPLE_WEIGHT_STRUCT |
                       HL_SAMPLE_DATA_SRC,
        .freq = 1,
        .sample_id_all = 1,
        .mmap = 1,
        .mmap2 = 1,
        .mmap_data = 1,
        .comm = 1,
        .task = 1,
        .precise_ip = 3,
    };
    const char *name = event == LOADS ? "cpu/mem-loads,ldlat=3/P" : "cpu/mem-stores/P";
    bool added = hl_events_add(&profile->events, &attr, name, false, error);
    for (unsigned cpu = 0; added && cpu < CPUS; cpu++)
        added = hl_events_add_id(&profile->events, event, id_of(event, cpu), error);
    return added;
}

static void write_process(struct profile *profile, unsigned process)
{
    static const char *const names[PROCESSES] = {"frontend", "database", "cache", "indexer"};
    const struct workload *workload = &profile->workload;
    struct hl_packer *out = hl_writer_records(profile->writer);
    uint32_t pid = pid_of(process);
    const struct hl_record_origin origin = {&profile->events.items[LOADS].layout,
                                            {pid, pid, 0, id_of(LOADS, 0), 0, 0}};
    struct hl_mmap_record mmap = {HL_MODE_USER, pid, pid, .flags = HL_MAPPING_PRIVATE};

    for (size_t i = 0; i < workload->segments.count; i++) {
        const struct segment *segment = &workload->segments.items[i];
        uint64_t slack = segment->address % PAGE;
        mmap.start = binary_base(process, segment->binary) + segment->address - slack;
        mmap.length = (segment->size + slack + PAGE - 1) / PAGE * PAGE;
        mmap.file_offset = segment->file_offset - slack;
        mmap.major = 8;
        mmap.inode = 1000 + segment->binary;
        mmap.protection = segment->protection;
        mmap.path = workload->paths[segment->binary];
        hl_mmap_encode(out, HL_RECORD_MMAP2, &mmap, &origin);
    }
    mmap = (struct hl_mmap_record){HL_MODE_USER,
                                   pid,
                                   pid,
                                   heap_base(process),
                                   (uint64_t)HEAP_LINES * LINE_SIZE,
                                   .protection = HL_PROTECTION_READ | HL_PROTECTION_WRITE,
                                   .flags = HL_MAPPING_PRIVATE,
                                   .path = "[heap]"};
    hl_mmap_encode(out, HL_RECORD_MMAP2, &mmap, &origin);
    for (unsigned thread = 0; thread < THREADS_PER_PROCESS; thread++) {
        hl_comm_encode(out, &(struct hl_comm_record){pid, pid + thread, false, names[process]},
                       &origin);
        mmap.start = stack_base(process, thread);
        mmap.length = STACK_SIZE;
        mmap.path = thread == 0 ? "[stack]" : "//anon";
        hl_mmap_encode(out, HL_RECORD_MMAP2, &mmap, &origin);
    }
}

/* A recorder empties one CPU's ring after another, so time runs forwards only within each. */
static bool write_samples(struct profile *profile, uint64_t count, struct hl_error *error)
{
    for (uint64_t i = 0; i < count; i++) {
        uint64_t ring = i / SAMPLES_PER_RING;
        unsigned cpu = (unsigned)(ring % CPUS);
        struct hl_sample sample;
        unsigned event = workload_sample(&profile->workload, cpu, &sample) ? STORES : LOADS;
        sample.id = id_of(event, cpu);
        sample.time =
            START_TIME + (ring / CPUS * SAMPLES_PER_RING + i % SAMPLES_PER_RING) * INTERVAL + cpu;
        hl_sample_encode(hl_writer_records(profile->writer), &profile->events.items[event].layout,
                         &sample);
        bool ends_round = (i + 1) % ((uint64_t)CPUS * SAMPLES_PER_RING) == 0;
        if (ends_round ? !hl_writer_end_round(profile->writer, error)
                       : !hl_writer_drain(profile->writer, error))
            return false;
    }
    return hl_writer_finish(profile->writer, error);
}

static bool write_profile(struct profile *profile, const char *path, uint64_t samples,
                          struct hl_error *error)
{
    if (!describe_machine(&profile->features))
        return hl_fail_memory(error);
    if (!workload_load(&profile->workload, error) || !add_event(profile, LOADS, error) ||
        !add_event(profile, STORES, error))
        return false;
    profile->writer = hl_writer_open(path, &(struct hl_writer_options){HL_LAYOUT_FILE},
                                     &profile->features, &profile->events, error);
    if (!profile->writer)
        return false;
    for (unsigned process = 0; process < PROCESSES; process++)
        write_process(profile, process);
    bool written = write_samples(profile, samples, error);
    hl_writer_free(profile->writer);
    return written;
}

int main(int argc, char **argv)
{
    uint64_t samples;
    if (argc < 4 || argc - 3 > MOST_BINARIES ||
        !hl_parse_unsigned(hl_span_of(argv[2]), 10, &samples)) {
        fputs("usage: make-profile OUTPUT SAMPLES BINARY...\n", stderr);
        return 2;
    }
    struct profile profile = {0};
    for (int i = 3; i < argc; i++)
        profile.workload.paths[profile.workload.binary_count++] = argv[i];

    struct hl_error error;
    bool written = write_profile(&profile, argv[1], samples, &error);
    if (!written)
        fprintf(stderr, "make-profile: %s\n", error.message);
    workload_free(&profile.workload);
    hl_events_free(&profile.events);
    hl_features_free(&profile.features);
    return written ? 0 : 1;
}
