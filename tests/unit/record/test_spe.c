/* Recording Arm SPE from a simulated driver. What the hardware wrote is what the file must hold. */
#include <unistd.h>

#include "perfdata/chunk.h"
#include "perfdata/recording.h"
#include "record/recorder.h"
#include "sample/data_source.h"
#include "support/fake_spe.h"
#include "support/test.h"

enum { PID = 4242, OTHER_PID = 5000, CODE = 0x400000, HEAP = 0x10000000, DRAM = 14 };
enum { MILLISECOND = 1000000, STEP = 25 * FAKE_SPE_NANOSECONDS_PER_TICK };

struct trial {
    struct fake_spe spe;
    struct hl_catalog *catalog;
    struct hl_sampling_request request;
    struct hl_recorder recorder;
    struct hl_error error;
    HL_ARRAY(struct hl_sample) written; /* each has its index in its address */
};

static void prepare(struct trial *trial, bool is_privileged)
{
    *trial = (struct trial){.request.command_pid = PID};
    fake_spe_init(&trial->spe, is_privileged);
}

static bool open_trial(struct trial *trial)
{
    trial->catalog = hl_catalog_open_file(NULL, &trial->error);
    trial->request.machine = trial->spe.fake->machine;
    trial->request.encoder =
        hl_encoder_open(trial->catalog, NULL, trial->request.machine, &trial->error);
    return hl_recorder_open(&trial->recorder, &trial->request,
                            &(struct hl_recorder_options){test_path("perf.data")}, &trial->error) &&
           hl_recorder_start(&trial->recorder, &trial->error) &&
           hl_destination_commit(&trial->recorder.destination, &trial->error);
}

static void start(struct trial *trial)
{
    assert_succeeds(open_trial(trial), trial->error);
    assert_int_equal(trial->recorder.choice.source, HL_SAMPLING_HARDWARE);
    fake_spe_exec(&trial->spe);
}

static void end_trial(struct trial *trial)
{
    hl_recorder_close(&trial->recorder);
    hl_encoder_close(trial->request.encoder);
    hl_catalog_close(trial->catalog);
    hl_array_free(&trial->written);
    fake_machine_free(trial->spe.fake);
}

static bool has_notice(const struct trial *trial, const char *part)
{
    for (size_t at = 0; at < hl_warnings_count(&trial->recorder.choice.notices); at++) {
        if (strstr(hl_warnings_at(&trial->recorder.choice.notices, at), part))
            return true;
    }
    return false;
}

static void switch_to(struct trial *trial, int cpu, uint32_t pid, uint32_t tid)
{
    trial->spe.fake->now += STEP;
    fake_spe_switch(&trial->spe, cpu, pid, tid);
}

static bool sample(struct trial *trial, int cpu)
{
    size_t number = trial->written.count;
    struct fake_spe_access access = {CODE + 4 * (number % 100), HEAP + 8 * number, number % 3 == 0,
                                     (uint16_t)(1 + number % 500), DRAM};
    trial->spe.fake->now += STEP;
    if (!fake_spe_sample(&trial->spe, cpu, access))
        return false;
    struct hl_sample expected = {access.ip,
                                 trial->spe.cpus[cpu].pid,
                                 trial->spe.cpus[cpu].tid,
                                 trial->spe.fake->now,
                                 access.address,
                                 .cpu = (uint32_t)cpu,
                                 .weight = access.latency,
                                 .data_src = access.is_store ? HL_OP_STORE : HL_OP_LOAD};
    assert_true(hl_array_push(&trial->written, expected));
    return true;
}

static void drain(struct trial *trial, uint64_t after)
{
    trial->spe.fake->now += after;
    assert_succeeds(hl_recorder_drain(&trial->recorder, &trial->error), trial->error);
}

static void check_sample(struct trial *trial, const struct hl_sample *stored)
{
    assert_in_range((stored->addr - HEAP) / 8, 0, trial->written.count - 1);
    struct hl_sample *expected = &trial->written.items[(stored->addr - HEAP) / 8];
    assert_int_equal(stored->ip, expected->ip);
    assert_int_equal(stored->pid, expected->pid);
    assert_int_equal(stored->tid, expected->tid);
    assert_int_equal(stored->cpu, expected->cpu);
    assert_int_equal(stored->weight, expected->weight);
    assert_int_equal(hl_source_get(stored->data_src, HL_SOURCE_OP), expected->data_src);
    assert_int_equal(hl_source_get(stored->data_src, HL_SOURCE_LEVEL_NUMBER),
                     expected->data_src == HL_OP_LOAD ? HL_LEVEL_NUMBER_RAM
                                                      : HL_LEVEL_NUMBER_NOT_AVAILABLE);
    assert_int_equal(stored->phys_addr,
                     trial->request.physical_addresses && trial->spe.is_privileged
                         ? stored->addr & 0xffffff
                         : 0);
    if (trial->spe.has_no_timestamps)
        assert_true(stored->time >= expected->time);
    else
        assert_int_equal(stored->time, expected->time);
    expected->ip = 0; /* so that a copy fails */
}

/* Also checks what perf relies on: no sample is older than those of two rounds before. */
static void finish_and_check(struct trial *trial)
{
    struct hl_error *error = &trial->error;
    assert_succeeds(hl_recorder_finish(&trial->recorder, error), *error);
    struct hl_recording *recording = hl_recording_open(test_path("perf.data"), error);
    assert_succeeds(recording && hl_recording_scan(recording, &(struct hl_scan_options){0}, error),
                    *error);
    assert_int_equal(hl_recording_samples(recording), trial->written.count);
    assert_int_equal(recording->totals.records[HL_RECORD_SWITCH], 0);
    uint64_t latest = 0, latest_by_last_round = 0, earliest_allowed = 0;
    struct hl_chunk chunk = {0};
    for (size_t number = 0; number < recording->chunks.count; number++) {
        assert_succeeds(hl_chunk_fetch(&chunk, recording, number, error), *error);
        struct hl_chunk_walk walk = hl_chunk_walk(&chunk);
        for (struct hl_record record; hl_chunk_next(&walk, &record);) {
            struct hl_sample stored;
            if (record.type == HL_RECORD_FINISHED_ROUND) {
                earliest_allowed = latest_by_last_round;
                latest_by_last_round = latest;
            } else if (record.type == HL_RECORD_SAMPLE) {
                assert_true(hl_sample_parse(&recording->events.items[0].layout, &record, &stored));
                check_sample(trial, &stored);
                assert_true(stored.time >= earliest_allowed);
                latest = HL_MAX(latest, stored.time);
            }
        }
    }
    hl_chunk_free(&chunk);
    hl_recording_close(recording);
}

static void run_threads(struct trial *trial, uint64_t seed)
{
    for (int step = 0; step < 20000; step++) {
        uint64_t random = test_random(&seed);
        int cpu = (int)(random % FAKE_SPE_CPUS);
        uint32_t pid = (const uint32_t[]){0, PID, PID, OTHER_PID}[random >> 8 & 3];
        if ((random >> 16) % (cpu == 0 ? 20 : 2000) == 0 || trial->spe.cpus[cpu].tid == 0)
            switch_to(trial, cpu, pid, pid ? pid + (uint32_t)(random >> 32 & 7) : 0);
        else
            assert_int_equal(sample(trial, cpu), cpu != FAKE_SPE_CPUS - 1);
        if (step % 100 == 0)
            drain(trial, MILLISECOND);
    }
}

TEST(an_ordinary_user_gets_every_sample_with_its_thread)
{
    struct trial trial;
    prepare(&trial, false);
    trial.request.physical_addresses = true;
    trial.spe.fake->most_mapping_bytes = (512 << 10) + (size_t)sysconf(_SC_PAGESIZE);
    start(&trial);
    run_threads(&trial, 1);
    finish_and_check(&trial);
    assert_true(has_notice(&trial, "physical addresses are left out"));
    assert_int_equal(hl_warnings_count(&trial.recorder.choice.notices), 1);
    end_trial(&trial);
}

TEST(whole_cpus_are_sampled_with_physical_addresses)
{
    struct trial trial;
    prepare(&trial, true);
    trial.request.command_pid = 0;
    trial.request.physical_addresses = true;
    for (int cpu = 0; cpu < FAKE_SPE_CPUS; cpu++)
        trial.spe.cpus[cpu] = (struct fake_spe_cpu){OTHER_PID, OTHER_PID + 9};
    start(&trial);
    run_threads(&trial, 2);
    finish_and_check(&trial);
    end_trial(&trial);
}

TEST(sampling_goes_on_after_truncation)
{
    struct trial trial;
    prepare(&trial, false);
    trial.request.ring_pages = 1;
    start(&trial);
    switch_to(&trial, 1, PID, PID);
    for (int round = 0; round < 40; round++) {
        for (int count = 0; count <= round; count++)
            assert_true(sample(&trial, 1));
        while (sample(&trial, 1))
            continue;
        for (int pass = 0; pass < 3; pass++)
            drain(&trial, STEP);
    }
    finish_and_check(&trial);
    assert_true(has_notice(&trial, "buffers were full 40 times"));
    assert_true(has_notice(&trial, "damaged or cut"));
    end_trial(&trial);
}

TEST(collisions_are_told_and_stop_nothing)
{
    struct trial trial;
    prepare(&trial, false);
    start(&trial);
    switch_to(&trial, 0, PID, PID);
    for (int pass = 0; pass < 4; pass++) {
        assert_true(sample(&trial, 0));
        trial.spe.cpus[0].has_collided = pass % 2;
        switch_to(&trial, 0, 0, 0);
        drain(&trial, MILLISECOND);
        switch_to(&trial, 0, PID, PID);
    }
    finish_and_check(&trial);
    assert_true(has_notice(&trial, "dropped samples in 2 stretches"));
    end_trial(&trial);
}

TEST(a_thread_that_keeps_its_cpu_is_flushed_ten_times_a_second)
{
    struct trial trial;
    prepare(&trial, false);
    start(&trial);
    switch_to(&trial, 0, PID, PID);
    for (uint64_t pass = 1; pass <= 100; pass++) {
        assert_true(sample(&trial, 0));
        drain(&trial, 10 * MILLISECOND);
        assert_true(trial.recorder.transcript.totals.samples + 10 >= pass);
    }
    assert_in_range(trial.spe.disablings, 9, 10);
    finish_and_check(&trial);
    end_trial(&trial);
}

TEST(sampling_that_is_to_start_later_is_not_started_by_a_flush)
{
    struct trial trial;
    prepare(&trial, false);
    trial.request.starts_later = true;
    start(&trial);
    switch_to(&trial, 0, PID, PID);
    for (int pass = 0; pass < 3; pass++) {
        drain(&trial, 200 * MILLISECOND);
        assert_false(sample(&trial, 0));
    }
    hl_streams_set_sampling(&trial.recorder.streams, true);
    assert_true(sample(&trial, 0));
    finish_and_check(&trial);
    end_trial(&trial);
}

TEST(samples_without_timestamps_are_kept_and_said_to_be_so)
{
    struct trial trial;
    prepare(&trial, false);
    trial.spe.has_no_timestamps = true;
    start(&trial);
    for (uint32_t pid = PID; pid < PID + 3; pid++) {
        switch_to(&trial, 0, pid, pid);
        assert_true(sample(&trial, 0));
        switch_to(&trial, 0, 0, 0);
    }
    finish_and_check(&trial);
    assert_true(has_notice(&trial, "3 Arm SPE samples had no usable timestamp"));
    end_trial(&trial);
}

TEST(another_source_is_taken_while_spe_is_in_use)
{
    struct trial trial;
    prepare(&trial, false);
    trial.spe.is_in_use = true;
    assert_succeeds(open_trial(&trial), trial.error);
    assert_int_not_equal(trial.recorder.choice.source, HL_SAMPLING_HARDWARE);
    assert_true(has_notice(&trial, "cannot sample arm_spe_0/"));
    end_trial(&trial);
}

RUN_TESTS(cmocka_unit_test(an_ordinary_user_gets_every_sample_with_its_thread),
          cmocka_unit_test(whole_cpus_are_sampled_with_physical_addresses),
          cmocka_unit_test(sampling_goes_on_after_truncation),
          cmocka_unit_test(collisions_are_told_and_stop_nothing),
          cmocka_unit_test(a_thread_that_keeps_its_cpu_is_flushed_ten_times_a_second),
          cmocka_unit_test(sampling_that_is_to_start_later_is_not_started_by_a_flush),
          cmocka_unit_test(samples_without_timestamps_are_kept_and_said_to_be_so),
          cmocka_unit_test(another_source_is_taken_while_spe_is_in_use))
