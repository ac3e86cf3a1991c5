/* Samples that must not get an address, and the stored form of those that do. */
#include "record/timer/timer.h"
#include "sample/data_source.h"
#include "support/test.h"

TEST(samples_without_usable_registers_are_declined)
{
    struct hl_error error;
    struct hl_live_processes processes = hl_live_processes_make();
    struct hl_timer_decoder *decoder = hl_timer_decoder_new(&processes, &error);
    if (!decoder) {
        assert_contains(error.message, "unavailable");
        return;
    }
    const uint64_t values[18] = {[8] = 0x401000};
    struct hl_sample sample = {.misc = HL_MODE_USER, .pid = 1, .tid = 1};
    assert_int_equal(hl_timer_decode(decoder, &sample).outcome, HL_TIMER_NO_REGISTERS);

    sample.user_registers = (struct hl_sample_registers){HL_ABI_32, hl_timer_register_mask(),
                                                         hl_words_of(values, HL_COUNT(values))};
    assert_int_equal(hl_timer_decode(decoder, &sample).outcome, HL_TIMER_NO_REGISTERS);
    sample.user_registers.abi = HL_ABI_64;
    assert_int_equal(hl_timer_decode(decoder, &sample).outcome, HL_TIMER_UNKNOWN_CODE);
    sample.misc = HL_MODE_KERNEL;
    assert_int_equal(hl_timer_decode(decoder, &sample).outcome, HL_TIMER_IN_KERNEL);
    hl_timer_decoder_free(decoder);
}

/* The bytes are those of docs/formats.md. Files that hold them must open for ever. */
TEST(the_stored_form_is_fixed)
{
    struct hl_timer_access access = {
        0x1000, HL_TIMER_OBJECT_ONLY, HL_TIMER_RECOMPUTED, 8, HL_OP_LOAD | HL_OP_STORE, true, true,
        -0x102};
    uint8_t raw[HL_TIMER_RAW_SIZE];
    hl_timer_pack(&access, raw);
    assert_memory_equal(raw, "\x02\x01\x08\x02\xfe\xfe\xff\xff\x01\0\0\0", sizeof(raw));
    assert_int_equal(hl_timer_data_source(&access), 0x1e06080026);

    struct hl_timer_access read;
    assert_true(hl_timer_unpack(0x1000, 0x1e06080026, raw, sizeof(raw), &read));
    assert_true(read.address == 0x1000 && read.outcome == access.outcome && read.size == 8 &&
                read.flags == access.flags && read.op == access.op && read.locked);
    assert_true(read.has_access_ip && read.access_distance == -0x102);

    const uint8_t first_version[] = {1, 1, 8, 2};
    assert_true(hl_timer_unpack(0x1000, 0x1e06080026, first_version, 4, &read));
    assert_true(read.outcome == access.outcome && read.size == 8 && !read.has_access_ip);
}

TEST(other_raw_data_is_not_taken_for_ours)
{
    struct hl_timer_access read;
    assert_false(hl_timer_unpack(0x1000, 0, (const uint8_t *)"\0\0\0\0", 4, &read));
    assert_false(hl_timer_unpack(0x1000, 0, NULL, 0, &read));
    assert_true(hl_timer_unpack(0x1000, 0, (const uint8_t *)"\x02\xf0\0\0", 4, &read));
    assert_int_equal(read.address, 0);
}

RUN_TESTS(cmocka_unit_test(samples_without_usable_registers_are_declined),
          cmocka_unit_test(the_stored_form_is_fixed),
          cmocka_unit_test(other_raw_data_is_not_taken_for_ours))
