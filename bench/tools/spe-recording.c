/*
 * Writes Arm SPE packets as perf stores them, from a Neoverse V2. A ragged trace has small buffers,
 * padding of any length, and switch records in place of Context packets.
 */
#include <stdio.h>

#include "base/map.h"
#include "perfdata/writer.h"

enum {
    SPE_TYPE = 11,
    PID = 1000,
    CPUS = 16,
    CODE_PLACES = 20000,
    SHARING_PLACES = 400,
    RECORD_SIZE = 64
};
enum { RECORDS_PER_BUFFER = 4096, TICKS_PER_RECORD = 100, NANOSECONDS_PER_TICK = 10 };
enum { RECORDS_PER_SMALL_BUFFER = 256, RECORDS_PER_TURN = 64 };

#define MIDR UINT64_C(0x410fd4f0)
#define CODE UINT64_C(0x400000)
#define HEAP UINT64_C(0xffff00000000)
#define NON_SECURE (UINT64_C(1) << 63)
#define FIELDS \
    (HL_SAMPLE_IDENTIFIER | HL_SAMPLE_IP | HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_CPU)

static void put_words(struct hl_packer *out, const uint64_t *words, size_t count)
{
    hl_put_bytes(out, words, count * sizeof(*words));
}

static void put_header(struct hl_packer *out)
{
    size_t start = hl_record_begin(out, HL_RECORD_TIME_CONV, 0);
    put_words(out, (uint64_t[]){20, NANOSECONDS_PER_TICK << 20, 0}, 3);
    hl_record_end(out, start);
    start = hl_record_begin(out, HL_RECORD_AUXTRACE_INFO, 0);
    put_words(out, (uint64_t[]){HL_AUX_ARM_SPE, 2, 4, SPE_TYPE, CPUS}, 5);
    for (uint64_t cpu = 0; cpu < CPUS; cpu++)
        put_words(out, (uint64_t[]){0x1010101010101010, cpu, 4, MIDR, SPE_TYPE, 1024, 0}, 7);
    hl_record_end(out, start);
}

static void put_process(struct hl_packer *out, const struct hl_sample_layout *layout)
{
    struct hl_record_origin origin = {layout, {PID, PID, .time = 1, .id = 1}};
    for (uint32_t thread = 0; thread < CPUS; thread++)
        hl_comm_encode(out, &(struct hl_comm_record){PID, PID + thread, .name = "server"}, &origin);
    struct hl_mmap_record code = {
        HL_MODE_USER,         PID, PID, CODE, 1 << 20, .protection = HL_PROTECTION_EXECUTE,
        .path = "/opt/server"};
    struct hl_mmap_record heap = {HL_MODE_USER, PID, PID, HEAP, 1 << 30, .path = "//anon"};
    hl_mmap_encode(out, HL_RECORD_MMAP2, &code, &origin);
    hl_mmap_encode(out, HL_RECORD_MMAP2, &heap, &origin);
}

static void put_packet(struct hl_packer *out, uint8_t header, uint64_t payload)
{
    hl_put_u8(out, header);
    for (unsigned byte = 0; byte < 1U << (header >> 4 & 3); byte++)
        hl_put_u8(out, (uint8_t)(payload >> 8 * byte));
}

/*
 * A quarter are stores. An instruction mostly finds its data at the same level, and all but a few
 * keep to their thread's own memory.
 */
static void put_record(struct hl_packer *out, uint32_t cpu, uint64_t ticks, bool is_ragged)
{
    static const uint8_t sources[] = {0, 0, 0, 8, 8, 9, 11, 14};
    uint64_t random = hl_hash_mix(hl_hash_mix(1, ticks), 0), place = random % CODE_PLACES;
    uint8_t source = sources[(random >> 16 & 7 ? place / 4 : random >> 19) % HL_COUNT(sources)];
    uint64_t own = HEAP + ((uint64_t)(1 + cpu) << 25);
    uint64_t address = place < SHARING_PLACES
                           ? HEAP + place / 4 * 128 + 8 * (uint64_t)cpu
                           : own + (source == 14 ? random >> 42 : random >> 50) * 8;
    bool is_store = place % 4 == 0;
    size_t start = out->bytes.size;
    put_packet(out, 0xb0, (CODE + 4 * place) | NON_SECURE);
    if (is_ragged)
        hl_put_zeros(out, random >> 28 & 7);
    else
        put_packet(out, 0x65, PID + cpu);
    put_packet(out, 0x49, is_store);
    put_packet(out, 0x52, source ? 0x1e : 0x16);
    put_packet(out, 0x99, 4);
    put_packet(out, 0x98, 8 + source * (random >> 22 & 31));
    put_packet(out, 0xb2, address);
    put_packet(out, 0x9a, 1);
    put_packet(out, 0xb3, (address - HEAP) | NON_SECURE);
    if (!is_store)
        put_packet(out, 0x43, source);
    hl_put_zeros(out, start + RECORD_SIZE - 1 - sizeof(ticks) - out->bytes.size);
    put_packet(out, 0x71, ticks);
}

static uint64_t ticks_of(uint32_t cpu, uint64_t number)
{
    return 1000000 + number * TICKS_PER_RECORD + cpu;
}

/* The CPU's thread comes back from a short sleep. */
static void put_switches(struct hl_packer *out, const struct hl_sample_layout *layout, uint32_t cpu,
                         uint64_t ticks)
{
    const uint32_t pids[] = {PID, 0}, tids[] = {PID + cpu, 0};
    for (unsigned from = 0; from < 2; from++) {
        uint64_t time = (ticks - 2 + from) * NANOSECONDS_PER_TICK;
        size_t start = hl_record_begin(out, HL_RECORD_SWITCH_CPU_WIDE, HL_MISC_SWITCH_OUT);
        hl_put_u32(out, pids[!from]);
        hl_put_u32(out, tids[!from]);
        hl_sample_id_encode(out, layout,
                            &(struct hl_sample_id){pids[from], tids[from], time, 1, .cpu = cpu});
        hl_record_end(out, start);
    }
}

static void put_buffer(struct hl_packer *out, const struct hl_sample_layout *layout, uint32_t cpu,
                       uint64_t first, uint64_t count, bool is_ragged)
{
    for (uint64_t at = 0; is_ragged && at < count; at += RECORDS_PER_TURN)
        put_switches(out, layout, cpu, ticks_of(cpu, first + at));
    size_t start = hl_record_begin(out, HL_RECORD_AUXTRACE, 0);
    put_words(out, (uint64_t[]){count * RECORD_SIZE, first * RECORD_SIZE, 0}, 3);
    hl_put_bytes(out, (uint32_t[]){cpu, PID, cpu, 0}, 4 * sizeof(uint32_t));
    hl_record_end(out, start);
    for (uint64_t number = first; number < first + count; number++)
        put_record(out, cpu, ticks_of(cpu, number), is_ragged);
}

static bool write_trace(struct hl_writer *writer, const struct hl_sample_layout *layout,
                        uint64_t per_cpu, bool is_ragged, struct hl_error *error)
{
    uint64_t per_buffer = is_ragged ? RECORDS_PER_SMALL_BUFFER : RECORDS_PER_BUFFER;
    struct hl_packer *out = hl_writer_records(writer);
    put_header(out);
    put_process(out, layout);
    for (uint64_t first = 0; first < per_cpu; first += per_buffer) {
        for (uint32_t cpu = 0; cpu < CPUS; cpu++)
            put_buffer(out, layout, cpu, first, HL_MIN(per_cpu - first, per_buffer), is_ragged);
        if (!hl_writer_end_round(writer, error))
            return false;
    }
    return hl_writer_finish(writer, error);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: spe-recording FILE RECORDS [ragged]\n");
        return 2;
    }
    struct hl_error error;
    struct hl_features features = {
        .architecture = "aarch64", .cpus_available = CPUS, .cpus_online = CPUS};
    struct hl_perf_attr attr = {
        .type = SPE_TYPE, .sample_period = 4096, .sample_type = FIELDS, .sample_id_all = 1};
    struct hl_recorded_events events = {0};
    struct hl_writer *writer = NULL;
    if (hl_events_add(&events, &attr, "arm_spe_0//", false, &error) &&
        hl_events_add_id(&events, 0, 1, &error))
        writer =
            hl_writer_open(argv[1], &(struct hl_writer_options){0}, &features, &events, &error);
    bool done = writer && write_trace(writer, &events.items[0].layout,
                                      strtoull(argv[2], NULL, 10) / CPUS, argc > 3, &error);
    if (!done)
        fprintf(stderr, "spe-recording: %s\n", error.message);
    hl_writer_free(writer);
    hl_events_free(&events);
    return done ? 0 : 1;
}
