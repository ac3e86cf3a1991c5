#include "analysis/collect/tally.h"
#include "support/test.h"

enum { WORKERS = 3, MOST_WORDS = 9 };

/* Row `key` is added `key % 5 + 1` times, each to a tally chosen by chance. */
static void check_sums(size_t key_words, size_t sum_words, uint64_t key_count)
{
    const struct hl_tally empty = {key_words, key_words + sum_words};
    struct hl_tally parts[WORKERS] = {empty, empty, empty}, whole = empty;
    uint64_t seed = key_count;
    for (uint64_t turn = 0; turn < 5; turn++) {
        for (uint64_t key = 1; key <= key_count; key++) {
            uint64_t row[MOST_WORDS] = {1};
            row[key_words - 1] = key;
            for (size_t sum = 0; sum < sum_words; sum++)
                row[key_words + sum] = key + sum;
            if (turn <= key % 5)
                assert_true(hl_tally_add(&parts[test_random(&seed) % WORKERS], row, 1));
        }
    }
    for (size_t at = 0; at < WORKERS; at++) {
        assert_true(hl_tally_merge(&whole, &parts[at], 2));
        hl_tally_free(&parts[at]);
    }
    uint64_t rows = 0, keys = 0;
    for (struct hl_tally_walk walk = {&whole}; hl_tally_next(&walk); rows++) {
        uint64_t key = walk.row[key_words - 1];
        keys += key;
        for (size_t sum = 0; sum < sum_words; sum++)
            assert_int_equal(walk.row[key_words + sum], (key % 5 + 1) * (key + sum));
    }
    assert_int_equal(rows, key_count);
    assert_int_equal(keys, key_count * (key_count + 1) / 2);
    hl_tally_free(&whole);
}

TEST(every_width_keeps_its_sums)
{
    for (size_t key_words = 1; key_words <= 5; key_words++) {
        for (size_t sum_words = 0; sum_words <= 4; sum_words++)
            check_sums(key_words, sum_words, 700);
    }
    check_sums(7, 2, 700);
}

TEST(rows_survive_waiting_growing_and_merging)
{
    const uint64_t counts[] = {0, 1, 63, 64, 65, 60000};
    for (size_t at = 0; at < HL_COUNT(counts); at++)
        check_sums(2, 2, counts[at]);
}

RUN_TESTS(cmocka_unit_test(every_width_keeps_its_sums),
          cmocka_unit_test(rows_survive_waiting_growing_and_merging))
