/* Encodings from the GNU assembler. The bar marks the sample. */
#include "code/aarch64/aarch64.h"
#include "record/timer/recent_faults.h"
#include "record/timer/site.h"
#include "record/timer/stall.h"
#include "support/code.h"
#include "support/fake_machine.h"
#include "support/test.h"

#define ARRAY UINT64_C(0xffff10000000)
#define SMALL UINT64_C(0xaaaa20000000)

struct place {
    struct hl_arena arena;
    struct hl_function function;
    struct hl_timer_site *site;
    uint64_t address;
};

static void open_place(struct place *place, const char *text)
{
    struct hl_error error;
    *place = (struct place){0};
    struct test_code *code = test_code_parse(&hl_aarch64, text, &place->arena);
    assert_true(
        hl_function_scan(&place->function, &code->code, code->range, &place->arena, &error));
    place->address = code->bar;
    place->site = hl_site_new(&place->function, code->bar, &place->arena);
}

static struct hl_timer_access sample(struct place *place, struct hl_timer_registers registers)
{
    bool is_thread_local;
    registers.values[HL_REGISTER_IP] = place->address;
    return hl_site_access(place->site, &registers, &is_thread_local);
}

static struct hl_timer_access sample_once(const char *text, struct hl_timer_registers registers)
{
    struct place place;
    open_place(&place, text);
    struct hl_timer_access access = sample(&place, registers);
    hl_arena_free(&place.arena);
    return access;
}

#define REGISTERS(...) ((struct hl_timer_registers){__VA_ARGS__})

/* ldr x2, [x0], #8 | ldr w3, [x1, #4]; ret */
static const char two_loads[] = "028440f8 | 230440b9 c0035fd6";

TEST(the_calibration_decides_between_neighbours)
{
    struct hl_timer_access after =
        sample_once(two_loads, REGISTERS({ARRAY + 8, SMALL}, .stop = HL_STOPS_AFTER));
    assert_int_equal(after.address, ARRAY);
    assert_int_equal(after.access_distance, 4);
    assert_int_equal(after.flags, 0);

    struct hl_timer_access on =
        sample_once(two_loads, REGISTERS({ARRAY + 8, SMALL}, .stop = HL_STOPS_ON));
    assert_int_equal(on.address, SMALL + 4);
    assert_int_equal(on.size, 4);
    assert_int_equal(on.access_distance, 0);
    assert_int_equal(on.flags, 0);

    /* ldr x2, [x0], #8 | ret */
    assert_int_equal(
        sample_once("028440f8 | c0035fd6", REGISTERS({ARRAY}, .stop = HL_STOPS_ON)).outcome,
        HL_TIMER_NO_ACCESS);
}

TEST(without_it_the_access_that_may_miss_is_taken_and_marked)
{
    for (unsigned moving = 0; moving < 2; moving++) {
        struct place place;
        open_place(&place, two_loads);
        struct hl_timer_registers registers = {{SMALL, SMALL + 4096}, .stop = HL_STOP_UNKNOWN};
        struct hl_timer_access access = sample(&place, registers);
        assert_int_equal(access.outcome, HL_TIMER_BETWEEN_ACCESSES);
        assert_int_equal(access.address, 0);
        for (uint64_t turn = 1; turn < 4; turn++) {
            registers.values[moving] = ARRAY + (turn << 24);
            access = sample(&place, registers);
        }
        assert_int_equal(access.address, registers.values[moving] + (moving ? 4 : (uint64_t)-8));
        assert_int_equal(access.flags, HL_TIMER_LESS_CERTAIN);
        hl_arena_free(&place.arena);
    }
}

TEST(an_update_is_a_store_too)
{
    /* | ldxr x2, [x0]; add x2, x2, #1; stxr w3, x2, [x0]; ret */
    struct hl_timer_access access = sample_once("| 027c5fc8 42040091 027c03c8 c0035fd6",
                                                REGISTERS({ARRAY}, .stop = HL_STOPS_ON));
    assert_int_equal(access.op, HL_OP_LOAD | HL_OP_STORE);
    assert_true(access.locked);
}

TEST(a_lost_pointer_is_computed_again)
{
    /* smaddl x0, w1, w2, x3; ldr x0, [x0, #8] | ret */
    struct hl_timer_access access =
        sample_once("200c229b 000440f9 | c0035fd6", REGISTERS({7, 0xfffffffe, 72, ARRAY}));
    assert_int_equal(access.address, ARRAY - 144 + 8);
    assert_int_equal(access.flags, HL_TIMER_RECOMPUTED);
}

TEST(tags_are_dropped_and_vectors_counted)
{
    assert_int_equal(
        sample_once(two_loads, REGISTERS({0, SMALL | UINT64_C(0xb4) << 56}, .stop = HL_STOPS_ON))
            .address,
        SMALL + 4);

    /* ld1b {z0.s}, p0/z, [x0, #-3, mul vl] | ret */
    static const char load[] = "00a04da4 | c0035fd6";
    assert_int_equal(sample_once(load, REGISTERS({ARRAY}, .vector_bytes = 32)).address, ARRAY - 24);
    assert_int_equal(sample_once(load, REGISTERS({ARRAY})).outcome, HL_TIMER_UNSUPPORTED);
}

TEST(registers_show_the_branch_that_flags_would)
{
    /* ldr x2, [x0]; cmp x3, x4; b.lt 1f; str x2, [x1]; 1: | ret */
    static const char text[] = "020040f9 7f0004eb 4b000054 220000f9 | c0035fd6";
    struct hl_timer_access taken = sample_once(text, REGISTERS({ARRAY, SMALL, 0, UINT64_MAX, 1}));
    assert_int_equal(taken.address, ARRAY);
    struct hl_timer_access passed = sample_once(text, REGISTERS({ARRAY, SMALL, 0, 1, UINT64_MAX}));
    assert_int_equal(passed.address, SMALL);
    assert_int_equal(passed.flags, 0);
}

TEST(a_verdict_needs_most_of_enough_samples)
{
    assert_int_equal(hl_judge_stalls((struct hl_stop_counts){90, 4, 100}), HL_STOPS_ON);
    assert_int_equal(hl_judge_stalls((struct hl_stop_counts){4, 90, 100}), HL_STOPS_AFTER);
    assert_int_equal(hl_judge_stalls((struct hl_stop_counts){50, 50, 100}), HL_STOP_UNKNOWN);
    assert_int_equal(hl_judge_stalls((struct hl_stop_counts){1, 2, 100}), HL_STOP_UNKNOWN);
    assert_int_equal(hl_judge_stalls((struct hl_stop_counts){5, 0, 5}), HL_STOP_UNKNOWN);
}

TEST(a_later_version_of_a_finding_is_read_as_far_as_it_is_known)
{
    struct hl_stop_finding found;
    assert_true(hl_stop_finding_parse("2 on 0x41 90 4 100 0-3,8 more", &found));
    assert_int_equal(found.stop, HL_STOPS_ON);
    assert_int_equal(found.counts.all, 100);
    assert_true(hl_span_is(found.cpus, "0-3,8"));
    assert_true(hl_stop_finding_parse("2 elsewhere 0x41 1 2 100 0", &found));
    assert_int_equal(found.stop, HL_STOP_UNKNOWN);
    assert_false(hl_stop_finding_parse("1 on 0x41 90", &found));
}

TEST(only_an_instruction_that_faulted_lately_is_in_a_fault)
{
    static struct hl_recent_faults faults;
    hl_recent_faults_add(&faults, &(struct hl_sample){.pid = 7, .ip = 0x1000, .time = 5000});
    assert_true(hl_faulted_lately(&faults, &(struct hl_sample){.pid = 7, .time = 90000}, 0x1000));
    assert_false(hl_faulted_lately(&faults, &(struct hl_sample){.pid = 7, .time = 90000}, 0x1004));
    assert_false(hl_faulted_lately(&faults, &(struct hl_sample){.pid = 8, .time = 90000}, 0x1000));
    assert_false(
        hl_faulted_lately(&faults, &(struct hl_sample){.pid = 7, .time = 1 << 30}, 0x1000));
}

static struct fake_machine *busy;
static unsigned passes;

static void evict_nothing(const void *line)
{
    (void)line;
}

static void lose_the_cpu_once(const void *link)
{
    (void)link;
    busy->now += passes++ == 0 ? 50000000 : 1000000;
}

TEST(time_off_the_cpu_does_not_end_the_calibration)
{
    busy = fake_machine_new();
    hl_sample_stalls(busy->machine, &(struct hl_stalling_loop){evict_nothing, lose_the_cpu_once});
    assert_in_range(passes, 12, 13); /* without samples it takes its longest, 12 ms */
    fake_machine_free(busy);
}

RUN_TESTS(cmocka_unit_test(time_off_the_cpu_does_not_end_the_calibration),
          cmocka_unit_test(the_calibration_decides_between_neighbours),
          cmocka_unit_test(without_it_the_access_that_may_miss_is_taken_and_marked),
          cmocka_unit_test(an_update_is_a_store_too),
          cmocka_unit_test(a_lost_pointer_is_computed_again),
          cmocka_unit_test(tags_are_dropped_and_vectors_counted),
          cmocka_unit_test(registers_show_the_branch_that_flags_would),
          cmocka_unit_test(a_verdict_needs_most_of_enough_samples),
          cmocka_unit_test(a_later_version_of_a_finding_is_read_as_far_as_it_is_known),
          cmocka_unit_test(only_an_instruction_that_faulted_lately_is_in_a_fault))
