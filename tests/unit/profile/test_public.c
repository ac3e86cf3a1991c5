/* libhwlens-profile as a caller sees it. */
#include <hwlens/profile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/test.h"

enum { PAGES = 300 };

struct area {
    uintptr_t start;
    size_t size;
    int hits, wanted;
};

static int count_hits(const struct hwlens_sample *sample, void *context)
{
    struct area *area = context;
    area->hits += sample->address - area->start < area->size && sample->pid == getpid();
    return area->hits == area->wanted ? 5 : 0;
}

TEST(a_process_samples_itself_and_reads_the_result)
{
    struct hwlens_error error;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct hwlens_sampler_options options = {sizeof(options), test_path("self.data"),
                                             "page-faults"};
    struct hwlens_sampler *sampler = hwlens_sampler_start(&options, &error);
    if (!sampler && error.status == HWLENS_ERROR_UNSUPPORTED)
        skip();
    assert_string_equal(hwlens_sampler_source(sampler), "page-faults");
    volatile char *memory =
        mmap(NULL, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < PAGES; at++)
        memory[at * page] = 1;
    assert_int_equal(hwlens_sampler_stop(sampler, &error), HWLENS_OK);

    struct hwlens_recording *recording = hwlens_recording_open(options.path, NULL, &error);
    struct area area = {(uintptr_t)memory, PAGES * page, .wanted = -1};
    assert_int_equal(hwlens_each_sample(recording, count_hits, &area, &error), HWLENS_OK);
    assert_int_equal(area.hits, PAGES);
    area = (struct area){area.start, area.size, .wanted = 7};
    assert_int_equal(hwlens_each_sample(recording, count_hits, &area, &error), 5);
    assert_int_equal(area.hits, 7);

    struct hwlens_table *report = hwlens_report(recording, "sym", 1, &error);
    assert_string_equal(hwlens_table_text(report, 0, "sym"), __func__);
    assert_int_equal(hwlens_table_rows(hwlens_table_detail(report, HWLENS_FACTS, "events")), 1);
    struct hwlens_table *overview = hwlens_report(recording, NULL, 1, &error);
    const struct hwlens_table *verdict = hwlens_table_detail(overview, HWLENS_FACTS, "verdict");
    assert_non_null(verdict);
    if (strcmp(hwlens_table_text(overview, HWLENS_FACTS, "source"), "timer") == 0)
        assert_non_null(hwlens_table_text(verdict, 0, "text"));
    assert_non_null(hwlens_table_detail(overview, HWLENS_FACTS, "advice"));
    hwlens_table_free(overview);
    struct hwlens_table *listing = hwlens_annotate(recording, __func__, &error);
    double faults = 0;
    for (size_t row = 0; row < hwlens_table_rows(listing); row++)
        faults += hwlens_table_number(listing, row, "samples");
    assert_true(faults == hwlens_table_number(report, 0, "samples"));
    hwlens_table_free(listing);
    assert_null(hwlens_annotate(recording, "no_such_function", &error));
    struct hwlens_table *layout = hwlens_layout(recording, "area", 0, &error);
    assert_string_equal(hwlens_table_text(layout, 1, "field"), "size");
    assert_true(hwlens_table_number(layout, 1, "offset") == offsetof(struct area, size));
    hwlens_table_free(layout);
    assert_null(hwlens_layout(recording, "no_such_type", 0, &error));
    assert_null(hwlens_report(recording, "no_such_key", 0, &error));
    struct hwlens_table *diff = hwlens_diff(recording, recording, "sym", 0, &error);
    assert_null(hwlens_diff(recording, recording, "tid", 0, &error));
    assert_null(hwlens_diff(recording, NULL, NULL, 0, &error));
    hwlens_recording_close(recording);
    size_t own = 0;
    while (strcmp(hwlens_table_text(diff, own, "name"), __func__) != 0)
        own++;
    assert_true(hwlens_table_number(diff, own, "absolute_before") >= PAGES);
    assert_true(hwlens_table_number(diff, own, "absolute_change") == 0);
    hwlens_table_free(diff);
    hwlens_table_free(report);
}

TEST(bad_arguments_are_errors)
{
    struct hwlens_error error;
    assert_null(hwlens_sampler_start(&(struct hwlens_sampler_options){.size = 8}, &error));
    assert_null(hwlens_sampler_start(
        &(struct hwlens_sampler_options){sizeof(struct hwlens_sampler_options), .flags = 64},
        &error));
    assert_null(
        hwlens_sampler_start(&(struct hwlens_sampler_options){sizeof(struct hwlens_sampler_options),
                                                              "/no/such/folder/file"},
                             &error));
    assert_int_equal(hwlens_sampler_stop(NULL, &error), HWLENS_ERROR_USAGE);
    assert_null(hwlens_recording_open(NULL, NULL, &error));
    assert_null(
        hwlens_recording_open(test_write_file("text", "not a recording at all", 22), NULL, &error));
    assert_int_equal(error.status, HWLENS_ERROR_INPUT);
    assert_int_equal(hwlens_each_sample(NULL, count_hits, NULL, &error), HWLENS_ERROR_USAGE);
    assert_null(hwlens_sharing(NULL, 0, NULL));
}

RUN_TESTS(cmocka_unit_test(a_process_samples_itself_and_reads_the_result),
          cmocka_unit_test(bad_arguments_are_errors))
