/*
 * Marks the phases of a parallel program, and names the parts of its arena.
 *
 *     cc -O2 -g -fopenmp marks.c $(pkg-config --cflags --libs hwlens) -o marks
 *     hwlens stat --regions -e page-faults,task-clock -- ./marks
 *     hwlens record -- ./marks && hwlens report -s data
 */
#include <hwlens/hwlens.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 22 };

int main(void)
{
    unsigned *arena = malloc(2 * COUNT * sizeof(*arena));
    if (!arena)
        return 1;
    unsigned *picks = arena, *prices = arena + COUNT;
    hwlens_name_memory(prices, COUNT * sizeof(*prices), "prices", NULL);
    hwlens_name_memory(picks, COUNT * sizeof(*picks), "picks", NULL);

    hwlens_mark_begin("fill");
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (unsigned i = 0; i < COUNT; i++) {
        prices[i] = i % 100;
        picks[i] = i * 2654435761U % COUNT;
    }
    hwlens_mark_end("fill");

    unsigned long total = 0;
    for (int round = 0; round < 10; round++) {
        hwlens_mark_begin("gather");
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : total)
#endif
        for (unsigned i = 0; i < COUNT; i++)
            total += prices[picks[i]];
        hwlens_mark_end("gather");
    }

    hwlens_name_memory(arena, 2 * COUNT * sizeof(*arena), NULL, NULL);
    free(arena);
    printf("total %lu\n", total);
    return 0;
}
