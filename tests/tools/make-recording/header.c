/* The verbs that describe the file, the machine and the events. */
#include "script.h"

uint8_t read_build_id(struct line *line, uint8_t bytes[HL_RECORDED_BUILD_ID_SIZE])
{
    struct hl_bytes id = line_bytes(line, "build_id");
    if (id.size > HL_RECORDED_BUILD_ID_SIZE)
        die("the build ID is too long");
    if (id.size > 0)
        memcpy(bytes, id.data, id.size);
    return (uint8_t)id.size;
}

static bool file(struct script *script, struct line *line)
{
    const char *layout = line_text(line, "layout", "file");
    script->unfinished = line_number(line, "unfinished", 0);
    script->options = (struct hl_writer_options){
        .layout = strcmp(layout, "pipe") == 0        ? HL_LAYOUT_PIPE
                  : strcmp(layout, "directory") == 0 ? HL_LAYOUT_DIRECTORY
                                                     : HL_LAYOUT_FILE,
        .swapped = (line_number(line, "big_endian", 0) != 0) != HL_HOST_IS_BIG_ENDIAN,
        .compression_level = line_number(line, "compressed", 0) != 0,
        .compressed2 = line_number(line, "compressed", 0) == 2,
        .attr_size = line_u32(line, "attr_size", 0),
        .crash_safe = line_number(line, "crash_safe", 0),
    };
    return true;
}

static bool machine(struct script *script, struct line *line)
{
    struct hl_features *features = &script->features;
    features->hostname = line_text(line, "hostname", NULL);
    features->os_release = line_text(line, "os_release", NULL);
    features->recorder_version = line_text(line, "version", NULL);
    features->architecture = line_text(line, "arch", NULL);
    features->cpu_description = line_text(line, "cpu_description", NULL);
    features->cpuid = line_text(line, "cpuid", NULL);
    features->cpus_available = features->cpus_online = line_u32(line, "cpus", 0);
    features->total_memory_kib = line_number(line, "memory_kib", 0);
    features->elf_machine = line_u32(line, "elf_machine", 0);
    features->line_size = line_u32(line, "line_size", 0);
    features->memory_block_size = line_number(line, "memory_block_size", 128 << 20);
    features->first_sample_time = line_number(line, "first_sample_time", 0);
    features->last_sample_time = line_number(line, "last_sample_time", 0);
    return true;
}

static bool argument(struct script *script, struct line *line)
{
    return hl_array_push(&script->features.command_line, line_text(line, "text", ""));
}

static bool pmu(struct script *script, struct line *line)
{
    struct hl_recorded_pmu *added =
        hl_features_add_pmu(&script->features, line_text(line, "name", "cpu"));
    if (!added)
        return false;
    added->has_type = true;
    added->type = line_u32(line, "type", HL_TYPE_RAW);
    added->cpus = line_text(line, "cpus", NULL);
    return true;
}

static bool capability(struct script *script, struct line *line)
{
    struct hl_recorded_pmu *owner =
        hl_features_add_pmu(&script->features, line_text(line, "pmu", "cpu"));
    return owner &&
           hl_features_add_setting(&script->features, &owner->capabilities,
                                   line_text(line, "name", ""), line_text(line, "value", "1"));
}

static bool cpu(struct script *script, struct line *line)
{
    uint32_t number = line_u32(line, "number", 0);
    if (!hl_features_reserve_cpus(&script->features, (size_t)number + 1))
        return false;
    struct hl_recorded_cpu *added = &script->features.cpus.items[number];
    added->core = (int32_t)line_u32(line, "core", number);
    added->die = (int32_t)line_u32(line, "die", UINT32_MAX);
    added->socket = (int32_t)line_u32(line, "socket", 0);
    return true;
}

static bool node(struct script *script, struct line *line)
{
    struct hl_recorded_node added = {
        .number = line_u32(line, "number", 0),
        .total_kib = line_number(line, "total_kib", 0),
        .free_kib = line_number(line, "free_kib", 0),
        .cpus = line_text(line, "cpus", ""),
    };
    return hl_array_push(&script->features.nodes, added);
}

static bool memory(struct script *script, struct line *line)
{
    struct hl_recorded_memory added = {line_number(line, "start", 0), line_number(line, "end", 0),
                                       line_u32(line, "node", 0)};
    return hl_array_push(&script->features.memory, added);
}

static bool cache(struct script *script, struct line *line)
{
    struct hl_recorded_cache added = {
        .level = line_u32(line, "level", 1),
        .line_size = line_u32(line, "line_size", 64),
        .sets = line_u32(line, "sets", 64),
        .ways = line_u32(line, "ways", 8),
        .type = line_text(line, "type", "Data"),
        .size = line_text(line, "size", "32K"),
        .cpus = line_text(line, "cpus", "0"),
    };
    return hl_array_push(&script->features.caches, added);
}

static bool build_id(struct script *script, struct line *line)
{
    struct hl_recorded_build_id added = {
        .path = line_text(line, "path", ""),
        .mode = (enum hl_cpu_mode)line_u32(line, "mode", HL_MODE_USER),
        .machine_pid = UINT32_MAX,
        .padded = line_number(line, "padded", 0),
    };
    added.size = read_build_id(line, added.bytes);
    return hl_features_add_build_id(&script->features, &added);
}

static bool property(struct script *script, struct line *line)
{
    return hl_features_add_setting(&script->features, &script->features.properties,
                                   line_text(line, "name", ""), line_text(line, "value", ""));
}

static bool event(struct script *script, struct line *line)
{
    struct hl_perf_attr attr = {
        .type = line_u32(line, "type", 0),
        .config = line_number(line, "config", 0),
        .config1 = line_number(line, "config1", 0),
        .config2 = line_number(line, "config2", 0),
        .sample_period = line_number(line, "period", 1),
        .sample_type = line_bits(line, "fields", hl_sample_field_name),
        .precise_ip = line_u32(line, "precise_ip", 0) & 3,
        .bp_type = line_u32(line, "bp_type", 0),
        .read_format = line_number(line, "read_format", 0),
        .branch_sample_type = line_number(line, "branch_sample_type", 0),
        .sample_regs_user = line_number(line, "regs_user", 0),
        .sample_regs_intr = line_number(line, "regs_intr", 0),
        .sample_stack_user = line_u32(line, "stack_user", 0),
    };
    hl_attr_set_flags(&attr, line_bits(line, "flags", hl_attr_flag_name));
    uint32_t index = (uint32_t)script->events.count;
    struct hl_recorded_event *added =
        hl_events_add(&script->events, &attr, line_text(line, "name", NULL),
                      script->options.swapped, &script->error);
    if (!added)
        return false;
    added->leader = line_u32(line, "leader", index);
    added->group_name = line_text(line, "group_name", NULL);
    struct hl_words ids = line_words(line, "ids");
    for (size_t id = 0; id < ids.count; id++)
        if (!hl_events_add_id(&script->events, index, hl_word_at(&ids, id), &script->error))
            return false;
    return true;
}

const struct verb header_verbs[] = {
    {"file", file},         {"machine", machine},       {"argument", argument},
    {"pmu", pmu},           {"capability", capability}, {"cpu", cpu},
    {"node", node},         {"memory", memory},         {"cache", cache},
    {"build_id", build_id}, {"property", property},     {"event", event},
    {NULL, NULL},
};
