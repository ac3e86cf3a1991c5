/* What every unit test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define CMOCKA_DISABLE_DEPRECATION_WARNINGS /* what replaces them is not in cmocka 1 */
#include <cmocka.h>

#include "base/error.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* RUN_TESTS(cmocka_unit_test(first), cmocka_unit_test(second)) */
#define RUN_TESTS(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

/* For calls that take `&error`. A failure shows the message. */
#define assert_succeeds(call, error) check_success(!!(call), &(error), #call, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_success(bool succeeded, const struct hl_error *error, const char *call, const char *file,
                   int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* The same sequence for the same seed, on every machine. */
uint64_t test_random(uint64_t *seed);

/* A new folder that is removed, with all in it, when the test program exits. */
const char *test_folder(void);

/* The path of `name` in that folder, and a file written there. Parent folders are made. */
const char *test_path(const char *name);
const char *test_write_file(const char *name, const void *bytes, size_t size);
