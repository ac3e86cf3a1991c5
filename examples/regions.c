/*
 * Counts two nested regions of this thread. With the flag HWLENS_COUNT_ALL_THREADS it would count
 * every thread.
 *
 *     cc regions.c $(pkg-config --cflags --libs hwlens)
 */
#include <hwlens/hwlens.h>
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
    hwlens_table_print(results, stdout, "text", NULL);
    hwlens_table_free(results);
    hwlens_counter_close(counter);
    return 0;
}
