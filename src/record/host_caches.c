#include "record/host_caches.h"

#include "base/text.h"
#include "machine/files.h"
#include "machine/topology.h"

#define CACHE_FILE "devices/system/cpu/cpu%d/cache/index%u/%s"

struct folder {
    struct hl_machine *machine;
    int cpu;
    unsigned index;
    struct hl_buffer text;
};

/* Empty when the file is missing. It lasts until the next is read. */
static const char *read_text(struct folder *folder, const char *name)
{
    return hl_machine_read_text(folder->machine, &folder->text, HL_ROOT_SYSFS, CACHE_FILE,
                                folder->cpu, folder->index, name)
               ? hl_buffer_string(&folder->text)
               : "";
}

/* The number that the file starts with, or 0. */
static uint32_t read_number(struct folder *folder, const char *name)
{
    return (uint32_t)strtoul(read_text(folder, name), NULL, 10);
}

static bool add_cache(struct hl_features *features, struct folder *folder, const char *cpus)
{
    struct hl_recorded_cache cache = {.cpus = hl_arena_string(&features->arena, cpus)};
    cache.level = read_number(folder, "level");
    cache.line_size = read_number(folder, "coherency_line_size");
    cache.sets = read_number(folder, "number_of_sets");
    cache.ways = read_number(folder, "ways_of_associativity");
    cache.type = hl_arena_string(&features->arena, read_text(folder, "type"));
    cache.size = hl_arena_string(&features->arena, read_text(folder, "size"));
    return cache.cpus && cache.type && cache.size && hl_array_push(&features->caches, cache);
}

bool hl_describe_caches(struct hl_features *features, struct hl_machine *machine)
{
    const struct hl_cpu_list *online = hl_machine_online_cpus(machine);
    struct folder folder = {machine};
    bool done = true;
    for (size_t at = 0; done && at < online->count; at++) {
        folder.cpu = online->items[at];
        const char *cpus;
        /* A shared cache is listed by the first of its CPUs. */
        for (folder.index = 0; done && *(cpus = read_text(&folder, "shared_cpu_list"));
             folder.index++)
            done = strtol(cpus, NULL, 10) != folder.cpu || add_cache(features, &folder, cpus);
    }
    hl_buffer_free(&folder.text);
    return done;
}
