/*
 * Browses another CPU's catalog, encodes an event and decodes it again.
 *
 *     cc events.c $(pkg-config --cflags --libs hwlens)
 */
#include <hwlens/hwlens.h>
#include <linux/perf_event.h>
#include <stdio.h>

static int show(struct hwlens_cpu *cpu, struct hwlens_error *error)
{
    struct hwlens_table *found = hwlens_list_events(cpu, "mem_load_retired.l1*", error);
    if (!found)
        return 1;
    for (size_t row = 0; row < hwlens_table_rows(found); row++)
        printf("found %s\n", hwlens_table_text(found, row, "name"));
    hwlens_table_free(found);

    struct perf_event_attr attr;
    if (hwlens_encode_attr(cpu, "MEM_LOAD_RETIRED:L1_HIT:u", 0, &attr, sizeof(attr), error) < 0)
        return 1;
    printf("type %u, config %#llx\n", attr.type, (unsigned long long)attr.config);

    struct hwlens_table *names = hwlens_decode(cpu, attr.config, 0, error);
    if (!names)
        return 1;
    printf("which is %s\n", hwlens_table_text(names, 0, "event"));
    hwlens_table_free(names);
    return 0;
}

int main(void)
{
    struct hwlens_error error;
    struct hwlens_cpu_options options = {.size = sizeof(options), .model = "sapphirerapids"};
    struct hwlens_cpu *cpu = hwlens_cpu_open(&options, &error);
    int status = cpu ? show(cpu, &error) : 1;
    if (status != 0)
        fprintf(stderr, "%s\n", error.message);
    hwlens_cpu_close(cpu);
    return status;
}
