/* Writes a recording of IBS op samples from a Zen 4. Usage: ibs-recording FILE SAMPLES */
#include <stdio.h>

#include "base/map.h"
#include "perfdata/writer.h"
#include "sample/ibs_access.h"

enum { IBS_OP_TYPE = 11, CPU_COUNT = 16, CODE_PLACES = 20000, SAMPLES_PER_ROUND = 4096 };

#define CAPABILITY_WORD 0xbffU
#define FIELDS                                                                        \
    (HL_SAMPLE_IP | HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_ADDR | HL_SAMPLE_CPU | \
     HL_SAMPLE_PERIOD | HL_SAMPLE_RAW | HL_SAMPLE_WEIGHT_STRUCT | HL_SAMPLE_DATA_SRC)

static bool describe(struct hl_features *features, struct hl_recorded_events *events,
                     struct hl_error *error)
{
    *features = (struct hl_features){
        .architecture = "x86_64",
        .cpuid = "AuthenticAMD,25,17,1",
        .cpus_available = CPU_COUNT,
        .cpus_online = CPU_COUNT,
    };
    struct hl_recorded_pmu *pmu = hl_features_add_pmu(features, "ibs_op");
    if (!pmu || !hl_features_add_setting(features, &pmu->capabilities, "zen4_ibs_extensions", "1"))
        return hl_fail_memory(error);
    pmu->has_type = true;
    pmu->type = IBS_OP_TYPE;
    struct hl_perf_attr attr = {
        .type = IBS_OP_TYPE, .sample_period = 100000, .sample_type = FIELDS};
    return hl_events_add(events, &attr, "ibs_op//", false, error) != NULL;
}

/* A third each: no access, a load from L1, and a load from somewhere further. */
static struct hl_ibs_sample make_registers(uint64_t random)
{
    uint64_t latency = random >> 20 & 0x3ff;
    const uint64_t data3[] = {0, 0x01060001, 0x15160081 | latency << 32};
    uint64_t address = 0x7f0000000000 + (random >> 34);
    return (struct hl_ibs_sample){
        .unit = HL_IBS_OP,
        .capability_word = CAPABILITY_WORD,
        .registers = {0x6186a | (random & 0x3ff) << 32, 0x400000 + random % CODE_PLACES * 8,
                      latency << 16 | (random >> 10 & 0xff), 1 + (random >> 30) % 3,
                      data3[(random >> 8) % 3], address, address & 0xfffffffff},
    };
}

static void add_sample(struct hl_packer *out, const struct hl_sample_layout *layout,
                       uint64_t number)
{
    uint64_t random = hl_hash_mix(hl_hash_mix(1, number), 0);
    struct hl_ibs_sample ibs = make_registers(random);
    struct hl_ibs_access access = hl_ibs_access(&(struct hl_ibs_cpu){0}, &ibs);

    uint8_t raw[sizeof(uint32_t) + HL_IBS_FETCH_CONTROL * sizeof(uint64_t)];
    hl_store_u32(raw, CAPABILITY_WORD, false);
    memcpy(raw + sizeof(uint32_t), ibs.registers, sizeof(raw) - sizeof(uint32_t));
    uint32_t process = 1000 + (uint32_t)(random >> 60) % 4;
    struct hl_sample sample = {
        .misc = HL_MODE_USER | HL_MISC_EXACT_IP,
        .ip = access.ip,
        .pid = process,
        .tid = process,
        .time = UINT64_C(100000000000000) + number * 1000,
        .cpu = (uint32_t)(number % CPU_COUNT),
        .period = 100000,
        .addr = access.address,
        .weight = access.latency,
        .weight2 = access.tag_to_retire,
        .data_src = access.data_source,
        .raw = {raw, sizeof(raw)},
    };
    hl_sample_encode(out, layout, &sample);
}

static bool write_samples(struct hl_writer *writer, const struct hl_sample_layout *layout,
                          uint64_t count, struct hl_error *error)
{
    for (uint64_t number = 1; number <= count; number++) {
        add_sample(hl_writer_records(writer), layout, number);
        if (number % SAMPLES_PER_ROUND == 0 && !hl_writer_end_round(writer, error))
            return false;
    }
    return hl_writer_finish(writer, error);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: ibs-recording FILE SAMPLES\n");
        return 2;
    }
    struct hl_error error;
    struct hl_features features;
    struct hl_recorded_events events = {0};
    struct hl_writer *writer = NULL;
    if (describe(&features, &events, &error))
        writer =
            hl_writer_open(argv[1], &(struct hl_writer_options){0}, &features, &events, &error);
    bool done = writer &&
                write_samples(writer, &events.items[0].layout, strtoull(argv[2], NULL, 10), &error);
    if (!done)
        fprintf(stderr, "ibs-recording: %s\n", error.message);
    hl_writer_free(writer);
    hl_events_free(&events);
    hl_features_free(&features);
    return done ? 0 : 1;
}
