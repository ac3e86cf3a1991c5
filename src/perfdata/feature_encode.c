#include "perfdata/feature_encode.h"

#include "machine/cpu_list.h"
#include "perfdata/format.h"

enum { COMPRESSION_ZSTD = 1, DIRECTORY_VERSION = 1 };

static void put_string(struct hl_packer *out, const char *text)
{
    text = text ? text : "";
    hl_put_u32(out, (uint32_t)hl_round_up(strlen(text) + 1, HL_NAME_ALIGNMENT));
    hl_put_text(out, text, HL_NAME_ALIGNMENT);
}

static void put_known_string(struct hl_packer *out, const char *text)
{
    if (text)
        put_string(out, text);
}

/* A list whose length is known only when it has been written. */
struct list {
    size_t start;
    uint32_t count;
};

static struct list begin_list(struct hl_packer *out)
{
    struct list list = {.start = out->bytes.size};
    hl_put_u32(out, 0);
    return list;
}

/* An empty list is taken back. */
static void end_list(struct hl_packer *out, struct list list)
{
    if (list.count == 0)
        out->bytes.size = list.start;
    else if (!out->bytes.failed)
        hl_store_u32(out->bytes.data + list.start, list.count, out->swapped);
}

static void put_command_line(struct hl_packer *out, const struct hl_string_list *arguments)
{
    struct list list = begin_list(out);
    for (; list.count < arguments->count; list.count++)
        put_string(out, arguments->items[list.count]);
    end_list(out, list);
}

static void put_event_names(struct hl_packer *out, const struct hl_recorded_events *events,
                            uint32_t attr_size)
{
    bool any_named = false;
    for (size_t index = 0; index < events->count; index++)
        any_named |= !events->items[index].name_is_derived;
    if (!any_named)
        return;
    hl_put_u32(out, (uint32_t)events->count);
    hl_put_u32(out, attr_size);
    for (size_t index = 0; index < events->count; index++) {
        const struct hl_recorded_event *event = &events->items[index];
        struct hl_words ids = hl_words_of(event->ids.items, event->ids.count);
        hl_attr_encode(out, &event->attr, attr_size);
        hl_put_u32(out, (uint32_t)ids.count);
        put_string(out, event->name);
        hl_put_words(out, &ids);
    }
}

static void put_groups(struct hl_packer *out, const struct hl_recorded_events *events)
{
    struct list list = begin_list(out);
    for (uint32_t leader = 0, end = 1; leader < events->count; leader = end++) {
        while (end < events->count && events->items[end].leader == leader)
            end++;
        if (end - leader == 1)
            continue;
        const char *name = events->items[leader].group_name;
        put_string(out, name ? name : "{anon_group}");
        hl_put_u32(out, leader);
        hl_put_u32(out, end - leader);
        list.count++;
    }
    end_list(out, list);
}

enum sharing { SAME_SOCKET, SAME_DIE, SAME_CORE };

static bool are_siblings(const struct hl_features *features, uint32_t one, uint32_t other,
                         enum sharing sharing)
{
    struct hl_recorded_cpu left = hl_features_cpu(features, one);
    struct hl_recorded_cpu right = hl_features_cpu(features, other);
    return left.socket == right.socket && (sharing < SAME_DIE || left.die == right.die) &&
           (sharing < SAME_CORE || left.core == right.core);
}

static void put_sibling_lists(struct hl_packer *out, const struct hl_features *features,
                              enum sharing sharing)
{
    struct list list = begin_list(out);
    struct hl_cpu_list siblings = {0};
    struct hl_buffer text = {0};
    for (uint32_t cpu = 0; cpu < features->cpus_available; cpu++) {
        uint32_t first = 0;
        while (!are_siblings(features, first, cpu, sharing))
            first++;
        if (first != cpu)
            continue;
        siblings.count = text.size = 0;
        for (uint32_t other = cpu; other < features->cpus_available; other++)
            if (are_siblings(features, cpu, other, sharing) &&
                !hl_array_push(&siblings, (int)other))
                out->bytes.failed = true;
        hl_cpu_list_format(&text, &siblings);
        put_string(out, hl_buffer_string(&text));
        list.count++;
    }
    out->bytes.failed |= text.failed;
    end_list(out, list);
    hl_buffer_free(&text);
    hl_array_free(&siblings);
}

static void put_cpu_topology(struct hl_packer *out, const struct hl_features *features)
{
    bool has_sockets = false;
    bool has_dies = false;
    for (uint32_t cpu = 0; cpu < features->cpus_available; cpu++) {
        has_sockets |= hl_features_cpu(features, cpu).socket != HL_NOT_RECORDED;
        has_dies |= hl_features_cpu(features, cpu).die != HL_NOT_RECORDED;
    }
    if (!has_sockets)
        return;
    put_sibling_lists(out, features, SAME_SOCKET);
    put_sibling_lists(out, features, SAME_CORE);
    for (uint32_t cpu = 0; cpu < features->cpus_available; cpu++) {
        hl_put_u32(out, (uint32_t)hl_features_cpu(features, cpu).core);
        hl_put_u32(out, (uint32_t)hl_features_cpu(features, cpu).socket);
    }
    if (!has_dies)
        return;
    put_sibling_lists(out, features, SAME_DIE);
    for (uint32_t cpu = 0; cpu < features->cpus_available; cpu++)
        hl_put_u32(out, (uint32_t)hl_features_cpu(features, cpu).die);
}

static void put_nodes(struct hl_packer *out, const struct hl_features *features)
{
    struct list list = begin_list(out);
    for (; list.count < features->nodes.count; list.count++) {
        const struct hl_recorded_node *node = &features->nodes.items[list.count];
        hl_put_u32(out, node->number);
        hl_put_u64(out, node->total_kib);
        hl_put_u64(out, node->free_kib);
        put_string(out, node->cpus);
    }
    end_list(out, list);
}

static void put_caches(struct hl_packer *out, const struct hl_features *features)
{
    if (features->caches.count == 0)
        return;
    hl_put_u32(out, 1);
    hl_put_u32(out, (uint32_t)features->caches.count);
    for (size_t index = 0; index < features->caches.count; index++) {
        const struct hl_recorded_cache *cache = &features->caches.items[index];
        hl_put_u32(out, cache->level);
        hl_put_u32(out, cache->line_size);
        hl_put_u32(out, cache->sets);
        hl_put_u32(out, cache->ways);
        put_string(out, cache->type);
        put_string(out, cache->size);
        put_string(out, cache->cpus);
    }
}

static void put_node_blocks(struct hl_packer *out, const struct hl_features *features,
                            uint32_t node)
{
    const struct hl_recorded_memory *ranges = features->memory.items;
    size_t bits = (size_t)(ranges[features->memory.count - 1].end / features->memory_block_size);
    size_t word_count = hl_round_up(bits, 64) / 64;
    uint64_t *bitmap = calloc(word_count + 1, sizeof(*bitmap));
    if (!bitmap) {
        out->bytes.failed = true;
        return;
    }
    for (size_t index = 0; index < features->memory.count; index++)
        for (uint64_t block = ranges[index].start / features->memory_block_size;
             ranges[index].node == node && block < bits &&
             block < ranges[index].end / features->memory_block_size;
             block++)
            bitmap[block / 64] |= UINT64_C(1) << block % 64;

    struct hl_words words = hl_words_of(bitmap, word_count);
    hl_put_u64(out, node);
    hl_put_u64(out, bits);
    hl_put_u64(out, bits);
    hl_put_words(out, &words);
    free(bitmap);
}

static void put_memory(struct hl_packer *out, const struct hl_features *features)
{
    if (features->memory.count == 0 || features->memory_block_size == 0)
        return;
    hl_put_u64(out, 1);
    hl_put_u64(out, features->memory_block_size);
    hl_put_u64(out, features->nodes.count);
    for (size_t index = 0; index < features->nodes.count; index++)
        put_node_blocks(out, features, features->nodes.items[index].number);
}

static void put_capabilities(struct hl_packer *out, const struct hl_recorded_pmu *pmu)
{
    struct list list = begin_list(out);
    for (; pmu && list.count < pmu->capabilities.count; list.count++) {
        put_string(out, pmu->capabilities.items[list.count].name);
        put_string(out, pmu->capabilities.items[list.count].value);
    }
    end_list(out, list);
}

/* One of the three features that list PMUs. */
static void put_pmus(struct hl_packer *out, const struct hl_features *features, unsigned number)
{
    struct list list = begin_list(out);
    for (size_t index = 0; index < features->pmus.count; index++) {
        const struct hl_recorded_pmu *pmu = &features->pmus.items[index];
        if (number == HL_FEATURE_PMU_MAPPINGS && pmu->has_type) {
            hl_put_u32(out, pmu->type);
            put_string(out, pmu->name);
        } else if (number == HL_FEATURE_HYBRID_TOPOLOGY && pmu->cpus) {
            put_string(out, pmu->name);
            put_string(out, pmu->cpus);
        } else if (number == HL_FEATURE_PMU_CAPS && pmu->capabilities.count > 0 &&
                   strcmp(pmu->name, "cpu") != 0) {
            put_capabilities(out, pmu);
            put_string(out, pmu->name);
        } else {
            continue;
        }
        list.count++;
    }
    end_list(out, list);
}

static void put_compression(struct hl_packer *out, const struct hl_header_contents *contents)
{
    if (contents->options.compression_level == 0)
        return;
    hl_put_u32(out, 0);
    hl_put_u32(out, COMPRESSION_ZSTD);
    hl_put_u32(out, (uint32_t)contents->options.compression_level);
    hl_put_u32(out, contents->compression_ratio);
    hl_put_u32(out, HL_EXPANSION_BUFFER_SIZE);
}

static void put_clock(struct hl_packer *out, const struct hl_features *features)
{
    if (features->wall_time == 0)
        return;
    hl_put_u32(out, 1);
    hl_put_u32(out, features->clock_id);
    hl_put_u64(out, features->wall_time);
    hl_put_u64(out, features->clock_time);
}

static void put_known_pair(struct hl_packer *out, uint32_t first, uint32_t second)
{
    if (first != 0) {
        hl_put_u32(out, first);
        hl_put_u32(out, second);
    }
}

static void put_feature(struct hl_packer *out, unsigned number,
                        const struct hl_header_contents *contents)
{
    const struct hl_features *features = contents->features;
    switch (number) {
    case HL_FEATURE_BUILD_ID:
        for (size_t index = 0; index < features->build_ids.count; index++)
            hl_build_id_encode(out, &features->build_ids.items[index]);
        break;
    case HL_FEATURE_HOSTNAME:
        /* Readers need this one to make sense of the feature bitmap of the other byte order. */
        put_string(out, features->hostname);
        break;
    case HL_FEATURE_OSRELEASE:
        put_known_string(out, features->os_release);
        break;
    case HL_FEATURE_VERSION:
        put_known_string(out, features->recorder_version);
        break;
    case HL_FEATURE_ARCH:
        put_known_string(out, features->architecture);
        break;
    case HL_FEATURE_NRCPUS:
        put_known_pair(out, features->cpus_available, features->cpus_online);
        break;
    case HL_FEATURE_CPUDESC:
        put_known_string(out, features->cpu_description);
        break;
    case HL_FEATURE_CPUID:
        put_known_string(out, features->cpuid);
        break;
    case HL_FEATURE_TOTAL_MEM:
        if (features->total_memory_kib > 0)
            hl_put_u64(out, features->total_memory_kib);
        break;
    case HL_FEATURE_CMDLINE:
        put_command_line(out, &features->command_line);
        break;
    case HL_FEATURE_EVENT_DESC:
        put_event_names(out, contents->events, contents->options.attr_size);
        break;
    case HL_FEATURE_CPU_TOPOLOGY:
        put_cpu_topology(out, features);
        break;
    case HL_FEATURE_NUMA_TOPOLOGY:
        put_nodes(out, features);
        break;
    case HL_FEATURE_PMU_MAPPINGS:
    case HL_FEATURE_HYBRID_TOPOLOGY:
    case HL_FEATURE_PMU_CAPS:
        put_pmus(out, features, number);
        break;
    case HL_FEATURE_GROUP_DESC:
        put_groups(out, contents->events);
        break;
    case HL_FEATURE_CACHE:
        put_caches(out, features);
        break;
    case HL_FEATURE_SAMPLE_TIME:
        if (features->last_sample_time > 0) {
            hl_put_u64(out, features->first_sample_time);
            hl_put_u64(out, features->last_sample_time);
        }
        break;
    case HL_FEATURE_MEM_TOPOLOGY:
        put_memory(out, features);
        break;
    case HL_FEATURE_DIR_FORMAT:
        if (contents->options.layout == HL_LAYOUT_DIRECTORY)
            hl_put_u64(out, DIRECTORY_VERSION);
        break;
    case HL_FEATURE_COMPRESSED:
        put_compression(out, contents);
        break;
    case HL_FEATURE_CPU_PMU_CAPS:
        put_capabilities(out, hl_features_pmu_named(features, "cpu"));
        break;
    case HL_FEATURE_CLOCK_DATA:
        put_clock(out, features);
        break;
    case HL_FEATURE_E_MACHINE:
        put_known_pair(out, features->elf_machine, features->elf_flags);
        break;
    case HL_FEATURE_CLN_SIZE:
        if (features->line_size > 0)
            hl_put_u32(out, features->line_size);
        break;
    default:
        break;
    }
}

bool hl_feature_encode(struct hl_packer *out, unsigned number,
                       const struct hl_header_contents *contents)
{
    size_t start = out->bytes.size;
    put_feature(out, number, contents);
    return out->bytes.size > start;
}
