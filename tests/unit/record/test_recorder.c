/* Recording on hardware that is not here: a fake kernel refuses events and fills the rings. */
#include <errno.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include "analysis/keys/keys.h"
#include "analysis/open.h"
#include "analysis/results/report.h"
#include "browse/cpu.h"
#include "perfdata/encode.h"
#include "record/recorder.h"
#include "sample/encode.h"
#include "support/fake_machine.h"
#include "support/test.h"

enum { PID = 4242, LOADS = 0x1cd, STORES = 0x2cd, AUXILIARY = 0x8203, IBS_TYPE = 11, CPUS = 4 };

struct trial {
    struct fake_machine *fake;
    struct hl_catalog *catalog;
    struct hl_sampling_request request;
    struct hl_recorder recorder;
    struct hl_error error;
};

static void prepare(struct trial *trial, bool is_amd,
                    int (*judge)(struct fake_machine *, const struct fake_event *))
{
    *trial = (struct trial){fake_machine_new(), .request.command_pid = PID};
    trial->fake->judge = judge;
    fake_x86(trial->fake, is_amd ? "AuthenticAMD" : "GenuineIntel", is_amd ? 26 : 6,
             is_amd ? 0x50 : 0x8f, 3, false);
    fake_cpus(trial->fake, 1, CPUS, 1);
    fake_file(trial->fake, "1", "proc/sys/kernel/perf_event_paranoid");
    if (is_amd)
        fake_pmu(trial->fake, "ibs_op", IBS_TYPE,
                 "format/swfilt config2:0; caps/rmtsocket 1; caps/zen4_ibs_extensions 1");
    else
        fake_pmu(
            trial->fake, "cpu", 4,
            FAKE_INTEL_FORMATS
            "; events/mem-loads event=0xcd,umask=0x1,ldlat=3; "
            "events/mem-stores event=0xcd,umask=0x2; events/mem-loads-aux event=0x03,umask=0x82");
}

static bool open_trial(struct trial *trial)
{
    trial->catalog = hl_catalog_open_file(NULL, &trial->error);
    trial->request.machine = trial->fake->machine;
    trial->request.encoder =
        hl_encoder_open(trial->catalog, NULL, trial->fake->machine, &trial->error);
    return hl_recorder_open(&trial->recorder, &trial->request,
                            &(struct hl_recorder_options){test_path("perf.data")}, &trial->error) &&
           hl_recorder_start(&trial->recorder, &trial->error) &&
           hl_destination_commit(&trial->recorder.destination, &trial->error);
}

static void end_trial(struct trial *trial)
{
    hl_recorder_close(&trial->recorder);
    hl_encoder_close(trial->request.encoder);
    hl_catalog_close(trial->catalog);
    hl_array_free(&trial->request.processes);
    fake_machine_free(trial->fake);
}

static bool has_notice(const struct trial *trial, const char *part)
{
    for (size_t at = 0; at < hl_warnings_count(&trial->recorder.choice.notices); at++) {
        if (strstr(hl_warnings_at(&trial->recorder.choice.notices, at), part))
            return true;
    }
    return false;
}

static size_t open_with_config(const struct trial *trial, uint64_t config)
{
    size_t count = 0;
    for (size_t at = 0; at < trial->fake->events.count; at++)
        count += trial->fake->events.items[at].open &&
                 trial->fake->events.items[at].attr.config == config;
    return count;
}

/* Sapphire Rapids under a kernel from before 5.12. */
static int judge_as_intel(struct fake_machine *fake, const struct fake_event *event)
{
    const struct fake_event *leader = fake_event_of(fake, event->leader);
    if (event->attr.build_id || (event->attr.read_format & HL_READ_LOST) ||
        (event->attr.sample_type & HL_SAMPLE_WEIGHT_STRUCT))
        return EINVAL;
    if (event->attr.precise_ip > (event->attr.config == AUXILIARY ? 0 : 1))
        return EOPNOTSUPP;
    if (event->attr.config == LOADS && (!leader || leader->attr.config != AUXILIARY))
        return ENODATA;
    return leader && leader->attr.inherit != event->attr.inherit ? EINVAL : 0;
}

/* Writes as the kernel does, around the end of the ring. */
static void put(struct hl_ring *ring, const struct hl_buffer *records)
{
    struct perf_event_mmap_page *control = ring->mapping;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), capacity = ring->mapping_size - page;
    assert_true(control->data_head + records->size - control->data_tail <= capacity);
    for (size_t at = 0; at < records->size; at++)
        ((char *)ring->mapping)[page + (control->data_head + at) % capacity] = records->data[at];
    control->data_head += records->size;
}

static void put_sample(struct trial *trial, uint32_t event, size_t cpu, struct hl_sample sample)
{
    struct hl_transcript *transcript = &trial->recorder.transcript;
    struct hl_packer packed = {0};
    sample.id = transcript->events.items[event].ids.items[0];
    sample.pid = sample.tid = PID;
    sample.misc = HL_MODE_USER;
    hl_sample_encode(&packed, &transcript->kernel_layouts.items[event], &sample);
    put(&trial->recorder.streams.rings.items[cpu], &packed.bytes);
    hl_buffer_free(&packed.bytes);
}

static struct hl_table *finish_and_report(struct trial *trial, const char *keys)
{
    struct hl_report_options options = {0};
    assert_succeeds(hl_recorder_finish(&trial->recorder, &trial->error), trial->error);
    struct hl_session *session =
        hl_session_open(&(struct hl_session_options){test_path("perf.data")}, &trial->error);
    assert_succeeds(session && hl_keys_parse(&options.keys, keys, &trial->error), trial->error);
    struct hl_scan *scan = hl_scan_new(session, NULL);
    const struct hl_report *report = hl_collect_report(scan, &options);
    assert_succeeds(hl_scan_run(scan, &trial->error), trial->error);
    struct hl_table *table = hl_report_table(report, &trial->error);
    hl_scan_free(scan);
    hl_session_close(session);
    return table;
}

TEST(precision_steps_down_and_samples_survive_a_wrapping_ring)
{
    enum { SAMPLES = 1000 };
    struct trial trial;
    prepare(&trial, false, judge_as_intel);
    trial.fake->most_mapping_bytes = 2 * (size_t)sysconf(_SC_PAGESIZE);
    assert_succeeds(open_trial(&trial), trial.error);
    assert_int_equal(trial.recorder.choice.source, HL_SAMPLING_HARDWARE);
    assert_int_equal(trial.recorder.choice.events.items[1].attr.precise_ip, 1);
    assert_int_equal(open_with_config(&trial, LOADS), CPUS);

    uint64_t source = HL_SOURCE(HL_SOURCE_OP, HL_OP_LOAD) |
                      HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, HL_LEVEL_NUMBER_CXL);
    for (uint64_t at = 1; at <= SAMPLES; at++) {
        put_sample(
            &trial, 1, at % 2,
            (struct hl_sample){.time = at, .addr = 64 * at, .weight = at, .data_src = source});
        if (at % 17 == 0)
            assert_succeeds(hl_recorder_drain(&trial.recorder, &trial.error), trial.error);
    }
    struct hl_table *table = finish_and_report(&trial, "level");
    assert_int_equal(table->row_count, 1);
    assert_string_equal(hl_table_get(table, 0, "level").text, "CXL");
    assert_int_equal(hl_table_get(table, 0, "weight").number, SAMPLES * (SAMPLES + 1) / 2);
    hl_table_free(table);
    end_trial(&trial);
}

/* An ordinary user may sample only user space, and IBS can tell that only in software. */
static int judge_as_amd(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    if (!event->attr.exclude_kernel)
        return EACCES;
    return event->attr.type == IBS_TYPE && (!event->attr.config2 || event->attr.exclude_guest)
               ? EINVAL
               : 0;
}

TEST(ibs_is_filtered_in_software_and_keeps_its_socket)
{
    struct trial trial;
    prepare(&trial, true, judge_as_amd);
    assert_succeeds(open_trial(&trial), trial.error);
    const uint64_t registers[8] = {3 << 17, 0x400000, 0, 0x213, 1 | 1 << 7 | 1 << 17 | 1 << 20,
                                   0x1000};
    struct hl_packer raw = {0};
    hl_put_u32(&raw, 0xfff);
    hl_put_bytes(&raw, registers, sizeof(registers));
    put_sample(
        &trial, 0, 0,
        (struct hl_sample){.time = 1, .raw = {(const uint8_t *)raw.bytes.data, raw.bytes.size}});
    struct hl_table *table = finish_and_report(&trial, "locality");
    assert_string_equal(hl_table_get(table, 0, "locality").text, "other socket");
    hl_table_free(table);
    hl_buffer_free(&raw.bytes);
    end_trial(&trial);
}

/* An ordinary user on Linux 7.3. */
static int refuse_kernel_frames(struct fake_machine *fake, const struct fake_event *event)
{
    bool wants_frames = event->attr.sample_type & HL_SAMPLE_CALLCHAIN;
    return wants_frames && !event->attr.exclude_callchain_kernel ? EACCES
                                                                 : judge_as_amd(fake, event);
}

TEST(an_ordinary_user_gets_callers_from_the_hardware)
{
    for (int is_amd = 0; is_amd <= 1; is_amd++) {
        struct trial trial;
        prepare(&trial, is_amd, refuse_kernel_frames);
        trial.request.call_chains = true;
        assert_succeeds(open_trial(&trial), trial.error);
        assert_int_equal(trial.recorder.choice.source, HL_SAMPLING_HARDWARE);
        uint64_t stored = trial.recorder.transcript.events.items[0].attr.sample_type;
        assert_int_equal(stored & (HL_SAMPLE_CALLCHAIN | HL_SAMPLE_STACK_USER),
                         HL_SAMPLE_CALLCHAIN);
        end_trial(&trial);
    }
}

static int refuse_stores_and_one_cpu(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    return event->attachment.cpu == 2 ? ENODEV : event->attr.config == STORES ? ENOENT : 0;
}

TEST(a_missing_store_event_and_an_offline_cpu_leave_the_rest)
{
    struct trial trial;
    prepare(&trial, false, refuse_stores_and_one_cpu);
    assert_succeeds(open_trial(&trial), trial.error);
    assert_int_equal(open_with_config(&trial, LOADS), CPUS - 1);
    assert_true(has_notice(&trial, "mem-stores/P is not sampled"));
    assert_succeeds(hl_recorder_finish(&trial.recorder, &trial.error), trial.error);
    end_trial(&trial);
}

static int refuse_hardware(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    return event->attr.type == HL_TYPE_SOFTWARE ? 0 : EBUSY;
}

TEST(refused_hardware_falls_back_with_the_reason)
{
    struct trial trial;
    prepare(&trial, false, refuse_hardware);
    assert_succeeds(open_trial(&trial), trial.error);
    assert_int_not_equal(trial.recorder.choice.source, HL_SAMPLING_HARDWARE);
    assert_true(has_notice(&trial, "cannot sample cpu/mem-loads-aux/"));
    assert_int_equal(fake_open_count(trial.fake), 2 * CPUS);
    end_trial(&trial);
}

static int lose_threads(struct fake_machine *fake, const struct fake_event *event)
{
    return event->attachment.pid <= *(const int *)fake->context ? ESRCH : 0;
}

TEST(threads_may_end_during_an_attach)
{
    for (int ended = PID; ended <= PID + 1; ended++) {
        struct trial trial;
        prepare(&trial, false, lose_threads);
        trial.fake->context = &ended;
        for (int thread = PID; thread <= PID + 1; thread++)
            fake_file(trial.fake, "State:\tR", "proc/%d/task/%d/status", PID, thread);
        assert_true(hl_array_push(&trial.request.processes, PID));
        if (ended == PID) {
            assert_succeeds(open_trial(&trial), trial.error);
            assert_int_equal(open_with_config(&trial, LOADS), CPUS);
        } else {
            assert_false(open_trial(&trial));
            assert_contains(trial.error.message, "have ended");
        }
        end_trial(&trial);
    }
}

/* The task spends a quarter of its time on each CPU, and stores get a counter for half of that. */
static void multiplex_stores(struct fake_machine *fake, struct fake_event *event)
{
    (void)fake;
    event->time_enabled = 800;
    event->time_running = event->attr.config == STORES ? 100 : 200;
}

TEST(loads_leave_the_first_counter_to_stores_and_turns_are_noted)
{
    struct trial trial;
    prepare(&trial, false, NULL);
    trial.fake->before_read = multiplex_stores;
    assert_succeeds(open_trial(&trial), trial.error);
    for (size_t at = 0; at < trial.recorder.choice.events.count; at++) {
        const struct hl_perf_attr *attr = &trial.recorder.choice.events.items[at].attr;
        assert_int_equal(attr->precise_ip, attr->config == STORES ? 3 : 2);
    }
    assert_succeeds(hl_recorder_finish(&trial.recorder, &trial.error), trial.error);
    assert_true(has_notice(&trial, "mem-stores/P was sampled for 50% of the time"));
    assert_false(has_notice(&trial, "mem-loads"));
    end_trial(&trial);
}

static int lend_to_guests(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    return event->attr.type == HL_TYPE_SOFTWARE || event->attr.exclude_guest ? 0 : EOPNOTSUPP;
}

TEST(guests_are_left_out_where_the_kernel_insists)
{
    struct trial trial;
    prepare(&trial, false, lend_to_guests);
    assert_succeeds(open_trial(&trial), trial.error);
    assert_int_equal(open_with_config(&trial, LOADS), CPUS);
    assert_int_equal(trial.recorder.choice.events.items[1].attr.precise_ip, 2);
    end_trial(&trial);
}

TEST(precise_cycles_on_amd_use_the_filter_of_ibs_and_keep_their_period)
{
    struct trial trial;
    prepare(&trial, true, NULL);
    fake_pmu(trial.fake, "cpu", 4, "format/event config:0-7,32-35");
    trial.request.source = HL_SAMPLING_EVENTS;
    assert_true(hl_array_push(&trial.request.events, "cycles:pu"));
    assert_succeeds(open_trial(&trial), trial.error);
    const struct hl_perf_attr *attr = &trial.recorder.choice.events.items[0].attr;
    assert_int_equal(attr->config2, 1);
    assert_int_equal(attr->sample_type & (HL_SAMPLE_DATA_SRC | HL_SAMPLE_PERIOD), HL_SAMPLE_PERIOD);
    hl_array_free(&trial.request.events);
    end_trial(&trial);
}

TEST(ibs_periods_are_those_that_the_kernel_uses)
{
    struct trial trial;
    prepare(&trial, true, NULL);
    trial.request.period = 1000;
    assert_succeeds(open_trial(&trial), trial.error);
    assert_int_equal(trial.recorder.choice.events.items[0].attr.sample_period, 992);
    end_trial(&trial);

    prepare(&trial, true, NULL);
    trial.request.period = 100;
    assert_false(open_trial(&trial));
    assert_contains(trial.error.message, "at least 144");
    end_trial(&trial);
}

/* The count of addresses is of what the heap tracker is asked about. */
TEST(ibs_before_6_1_gets_its_fields_from_the_registers)
{
    struct trial trial;
    prepare(&trial, true, NULL);
    assert_succeeds(open_trial(&trial), trial.error);
    const uint64_t load = 1 | 1 << 7 | 1 << 17 | 1 << 20 | UINT64_C(250) << 32;
    const uint64_t registers[8] = {3 << 17, 0x400000, 0, 3, load, 0x1000};
    struct hl_packer raw = {0};
    hl_put_u32(&raw, 0x3ff);
    hl_put_bytes(&raw, registers, sizeof(registers));
    put_sample(&trial, 0, 0,
               (struct hl_sample){.time = 1,
                                  .data_src = HL_SOURCE_NOT_AVAILABLE,
                                  .raw = {(const uint8_t *)raw.bytes.data, raw.bytes.size}});
    struct hl_table *table = finish_and_report(&trial, "level");
    assert_int_equal(trial.recorder.transcript.totals.with_address, 1);
    assert_string_equal(hl_table_get(table, 0, "level").text, "local RAM");
    assert_int_equal(hl_table_get(table, 0, "weight").number, 250);
    hl_table_free(table);
    hl_buffer_free(&raw.bytes);
    end_trial(&trial);
}

static int judge_as_old_ibs(struct fake_machine *fake, const struct fake_event *event)
{
    (void)fake;
    return event->attr.type == IBS_TYPE && event->attachment.pid != -1 ? EINVAL : 0;
}

TEST(falling_back_from_old_ibs_says_that_whole_cpus_work)
{
    struct trial trial;
    prepare(&trial, true, judge_as_old_ibs);
    fake_file(trial.fake, "6.1.0-18-amd64", "proc/sys/kernel/osrelease");
    assert_succeeds(open_trial(&trial), trial.error);
    assert_int_not_equal(trial.recorder.choice.source, HL_SAMPLING_HARDWARE);
    assert_true(has_notice(&trial, "-a works"));
    end_trial(&trial);
}

TEST(a_fixed_period_leaves_the_clock_alone_unless_the_tracker_needs_it)
{
    for (unsigned variant = 0; variant < 8; variant++) {
        struct trial trial;
        prepare(&trial, variant & 4, NULL);
        trial.request.takes_any_clock = variant & 1;
        trial.request.period = variant & 2 ? 1008 : 0;
        assert_succeeds(open_trial(&trial), trial.error);
        for (size_t at = 0; at < trial.fake->events.count; at++)
            assert_int_equal(trial.fake->events.items[at].attr.use_clockid, variant != 3);
        assert_int_equal(trial.recorder.features.wall_time != 0, variant != 3);
        end_trial(&trial);
    }
}

TEST(collisions_are_not_blamed_on_the_buffers)
{
    struct trial trial;
    prepare(&trial, false, NULL);
    assert_succeeds(open_trial(&trial), trial.error);
    struct hl_record_origin origin = hl_transcript_origin(&trial.recorder.transcript);
    struct hl_packer packed = {0};
    origin.id.time = 1;
    hl_lost_encode(&packed, HL_RECORD_LOST_SAMPLES, &(struct hl_lost_record){.count = 9}, &origin);
    put(&trial.recorder.streams.rings.items[0], &packed.bytes);
    struct hl_table *table = finish_and_report(&trial, "level");
    assert_int_equal(trial.recorder.transcript.totals.lost, 0);
    assert_int_equal(trial.recorder.transcript.totals.collisions, 9);
    assert_contains(hl_warnings_at(&table->warnings, 0), "two counters overflow at once");
    hl_table_free(table);
    hl_buffer_free(&packed.bytes);
    end_trial(&trial);
}

static void lose_marked_samples(struct fake_machine *fake, struct fake_event *event)
{
    (void)fake;
    event->lost = event->attr.type == HL_TYPE_RAW;
}

TEST(power_drops_reserved_types_and_has_all_ones_for_no_address)
{
    struct trial trial = {fake_machine_new(), .request.command_pid = PID};
    fake_file(trial.fake, "cpu\t: POWER10\nrevision\t: 2.0 (pvr 0080 0200)", "proc/cpuinfo");
    fake_cpus(trial.fake, 1, CPUS, 1);
    fake_pmu(trial.fake, "cpu", 4, "format/event config:0-59; events/mem-loads event=0x35340401e0");
    trial.fake->before_read = lose_marked_samples;
    assert_succeeds(open_trial(&trial), trial.error);
    put_sample(&trial, 0, 0, (struct hl_sample){.time = 1, .addr = UINT64_MAX});
    assert_succeeds(hl_recorder_finish(&trial.recorder, &trial.error), trial.error);
    assert_int_equal(trial.recorder.transcript.totals.samples, 1);
    assert_int_equal(trial.recorder.transcript.totals.with_address, 0);
    assert_true(has_notice(&trial, "skipped 4 samples although the buffers had room: the driver"));
    end_trial(&trial);
}

RUN_TESTS(cmocka_unit_test(ibs_before_6_1_gets_its_fields_from_the_registers),
          cmocka_unit_test(falling_back_from_old_ibs_says_that_whole_cpus_work),
          cmocka_unit_test(a_fixed_period_leaves_the_clock_alone_unless_the_tracker_needs_it),
          cmocka_unit_test(collisions_are_not_blamed_on_the_buffers),
          cmocka_unit_test(power_drops_reserved_types_and_has_all_ones_for_no_address),
          cmocka_unit_test(loads_leave_the_first_counter_to_stores_and_turns_are_noted),
          cmocka_unit_test(guests_are_left_out_where_the_kernel_insists),
          cmocka_unit_test(precise_cycles_on_amd_use_the_filter_of_ibs_and_keep_their_period),
          cmocka_unit_test(ibs_periods_are_those_that_the_kernel_uses),
          cmocka_unit_test(precision_steps_down_and_samples_survive_a_wrapping_ring),
          cmocka_unit_test(ibs_is_filtered_in_software_and_keeps_its_socket),
          cmocka_unit_test(an_ordinary_user_gets_callers_from_the_hardware),
          cmocka_unit_test(a_missing_store_event_and_an_offline_cpu_leave_the_rest),
          cmocka_unit_test(refused_hardware_falls_back_with_the_reason),
          cmocka_unit_test(threads_may_end_during_an_attach))
