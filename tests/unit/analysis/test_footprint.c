/* The estimators, on streams of addresses whose footprint is known by construction. */
#include "analysis/footprint/estimate.h"
#include "analysis/footprint/reservoir.h"
#include "code/motion.h"
#include "support/test.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define LINE UINT64_C(64)

enum { MOST_SAMPLES = 4000, ROWS = 4, TICK = 1000000, SEEDS = 10 };

/* Instructions, by what their code does. */
enum { NO_LOOP, GATHER, SWEEP, STRIDE, CHASE };

static struct stream {
    struct hl_data_sample samples[MOST_SAMPLES];
    size_t count;
    uint64_t seed;
    uint64_t most_bytes[ROWS];
    struct hl_cache_sizes caches;
    struct hl_footprint rows[ROWS];
} stream;

static void begin(uint64_t seed)
{
    stream = (struct stream){.seed = seed + 1, .caches = {6, 12, 3, {32 * KIB, MIB, 32 * MIB}}};
}

static uint64_t below(uint64_t limit)
{
    return test_random(&stream.seed) % limit;
}

static struct hl_data_sample *add(uint32_t row, uint32_t instruction, uint64_t offset)
{
    assert_true(stream.count < MOST_SAMPLES);
    stream.samples[stream.count] = (struct hl_data_sample){
        .place = 64 * GIB * (row + 1) + offset,
        .time = stream.count * TICK,
        .weight = 1,
        .row = row,
        .instruction = instruction,
    };
    return &stream.samples[stream.count++];
}

static void gather(uint32_t row, size_t count, uint64_t start, uint64_t bytes)
{
    while (count-- > 0)
        add(row, GATHER, start + below(bytes / 8) * 8);
}

static const struct hl_footprint *estimate(void)
{
    static const struct hl_motion motions[] = {
        [GATHER] = {HL_MOTION_SCATTERS},
        [SWEEP] = {HL_MOTION_STEPS},
        [STRIDE] = {HL_MOTION_STEPS, .gap = 184},
        [CHASE] = {HL_MOTION_CHASES},
    };
    const struct hl_estimate_input input = {
        stream.samples, stream.count, motions, stream.most_bytes, ROWS, stream.caches, TICK};
    assert_true(hl_estimate_footprints(&input, stream.rows));
    return stream.rows;
}

/* The bytes within a factor of two. */
#define expect(footprint, size, level, kind)                   \
    do {                                                       \
        const struct hl_footprint *found = (footprint);        \
        assert_in_range(found->bytes, (size) / 2, 2 * (size)); \
        assert_int_equal(found->fits, HL_FITS_##level);        \
        assert_int_equal(found->pattern, HL_PATTERN_##kind);   \
    } while (0)

#define FOR_EACH_SEED for (uint64_t seed = 0; begin(seed), seed < SEEDS; seed++)

TEST(tables_of_every_size)
{
    for (uint64_t bytes = 4 * KIB; bytes <= 16 * GIB; bytes *= 4) {
        for (size_t count = 100; count <= 2500; count *= 5) {
            begin(bytes + count);
            gather(0, count, 0, bytes);
            assert_in_range(estimate()->bytes, bytes / 2, 2 * bytes);
            assert_in_range(stream.rows->pages, bytes / (8 * KIB), bytes / (2 * KIB));
        }
    }
}

/* With few samples, some runs hit far more lines twice than the size of the table suggests. */
TEST(chance_repeats_seldom_shrink_a_table)
{
    enum { RUNS = 3000 };
    unsigned wrong = 0;
    begin(1);
    for (unsigned run = 0; run < RUNS; run++, stream.count = 0) {
        gather(0, 60 << run % 3, 0, 128 * KIB);
        wrong += estimate()->bytes < 64 * KIB;
    }
    assert_in_range(wrong, 0, RUNS / 1000);
}

TEST(a_cpu_that_is_held_up_does_not_shrink_a_table)
{
    for (uint64_t seed = 0; begin(seed), seed < SEEDS; seed++) {
        while (stream.count < 1500) {
            struct hl_data_sample *sample = add(0, GATHER, below(256 * MIB / 8) * 8);
            for (uint64_t ticks = below(20) == 0 ? 1 + below(2) : 0; ticks > 0; ticks--)
                add(0, GATHER, 0)->place = sample->place;
        }
        expect(estimate(), 256 * MIB, MEMORY, RANDOM);
        assert_true(stream.rows->shares[HL_DATA_COST_MEMORY] > 0.95);
    }
}

TEST(a_few_lines_all_over_a_large_table)
{
    FOR_EACH_SEED
    {
        for (size_t at = 0; at < 1000; at++)
            add(0, GATHER, hl_hash_slot(hl_hash_mix(below(2000), 1), 24) * LINE);
        expect(estimate(), 2000 * LINE, L2, RANDOM);
    }
}

TEST(skewed_use_goes_by_most_of_the_time)
{
    FOR_EACH_SEED
    {
        for (size_t at = 0; at < 1500; at++) {
            gather(0, 1, 0, below(10) < 3 ? 8 * KIB : GIB);
            gather(1, 1, 0, below(10) < 8 ? 8 * KIB : GIB);
        }
        expect(&estimate()[0], GIB, MEMORY, RANDOM);
        expect(&stream.rows[1], 8 * KIB, L1, RANDOM);
        assert_in_range(100 * stream.rows[0].shares[HL_DATA_COST_MEMORY], 60, 78);
        assert_in_range(100 * stream.rows[1].shares[HL_DATA_COST_MEMORY], 13, 27);
    }
}

TEST(the_costliest_phase_counts)
{
    FOR_EACH_SEED
    {
        gather(0, 400, 0, 256 * MIB);
        gather(0, 1000, 0, 128 * KIB);
        gather(1, 400, 0, 128 * KIB);
        gather(1, 1000, 0, 256 * MIB);
        expect(&estimate()[0], 128 * KIB, L2, RANDOM);
        expect(&stream.rows[1], 256 * MIB, MEMORY, RANDOM);
    }
}

TEST(a_working_set_that_moves_on)
{
    FOR_EACH_SEED
    {
        for (uint64_t tile = 0; tile < 16; tile++)
            gather(0, 150, tile * 4 * MIB, 4 * MIB);
        expect(estimate(), 4 * MIB, L3, RANDOM);
    }
}

TEST(objects_compete_only_while_both_are_in_use)
{
    FOR_EACH_SEED
    {
        for (size_t at = 0; at < 1000; at++)
            gather(at % 2, 1, 0, 24 * MIB);
        gather(2, 1000, 0, 24 * MIB);
        gather(3, 1000, 0, 24 * MIB);
        expect(&estimate()[0], 24 * MIB, MEMORY, RANDOM);
        assert_contains(stream.rows[0].note, "competes");
        expect(&stream.rows[3], 24 * MIB, L3, RANDOM);
    }
}

TEST(hot_data_stays_beside_a_large_table)
{
    FOR_EACH_SEED
    {
        for (size_t at = 0; at < 1000; at++)
            gather(at % 5 == 0, 1, 0, at % 5 == 0 ? 4 * KIB : GIB);
        expect(&estimate()[1], 4 * KIB, L1, RANDOM);
    }
}

TEST(each_thread_has_its_own_near_caches)
{
    FOR_EACH_SEED
    {
        for (uint32_t at = 0; at < 1600; at++) {
            uint32_t tid = at % 8;
            add(0, GATHER, 512 * KIB * tid + below(512 * KIB))->tid = tid;
        }
        for (uint32_t at = 0; at < 1600; at++)
            add(1, GATHER, below(4 * MIB))->tid = 8 + at % 8;
        expect(&estimate()[0], 4 * MIB, L2, RANDOM);
        expect(&stream.rows[1], 4 * MIB, L3, RANDOM);
    }
}

TEST(sockets_have_their_own_last_cache)
{
    begin(1);
    for (uint32_t at = 0; at < 2000; at++) {
        struct hl_data_sample *sample = add(0, GATHER, 20 * MIB * (at % 4) + below(20 * MIB));
        sample->tid = sample->last_cache = at % 4;
    }
    expect(estimate(), 80 * MIB, L3, RANDOM);
}

TEST(sweeps_without_code_show_in_rising_addresses)
{
    FOR_EACH_SEED
    {
        for (uint64_t at = 0; at < 400; at++)
            add(0, NO_LOOP, at * 5 * MIB + below(MIB / 8) * 8);
        for (uint64_t at = 0; at < 400; at++)
            add(1, NO_LOOP, (at * 10 * MIB + below(4096) * 256) % GIB);
        for (uint64_t at = 0; at < 400; at++)
            add(2, NO_LOOP, below(GIB));
        /* A counter samples every so many loads, which is no stride of the program's. */
        for (uint64_t at = 0; at < 400; at++)
            add(3, NO_LOOP, at * 100003 * 8);
        expect(&estimate()[0], 2000 * MIB, MEMORY, SEQUENTIAL);
        expect(&stream.rows[1], GIB / 4, MEMORY, STRIDED);
        expect(&stream.rows[2], GIB, MEMORY, RANDOM);
        expect(&stream.rows[3], 305 * MIB, MEMORY, SEQUENTIAL);
    }
}

TEST(sweeps_of_cached_data_show_only_in_the_code)
{
    FOR_EACH_SEED
    {
        /* Half of the samples fall where a page starts. */
        for (size_t at = 0; at < 800; at++)
            add(0, SWEEP, below(64) * 4 * KIB + (at % 2 ? below(4 * KIB) : 0));
        for (size_t at = 0; at < 800; at++)
            add(1, STRIDE, below(3000) * 192);
        for (size_t at = 0; at < 800; at++)
            add(2, NO_LOOP, below(8 * KIB));
        expect(&estimate()[0], 256 * KIB, L2, SEQUENTIAL);
        expect(&stream.rows[1], 3000 * LINE, L2, STRIDED);
        expect(&stream.rows[2], 8 * KIB, L1, UNKNOWN);
        assert_contains(stream.rows[2].note, "pattern");
    }
}

TEST(a_short_loop_over_scattered_rows_is_random)
{
    begin(1);
    for (size_t at = 0; at < 500; at++)
        add(0, SWEEP, below(GIB));
    expect(estimate(), GIB, MEMORY, RANDOM);
}

TEST(a_stride_of_a_page_crowds_one_set)
{
    begin(1);
    for (size_t at = 0; at < 500; at++)
        add(0, STRIDE, below(64) * 4 * KIB);
    expect(estimate(), 64 * LINE, L2, STRIDED);
    assert_contains(stream.rows->note, "sets");
}

TEST(a_slow_sweep_is_not_waiting)
{
    begin(1);
    for (uint64_t at = 0; at < 1000; at++)
        add(0, SWEEP, at * 100 * KIB + below(KIB));
    expect(estimate(), 100 * MIB, MEMORY, SEQUENTIAL);
    assert_true(stream.rows->shares[HL_DATA_COST_MEMORY] < 0.1);
}

TEST(slow_sweeps_to_and_fro_are_not_waiting_but_a_fast_one_that_starts_over_is)
{
    FOR_EACH_SEED
    {
        for (uint64_t at = 0; at < 1000; at++)
            add(0, SWEEP, at * 100 * KIB + below(MIB));
        for (uint64_t at = 0; at < 1000; at++)
            add(1, SWEEP, below(4 * MIB));
        const double *sorting = estimate()[0].shares, *streaming = stream.rows[1].shares;
        assert_true(sorting[HL_DATA_COST_NEAR_CACHE] > 0.9);
        assert_true(streaming[HL_DATA_COST_LAST_CACHE] > 0.9);
    }
}

TEST(only_the_headers_of_large_blocks)
{
    FOR_EACH_SEED
    {
        for (size_t at = 0; at < 100; at++) {
            uint64_t block = below(4000);
            struct hl_data_sample *sample = add(0, GATHER, block * 4112 + block / 100 * 16);
            sample->block_start = sample->place;
            sample->block_size = 4096;
        }
        expect(estimate(), 4000 * LINE, L2, RANDOM);
    }
}

TEST(samples_that_only_name_the_object)
{
    begin(1);
    for (size_t at = 0; at < 500; at++) {
        add(0, CHASE, below(GIB / LINE) * LINE)->is_object_only = true;
        add(1, GATHER, 0)->is_object_only = true;
        add(2, GATHER, 0)->is_object_only = true;
        struct hl_data_sample *item = add(3, GATHER, below(GIB / LINE) * LINE);
        item->is_object_only = true;
        item->block_start = item->place;
        item->block_size = LINE;
    }
    stream.most_bytes[2] = 256 * KIB;
    expect(&estimate()[0], GIB, MEMORY, POINTER_CHASE);
    assert_true(!stream.rows[1].bytes && !stream.rows[1].fits);
    assert_int_equal(stream.rows[1].pattern, HL_PATTERN_RANDOM);
    assert_contains(stream.rows[1].note, "no address");
    assert_true(stream.rows[1].shares[HL_DATA_COST_UNKNOWN] > 0.99);
    assert_true(stream.rows[2].shares[HL_DATA_COST_NEAR_CACHE] > 0.99);
    expect(&stream.rows[3], GIB, MEMORY, RANDOM);
}

TEST(too_few_samples_and_no_caches)
{
    begin(1);
    gather(0, 5, 0, GIB);
    gather(1, 1, 0, 8);
    stream.most_bytes[1] = LINE;
    assert_true(!estimate()->bytes && !stream.rows->fits && !stream.rows->pattern);
    assert_string_equal(stream.rows->note, "too few samples");
    expect(&stream.rows[1], LINE, L1, ONE_LINE);

    begin(1);
    gather(0, 500, 0, GIB);
    stream.caches.count = 0;
    assert_true(estimate()->bytes && !stream.rows->fits);
    assert_contains(stream.rows->note, "no cache sizes");
}

TEST(a_line_is_contended_only_across_cpus)
{
    begin(1);
    for (uint32_t at = 0; at < 400; at++) {
        uint32_t row = at % 2, tid = at / 2 % 2;
        struct hl_data_sample *sample = add(row, NO_LOOP, UINT64_C(8) * tid);
        sample->tid = tid;
        sample->cpu = row == 0 ? tid : 0;
        sample->is_store = true;
    }
    expect(estimate(), LINE, L1, ONE_LINE);
    assert_true(stream.rows[0].shares[HL_DATA_COST_CONTENDED] > 0.99);
    assert_true(stream.rows[1].shares[HL_DATA_COST_NEAR_CACHE] > 0.99);
}

/* In row 0 the store falls into the reader's run; in row 1, into a pause of it. */
TEST(a_writer_that_is_seldom_sampled_contends_with_a_running_reader)
{
    begin(1);
    for (uint32_t row = 0, paused = 0; row < 2; row++) {
        for (uint32_t at = 0; at < 400; at++) {
            struct hl_data_sample *sample = add(row, NO_LOOP, 0);
            sample->is_store = at % 100 == 50;
            sample->tid = sample->cpu = sample->is_store;
            paused += row == 1 && sample->is_store ? 20 : 0;
            sample->time += (uint64_t)paused * TICK;
        }
    }
    assert_true(estimate()[0].shares[HL_DATA_COST_CONTENDED] > 0.99);
    assert_true(stream.rows[1].shares[HL_DATA_COST_NEAR_CACHE] > 0.99);
}

TEST(huge_pages_are_counted_as_such)
{
    begin(1);
    for (size_t at = 0; at < 1000; at++)
        add(at % 2, GATHER, below(256 * MIB))->page_shift = at % 8 > 1 ? 0 : at % 2 ? 12 : 21;
    assert_true(estimate()[0].has_huge_pages && !stream.rows[1].has_huge_pages);
    assert_in_range(stream.rows[0].pages, 64, 256);
    assert_in_range(stream.rows[1].pages, 32768, 131072);
}

static bool offer(struct hl_reservoir *reservoir, uint64_t time)
{
    uint64_t hash = hl_reservoir_hash(&(struct hl_access){.time = time});
    return hl_reservoir_add(reservoir, &(struct hl_kept_access){hash, {.time = time}});
}

TEST(the_reservoir_is_bounded_and_the_same_in_any_order)
{
    struct hl_reservoir forwards = {0}, backwards = {0};
    const uint64_t count = UINT64_C(5) * HL_MOST_KEPT_ACCESSES;
    for (uint64_t time = 0; time < count; time++)
        assert_true(offer(&forwards, time) && offer(&backwards, count - 1 - time));
    hl_reservoir_sort(&backwards);
    assert_in_range(forwards.kept.count, HL_MOST_KEPT_ACCESSES / 2, HL_MOST_KEPT_ACCESSES);
    assert_int_equal(backwards.kept.count, forwards.kept.count);
    for (size_t at = 0; at < forwards.kept.count; at++)
        assert_int_equal(backwards.kept.items[at].sample.time, forwards.kept.items[at].sample.time);
    hl_array_free(&forwards.kept);
    hl_array_free(&backwards.kept);
}

RUN_TESTS(
    cmocka_unit_test(tables_of_every_size), cmocka_unit_test(a_few_lines_all_over_a_large_table),
    cmocka_unit_test(chance_repeats_seldom_shrink_a_table),
    cmocka_unit_test(a_cpu_that_is_held_up_does_not_shrink_a_table),
    cmocka_unit_test(skewed_use_goes_by_most_of_the_time),
    cmocka_unit_test(the_costliest_phase_counts), cmocka_unit_test(a_working_set_that_moves_on),
    cmocka_unit_test(objects_compete_only_while_both_are_in_use),
    cmocka_unit_test(hot_data_stays_beside_a_large_table),
    cmocka_unit_test(each_thread_has_its_own_near_caches),
    cmocka_unit_test(sockets_have_their_own_last_cache),
    cmocka_unit_test(sweeps_without_code_show_in_rising_addresses),
    cmocka_unit_test(sweeps_of_cached_data_show_only_in_the_code),
    cmocka_unit_test(a_short_loop_over_scattered_rows_is_random),
    cmocka_unit_test(a_stride_of_a_page_crowds_one_set),
    cmocka_unit_test(a_slow_sweep_is_not_waiting),
    cmocka_unit_test(slow_sweeps_to_and_fro_are_not_waiting_but_a_fast_one_that_starts_over_is),
    cmocka_unit_test(only_the_headers_of_large_blocks),
    cmocka_unit_test(samples_that_only_name_the_object),
    cmocka_unit_test(too_few_samples_and_no_caches),
    cmocka_unit_test(a_line_is_contended_only_across_cpus),
    cmocka_unit_test(a_writer_that_is_seldom_sampled_contends_with_a_running_reader),
    cmocka_unit_test(huge_pages_are_counted_as_such),
    cmocka_unit_test(the_reservoir_is_bounded_and_the_same_in_any_order))
