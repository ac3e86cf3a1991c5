#include "perfdata/features.h"

#include "machine/errata.h"

static const char *find_setting(const struct hl_setting_list *list, const char *name)
{
    for (size_t index = 0; index < list->count; index++)
        if (strcmp(list->items[index].name, name) == 0)
            return list->items[index].value;
    return NULL;
}

static struct hl_recorded_pmu *find_pmu(const struct hl_features *features, const char *name)
{
    for (size_t index = 0; index < features->pmus.count; index++)
        if (strcmp(features->pmus.items[index].name, name) == 0)
            return &features->pmus.items[index];
    return NULL;
}

const struct hl_recorded_pmu *hl_features_pmu_named(const struct hl_features *features,
                                                    const char *name)
{
    return find_pmu(features, name);
}

const struct hl_recorded_pmu *hl_features_pmu_of_type(const struct hl_features *features,
                                                      uint32_t type)
{
    for (size_t index = 0; index < features->pmus.count; index++) {
        const struct hl_recorded_pmu *pmu = &features->pmus.items[index];
        if (pmu->has_type && pmu->type == type)
            return pmu;
    }
    return NULL;
}

unsigned hl_features_errata(const struct hl_features *features)
{
    return hl_errata_of(features->architecture, features->cpuid, features->os_release);
}

const char *hl_features_property(const struct hl_features *features, const char *name)
{
    return find_setting(&features->properties, name);
}

struct hl_recorded_cpu hl_features_cpu(const struct hl_features *features, uint32_t cpu)
{
    if (cpu < features->cpus.count)
        return features->cpus.items[cpu];
    return (struct hl_recorded_cpu){HL_NOT_RECORDED, HL_NOT_RECORDED, HL_NOT_RECORDED,
                                    HL_NOT_RECORDED};
}

int32_t hl_features_node_of_address(const struct hl_features *features, uint64_t physical)
{
    const struct hl_recorded_memory *ranges = features->memory.items;
    size_t at = hl_partition_point(i, features->memory.count, ranges[i].end <= physical);
    bool is_inside = at < features->memory.count && ranges[at].start <= physical;
    return is_inside ? (int32_t)ranges[at].node : HL_NOT_RECORDED;
}

struct hl_recorded_pmu *hl_features_add_pmu(struct hl_features *features, const char *name)
{
    struct hl_recorded_pmu *known = find_pmu(features, name);
    if (known)
        return known;
    struct hl_recorded_pmu pmu = {.name = hl_arena_string(&features->arena, name)};
    if (!pmu.name || !hl_array_push(&features->pmus, pmu))
        return NULL;
    return &features->pmus.items[features->pmus.count - 1];
}

bool hl_features_add_setting(struct hl_features *features, struct hl_setting_list *list,
                             const char *name, const char *value)
{
    struct hl_setting setting = {hl_arena_string(&features->arena, name),
                                 hl_arena_string(&features->arena, value)};
    return setting.name && setting.value && hl_array_push(list, setting);
}

bool hl_features_add_build_id(struct hl_features *features,
                              const struct hl_recorded_build_id *build_id)
{
    struct hl_recorded_build_id copy = *build_id;
    copy.path = hl_arena_string(&features->arena, build_id->path);
    return copy.path && hl_array_push(&features->build_ids, copy);
}

bool hl_features_reserve_cpus(struct hl_features *features, size_t count)
{
    while (features->cpus.count < count) {
        struct hl_recorded_cpu unknown = hl_features_cpu(features, UINT32_MAX);
        if (!hl_array_push(&features->cpus, unknown))
            return false;
    }
    return true;
}

void hl_features_free(struct hl_features *features)
{
    for (size_t index = 0; index < features->pmus.count; index++)
        hl_array_free(&features->pmus.items[index].capabilities);
    hl_array_free(&features->command_line);
    hl_array_free(&features->pmus);
    hl_array_free(&features->cpus);
    hl_array_free(&features->nodes);
    hl_array_free(&features->memory);
    hl_array_free(&features->caches);
    hl_array_free(&features->build_ids);
    hl_array_free(&features->properties);
    hl_arena_free(&features->arena);
    *features = (struct hl_features){0};
}
