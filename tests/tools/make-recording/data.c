/* The verbs that add records. */
#include "perfdata/extension.h"
#include "script.h"

static struct hl_packer *output(struct script *script)
{
    return hl_writer_records(script->writer);
}

static struct hl_record_origin read_origin(struct script *script, struct line *line)
{
    uint32_t index = line_u32(line, "event", 0);
    if (index >= script->events.count)
        die("there is no event %u", index);
    const struct hl_recorded_event *event = &script->events.items[index];
    struct hl_record_origin origin = {.layout = &event->layout};
    origin.id.pid = line_u32(line, "pid", 0);
    origin.id.tid = line_u32(line, "tid", origin.id.pid);
    origin.id.time = line_number(line, "time", 0);
    origin.id.cpu = line_u32(line, "cpu", 0);
    origin.id.id = line_number(line, "id", event->ids.count > 0 ? event->ids.items[0] : 0);
    origin.id.stream_id = line_number(line, "stream_id", origin.id.id);
    return origin;
}

static struct hl_sample_registers read_registers(struct line *line, const char *name,
                                                 const char *abi)
{
    struct hl_sample_registers registers = {.values = line_words(line, name)};
    registers.abi = line_number(line, abi, registers.values.count > 0 ? HL_ABI_64 : HL_ABI_NONE);
    return registers;
}

static void read_variable_parts(struct line *line, uint64_t read_format, struct hl_sample *sample)
{
    sample->callchain = line_words(line, "callchain");
    sample->raw = line_bytes(line, "raw");
    sample->reads.words = line_words(line, "reads");
    sample->reads.count = sample->reads.words.count > 0
                              ? (sample->reads.words.count - hl_read_time_words(read_format)) /
                                    hl_read_value_words(read_format)
                              : 0;
    sample->branches.entries = line_words(line, "branches");
    sample->branches.count = sample->branches.entries.count / 3;
    sample->branches.counters = line_words(line, "branch_counters");
    sample->branches.hardware_index = line_number(line, "branch_index", 0);
    sample->user_registers = read_registers(line, "regs_user", "abi_user");
    sample->interrupt_registers = read_registers(line, "regs_intr", "abi_intr");
    sample->user_stack = line_bytes(line, "stack");
    sample->user_stack_used = line_number(line, "stack_used", sample->user_stack.size);
    sample->aux = line_bytes(line, "aux");
}

static bool sample(struct script *script, struct line *line)
{
    struct hl_record_origin origin = read_origin(script, line);
    struct hl_sample values = {
        .misc = (uint16_t)(line_number(line, "mode", HL_MODE_USER) | line_number(line, "misc", 0)),
        .ip = line_number(line, "ip", 0),
        .pid = origin.id.pid,
        .tid = origin.id.tid,
        .time = origin.id.time,
        .addr = line_number(line, "addr", 0),
        .id = origin.id.id,
        .stream_id = origin.id.stream_id,
        .cpu = origin.id.cpu,
        .period = line_number(line, "period", origin.layout->fixed_period),
        .weight = line_number(line, "weight", 0),
        .weight2 = (uint16_t)line_number(line, "weight2", 0),
        .weight3 = (uint16_t)line_number(line, "weight3", 0),
        .data_src = line_number(line, "data_src", 0),
        .transaction = line_number(line, "transaction", 0),
        .phys_addr = line_number(line, "phys_addr", 0),
        .cgroup = line_number(line, "cgroup", 0),
        .data_page_size = line_number(line, "data_page_size", 0),
        .code_page_size = line_number(line, "code_page_size", 0),
    };
    read_variable_parts(line, origin.layout->read_format, &values);
    for (uint64_t left = line_number(line, "count", 1); left > 0; left--)
        if (!hl_sample_encode(output(script), origin.layout, &values) ||
            !hl_writer_drain(script->writer, &script->error))
            return false;
    return true;
}

static bool mapping(struct script *script, struct line *line)
{
    struct hl_record_origin origin = read_origin(script, line);
    const char *access = line_text(line, "access", "r-xp");
    struct hl_mmap_record values = {
        .mode = (enum hl_cpu_mode)line_u32(line, "mode", HL_MODE_USER),
        .pid = origin.id.pid,
        .tid = origin.id.tid,
        .start = line_number(line, "start", 0),
        .length = line_number(line, "length", 0),
        .file_offset = line_number(line, "offset", 0),
        .major = line_u32(line, "major", 0),
        .minor = line_u32(line, "minor", 0),
        .inode = line_number(line, "inode", 0),
        .inode_generation = line_number(line, "generation", 0),
        .protection = (strchr(access, 'r') ? HL_PROTECTION_READ : 0) |
                      (strchr(access, 'w') ? HL_PROTECTION_WRITE : 0) |
                      (strchr(access, 'x') ? HL_PROTECTION_EXECUTE : 0),
        .flags = strchr(access, 's') ? HL_MAPPING_SHARED : HL_MAPPING_PRIVATE,
        .path = line_text(line, "path", "//anon"),
    };
    values.build_id_size = read_build_id(line, values.build_id);
    return hl_mmap_encode(output(script),
                          line_number(line, "old", 0) ? HL_RECORD_MMAP : HL_RECORD_MMAP2, &values,
                          &origin);
}

static bool comm(struct script *script, struct line *line)
{
    struct hl_record_origin origin = read_origin(script, line);
    struct hl_comm_record values = {origin.id.pid, origin.id.tid, line_number(line, "exec", 0),
                                    line_text(line, "name", "")};
    return hl_comm_encode(output(script), &values, &origin);
}

static bool task(struct script *script, struct line *line)
{
    struct hl_record_origin origin = read_origin(script, line);
    struct hl_task_record values = {
        .pid = origin.id.pid,
        .tid = origin.id.tid,
        .parent_pid = line_u32(line, "parent_pid", origin.id.pid),
        .time = origin.id.time,
        .is_synthesized = line_number(line, "synthesized", 0),
    };
    values.parent_tid = line_u32(line, "parent_tid", values.parent_pid);
    return hl_task_encode(output(script),
                          strcmp(line->verb, "fork") == 0 ? HL_RECORD_FORK : HL_RECORD_EXIT,
                          &values, &origin);
}

static bool lost(struct script *script, struct line *line)
{
    struct hl_record_origin origin = read_origin(script, line);
    struct hl_lost_record values = {origin.id.id, line_number(line, "count", 1)};
    return hl_lost_encode(output(script),
                          strcmp(line->verb, "lost") == 0 ? HL_RECORD_LOST : HL_RECORD_LOST_SAMPLES,
                          &values, &origin);
}

static bool ksymbol(struct script *script, struct line *line)
{
    struct hl_record_origin origin = read_origin(script, line);
    struct hl_ksymbol_record values = {
        .address = line_number(line, "start", 0),
        .length = line_u32(line, "length", 0),
        .kind = (uint16_t)line_u32(line, "kind", 1),
        .is_removal = line_number(line, "removal", 0),
        .name = line_text(line, "name", ""),
    };
    return hl_ksymbol_encode(output(script), &values, &origin);
}

static bool deferred(struct script *script, struct line *line)
{
    struct hl_record_origin origin = read_origin(script, line);
    struct hl_deferred_callchain_record values = {line_number(line, "cookie", 0),
                                                  line_words(line, "callchain")};
    return hl_deferred_callchain_encode(output(script), &values, &origin);
}

/* Any other record: `words`, then `bytes`, then a trailer if the kernel would add one. */
static bool record(struct script *script, struct line *line)
{
    struct hl_packer *out = output(script);
    struct hl_record_origin origin = read_origin(script, line);
    struct hl_words words = line_words(line, "words");
    struct hl_bytes bytes = line_bytes(line, "bytes");
    uint32_t type = line_u32(line, "type", 0);
    size_t start = hl_record_begin(out, type, (uint16_t)line_u32(line, "misc", 0));
    hl_put_words(out, &words);
    hl_put_bytes(out, bytes.data, bytes.size);
    if (type < HL_RECORD_FIRST_TOOL_TYPE && type != HL_RECORD_SAMPLE)
        hl_sample_id_encode(out, origin.layout, &origin.id);
    return hl_record_end(out, start);
}

static bool extension(struct script *script, struct line *line)
{
    struct hl_bytes payload = line_bytes(line, "payload");
    return hl_extension_encode(output(script), (enum hl_extension_kind)line_u32(line, "kind", 0),
                               (uint16_t)line_u32(line, "version", 1), payload.data, payload.size);
}

static bool plain(struct script *script, struct line *line)
{
    struct hl_bytes bytes = line_bytes(line, "bytes");
    return hl_writer_add_plain(script->writer, bytes.data, bytes.size, &script->error);
}

static bool end_round(struct script *script, struct line *line)
{
    (void)line;
    return hl_writer_end_round(script->writer, &script->error) &&
           hl_writer_flush(script->writer, &script->error);
}

static bool next_file(struct script *script, struct line *line)
{
    (void)line;
    return hl_writer_next_file(script->writer, &script->error);
}

const struct verb data_verbs[] = {
    {"sample", sample},     {"mmap", mapping},        {"comm", comm},
    {"fork", task},         {"exit", task},           {"lost", lost},
    {"lost_samples", lost}, {"ksymbol", ksymbol},     {"deferred", deferred},
    {"record", record},     {"extension", extension}, {"plain", plain},
    {"round", end_round},   {"next_file", next_file}, {NULL, NULL},
};
