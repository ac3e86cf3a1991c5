#include <sys/stat.h>

#include "base/file.h"
#include "support/test.h"

TEST(only_regular_files_open)
{
    struct hl_error error;
    assert_int_equal(mkfifo(test_path("fifo"), 0600), 0);
    assert_int_equal(hl_open_regular(test_path("fifo"), NULL, &error), -1);
    assert_contains(error.message, "not a regular file");
    assert_int_equal(hl_open_regular(test_path("absent"), NULL, &error), -1);
    assert_int_equal(error.kind, HL_ERROR_NOT_FOUND);
    assert_false(hl_replace_file(test_path("fifo"), "x", 1, 0600, &error));
}

TEST(a_replaced_file_reads_back_up_to_the_limit)
{
    struct hl_error error;
    struct hl_buffer contents = {0};
    const char *path = test_write_file("file", "old contents", 12);
    assert_succeeds(hl_replace_file(path, "new", 3, 0600, &error), error);
    assert_succeeds(hl_read_file(path, 3, &contents, &error), error);
    assert_string_equal(hl_buffer_string(&contents), "new");
    assert_false(hl_read_file(path, 2, &contents, &error));
    assert_int_equal(error.kind, HL_ERROR_LIMIT);
    hl_buffer_free(&contents);
}

RUN_TESTS(cmocka_unit_test(only_regular_files_open),
          cmocka_unit_test(a_replaced_file_reads_back_up_to_the_limit))
