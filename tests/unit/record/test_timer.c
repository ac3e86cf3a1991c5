/* Samples that must not get an address, and the stored form of those that do. */
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/encode.h"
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

#if defined(__x86_64__) && defined(HL_HAVE_ZYDIS)
extern const char __executable_start[], after_load[];
__asm__(".pushsection .text; .type loads, @function; loads: .cfi_startproc; mov (%rdi), %eax;"
        "after_load: ret; .cfi_endproc; .size loads, . - loads; .popsection");

static void map_own_code(struct hl_live_processes *processes, uint64_t start)
{
    char path[PATH_MAX];
    struct stat status;
    assert_true(realpath("/proc/self/exe", path) && stat(path, &status) == 0);
    struct hl_mmap_record mmap = {.pid = (uint32_t)getpid(),
                                  .start = start,
                                  .length = 1 << 28,
                                  .protection = HL_PROTECTION_EXECUTE,
                                  .inode = status.st_ino,
                                  .path = path};
    struct hl_packer out = {0};
    struct hl_record record;
    struct hl_sample_layout layout = {0};
    assert_true(hl_mmap_encode(&out, HL_RECORD_MMAP2, &mmap, &(struct hl_record_origin){&layout}) &&
                hl_record_at((const uint8_t *)out.bytes.data, out.bytes.size, false, &record) &&
                hl_live_processes_note(processes, &record));
    hl_buffer_free(&out.bytes);
}

TEST(only_a_return_address_in_other_code_is_kept)
{
    enum { OWN = 1 << 28, OTHER = 2 << 28, DATA = 3 << 28, DI = 5, IP = 8 };
    struct hl_error error;
    struct hl_live_processes processes = hl_live_processes_make();
    struct hl_timer_decoder *decoder = hl_timer_decoder_new(&processes, &error);
    map_own_code(&processes, OWN);
    map_own_code(&processes, OTHER);
    const uint64_t values[18] = {
        [DI] = DATA, [IP] = OWN + ((uintptr_t)after_load - (uintptr_t)__executable_start)};
    const uint64_t tops[] = {OTHER, OWN, DATA};
    for (size_t i = 0; i < HL_COUNT(tops); i++) {
        struct hl_sample sample = {
            .misc = HL_MODE_USER,
            .pid = (uint32_t)getpid(),
            .user_registers = {HL_ABI_64, hl_timer_register_mask(),
                               hl_words_of(values, HL_COUNT(values))},
            .user_stack = {(const uint8_t *)&tops[i], sizeof(tops[i])},
            .user_stack_used = sizeof(tops[i]),
        };
        struct hl_timer_access access = hl_timer_decode(decoder, &sample);
        assert_int_equal(access.address, DATA);
        assert_int_equal(access.return_address, i == 0 ? OTHER : 0);
    }
    hl_timer_decoder_free(decoder);
    hl_live_processes_free(&processes);
}
#else
TEST(only_a_return_address_in_other_code_is_kept)
{
    skip();
}
#endif

/* The bytes are those of docs/formats.md. Files that hold them must open for ever. */
TEST(the_stored_form_is_fixed)
{
    struct hl_timer_access access = {
        0x1000, HL_TIMER_OBJECT_ONLY, HL_TIMER_RECOMPUTED, 8, HL_OP_LOAD | HL_OP_STORE, true, true,
        -0x102};
    uint8_t raw[HL_TIMER_RAW_SIZE];
    assert_int_equal(hl_timer_pack(&access, raw), 12);
    assert_memory_equal(raw, "\x02\x01\x08\x02\xfe\xfe\xff\xff\x01\0\0\0", 12);
    assert_int_equal(hl_timer_data_source(&access), 0x1e06080026);

    struct hl_timer_access read;
    assert_true(hl_timer_unpack(0x1000, 0x1e06080026, raw, 12, &read));
    assert_true(read.address == 0x1000 && read.outcome == access.outcome && read.size == 8 &&
                read.flags == access.flags && read.op == access.op && read.locked);
    assert_true(read.has_access_ip && read.access_distance == -0x102);

    access.return_address = 0x401234;
    assert_int_equal(hl_timer_pack(&access, raw), 20);
    assert_memory_equal(raw, "\x03\x01\x08\x02\xfe\xfe\xff\xff\x01\0\0\0\x34\x12\x40\0\0\0\0\0",
                        20);
    assert_true(hl_timer_unpack(0x1000, 0x1e06080026, raw, 20, &read));
    assert_true(read.access_distance == -0x102 && read.return_address == 0x401234);
    assert_true(hl_timer_unpack(0x1000, 0x1e06080026, raw, 19, &read));
    assert_int_equal(read.return_address, 0);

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
          cmocka_unit_test(only_a_return_address_in_other_code_is_kept),
          cmocka_unit_test(the_stored_form_is_fixed),
          cmocka_unit_test(other_raw_data_is_not_taken_for_ours))
