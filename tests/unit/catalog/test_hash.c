#include "catalog/hash.h"

#include "support/test.h"

TEST(eight_bytes_at_once_hash_as_they_do_one_by_one)
{
    uint32_t random = 1;
    for (size_t round = 0; round < 4000; round++) {
        char text[40];
        struct hl_span name = {text, round % sizeof(text)};
        uint32_t expected = 0;
        for (size_t i = 0; i < name.length; i++) {
            random = random * 1664525 + 1013904223;
            text[i] = (char)(random >> 24);
            expected = hl_name_hash_more(expected, (struct hl_span){&text[i], 1});
        }
        assert_int_equal(hl_name_hash(name), expected);
    }
}

RUN_TESTS(cmocka_unit_test(eight_bytes_at_once_hash_as_they_do_one_by_one))
