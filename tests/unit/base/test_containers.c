#include <string.h>

#include "base/cursor.h"
#include "base/warnings.h"
#include "support/test.h"

TEST(a_map_counts_like_an_array)
{
    enum { KEYS = 5000 };
    static uint64_t expected[KEYS];
    struct hl_map map = hl_map_make(2, sizeof(uint64_t));
    uint64_t seed = 1;
    for (int round = 0; round < 4 * KEYS; round++) {
        uint64_t number = test_random(&seed) % KEYS;
        bool added;
        uint64_t *count = hl_map_insert(&map, (uint64_t[]){number % 3, number << 50}, &added);
        assert_int_equal(added, expected[number]++ == 0);
        ++*count;
    }
    struct hl_map copy;
    assert_true(hl_map_copy(&copy, &map));
    hl_map_clear(&map);
    for (uint64_t number = 0; number < KEYS; number++) {
        const uint64_t key[] = {number % 3, number << 50};
        const uint64_t *count = hl_map_find(&copy, key);
        assert_int_equal(count ? *count : 0, expected[number]);
        assert_null(hl_map_find(&map, key));
    }
    hl_map_free(&map);
    hl_map_free(&copy);
}

TEST(names_are_numbered_once)
{
    struct hl_names names = {0};
    assert_int_equal(hl_names_find(&names, "a", 1), HL_NO_NAME);
    assert_int_equal(hl_names_add(&names, "abc", 2), 0);
    assert_int_equal(hl_names_add(&names, "", 0), 1);
    assert_int_equal(hl_names_add(&names, "abd", 2), 0);
    assert_string_equal(hl_names_text(&names, 0), "ab");
    hl_names_free(&names);
}

TEST(an_arena_aligns_and_refuses_overflow)
{
    struct hl_arena arena = {0};
    const char *first = hl_arena_string(&arena, "x");
    assert_int_equal((uintptr_t)hl_arena_alloc(&arena, 1, 8) % _Alignof(max_align_t), 0);
    assert_int_equal(strlen(hl_arena_format(&arena, "%100000d", 1)), 100000);
    assert_null(hl_arena_alloc(&arena, SIZE_MAX / 2, 4));
    assert_string_equal(first, "x");
    hl_arena_reset(&arena);
    assert_string_equal(hl_arena_substring(&arena, "abc", 2), "ab");
    hl_arena_free(&arena);
}

TEST(a_cursor_stops_at_the_end)
{
    const uint8_t bytes[] = {1, 2, 3, 4, 5, 6};
    struct hl_cursor cursor = hl_cursor_over(bytes, 6, __BYTE_ORDER__ != __ORDER_BIG_ENDIAN__);
    assert_int_equal(hl_cursor_u32(&cursor), 0x01020304);
    assert_false(cursor.overrun);
    assert_null(hl_cursor_items(&cursor, UINT64_C(1) << 61, 8));
    assert_int_equal(hl_cursor_u8(&cursor), 0);
    assert_true(cursor.overrun);
}

TEST(warnings_are_said_once_and_bounded)
{
    struct hl_warnings warnings = {0};
    for (int round = 0; round < 1005; round++) {
        hl_warn(&warnings, "number %d", round);
        hl_warn(&warnings, "number 0");
    }
    assert_int_equal(hl_warnings_count(&warnings), 1000);
    assert_int_equal(warnings.dropped, 5);
    hl_warnings_free(&warnings);
}

RUN_TESTS(cmocka_unit_test(a_map_counts_like_an_array), cmocka_unit_test(names_are_numbered_once),
          cmocka_unit_test(an_arena_aligns_and_refuses_overflow),
          cmocka_unit_test(a_cursor_stops_at_the_end),
          cmocka_unit_test(warnings_are_said_once_and_bounded))
