#include "perfdata/feature_decode.h"

#include <elf.h>
#include <inttypes.h>

#include "machine/cpu_list.h"
#include "perfdata/format.h"
#include "perfdata/records.h"

enum {
    PMU_LIMIT = 8192,
    NODE_LIMIT = 4096,
    LIST_LIMIT = 1 << 20, /* of any other list */
    ELF_LOONGARCH = 258,
};

/* Decoders run to their end and leave the checks to hl_feature_decode. */
struct decoding {
    struct hl_cursor in; /* `overrun` stands for any damage */
    struct hl_recording *recording;
    struct hl_features *features;
    bool out_of_memory;
};

static bool is_sound(const struct decoding *decoding)
{
    return !decoding->in.overrun && !decoding->out_of_memory;
}

static void require(struct decoding *decoding, bool condition)
{
    decoding->in.overrun |= !condition;
}

static void check_memory(struct decoding *decoding, bool allocated)
{
    decoding->out_of_memory |= !allocated;
}

#define APPEND(decoding, array, item) \
    check_memory(decoding, !is_sound(decoding) || hl_array_push(array, item))

/* NULL once anything is wrong. */
static const char *string(struct decoding *decoding)
{
    size_t length;
    const char *text = hl_cursor_text(&decoding->in, hl_cursor_u32(&decoding->in), &length);
    if (!is_sound(decoding))
        return NULL;
    text = hl_arena_substring(&decoding->features->arena, text, length);
    check_memory(decoding, text);
    return text;
}

static uint32_t count_up_to(struct decoding *decoding, uint32_t limit)
{
    uint32_t count = hl_cursor_u32(&decoding->in);
    require(decoding, count <= limit);
    return is_sound(decoding) ? count : 0;
}

#define REPEAT(decoding, limit) \
    for (uint32_t left = count_up_to(decoding, limit); left > 0 && is_sound(decoding); left--)

static struct hl_recorded_pmu *pmu_named(struct decoding *decoding, const char *name)
{
    require(decoding, decoding->features->pmus.count < PMU_LIMIT);
    if (!is_sound(decoding))
        return NULL;
    struct hl_recorded_pmu *pmu = hl_features_add_pmu(decoding->features, name);
    check_memory(decoding, pmu);
    return pmu;
}

static void decode_build_ids(struct decoding *decoding)
{
    struct hl_cursor *in = &decoding->in;
    while (in->left > 0 && is_sound(decoding)) {
        struct hl_record record;
        struct hl_recorded_build_id build_id;
        if (!hl_record_at(in->next, in->left, in->swapped, &record) ||
            !hl_build_id_parse(&record, &build_id)) {
            require(decoding, false);
            return;
        }
        check_memory(decoding, hl_features_add_build_id(decoding->features, &build_id));
        hl_cursor_bytes(in, record.size);
    }
}

static void decode_cpu_counts(struct decoding *decoding)
{
    decoding->features->cpus_available = count_up_to(decoding, HL_RECORDED_CPU_LIMIT);
    decoding->features->cpus_online = count_up_to(decoding, HL_RECORDED_CPU_LIMIT);
}

static void decode_total_memory(struct decoding *decoding)
{
    decoding->features->total_memory_kib = hl_cursor_u64(&decoding->in);
}

static void decode_command_line(struct decoding *decoding)
{
    REPEAT (decoding, LIST_LIMIT) {
        const char *argument = string(decoding);
        APPEND(decoding, &decoding->features->command_line, argument);
    }
}

static void decode_event_names(struct decoding *decoding)
{
    uint32_t count = count_up_to(decoding, HL_RECORDED_EVENT_LIMIT);
    uint32_t attr_size = hl_cursor_u32(&decoding->in);
    for (; count > 0 && is_sound(decoding); count--) {
        hl_cursor_bytes(&decoding->in, attr_size);
        uint32_t id_count = hl_cursor_u32(&decoding->in);
        const char *name = string(decoding);
        hl_cursor_items(&decoding->in, id_count, sizeof(uint64_t));
        APPEND(decoding, &decoding->recording->reader->event_names, name);
    }
}

static void decode_groups(struct decoding *decoding)
{
    REPEAT (decoding, HL_RECORDED_EVENT_LIMIT) {
        struct hl_described_group group = {.name = string(decoding)};
        group.leader = hl_cursor_u32(&decoding->in);
        group.size = hl_cursor_u32(&decoding->in);
        APPEND(decoding, &decoding->recording->reader->groups, group);
    }
}

static void skip_cpu_lists(struct decoding *decoding)
{
    REPEAT (decoding, HL_RECORDED_CPU_LIMIT)
        hl_cursor_bytes(&decoding->in, hl_cursor_u32(&decoding->in));
}

static int32_t topology_id(struct decoding *decoding)
{
    uint32_t id = hl_cursor_u32(&decoding->in);
    return is_sound(decoding) && id <= INT32_MAX ? (int32_t)id : HL_NOT_RECORDED;
}

/* The feature grew twice. In a pipe it may end in padding, so less than a word means no more. */
static void decode_cpu_topology(struct decoding *decoding)
{
    struct hl_features *features = decoding->features;
    skip_cpu_lists(decoding);
    skip_cpu_lists(decoding);
    if (decoding->in.left < sizeof(uint64_t))
        return;
    check_memory(decoding, hl_features_reserve_cpus(features, features->cpus_available));
    for (uint32_t cpu = 0; cpu < features->cpus_available && is_sound(decoding); cpu++) {
        features->cpus.items[cpu].core = topology_id(decoding);
        features->cpus.items[cpu].socket = topology_id(decoding);
    }
    if (decoding->in.left < sizeof(uint64_t))
        return;
    skip_cpu_lists(decoding);
    for (uint32_t cpu = 0; cpu < features->cpus_available && is_sound(decoding); cpu++)
        features->cpus.items[cpu].die = topology_id(decoding);
}

static void assign_node(struct decoding *decoding, const struct hl_recorded_node *node)
{
    struct hl_span rest = hl_span_trim(hl_span_of(node->cpus));
    struct hl_span range;
    while (rest.length > 0 && hl_span_split(&rest, ',', &range) && is_sound(decoding)) {
        uint64_t first = 0;
        uint64_t last = 0;
        require(decoding, hl_parse_range(range, &first, &last) && last < HL_RECORDED_CPU_LIMIT);
        if (is_sound(decoding))
            check_memory(decoding, hl_features_reserve_cpus(decoding->features, (size_t)last + 1));
        for (uint64_t cpu = first; cpu <= last && is_sound(decoding); cpu++) {
            /* Refusing a second claim on a CPU also bounds the work. */
            require(decoding, decoding->features->cpus.items[cpu].node == HL_NOT_RECORDED);
            decoding->features->cpus.items[cpu].node = (int32_t)node->number;
        }
    }
}

static void decode_nodes(struct decoding *decoding)
{
    REPEAT (decoding, NODE_LIMIT) {
        struct hl_recorded_node node = {.number = count_up_to(decoding, INT32_MAX)};
        node.total_kib = hl_cursor_u64(&decoding->in);
        node.free_kib = hl_cursor_u64(&decoding->in);
        node.cpus = string(decoding);
        if (node.cpus)
            assign_node(decoding, &node);
        APPEND(decoding, &decoding->features->nodes, node);
    }
}

static void decode_pmu_types(struct decoding *decoding)
{
    REPEAT (decoding, PMU_LIMIT) {
        uint32_t type = hl_cursor_u32(&decoding->in);
        struct hl_recorded_pmu *pmu = pmu_named(decoding, string(decoding));
        if (pmu) {
            pmu->has_type = true;
            pmu->type = type;
        }
    }
}

static void decode_hybrid_pmus(struct decoding *decoding)
{
    REPEAT (decoding, PMU_LIMIT) {
        struct hl_recorded_pmu *pmu = pmu_named(decoding, string(decoding));
        if (pmu)
            pmu->cpus = string(decoding);
    }
}

/* Without a `name`, the PMU's name follows its capabilities. */
static void decode_capabilities(struct decoding *decoding, const char *name)
{
    struct hl_setting_list list = {0};
    REPEAT (decoding, LIST_LIMIT) {
        struct hl_setting setting = {.name = string(decoding)};
        setting.value = string(decoding);
        APPEND(decoding, &list, setting);
    }
    name = name ? name : string(decoding);
    struct hl_recorded_pmu *pmu = list.count > 0 ? pmu_named(decoding, name) : NULL;
    if (pmu && pmu->capabilities.count == 0)
        pmu->capabilities = list;
    else
        hl_array_free(&list);
}

static void decode_core_capabilities(struct decoding *decoding)
{
    decode_capabilities(decoding, "cpu");
}

static void decode_pmu_capabilities(struct decoding *decoding)
{
    REPEAT (decoding, PMU_LIMIT)
        decode_capabilities(decoding, NULL);
}

static void decode_caches(struct decoding *decoding)
{
    if (hl_cursor_u32(&decoding->in) != 1)
        return;
    REPEAT (decoding, LIST_LIMIT) {
        struct hl_recorded_cache cache = {.level = hl_cursor_u32(&decoding->in)};
        cache.line_size = hl_cursor_u32(&decoding->in);
        cache.sets = hl_cursor_u32(&decoding->in);
        cache.ways = hl_cursor_u32(&decoding->in);
        cache.type = string(decoding);
        cache.size = string(decoding);
        cache.cpus = string(decoding);
        APPEND(decoding, &decoding->features->caches, cache);
    }
}

static void decode_sample_times(struct decoding *decoding)
{
    decoding->features->first_sample_time = hl_cursor_u64(&decoding->in);
    decoding->features->last_sample_time = hl_cursor_u64(&decoding->in);
}

static void add_memory_block(struct decoding *decoding, uint32_t node, uint64_t block)
{
    struct hl_features *features = decoding->features;
    struct hl_recorded_memory range = {.node = node};
    require(decoding, !__builtin_mul_overflow(block + 1, features->memory_block_size, &range.end) &&
                          features->memory.count < LIST_LIMIT);
    range.start = range.end - features->memory_block_size;
    struct hl_recorded_memory *last =
        features->memory.count > 0 ? &features->memory.items[features->memory.count - 1] : NULL;
    if (last && last->node == node && last->end == range.start)
        last->end = range.end;
    else
        APPEND(decoding, &features->memory, range);
}

static int compare_memory(const void *left, const void *right)
{
    const struct hl_recorded_memory *first = left;
    const struct hl_recorded_memory *second = right;
    return first->start != second->start ? HL_COMPARE(first->start, second->start)
                                         : HL_COMPARE(first->node, second->node);
}

static void decode_memory(struct decoding *decoding)
{
    struct hl_cursor *in = &decoding->in;
    if (hl_cursor_u64(in) != 1)
        return;
    decoding->features->memory_block_size = hl_cursor_u64(in);
    for (uint64_t left = hl_cursor_u64(in); left > 0 && is_sound(decoding); left--) {
        uint32_t node = (uint32_t)hl_cursor_u64(in) & INT32_MAX;
        hl_cursor_u64(in); /* the bitmap's size, which it repeats */
        uint64_t bits = hl_cursor_u64(in);
        struct hl_words blocks = hl_cursor_words(in, bits / 64 + (bits % 64 != 0));
        for (uint64_t block = 0; block < bits && is_sound(decoding); block++)
            if (hl_word_at(&blocks, (size_t)(block / 64)) >> block % 64 & 1)
                add_memory_block(decoding, node, block);
    }
    hl_array_sort(&decoding->features->memory, compare_memory);
}

static void decode_clock(struct decoding *decoding)
{
    if (hl_cursor_u32(&decoding->in) != 1)
        return;
    decoding->features->clock_id = hl_cursor_u32(&decoding->in);
    decoding->features->wall_time = hl_cursor_u64(&decoding->in);
    decoding->features->clock_time = hl_cursor_u64(&decoding->in);
}

static void decode_elf_machine(struct decoding *decoding)
{
    decoding->features->elf_machine = hl_cursor_u32(&decoding->in);
    decoding->features->elf_flags = hl_cursor_u32(&decoding->in);
}

static bool is_line_size(uint32_t size)
{
    return size >= 8 && size <= 4096 && (size & (size - 1)) == 0;
}

static void decode_line_size(struct decoding *decoding)
{
    uint32_t size = hl_cursor_u32(&decoding->in);
    if (is_line_size(size))
        decoding->features->line_size = size;
}

static void decode_branch_stack_mark(struct decoding *decoding)
{
    decoding->features->has_branch_stacks = true;
}

static void decode_aux_trace_mark(struct decoding *decoding)
{
    decoding->features->has_aux_trace = true;
}

static void decode_stat_mark(struct decoding *decoding)
{
    decoding->features->is_stat = true;
}

#define TEXT(member) .text_member = offsetof(struct hl_features, member)

static const struct feature {
    const char *what;
    void (*decode)(struct decoding *decoding); /* NULL for one string */
    size_t text_member;
} known_features[HL_FEATURE_LIMIT] = {
    [HL_FEATURE_BUILD_ID] = {"build IDs", .decode = decode_build_ids},
    [HL_FEATURE_HOSTNAME] = {"host name", TEXT(hostname)},
    [HL_FEATURE_OSRELEASE] = {"kernel release", TEXT(os_release)},
    [HL_FEATURE_VERSION] = {"recorder version", TEXT(recorder_version)},
    [HL_FEATURE_ARCH] = {"architecture", TEXT(architecture)},
    [HL_FEATURE_NRCPUS] = {"number of CPUs", .decode = decode_cpu_counts},
    [HL_FEATURE_CPUDESC] = {"CPU description", TEXT(cpu_description)},
    [HL_FEATURE_CPUID] = {"CPUID", TEXT(cpuid)},
    [HL_FEATURE_TOTAL_MEM] = {"memory size", .decode = decode_total_memory},
    [HL_FEATURE_CMDLINE] = {"command line", .decode = decode_command_line},
    [HL_FEATURE_EVENT_DESC] = {"event names", .decode = decode_event_names},
    [HL_FEATURE_CPU_TOPOLOGY] = {"CPU topology", .decode = decode_cpu_topology},
    [HL_FEATURE_NUMA_TOPOLOGY] = {"NUMA topology", .decode = decode_nodes},
    [HL_FEATURE_BRANCH_STACK] = {"branch stack mark", .decode = decode_branch_stack_mark},
    [HL_FEATURE_PMU_MAPPINGS] = {"PMU list", .decode = decode_pmu_types},
    [HL_FEATURE_GROUP_DESC] = {"event groups", .decode = decode_groups},
    [HL_FEATURE_AUXTRACE] = {"AUX trace index", .decode = decode_aux_trace_mark},
    [HL_FEATURE_STAT] = {"counting mark", .decode = decode_stat_mark},
    [HL_FEATURE_CACHE] = {"cache list", .decode = decode_caches},
    [HL_FEATURE_SAMPLE_TIME] = {"sample times", .decode = decode_sample_times},
    [HL_FEATURE_MEM_TOPOLOGY] = {"memory topology", .decode = decode_memory},
    [HL_FEATURE_CPU_PMU_CAPS] = {"core PMU capabilities", .decode = decode_core_capabilities},
    [HL_FEATURE_CLOCK_DATA] = {"clock reference", .decode = decode_clock},
    [HL_FEATURE_HYBRID_TOPOLOGY] = {"hybrid topology", .decode = decode_hybrid_pmus},
    [HL_FEATURE_PMU_CAPS] = {"PMU capabilities", .decode = decode_pmu_capabilities},
    [HL_FEATURE_E_MACHINE] = {"ELF machine", .decode = decode_elf_machine},
    [HL_FEATURE_CLN_SIZE] = {"cache line size", .decode = decode_line_size},
};

bool hl_feature_is_used(uint64_t number)
{
    return number < HL_FEATURE_LIMIT && known_features[number].what;
}

bool hl_feature_decode(struct hl_recording *recording, uint64_t number, struct hl_cursor contents,
                       uint64_t offset, struct hl_error *error)
{
    if (!hl_feature_is_used(number) || recording->reader->features_seen >> number & 1)
        return true;
    recording->reader->features_seen |= UINT64_C(1) << number;

    const struct feature *feature = &known_features[number];
    struct decoding decoding = {contents, recording, &recording->features, false};
    if (feature->decode) {
        feature->decode(&decoding);
    } else {
        const char *text = string(&decoding);
        if (text && *text)
            *(const char **)((char *)&recording->features + feature->text_member) = text;
    }
    if (decoding.out_of_memory)
        return hl_fail_memory(error);
    /* perf announces a feature and leaves it empty when the machine has nothing to say. */
    if (decoding.in.overrun && contents.left > 0)
        hl_warn_of_damage(recording,
                          "%s: the header feature at offset %" PRIu64 " (%s) is corrupt: a size "
                          "or count in it is impossible; the rest of it is ignored",
                          recording->name, offset, feature->what);
    return true;
}

/* By the start of uname's machine field; the first match counts. */
static const struct {
    const char *prefix;
    uint16_t elf_machine;
} architectures[] = {
    {"x86_64", EM_X86_64}, {"i386", EM_386},        {"i486", EM_386},
    {"i586", EM_386},      {"i686", EM_386},        {"aarch64", EM_AARCH64},
    {"arm64", EM_AARCH64}, {"arm", EM_ARM},         {"ppc64", EM_PPC64},
    {"ppc", EM_PPC},       {"s390", EM_S390},       {"riscv", EM_RISCV},
    {"mips", EM_MIPS},     {"sparc64", EM_SPARCV9}, {"loongarch", ELF_LOONGARCH},
};

void hl_features_complete(struct hl_features *features)
{
    for (size_t index = 0; index < HL_COUNT(architectures); index++)
        if (features->elf_machine == EM_NONE && features->architecture &&
            hl_starts_with(features->architecture, architectures[index].prefix))
            features->elf_machine = architectures[index].elf_machine;
    for (size_t index = 0; index < features->caches.count && features->line_size == 0; index++)
        if (is_line_size(features->caches.items[index].line_size))
            features->line_size = features->caches.items[index].line_size;
}
