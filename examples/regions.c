/*
 * Counts two nested regions of this thread.
 *
 *     cc regions.c $(pkg-config --cflags --libs hwlens)
 */
#include <hwlens/hwlens.h>
#include <math.h>
#include <stdio.h>

static volatile char table[1 << 24];

int main(void)
{
    struct hwlens_error error;
    struct hwlens_counter_options options = {.size = sizeof(options),
                                             .events = "page-faults,instructions",
                                             .metrics =
                                                 "faults_per_second=page\\-faults / duration_time"};
    struct hwlens_counter *counter = hwlens_counter_open(&options, &error);
    if (!counter) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    hwlens_region_begin(counter, "all", NULL);
    for (int pass = 0; pass < 2; pass++) {
        const char *name = pass == 0 ? "cold" : "warm";
        hwlens_region_begin(counter, name, NULL);
        for (size_t at = 0; at < sizeof(table); at += 64)
            table[at] = 1;
        hwlens_region_end(counter, name, NULL);
    }
    hwlens_region_end(counter, "all", NULL);

    struct hwlens_table *results = hwlens_counter_results(counter, NULL);
    for (size_t row = 0; row < hwlens_table_rows(results); row++) {
        double value = hwlens_table_number(results, row, "value");
        printf("%-5s %-18s ", hwlens_table_text(results, row, "region"),
               hwlens_table_text(results, row, "name"));
        if (isnan(value))
            printf("%s\n", hwlens_table_text(results, row, "note"));
        else
            printf("%.0f\n", value);
    }
    hwlens_table_free(results);
    hwlens_counter_close(counter);
    return 0;
}
