/*
 * Computes metrics from counts that came from somewhere else.
 *
 *     cc metrics.c $(pkg-config --cflags --libs hwlens)
 */
#include <hwlens/hwlens.h>
#include <stdio.h>

int main(void)
{
    const char *const events[] = {"instructions", "cycles"};
    const double counts[] = {6e9, 4e9};

    struct hwlens_error error;
    struct hwlens_cpu *cpu = hwlens_cpu_open(NULL, &error);
    struct hwlens_table *results =
        cpu ? hwlens_evaluate(cpu, "ipc=instructions / cycles, ghz=cycles / duration_time / 1e9",
                              events, counts, 2, 2.0, &error)
            : NULL;
    hwlens_cpu_close(cpu);
    if (!results) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (size_t row = 0; row < hwlens_table_rows(results); row++)
        printf("%s %g\n", hwlens_table_text(results, row, "name"),
               hwlens_table_number(results, row, "value"));
    hwlens_table_free(results);
    return 0;
}
