/* The part of cmocka that the unit tests use, for targets to which no cmocka is at hand. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
};

#define cmocka_unit_test(function) \
    {                              \
#function, function        \
    }
#define cmocka_run_group_tests(tests, before, after) \
    run_tests(tests, sizeof(tests) / sizeof(*(tests)))
int run_tests(const struct CMUnitTest *tests, size_t count);

_Noreturn void skip(void);
_Noreturn void _fail(const char *file, int line);
void print_error(const char *format, ...);

#define fail_msg(...) (print_error(__VA_ARGS__), _fail(__FILE__, __LINE__))
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("%s", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_ptr_equal(one, other) assert_true((const void *)(one) == (const void *)(other))
#define assert_int_equal(one, other) assert_true((uintmax_t)(one) == (uintmax_t)(other))
#define assert_int_not_equal(one, other) assert_true((uintmax_t)(one) != (uintmax_t)(other))
#define assert_in_range(value, least, most) \
    assert_true((uintmax_t)(value) - (least) <= (uintmax_t)(most) - (least))
#define assert_float_equal(one, other, margin) \
    assert_true(__builtin_fabs((one) - (other)) <= (margin))
#define assert_string_equal(one, other) assert_true(strcmp(one, other) == 0)
#define assert_memory_equal(one, other, size) assert_true(memcmp(one, other, size) == 0)
