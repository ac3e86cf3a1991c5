/*
 * Prints the first samples of a recording, and its contended lines.
 *
 *     cc read_samples.c $(pkg-config --cflags --libs hwlens-profile) && ./a.out perf.data
 */
#include <hwlens/profile.h>
#include <inttypes.h>
#include <stdio.h>

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static int print_sample(const struct hwlens_sample *sample, void *context)
{
    int *left = context;
    printf("%s: %s of %s from %s, %s", or_dash(sample->symbol), or_dash(sample->op),
           or_dash(sample->data), or_dash(sample->level), or_dash(sample->locality));
    if (sample->ibs_present >> HWLENS_IBS_OP_DATA2 & 1)
        printf(", IBS_OP_DATA2 %#" PRIx64, sample->ibs_registers[HWLENS_IBS_OP_DATA2]);
    putchar('\n');
    return --*left == 0;
}

int main(int argc, char **argv)
{
    struct hwlens_error error;
    struct hwlens_recording *recording =
        hwlens_recording_open(argc > 1 ? argv[1] : "perf.data", NULL, &error);
    int left = 10;
    struct hwlens_table *lines =
        recording && hwlens_each_sample(recording, print_sample, &left, &error) >= 0
            ? hwlens_sharing(recording, 0, &error)
            : NULL;
    hwlens_recording_close(recording);
    if (!lines) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    puts(hwlens_table_text(lines, HWLENS_FACTS, "finding"));
    for (size_t row = 0; row < hwlens_table_rows(lines); row++)
        printf("%s: %s\n", hwlens_table_text(lines, row, "verdict"),
               hwlens_table_text(lines, row, "remedy"));
    hwlens_table_free(lines);
    return 0;
}
