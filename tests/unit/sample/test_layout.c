#include "sample/encode.h"
#include "support/test.h"

static struct hl_record record_of(const struct hl_packer *out)
{
    struct hl_record record;
    assert_true(hl_record_at((uint8_t *)out->bytes.data, out->bytes.size, out->swapped, &record));
    return record;
}

static const struct hl_perf_attr everything = {
    .sample_type = HL_SAMPLE_ALL & ~HL_SAMPLE_WEIGHT,
    .read_format = HL_READ_GROUP | HL_READ_TIME_ENABLED | HL_READ_ID | HL_READ_LOST,
    .branch_sample_type = HL_BRANCH_HW_INDEX | HL_BRANCH_COUNTERS,
    .sample_regs_user = 0x5,
    .sample_regs_intr = 0x2,
};

/* In the order that the kernel documents for PERF_RECORD_SAMPLE. */
static void put_everything(struct hl_packer *out)
{
    static const uint64_t after_task[] = {0x30, 0x40, 0x7, 0x60};
    static const uint64_t after_cpu[] = {
        0x80, /* period */
        2,      500,
        11,     7,
        0,      22,
        8,      3, /* a group of two, and its time enabled */
        2,      HL_CONTEXT_USER,
        0x1000, /* call chain */
    };
    static const uint64_t after_raw[] = {
        1,
        9,
        0xa0,
        0xb0,
        0,
        77, /* one branch: index, from, to, flags, counters */
        HL_ABI_64 | HL_ABI_SIMD,
        0xaa,
        0xcc, /* user registers */
        1,
        2,
        1,
        1,
        0x51,
        0x52,
        0x53, /* a vector of two words, a predicate of one */
        8,
        0,
        4, /* stack */
        0x0003000200000001,
        0xd5,
        0x7a, /* weight, data source, transaction */
        HL_ABI_64,
        0xbb, /* interrupt registers */
        0x9000,
        0xc6,
        4096,
        2097152,
        8,
        0, /* physical, cgroup, page sizes, AUX */
    };
    size_t start = hl_record_begin(out, HL_RECORD_SAMPLE, HL_MODE_USER);
    hl_put_u64(out, 0x7);
    hl_put_u64(out, 0x10);
    hl_put_u32(out, 21);
    hl_put_u32(out, 22);
    hl_put_words(out, (struct hl_words[]){hl_words_of(after_task, HL_COUNT(after_task))});
    hl_put_u32(out, 3);
    hl_put_u32(out, 0);
    hl_put_words(out, (struct hl_words[]){hl_words_of(after_cpu, HL_COUNT(after_cpu))});
    hl_put_u32(out, 4);
    hl_put_bytes(out, "raw!", 4);
    hl_put_words(out, (struct hl_words[]){hl_words_of(after_raw, HL_COUNT(after_raw))});
    assert_true(hl_record_end(out, start));
}

static void check_everything(const struct hl_sample *sample)
{
    uint64_t value = 0;
    assert_true(sample->id == 7 && sample->ip == 0x10 && sample->pid == 21 && sample->tid == 22);
    assert_true(sample->time == 0x30 && sample->addr == 0x40 && sample->stream_id == 0x60);
    assert_true(sample->cpu == 3 && sample->period == 0x80);
    assert_true(sample->reads.count == 2 && sample->reads.time_enabled == 500);
    struct hl_sample_read second = hl_sample_read_at(&sample->reads, 1);
    assert_true(second.value == 22 && second.id == 8 && second.lost == 3);
    assert_int_equal(hl_word_at(&sample->callchain, 1), 0x1000);
    assert_memory_equal(sample->raw.data, "raw!", 4);
    assert_true(sample->branches.hardware_index == 9 &&
                hl_branch_at(&sample->branches, 0).to == 0xb0);
    assert_int_equal(hl_word_at(&sample->branches.counters, 0), 77);
    assert_true(hl_sample_register(&sample->user_registers, 2, &value) && value == 0xcc);
    assert_false(hl_sample_register(&sample->user_registers, 1, &value));
    assert_int_equal(hl_word_at(&sample->user_registers.simd, 2), 0x53);
    assert_true(sample->user_stack.size == 8 && sample->user_stack_used == 4);
    assert_true(sample->weight == 1 && sample->weight2 == 2 && sample->weight3 == 3);
    assert_true(sample->data_src == 0xd5 && sample->transaction == 0x7a);
    assert_true(hl_sample_register(&sample->interrupt_registers, 1, &value) && value == 0xbb);
    assert_true(sample->phys_addr == 0x9000 && sample->cgroup == 0xc6 && sample->aux.size == 8);
    assert_true(sample->data_page_size == 4096 && sample->code_page_size == 2097152);
}

TEST(every_field_is_found_in_either_byte_order)
{
    for (int swapped = 0; swapped < 2; swapped++) {
        struct hl_sample_layout layout = hl_sample_layout_of(&everything, swapped);
        struct hl_packer original = {.swapped = swapped};
        struct hl_packer again = {.swapped = swapped};
        put_everything(&original);
        struct hl_record record = record_of(&original);
        struct hl_sample sample;
        assert_true(hl_sample_parse(&layout, &record, &sample));
        check_everything(&sample);

        assert_true(hl_sample_encode(&again, &layout, &sample));
        assert_int_equal(again.bytes.size, original.bytes.size);
        assert_memory_equal(again.bytes.data, original.bytes.data, again.bytes.size);

        while (--record.size >= HL_RECORD_HEADER_SIZE)
            assert_false(hl_sample_parse(&layout, &record, &sample));
        hl_buffer_free(&original.bytes);
        hl_buffer_free(&again.bytes);
    }
}

TEST(the_fast_path_agrees_with_the_full_parser_on_random_layouts)
{
    uint64_t seed = 1;
    unsigned parsed = 0;
    for (int round = 0; round < 20000; round++) {
        struct hl_perf_attr attr = everything;
        attr.sample_type = test_random(&seed) & HL_SAMPLE_ALL & ~(uint64_t)HL_SAMPLE_IDENTIFIER;
        attr.read_format = test_random(&seed) % 32;
        attr.sample_period = 99;
        uint64_t words[48];
        for (size_t index = 0; index < HL_COUNT(words); index++)
            words[index] = test_random(&seed) % 3;
        struct hl_record record = {.bytes = (uint8_t *)words,
                                   .type = HL_RECORD_SAMPLE,
                                   .size =
                                       (uint16_t)(8 + test_random(&seed) % (sizeof(words) - 7))};
        struct hl_sample_layout layout = hl_sample_layout_of(&attr, false);
        struct hl_sample full;
        struct hl_sample fast = {0};
        bool is_whole = hl_sample_parse(&layout, &record, &full);
        assert_int_equal(hl_sample_decode(&layout, &record, HL_SAMPLE_ALL, &fast), is_whole);
        if (!is_whole)
            continue;
        parsed++;
        assert_true(fast.ip == full.ip && fast.pid == full.pid && fast.tid == full.tid);
        assert_true(fast.time == full.time && fast.addr == full.addr && fast.id == full.id);
        assert_true(fast.cpu == full.cpu && fast.period == full.period &&
                    fast.weight == full.weight);
        assert_true(fast.data_src == full.data_src && fast.phys_addr == full.phys_addr);
        assert_true(fast.cgroup == full.cgroup && fast.data_page_size == full.data_page_size);
        assert_true(fast.code_page_size == full.code_page_size && fast.raw.data == full.raw.data);
        assert_true(fast.callchain.count == full.callchain.count);
    }
    assert_true(parsed > 5000);
}

TEST(registers_of_no_abi_take_no_room)
{
    struct hl_perf_attr attr = {.sample_type = HL_SAMPLE_REGS_USER | HL_SAMPLE_DATA_SRC,
                                .sample_regs_user = 0xff};
    const uint64_t words[] = {0, HL_ABI_NONE, 0x42};
    struct hl_record record = {.bytes = (const uint8_t *)words, .size = sizeof(words)};
    struct hl_sample_layout layout = hl_sample_layout_of(&attr, false);
    struct hl_sample sample;
    uint64_t value;
    assert_true(hl_sample_parse(&layout, &record, &sample));
    assert_int_equal(sample.data_src, 0x42);
    assert_false(hl_sample_register(&sample.user_registers, 0, &value));
}

TEST(a_lone_counter_has_its_times_between_value_and_id)
{
    struct hl_perf_attr attr = {.sample_type = HL_SAMPLE_READ,
                                .read_format =
                                    HL_READ_TIME_ENABLED | HL_READ_TIME_RUNNING | HL_READ_ID};
    const uint64_t words[] = {0, 1000, 300, 100, 7};
    struct hl_record record = {.bytes = (const uint8_t *)words, .size = sizeof(words)};
    struct hl_sample_layout layout = hl_sample_layout_of(&attr, false);
    struct hl_sample sample;
    assert_true(hl_sample_parse(&layout, &record, &sample));
    struct hl_sample_read read = hl_sample_read_at(&sample.reads, 0);
    assert_true(read.value == 1000 && read.id == 7);
    assert_true(sample.reads.time_enabled == 300 && sample.reads.time_running == 100);
}

RUN_TESTS(cmocka_unit_test(every_field_is_found_in_either_byte_order),
          cmocka_unit_test(the_fast_path_agrees_with_the_full_parser_on_random_layouts),
          cmocka_unit_test(registers_of_no_abi_take_no_room),
          cmocka_unit_test(a_lone_counter_has_its_times_between_value_and_id))
