#include <linux/perf_event.h>

#include "sample/attr.h"
#include "support/test.h"

TEST(agrees_with_the_kernel_header)
{
    struct perf_event_attr kernel = {
        .type = 4,
        .size = sizeof(kernel),
        .config = 0x1cd,
        .sample_period = 10009,
        .sample_type = PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR,
        .read_format = PERF_FORMAT_ID,
        .exclude_kernel = 1,
        .precise_ip = 2,
        .sample_id_all = 1,
        .mmap2 = 1,
        .config1 = 30,
        .config2 = 5,
        .sample_regs_user = 0xff,
        .clockid = 4,
        .sample_max_stack = 127,
    };
    struct hl_cursor cursor = hl_cursor_over(&kernel, sizeof(kernel), false);
    struct hl_perf_attr attr;
    assert_true(hl_attr_decode(&cursor, &attr));
    assert_int_equal(attr.config, 0x1cd);
    assert_int_equal(attr.sample_type, HL_SAMPLE_DATA_SRC | HL_SAMPLE_PHYS_ADDR);
    assert_int_equal(hl_attr_flags(&attr), 1 << 5 | 1 << 18 | 1 << 23);
    assert_int_equal(attr.precise_ip, 2);
    assert_int_equal(attr.config1, 30);
    assert_int_equal(attr.sample_regs_user, 0xff);
    assert_int_equal(attr.clockid, 4);
    assert_int_equal(attr.sample_max_stack, 127);

    struct hl_packer out = {0};
    hl_attr_encode(&out, &attr, sizeof(kernel));
    assert_memory_equal(out.bytes.data, &kernel, sizeof(kernel));
    hl_buffer_free(&out.bytes);
}

/* What a big-endian compiler makes of {.disabled = 1, .precise_ip = 2, .sample_id_all = 1}. */
TEST(big_endian_bit_fields_start_at_the_top)
{
    uint8_t bytes[64] = {[3] = 1, [7] = 64, [15] = 9, [40] = 0x80, [41] = 0x01, [42] = 0x20};
    struct hl_cursor cursor = hl_cursor_over(bytes, sizeof(bytes), !HL_HOST_IS_BIG_ENDIAN);
    struct hl_perf_attr attr;
    assert_true(hl_attr_decode(&cursor, &attr));
    assert_true(hl_attr_is_dummy(&attr));
    assert_true(attr.disabled && attr.sample_id_all);
    assert_int_equal(hl_attr_flags(&attr), 1 << 0 | 1 << 18);
    assert_int_equal(attr.precise_ip, 2);

    struct hl_packer out = {.swapped = !HL_HOST_IS_BIG_ENDIAN};
    hl_attr_encode(&out, &attr, sizeof(bytes));
    assert_memory_equal(out.bytes.data, bytes, sizeof(bytes));
    hl_buffer_free(&out.bytes);
}

TEST(any_size_from_the_first_version_up_is_read)
{
    uint8_t bytes[400];
    memset(bytes, 0x11, sizeof(bytes));
    for (uint32_t size = 1; size <= sizeof(bytes) + 8; size++) {
        hl_store_u32(bytes + 4, size, false);
        struct hl_cursor cursor = hl_cursor_over(bytes, sizeof(bytes), false);
        struct hl_perf_attr attr;
        bool fits = size >= 64 && size <= sizeof(bytes);
        assert_int_equal(hl_attr_decode(&cursor, &attr), fits);
        if (fits) {
            assert_int_equal(cursor.left, sizeof(bytes) - size);
            assert_int_equal(attr.config3 != 0, size >= 136);
        }
    }
}

RUN_TESTS(cmocka_unit_test(agrees_with_the_kernel_header),
          cmocka_unit_test(big_endian_bit_fields_start_at_the_top),
          cmocka_unit_test(any_size_from_the_first_version_up_is_read))
