/* Collectors, on a recording whose sample `n` is thread `n % THREADS`'s and weighs `n % 7 + 1`. */
#include "analysis/collect/ranking.h"
#include "analysis/data/identify.h"
#include "analysis/keys/task.h"
#include "analysis/open.h"
#include "perfdata/writer.h"
#include "support/test.h"

enum { SAMPLES = 42000, THREADS = 3, PID = 100, DATA = 0x70000000, PAGE = 0x1000 };

static void write_samples(struct hl_writer *writer, const struct hl_sample_layout *layout)
{
    struct hl_packer *out = hl_writer_records(writer);
    const struct hl_mmap_record mmap = {HL_MODE_USER, PID, PID, DATA, PAGE, .path = "//anon"};
    assert_true(hl_mmap_encode(out, HL_RECORD_MMAP2, &mmap,
                               &(struct hl_record_origin){layout, {PID, PID}}));
    for (uint32_t n = 0; n < SAMPLES; n++) {
        const struct hl_sample sample = {n,
                                         PID,
                                         PID + n % THREADS,
                                         1000 + n,
                                         DATA + n % 2 * PAGE,
                                         .misc = HL_MODE_USER,
                                         .weight = n % 7 + 1};
        assert_true(hl_sample_encode(out, layout, &sample));
    }
}

static struct hl_session *open_session(unsigned workers)
{
    struct hl_error error;
    struct hl_features features = {0};
    struct hl_recorded_events events = {0};
    struct hl_perf_attr attr = {.sample_id_all = 1};
    attr.sample_type = HL_SAMPLE_IP | HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_ADDR |
                       HL_SAMPLE_WEIGHT | HL_SAMPLE_DATA_SRC;
    assert_succeeds(hl_events_add(&events, &attr, "loads", false, &error), error);
    const char *path = test_path("perf.data");
    struct hl_writer *writer =
        hl_writer_open(path, &(struct hl_writer_options){0}, &features, &events, &error);
    assert_succeeds(writer, error);
    write_samples(writer, &events.items[0].layout);
    assert_succeeds(hl_writer_finish(writer, &error), error);
    hl_writer_free(writer);
    hl_events_free(&events);
    hl_features_free(&features);
    struct hl_session *session =
        hl_session_open(&(struct hl_session_options){path, .workers = workers}, &error);
    assert_succeeds(session, error);
    return session;
}

struct seen {
    uint64_t matched, unmatched, anonymous;
};

struct probe {
    struct hl_collector collector;
    unsigned passes_left;
    struct seen seen;
    uint64_t next_ip; /* as long as they come in the file's order */
};

static bool add(const struct hl_collector *collector, void *state, const struct hl_batch *batch)
{
    struct seen *seen = state;
    seen->matched += batch->count;
    seen->unmatched += batch->unmatched;
    for (const struct hl_access *access = batch->accesses; access < batch->accesses + batch->count;
         access++) {
        hl_buffer_add(batch->in_order, &access->ip, sizeof(access->ip));
        if (collector->needs & HL_NEED_IDENTITY)
            seen->anonymous += access->identity.object->kind == HL_DATA_ANONYMOUS;
    }
    return true;
}

static bool take_in_order(struct hl_collector *collector, const struct hl_buffer *bytes, bool *stop)
{
    (void)stop;
    struct probe *probe = (struct probe *)collector;
    for (size_t at = 0; at < bytes->size; at += sizeof(uint64_t))
        probe->next_ip += memcmp(bytes->data + at, &probe->next_ip, sizeof(uint64_t)) == 0;
    return true;
}

static bool merge(struct hl_collector *collector, void *state)
{
    struct seen *into = &((struct probe *)collector)->seen, *from = state;
    *into = (struct seen){into->matched + from->matched, into->unmatched + from->unmatched,
                          into->anonymous + from->anonymous};
    return true;
}

static bool end_pass(struct hl_collector *collector)
{
    collector->wants_pass = --((struct probe *)collector)->passes_left > 0;
    return true;
}

static const struct probe *add_probe(struct hl_scan *scan, unsigned passes, unsigned needs)
{
    static const struct hl_collector_ops ops = {
        sizeof(struct probe),           sizeof(struct seen), .add = add,
        .take_in_order = take_in_order, .merge = merge,      .end_pass = end_pass};
    struct probe *probe = hl_scan_add(scan, &ops, needs);
    probe->passes_left = passes;
    return probe;
}

TEST(each_collector_gets_the_passes_that_it_asks_for)
{
    struct hl_error error;
    struct hl_session *session = open_session(4);
    struct hl_scan *scan = hl_scan_new(session, NULL);
    const struct probe *once = add_probe(scan, 1, HL_NEED_IDENTITY), *twice = add_probe(scan, 2, 0);
    assert_succeeds(hl_scan_run(scan, &error), error);
    assert_true(session->recording->chunks.count > 4);
    assert_int_equal(once->seen.matched, SAMPLES);
    assert_int_equal(once->next_ip, SAMPLES);
    assert_int_equal(once->seen.anonymous, SAMPLES / 2);
    assert_int_equal(twice->seen.matched, 2 * SAMPLES);
    assert_int_equal(scan->totals.events[0].samples, SAMPLES);
    hl_scan_free(scan);
    hl_session_close(session);
}

TEST(conditions_set_samples_aside_and_the_other_filters_drop_them)
{
    struct hl_error error;
    struct hl_filter filter = {0};
    assert_succeeds(hl_filter_add_numbers(&filter.tids, "100-101", &error), error);
    assert_succeeds(hl_conditions_add(&filter.conditions, "tid=101", &filter.arena, &error), error);
    struct hl_session *session = open_session(2);
    struct hl_scan *scan = hl_scan_new(session, &filter);
    const struct probe *probe = add_probe(scan, 1, 0);
    assert_succeeds(hl_scan_run(scan, &error), error);
    assert_int_equal(probe->seen.matched, SAMPLES / THREADS);
    assert_int_equal(probe->seen.unmatched, SAMPLES / THREADS);
    assert_int_equal(scan->totals.filtered, SAMPLES / THREADS);
    hl_scan_free(scan);
    hl_session_close(session);
    hl_filter_free(&filter);
}

TEST(ties_are_ranked_by_key_for_any_number_of_workers)
{
    for (unsigned workers = 1; workers <= 5; workers += 2) {
        struct hl_error error;
        struct hl_session *session = open_session(workers);
        struct hl_scan *scan = hl_scan_new(session, NULL);
        const struct hl_ranking *ranking =
            hl_collect_ranking(scan, HL_KEYS(&hl_tid_key), HL_SUM_SQUARES, 2);
        assert_succeeds(hl_scan_run(scan, &error), error);
        assert_int_equal(ranking->events[0].rows.count, 2);
        assert_int_equal(ranking->events[0].left_out, 1);
        for (size_t at = 0; at < 2; at++) {
            const uint64_t *row = ranking->events[0].rows.items[at].row;
            struct hl_sums sums = hl_row_sums(ranking->grouping, row);
            assert_int_equal(hl_row_value(ranking->grouping, row, 0).number, PID + at);
            /* The weights from 1 to 7 add up to 28, and their squares to 140. */
            assert_int_equal(sums.weight, SAMPLES / THREADS / 7 * 28);
            assert_int_equal(sums.squares_low, SAMPLES / THREADS / 7 * 140);
        }
        hl_scan_free(scan);
        hl_session_close(session);
    }
}

static void cancel(void *cancelled, const char *step, uint64_t done, uint64_t total)
{
    (void)step;
    if (done < total)
        atomic_store((atomic_bool *)cancelled, true);
}

TEST(a_cancelled_scan_stops_early_and_leaves_the_session_usable)
{
    struct hl_error error;
    atomic_bool cancelled = false;
    struct hl_session *session = open_session(1);
    session->progress = (struct hl_progress){cancel, &cancelled};
    for (int heeds = 1; heeds >= 0; heeds--) {
        struct hl_scan *scan = hl_scan_new(session, NULL);
        scan->cancelled = heeds ? &cancelled : NULL;
        const struct probe *probe = add_probe(scan, 1, 0);
        assert_int_equal(hl_scan_run(scan, &error), !heeds);
        assert_in_range(probe->next_ip, heeds ? 1 : SAMPLES, heeds ? SAMPLES / 2 : SAMPLES);
        hl_scan_free(scan);
    }
    hl_session_close(session);
}

RUN_TESTS(cmocka_unit_test(a_cancelled_scan_stops_early_and_leaves_the_session_usable),
          cmocka_unit_test(each_collector_gets_the_passes_that_it_asks_for),
          cmocka_unit_test(conditions_set_samples_aside_and_the_other_filters_drop_them),
          cmocka_unit_test(ties_are_ranked_by_key_for_any_number_of_workers))
