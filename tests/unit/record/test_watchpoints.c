/* Which lines are watched, in which threads and how often, under a fake kernel. */
#include <errno.h>

#include "perfdata/encode.h"
#include "record/watch/watchpoints.h"
#include "support/fake_machine.h"
#include "support/test.h"

enum { PID = 4242, CPUS = 2, MILLISECOND = 1000000, TICKS_PER_DRAIN = 10 };
#define LINE UINT64_C(0x7f0000001000)

struct trial {
    struct fake_machine *fake;
    struct hl_streams streams;
    struct hl_recorded_events events;
    struct hl_watchpoints *watchpoints;
    struct hl_warnings notices;
    size_t free_registers; /* of each thread */
    uint64_t round_time, armed_time;
};

static int limit_registers(struct fake_machine *fake, const struct fake_event *event)
{
    size_t taken = 0;
    for (size_t at = 0; at < fake->events.count; at++) {
        const struct fake_event *other = &fake->events.items[at];
        taken += other != event && other->open && other->attachment.pid == event->attachment.pid;
    }
    return taken < ((struct trial *)fake->context)->free_registers ? 0 : ENOSPC;
}

static void prepare(struct trial *trial, size_t free_registers)
{
    struct hl_error error;
    *trial = (struct trial){fake_machine_new(), .free_registers = free_registers,
                            .round_time = HL_WATCH_ROUND_NS};
    trial->fake->judge = limit_registers;
    trial->fake->context = trial;
    trial->streams.machine = trial->fake->machine;
    for (int cpu = 0; cpu < CPUS; cpu++)
        assert_true(hl_array_push(&trial->streams.rings, (struct hl_ring){900 + cpu, cpu}));
    const struct hl_perf_attr first = {.sample_type = HL_RECORD_ID_FIELDS, .sample_id_all = 1};
    assert_non_null(hl_events_add(&trial->events, &first, "first", false, &error));
    trial->watchpoints = hl_watchpoints_new(&trial->streams, &trial->events, NULL, 64, &error);
    assert_succeeds(trial->watchpoints, error);
}

static void end_trial(struct trial *trial)
{
    hl_watchpoints_free(trial->watchpoints);
    hl_events_free(&trial->events);
    hl_array_free(&trial->streams.rings);
    hl_warnings_free(&trial->notices);
    fake_machine_free(trial->fake);
}

/* The first thread is sampled on the line and CPU 0, and the second without an address. */
static void run(struct trial *trial, unsigned milliseconds, uint32_t second_tid,
                uint32_t second_cpu)
{
    for (unsigned tick = 1; tick <= milliseconds; tick++) {
        struct hl_sample sample = {.misc = HL_MODE_USER, .pid = PID, .tid = PID, .addr = LINE + 8};
        sample.time = trial->fake->now += MILLISECOND;
        hl_suspect_lines_note(&trial->watchpoints->suspects, &sample);
        sample.tid = second_tid;
        sample.cpu = second_cpu;
        sample.addr = 0;
        hl_suspect_lines_note(&trial->watchpoints->suspects, &sample);
        if (tick % TICKS_PER_DRAIN != 0 ||
            !hl_watchpoints_start_round(trial->watchpoints, &trial->notices))
            continue;
        trial->fake->now += trial->round_time;
        trial->armed_time += trial->round_time;
        hl_watchpoints_end_round(trial->watchpoints);
    }
}

/* A bit for each word of the line that was watched in a thread. */
static unsigned words_watched(const struct trial *trial, pid_t tid, int cpu)
{
    unsigned words = 0;
    for (size_t at = 0; at < trial->fake->events.count; at++) {
        const struct fake_event *event = &trial->fake->events.items[at];
        if (event->attachment.pid != tid)
            continue;
        assert_int_equal(event->attachment.cpu, cpu);
        assert_int_equal(event->output, 900 + cpu);
        assert_in_range(event->sample_limit, 1, 4);
        assert_in_range(event->attr.bp_addr, LINE, LINE + 56);
        words |= 1U << (event->attr.bp_addr - LINE) / 8;
    }
    return words;
}

TEST(every_word_is_watched_in_every_running_thread_with_any_number_of_registers)
{
    for (size_t registers = 1; registers <= 4; registers++) {
        struct trial trial;
        prepare(&trial, registers);
        run(&trial, 300, PID + 1, 1);
        assert_int_equal(words_watched(&trial, PID, 0), 0xff);
        assert_int_equal(words_watched(&trial, PID + 1, 1), 0xff);
        assert_int_equal(hl_warnings_count(&trial.notices), 0);
        end_trial(&trial);
    }
}

TEST(one_thread_and_one_cpu_are_left_alone)
{
    struct trial trial;
    prepare(&trial, 4);
    run(&trial, 200, PID, 1);
    run(&trial, 30, PID, 0);
    run(&trial, 200, PID + 1, 0);
    assert_int_equal(trial.fake->events.count, 0);
    end_trial(&trial);
}

TEST(a_line_is_watched_ever_more_rarely)
{
    struct trial trial;
    prepare(&trial, 4);
    run(&trial, 1000, PID + 1, 1);
    size_t in_first_second = trial.fake->events.count;
    run(&trial, 30000, PID + 1, 1);
    size_t before = trial.fake->events.count;
    run(&trial, 2000, PID + 1, 1);
    assert_in_range(trial.fake->events.count - before, 1, in_first_second / 4);
    end_trial(&trial);
}

TEST(a_recorder_that_is_held_up_still_keeps_to_the_budget)
{
    struct trial trial;
    prepare(&trial, 4);
    trial.round_time = 5 * (uint64_t)MILLISECOND;
    run(&trial, 1000, PID + 1, 1);
    assert_in_range(trial.armed_time, 1, trial.fake->now * 3 / 100);
    end_trial(&trial);
}

TEST(without_a_free_register_it_says_so_once_and_tries_again)
{
    struct trial trial;
    prepare(&trial, 0);
    run(&trial, 2000, PID + 1, 1);
    assert_int_equal(hl_warnings_count(&trial.notices), 1);
    assert_contains(hl_warnings_at(&trial.notices, 0), "no debug register is free");
    trial.free_registers = 4;
    run(&trial, 2000, PID + 1, 1);
    assert_int_equal(words_watched(&trial, PID + 1, 1), 0xff);
    end_trial(&trial);
}

static void note(struct hl_shared_memory *memory, const struct hl_mmap_record *mmap,
                 const struct hl_task_record *fork)
{
    const struct hl_sample_layout layout = hl_sample_layout_of(&(struct hl_perf_attr){0}, false);
    const struct hl_record_origin origin = {&layout};
    struct hl_packer out = {0};
    assert_true(mmap ? hl_mmap_encode(&out, HL_RECORD_MMAP2, mmap, &origin)
                     : hl_task_encode(&out, HL_RECORD_FORK, fork, &origin));
    struct hl_record record;
    assert_true(hl_record_at((const uint8_t *)out.bytes.data, out.bytes.size, false, &record));
    assert_true(hl_shared_memory_note(memory, &record));
    hl_buffer_free(&out.bytes);
}

static void map(struct hl_shared_memory *memory, uint32_t pid, uint64_t start, uint64_t offset,
                uint32_t flags)
{
    note(memory,
         &(struct hl_mmap_record){HL_MODE_USER, pid, pid, start, 0x2000, offset, .inode = 7,
                                  .flags = flags, .path = "/dev/shm/queue"},
         NULL);
}

TEST(a_line_is_found_in_the_processes_that_share_it)
{
    struct hl_shared_memory memory = hl_shared_memory_make();
    map(&memory, 1, 0x10000, 0, HL_MAPPING_SHARED);
    map(&memory, 2, 0x50000, 0x1000, HL_MAPPING_SHARED);
    map(&memory, 3, 0x10000, 0, HL_MAPPING_PRIVATE);
    note(&memory, NULL, &(struct hl_task_record){4, 1, 4, 1});
    assert_int_equal(hl_shared_address(&memory, 1, 0x11040, 2), 0x50040);
    assert_int_equal(hl_shared_address(&memory, 1, 0x10040, 2), 0);
    assert_int_equal(hl_shared_address(&memory, 1, 0x11040, 3), 0);
    assert_int_equal(hl_shared_address(&memory, 2, 0x50040, 4), 0x11040);
    map(&memory, 4, 0x10000, 0, HL_MAPPING_PRIVATE);
    assert_int_equal(hl_shared_address(&memory, 2, 0x50040, 4), 0);
    hl_shared_memory_free(&memory);
}

RUN_TESTS(
    cmocka_unit_test(a_line_is_found_in_the_processes_that_share_it),
    cmocka_unit_test(every_word_is_watched_in_every_running_thread_with_any_number_of_registers),
    cmocka_unit_test(one_thread_and_one_cpu_are_left_alone),
    cmocka_unit_test(a_recorder_that_is_held_up_still_keeps_to_the_budget),
    cmocka_unit_test(a_line_is_watched_ever_more_rarely),
    cmocka_unit_test(without_a_free_register_it_says_so_once_and_tries_again))
