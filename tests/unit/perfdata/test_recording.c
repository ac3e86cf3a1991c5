#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "perfdata/chunk.h"
#include "perfdata/recording.h"
#include "perfdata/segment.h"
#include "perfdata/writer.h"
#include "support/test.h"

struct plan {
    struct hl_writer_options options;
    unsigned samples;
    size_t most_raw_bytes;
    bool decoys; /* fills raw data with what looks like a run of records */
};

struct outcome {
    bool opened, damaged;
    uint64_t samples; /* those that came in sequence, from the first */
    uint64_t others, chunk_hash;
};

static void describe_machine(struct hl_features *features)
{
    *features = (struct hl_features){.hostname = "host",
                                     .architecture = "x86_64",
                                     .cpus_available = 2,
                                     .memory_block_size = 1 << 27};
    struct hl_recorded_pmu *pmu = hl_features_add_pmu(features, "ibs_op");
    pmu->has_type = true;
    assert_true(hl_features_add_setting(features, &pmu->capabilities, "ldlat", "1"));
    assert_true(hl_features_add_setting(features, &features->properties, "source", "timer"));
    assert_true(hl_features_add_build_id(
        features, &(struct hl_recorded_build_id){.path = "/bin/a", .size = 8}));
    assert_true(hl_features_reserve_cpus(features, 2));
    features->cpus.items[1].socket = 1;
    assert_true(hl_array_push(&features->nodes, (struct hl_recorded_node){.cpus = "0-1"}));
    assert_true(hl_array_push(&features->memory, (struct hl_recorded_memory){.end = 1 << 30}));
    assert_true(hl_array_push(&features->caches, (struct hl_recorded_cache){.line_size = 64}));
}

static void add_records(struct hl_writer *writer, const struct plan *plan,
                        const struct hl_recorded_events *events)
{
    static uint8_t raw[60000];
    for (size_t offset = 4; plan->decoys && offset + 8 <= sizeof(raw); offset += 8) {
        hl_store_u32(raw + offset, HL_RECORD_FINISHED_ROUND, plan->options.swapped);
        hl_store_u16(raw + offset + 6, 8, plan->options.swapped);
    }
    struct hl_error error;
    uint64_t seed = 7;
    for (unsigned number = 0; number < plan->samples; number++) {
        const struct hl_sample_layout *layout = &events->items[number / 5 % 2].layout;
        struct hl_sample sample = {.id = 10 + number / 5 % 2, .ip = number};
        sample.raw = (struct hl_bytes){raw, test_random(&seed) % (plan->most_raw_bytes + 1)};
        assert_true(hl_sample_encode(hl_writer_records(writer), layout, &sample));
        if (number % 10 == 0) {
            struct hl_record_origin origin = {layout, {.id = sample.id}};
            struct hl_comm_record comm = {.name = "name"};
            assert_true(hl_comm_encode(hl_writer_records(writer), &comm, &origin));
            assert_succeeds(hl_writer_flush(writer, &error), error);
        }
    }
}

static void write_recording(const char *path, const struct plan *plan)
{
    struct hl_error error;
    struct hl_features features;
    struct hl_recorded_events events = {0};
    describe_machine(&features);
    for (uint32_t index = 0; index < 2; index++) {
        struct hl_perf_attr attr = {.sample_id_all = 1};
        attr.sample_type = HL_SAMPLE_IDENTIFIER | HL_SAMPLE_IP | (index ? HL_SAMPLE_RAW : 0);
        assert_succeeds(hl_events_add(&events, &attr, "event", plan->options.swapped, &error),
                        error);
        assert_succeeds(hl_events_add_id(&events, index, 10 + index, &error), error);
        events.items[index].leader = 0;
    }
    struct hl_writer *writer = hl_writer_open(path, &plan->options, &features, &events, &error);
    assert_succeeds(writer, error);
    add_records(writer, plan, &events);
    assert_succeeds(hl_writer_finish(writer, &error), error);
    hl_writer_free(writer);
    hl_events_free(&events);
    hl_features_free(&features);
}

static bool count_comm(void *context, const struct hl_record *record, struct hl_error *error)
{
    (void)error;
    struct hl_comm_record comm;
    *(uint64_t *)context += record->type == HL_RECORD_COMM && hl_comm_parse(record, &comm);
    return true;
}

static void read_samples(const struct hl_recording *recording, struct outcome *outcome)
{
    struct hl_error error;
    struct hl_chunk chunk = {0};
    for (size_t number = 0; number < recording->chunks.count; number++) {
        assert_succeeds(hl_chunk_fetch(&chunk, recording, number, &error), error);
        outcome->chunk_hash = hl_hash_mix(outcome->chunk_hash, chunk.position + chunk.size);
        struct hl_chunk_walk walk = hl_chunk_walk(&chunk);
        struct hl_record record;
        struct hl_sample sample;
        uint32_t samples = 0;
        for (; hl_chunk_next_sample(&walk, &record); samples++) {
            uint32_t event = hl_event_of_sample(&recording->events, &record);
            outcome->samples += event != HL_NO_EVENT &&
                                hl_sample_decode(&recording->events.items[event].layout, &record,
                                                 HL_SAMPLE_IP, &sample) &&
                                sample.ip == outcome->samples;
        }
        assert_int_equal(walk.left, 0);
        assert_int_equal(samples, recording->chunks.items[number].samples);
    }
    hl_chunk_free(&chunk);
}

static struct outcome read_recording(const char *path, unsigned workers)
{
    struct outcome outcome = {0};
    struct hl_error error;
    struct hl_scan_options options = {count_comm, &outcome.others, workers, NULL};
    struct hl_recording *recording = hl_recording_open(path, &error);
    outcome.opened = recording && hl_recording_scan(recording, &options, &error);
    if (outcome.opened) {
        outcome.damaged = recording->damaged;
        if (outcome.damaged)
            assert_contains(hl_warnings_at(&recording->warnings, 0), path);
        read_samples(recording, &outcome);
    } else {
        assert_true(error.kind == HL_ERROR_INPUT || error.kind == HL_ERROR_LIMIT);
        assert_contains(error.message, path);
    }
    hl_recording_close(recording);
    return outcome;
}

static const struct hl_writer_options variants[] = {
    {0},
    {.swapped = true},
    {.layout = HL_LAYOUT_PIPE},
    {.compression_level = 1},
    {.layout = HL_LAYOUT_PIPE, .swapped = true, .compression_level = 1, .compressed2 = true},
};

TEST(any_number_of_workers_finds_the_same_records_and_chunks)
{
    const struct plan plans[] = {
        {.samples = 200000, .most_raw_bytes = 100},
        {.samples = 1000, .most_raw_bytes = 60000, .options.swapped = true},
        {.samples = 1000, .most_raw_bytes = 60000, .decoys = true},
        {.samples = 1000, .most_raw_bytes = 60000, .options.compression_level = 1},
    };
    const char *path = test_path("large.data");
    for (const struct plan *plan = plans; plan < plans + HL_COUNT(plans); plan++) {
        write_recording(path, plan);
        struct outcome alone = read_recording(path, 1);
        for (unsigned workers = 2; workers <= 8; workers *= 4) {
            struct outcome shared = read_recording(path, workers);
            assert_false(shared.damaged);
            assert_int_equal(shared.samples, plan->samples);
            assert_int_equal(shared.others, plan->samples / 10);
            assert_int_equal(shared.chunk_hash, alone.chunk_hash);
        }
    }
}

TEST(the_guess_finds_the_next_record)
{
    const char *path = test_path("guess.data");
    write_recording(path, &(struct plan){.samples = 10000, .most_raw_bytes = 100});
    struct hl_error error;
    struct hl_data_source source = {.name = path};
    source.descriptor = hl_open_regular(path, &source.end, &error);
    struct hl_recording *recording = hl_recording_open(path, &error);
    assert_succeeds(hl_recording_scan(recording, &(struct hl_scan_options){0}, &error), error);

    struct hl_segment segment = {0};
    uint64_t boundary = recording->chunks.items[1].position;
    uint64_t guess = boundary - 7;
    assert_succeeds(hl_segment_guess(&segment, &source, false, &guess, &error), error);
    assert_int_equal(guess, boundary);
    hl_segment_free(&segment);
    hl_recording_close(recording);
    close(source.descriptor);
}

TEST(a_file_cut_at_any_offset_gives_its_earlier_samples_or_an_error)
{
    const char *path = test_path("cut.data");
    for (size_t variant = 0; variant < HL_COUNT(variants); variant++) {
        struct plan plan = {variants[variant], 30, 16, false};
        write_recording(path, &plan);
        int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        uint64_t later_samples = plan.samples;
        for (off_t size = lseek(descriptor, 0, SEEK_END) - 1; size >= 0; size--) {
            assert_int_equal(ftruncate(descriptor, size), 0);
            struct outcome outcome = read_recording(path, 1);
            /* A pipe has no stated length, so a cut between two records cannot be noticed. */
            assert_true(!outcome.opened || outcome.damaged ||
                        plan.options.layout == HL_LAYOUT_PIPE);
            assert_true(outcome.samples <= later_samples);
            assert_true(later_samples - outcome.samples <=
                        (plan.options.compression_level ? 10 : 1));
            later_samples = outcome.samples;
        }
        close(descriptor);
    }
}

TEST(corrupt_bytes_give_an_error_or_a_result_but_never_a_crash)
{
    const char *path = test_path("corrupt.data");
    uint64_t seed = 3;
    for (size_t variant = 0; variant < HL_COUNT(variants); variant++) {
        struct hl_buffer clean = {0};
        struct hl_error error;
        write_recording(path, &(struct plan){variants[variant], 30, 16, false});
        assert_succeeds(hl_read_file(path, 1 << 20, &clean, &error), error);
        int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        unsigned noticed = 0;
        for (int round = 0; round < 800; round++) {
            assert_int_equal(pwrite(descriptor, clean.data, clean.size, 0), clean.size);
            for (int hit = 0; hit < 1 + round % 4; hit++) {
                uint64_t noise = round % 3 == 0   ? UINT64_MAX
                                 : round % 3 == 1 ? 0
                                                  : test_random(&seed);
                off_t offset = (off_t)(test_random(&seed) % (clean.size - 8));
                assert_true(pwrite(descriptor, &noise, 1 + test_random(&seed) % 8, offset) > 0);
            }
            struct outcome outcome = read_recording(path, 1);
            noticed += !outcome.opened || outcome.damaged;
        }
        assert_true(noticed > 50);
        close(descriptor);
        hl_buffer_free(&clean);
    }
}

TEST(a_file_that_shrinks_after_the_scan_is_an_error)
{
    const char *path = test_path("shrinking.data");
    write_recording(path, &(struct plan){.samples = 100});
    struct hl_error error;
    struct hl_recording *recording = hl_recording_open(path, &error);
    assert_succeeds(hl_recording_scan(recording, &(struct hl_scan_options){0}, &error), error);
    assert_int_equal(truncate(path, 1000), 0);
    struct hl_chunk chunk = {0};
    assert_false(hl_chunk_fetch(&chunk, recording, 0, &error));
    assert_contains(error.message, "shrank");
    hl_chunk_free(&chunk);
    hl_recording_close(recording);
}

TEST(the_topology_comes_back)
{
    const char *path = test_path("topology.data");
    for (size_t variant = 0; variant < HL_COUNT(variants); variant++) {
        write_recording(path, &(struct plan){.options = variants[variant]});
        struct hl_error error;
        struct hl_recording *recording = hl_recording_open(path, &error);
        assert_succeeds(hl_recording_scan(recording, &(struct hl_scan_options){0}, &error), error);
        const struct hl_features *features = &recording->features;
        assert_int_equal(hl_features_cpu(features, 1).socket, 1);
        assert_int_equal(hl_features_cpu(features, 1).node, 0);
        assert_int_equal(hl_features_cpu(features, 2).node, HL_NOT_RECORDED);
        assert_int_equal(hl_features_node_of_address(features, (1 << 30) - 1), 0);
        assert_int_equal(hl_features_node_of_address(features, 1 << 30), HL_NOT_RECORDED);
        assert_int_equal(features->line_size, 64);
        assert_int_equal(features->elf_machine, 62);
        hl_recording_close(recording);
    }
}

RUN_TESTS(cmocka_unit_test(any_number_of_workers_finds_the_same_records_and_chunks),
          cmocka_unit_test(the_guess_finds_the_next_record),
          cmocka_unit_test(a_file_cut_at_any_offset_gives_its_earlier_samples_or_an_error),
          cmocka_unit_test(corrupt_bytes_give_an_error_or_a_result_but_never_a_crash),
          cmocka_unit_test(a_file_that_shrinks_after_the_scan_is_an_error),
          cmocka_unit_test(the_topology_comes_back))
