/* libhwlens as a caller sees it, bad arguments included. */
#include <hwlens/hwlens.h>
#include <linux/perf_event.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

enum { PAGES = 200, THREADS = 4 };

static struct hwlens_error error;

static struct hwlens_cpu *open_model(const char *model)
{
    struct hwlens_cpu *cpu = hwlens_cpu_open(
        &(struct hwlens_cpu_options){sizeof(struct hwlens_cpu_options), model}, &error);
    assert_non_null(cpu);
    return cpu;
}

TEST(options_of_other_sizes)
{
    struct {
        struct hwlens_cpu_options known;
        size_t later;
    } options = {{sizeof(options), "spr"}};
    struct hwlens_cpu *cpu = hwlens_cpu_open(&options.known, &error);
    assert_string_equal(hwlens_cpu_model(cpu), "sapphirerapids");
    hwlens_cpu_close(cpu);

    options.later = 1;
    assert_null(hwlens_cpu_open(&options.known, &error));
    assert_int_equal(error.status, HWLENS_ERROR_UNSUPPORTED);
    const size_t wrong[] = {0, sizeof(size_t), SIZE_MAX};
    for (size_t at = 0; at < HL_COUNT(wrong); at++) {
        options.known.size = wrong[at];
        assert_null(hwlens_cpu_open(&options.known, &error));
        assert_int_equal(error.status, HWLENS_ERROR_USAGE);
    }
}

TEST(null_and_huge_arguments_are_errors)
{
    struct hwlens_cpu *cpu = open_model("spr");
    char *huge = memset(calloc(1, 3 << 20), 'a', (3 << 20) - 1);
    uint64_t number;
    assert_null(hwlens_encode(NULL, "cycles", NULL));
    assert_null(hwlens_encode(cpu, NULL, &error));
    assert_null(hwlens_decode(NULL, 0, 0, &error));
    assert_null(hwlens_evaluate(cpu, NULL, NULL, NULL, 1, 0, &error));
    assert_null(hwlens_counter_results(NULL, &error));
    assert_int_equal(hwlens_region_begin(NULL, "a", &error), HWLENS_ERROR_USAGE);
    assert_int_equal(hwlens_table_integer(NULL, 0, "a", &number), HWLENS_ERROR_USAGE);
    assert_true(isnan(hwlens_table_number(NULL, 0, NULL)));

    assert_null(hwlens_encode(cpu, huge, &error));
    assert_int_equal(error.status, HWLENS_ERROR_LIMIT);
    assert_null(hwlens_list_events(cpu, huge, &error));
    assert_null(hwlens_evaluate(cpu, huge, NULL, NULL, 0, 0, &error));
    assert_int_equal(error.status, HWLENS_ERROR_LIMIT);
    free(huge);
    hwlens_cpu_close(cpu);
}

TEST(encoding_fills_exactly_the_callers_attribute)
{
    struct hwlens_cpu *cpu = open_model("power10");
    void *attr = malloc(PERF_ATTR_SIZE_VER0);
    assert_int_equal(hwlens_encode_attr(cpu, "cycles,PM_DATA_FROM_DL2L3_MOD:u", 1, attr,
                                        PERF_ATTR_SIZE_VER0, &error),
                     2);
    uint64_t words[2];
    memcpy(words, attr, sizeof(words));
    assert_true(words[1] == UINT64_C(0x0e4240000000c040));
    assert_int_equal(hwlens_encode_attr(cpu, "mem:0x10/8", 0, attr, PERF_ATTR_SIZE_VER0, &error),
                     HWLENS_ERROR_UNSUPPORTED);
    assert_int_equal(hwlens_encode_attr(cpu, "cycles", 1, attr, PERF_ATTR_SIZE_VER0, &error),
                     HWLENS_ERROR_USAGE);
    assert_int_equal(
        hwlens_encode_attr(cpu, "cycles,nonsense", 0, attr, PERF_ATTR_SIZE_VER0, &error),
        HWLENS_ERROR_NOT_FOUND);
    assert_int_equal(error.position, strlen("cycles,"));
    free(attr);
    hwlens_cpu_close(cpu);
}

TEST(a_models_metric_from_given_counts)
{
    struct hwlens_cpu *cpu = open_model("power10");
    struct hwlens_table *table = hwlens_evaluate(
        cpu, "DL1_RELOAD_FROM_L2_RATE", (const char *[]){"PM_DATA_FROM_L2", "PM_RUN_INST_CMPL"},
        (double[]){5, 200}, 2, 0, &error);
    hwlens_cpu_close(cpu);
    assert_string_equal(hwlens_table_text(table, 2, "kind"), "metric");
    assert_true(hwlens_table_number(table, 2, "value") == 2.5);
    assert_null(hwlens_table_text(table, 3, "kind"));
    hwlens_table_free(table);
}

TEST(a_literal_is_given_among_the_counts)
{
    struct hwlens_cpu *cpu = open_model("spr");
    const char *names[] = {"#num_cores", "a", "#bogus"};
    const double values[] = {4, 100, 1};
    struct hwlens_table *table =
        hwlens_evaluate(cpu, "x=a / #num_cores", names, values, 2, 0, &error);
    assert_true(hwlens_table_number(table, 1, "value") == 25);
    assert_null(hwlens_evaluate(cpu, NULL, names, values, 3, 0, &error));
    hwlens_table_free(table);
    hwlens_cpu_close(cpu);
}

__attribute__((no_sanitize("address", "thread"))) static void touch_pages(size_t count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    /* Not mmap(), where the sanitizers would add faults of their own. */
    volatile char *memory = (char *)syscall(SYS_mmap, NULL, count * page, PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L);
    madvise((void *)memory, count * page, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < count; at++)
        memory[at * page] = 1;
    syscall(SYS_munmap, memory, count * page);
}

static struct hwlens_counter *open_counter(void)
{
    return hwlens_counter_open(
        &(struct hwlens_counter_options){sizeof(struct hwlens_counter_options), "page-faults"},
        NULL);
}

/* "inner" is paused while half of the pages are touched. */
static void *count_own_regions(void *pages)
{
    struct hwlens_counter *counter = open_counter();
    hwlens_region_begin(counter, "outer", NULL);
    for (int turn = 0; turn < 2; turn++) {
        hwlens_region_begin(counter, "inner", NULL);
        touch_pages(*(size_t *)pages);
        hwlens_region_end(counter, "inner", NULL);
        touch_pages(*(size_t *)pages);
    }
    hwlens_region_end(counter, "outer", NULL);
    struct hwlens_table *results = hwlens_counter_results(counter, NULL);
    hwlens_counter_close(counter);
    return results;
}

static void *begin_anothers_region(void *counter)
{
    return hwlens_region_begin(counter, "a", NULL) == HWLENS_ERROR_USAGE ? counter : NULL;
}

TEST(each_thread_counts_its_own_regions)
{
    struct hwlens_counter *counter = open_counter();
    hwlens_region_begin(counter, "probe", NULL);
    hwlens_region_end(counter, "probe", NULL);
    struct hwlens_table *probe = hwlens_counter_results(counter, NULL);
    bool can_count = !isnan(hwlens_table_number(probe, 0, "value"));
    hwlens_table_free(probe);
    if (!can_count) {
        hwlens_counter_close(counter);
        skip();
    }

    pthread_t threads[THREADS];
    size_t pages[THREADS];
    void *result;
    for (size_t at = 0; at < THREADS; at++) {
        pages[at] = PAGES * (at + 1);
        pthread_create(&threads[at], NULL, count_own_regions, &pages[at]);
    }
    for (size_t at = 0; at < THREADS; at++) {
        pthread_join(threads[at], &result);
        assert_string_equal(hwlens_table_text(result, 1, "region"), "inner");
        assert_true(hwlens_table_number(result, 1, "calls") == 2);
        assert_in_range(hwlens_table_number(result, 0, "value"), 4 * pages[at],
                        4 * pages[at] + PAGES);
        assert_in_range(hwlens_table_number(result, 1, "value"), 2 * pages[at],
                        2 * pages[at] + PAGES);
        hwlens_table_free(result);
    }

    assert_int_equal(hwlens_region_end(counter, "probe", &error), HWLENS_ERROR_USAGE);
    pthread_create(threads, NULL, begin_anothers_region, counter);
    pthread_join(threads[0], &result);
    assert_non_null(result);
    hwlens_counter_close(counter);
}

TEST(a_forked_child_needs_a_counter_of_its_own)
{
    enum { NOT_WIPED = 100 };
    struct hwlens_counter *counter = open_counter();
    if (!counter)
        skip();
    char *probe = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(probe, 1, MADV_WIPEONFORK);
    *probe = NOT_WIPED;
    pid_t child = fork();
    if (child == 0)
        _exit(*probe ? *probe : -hwlens_region_begin(counter, "a", NULL));
    int status;
    waitpid(child, &status, 0);
    assert_int_equal(hwlens_region_begin(counter, "a", NULL), HWLENS_OK);
    hwlens_counter_close(counter);
    munmap(probe, 1);
    if (WEXITSTATUS(status) == NOT_WIPED)
        skip(); /* as under qemu-user */
    assert_int_equal(WEXITSTATUS(status), -HWLENS_ERROR_USAGE);
}

RUN_TESTS(cmocka_unit_test(a_forked_child_needs_a_counter_of_its_own),
          cmocka_unit_test(options_of_other_sizes),
          cmocka_unit_test(null_and_huge_arguments_are_errors),
          cmocka_unit_test(encoding_fills_exactly_the_callers_attribute),
          cmocka_unit_test(a_models_metric_from_given_counts),
          cmocka_unit_test(a_literal_is_given_among_the_counts),
          cmocka_unit_test(each_thread_counts_its_own_regions))
