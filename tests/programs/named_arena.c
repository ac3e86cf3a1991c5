/* Reads only the second part of an arena, by offsets from its start that each load overwrites. */
#include <hwlens/hwlens.h>
#include <stdlib.h>

enum { COUNT = 1 << 20 };

static volatile unsigned picks[COUNT];

int main(void)
{
    unsigned *arena = malloc(2 * COUNT * sizeof(*arena));
    hwlens_name_memory(arena, COUNT * sizeof(*arena), "unused", NULL);
    hwlens_name_memory(arena + COUNT, COUNT * sizeof(*arena), "prices", NULL);
    for (unsigned i = 0; i < COUNT; i++) {
        arena[COUNT + i] = i % 100;
        picks[i] = COUNT + i * 2654435761U % COUNT;
    }
    unsigned long total = 0;
    for (int round = 0; round < 100; round++) {
        for (unsigned i = 0; i < COUNT; i++)
            total += arena[picks[i]];
    }
    free(arena);
    return total == 0;
}
