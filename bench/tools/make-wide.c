/*
 * Writes a recording of 10,000 threads and 100,000 mappings on 512 CPUs. The mappings are made all
 * through it, and the number of distinct lines does not depend on its length.
 *
 * usage: make-wide OUTPUT SAMPLES
 */
#include <stdio.h>

#include "base/text.h"
#include "perfdata/writer.h"
#include "sample/data_source.h"

enum {
    CPUS = 512,
    PROCESSES = 100,
    THREADS = 10000,
    MAPPINGS = 100000,
    FILES = 1000,
    FIRST_TID = 1000,
    ID = 1,
    SIZE = 1 << 16
};

static uint64_t start_of(uint64_t mapping)
{
    return UINT64_C(0x7f0000000000) + mapping / PROCESSES * 2 * SIZE;
}

static void write_mapping(struct hl_packer *out, const struct hl_sample_layout *layout,
                          uint32_t number, uint64_t time)
{
    char path[32];
    uint32_t pid = FIRST_TID + number % PROCESSES;
    snprintf(path, sizeof(path), "/data/part%u", number / PROCESSES % FILES);
    struct hl_mmap_record mmap = {HL_MODE_USER,
                                  pid,
                                  pid,
                                  start_of(number),
                                  SIZE,
                                  .protection = HL_PROTECTION_READ | HL_PROTECTION_EXECUTE,
                                  .flags = HL_MAPPING_PRIVATE,
                                  .path = path};
    hl_mmap_encode(out, HL_RECORD_MMAP2, &mmap,
                   &(struct hl_record_origin){layout, {pid, pid, time, ID}});
}

static void write_sample(struct hl_packer *out, const struct hl_sample_layout *layout,
                         uint64_t number, uint32_t mappings)
{
    uint64_t random = hl_hash_mix(hl_hash_mix(1, number), 2);
    uint32_t mapping = (uint32_t)(random % mappings), pid = FIRST_TID + mapping % PROCESSES;
    struct hl_sample sample = {
        .ip = start_of(mapping % PROCESSES) + (random >> 20) % 64 * 16,
        .pid = pid,
        .tid = pid + (uint32_t)(random >> 28) % (THREADS / PROCESSES) * PROCESSES,
        .time = 2 * number + 2,
        .addr = start_of(mapping) + (random >> 40) % 4 * 64,
        .cpu = (uint32_t)(random >> 44) % CPUS,
        .misc = HL_MODE_USER,
        .weight = 5 + (random >> 56),
        .data_src = HL_SOURCE(HL_SOURCE_OP, HL_OP_LOAD) |
                    HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, 1 + (random >> 54) % 3),
    };
    hl_sample_encode(out, layout, &sample);
}

static bool write_records(struct hl_writer *writer, const struct hl_sample_layout *layout,
                          uint64_t samples, struct hl_error *error)
{
    struct hl_packer *out = hl_writer_records(writer);
    for (uint32_t thread = 0; thread < THREADS; thread++)
        hl_comm_encode(out,
                       &(struct hl_comm_record){FIRST_TID + thread % PROCESSES, FIRST_TID + thread,
                                                .name = "worker"},
                       &(struct hl_record_origin){layout, {.id = ID}});
    uint32_t mappings = 0;
    for (uint64_t number = 0; number < samples; number++) {
        for (; mappings < PROCESSES || mappings * samples < (number + 1) * MAPPINGS; mappings++)
            write_mapping(out, layout, mappings, 2 * number + 1);
        write_sample(out, layout, number, mappings);
        if (!hl_writer_drain(writer, error))
            return false;
    }
    return hl_writer_finish(writer, error);
}

int main(int argc, char **argv)
{
    uint64_t samples;
    if (argc != 3 || !hl_parse_unsigned(hl_span_of(argv[2]), 10, &samples))
        return 2;
    static struct hl_features features = {
        .architecture = "x86_64", .cpus_available = CPUS, .cpus_online = CPUS};
    static struct hl_recorded_events events;
    const struct hl_perf_attr attr = {
        .type = HL_TYPE_RAW,
        .config = 0x1cd,
        .sample_period = 4000,
        .sample_id_all = 1,
        .sample_type = HL_SAMPLE_IP | HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_ADDR |
                       HL_SAMPLE_CPU | HL_SAMPLE_WEIGHT | HL_SAMPLE_DATA_SRC,
    };
    struct hl_error error;
    struct hl_writer *writer =
        hl_events_add(&events, &attr, "cpu/mem-loads/", false, &error) &&
                hl_events_add_id(&events, 0, ID, &error)
            ? hl_writer_open(argv[1], &(struct hl_writer_options){HL_LAYOUT_FILE}, &features,
                             &events, &error)
            : NULL;
    bool written = writer && write_records(writer, &events.items[0].layout, samples, &error);
    if (!written)
        fprintf(stderr, "make-wide: %s\n", error.message);
    hl_writer_free(writer);
    return !written;
}
