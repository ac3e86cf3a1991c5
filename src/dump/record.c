#include "dump/record.h"

#include "dump/shapes.h"
#include "perfdata/extension.h"
#include "perfdata/records.h"

static void dump_task_ids(struct hl_dump_line *line, uint32_t pid, uint32_t tid)
{
    hl_dump_id(line, "pid", pid);
    hl_dump_id(line, "tid", tid);
}

static void dump_backing(struct hl_dump_line *line, const struct hl_mmap_record *mmap)
{
    hl_dump_hex(line, "flags", mmap->flags);
    if (mmap->build_id_size) {
        hl_dump_bytes(line, "build_id", (struct hl_bytes){mmap->build_id, mmap->build_id_size});
        return;
    }
    hl_dump_number(line, "major", mmap->major);
    hl_dump_number(line, "minor", mmap->minor);
    hl_dump_number(line, "inode", mmap->inode);
    hl_dump_number(line, "inode_generation", mmap->inode_generation);
}

static bool dump_mmap(struct hl_dump_line *line, const struct hl_record *record)
{
    static const char *const protections[] = {"---", "r--", "-w-", "rw-",
                                              "--x", "r-x", "-wx", "rwx"};
    struct hl_mmap_record mmap;
    if (!hl_mmap_parse(record, &mmap))
        return false;
    dump_task_ids(line, mmap.pid, mmap.tid);
    hl_dump_hex(line, "start", mmap.start);
    hl_dump_hex(line, "length", mmap.length);
    hl_dump_hex(line, "file_offset", mmap.file_offset);
    hl_dump_flag(line, "is_data", record->misc & HL_MISC_MMAP_DATA);
    if (record->type == HL_RECORD_MMAP2) {
        hl_dump_word(line, "protection", protections[mmap.protection % HL_COUNT(protections)]);
        dump_backing(line, &mmap);
    }
    hl_dump_text(line, "path", mmap.path, SIZE_MAX);
    return true;
}

static bool dump_comm(struct hl_dump_line *line, const struct hl_record *record)
{
    struct hl_comm_record comm;
    if (!hl_comm_parse(record, &comm))
        return false;
    dump_task_ids(line, comm.pid, comm.tid);
    hl_dump_text(line, "comm", comm.name, SIZE_MAX);
    hl_dump_flag(line, "exec", comm.is_exec);
    return true;
}

static bool dump_task(struct hl_dump_line *line, const struct hl_record *record, bool has_time)
{
    struct hl_task_record task;
    if (!hl_task_parse(record, &task))
        return false;
    if (!has_time)
        hl_dump_number(line, "time", task.time);
    dump_task_ids(line, task.pid, task.tid);
    hl_dump_id(line, "parent_pid", task.parent_pid);
    hl_dump_id(line, "parent_tid", task.parent_tid);
    hl_dump_flag(line, "synthesized", task.is_synthesized);
    return true;
}

static bool dump_lost(struct hl_dump_line *line, const struct hl_record *record)
{
    struct hl_lost_record lost;
    if (!hl_lost_parse(record, &lost))
        return false;
    if (record->type == HL_RECORD_LOST)
        hl_dump_number(line, "id", lost.id);
    hl_dump_number(line, "lost", lost.count);
    return true;
}

static bool dump_throttle(struct hl_dump_line *line, const struct hl_record *record, bool has_time)
{
    struct hl_throttle_record throttle;
    if (!hl_throttle_parse(record, &throttle))
        return false;
    if (!has_time)
        hl_dump_number(line, "time", throttle.time);
    hl_dump_number(line, "id", throttle.id);
    hl_dump_number(line, "stream_id", throttle.stream_id);
    return true;
}

static bool dump_ksymbol(struct hl_dump_line *line, const struct hl_record *record)
{
    struct hl_ksymbol_record ksymbol;
    if (!hl_ksymbol_parse(record, &ksymbol))
        return false;
    hl_dump_hex(line, "start", ksymbol.address);
    hl_dump_hex(line, "length", ksymbol.length);
    hl_dump_number(line, "kind", ksymbol.kind);
    hl_dump_text(line, "name", ksymbol.name, SIZE_MAX);
    hl_dump_flag(line, "removed", ksymbol.is_removal);
    return true;
}

static bool dump_cgroup(struct hl_dump_line *line, const struct hl_record *record)
{
    struct hl_cgroup_record cgroup;
    if (!hl_cgroup_parse(record, &cgroup))
        return false;
    hl_dump_number(line, "cgroup", cgroup.id);
    hl_dump_text(line, "path", cgroup.path, SIZE_MAX);
    return true;
}

static bool dump_deferred_callchain(struct hl_dump_line *line, const struct hl_record *record)
{
    struct hl_deferred_callchain_record deferred;
    if (!hl_deferred_callchain_parse(record, &deferred))
        return false;
    hl_dump_hex(line, "cookie", deferred.cookie);
    hl_dump_words(line, "callchain", &deferred.callchain);
    return true;
}

static bool dump_aux_trace(struct hl_dump_line *line, const struct hl_record *record)
{
    struct hl_aux_trace_record trace;
    if (!hl_aux_trace_parse(record, &trace))
        return false;
    hl_dump_id(line, "cpu", trace.cpu);
    hl_dump_id(line, "tid", trace.tid);
    hl_dump_number(line, "index", trace.index);
    hl_dump_hex(line, "aux_offset", trace.offset);
    hl_dump_number(line, "aux_size", trace.size);
    hl_dump_hex(line, "reference", trace.reference);
    return true;
}

static bool dump_build_id(struct hl_dump_line *line, const struct hl_record *record)
{
    struct hl_recorded_build_id build_id;
    if (!hl_build_id_parse(record, &build_id))
        return false;
    hl_dump_id(line, "machine_pid", build_id.machine_pid);
    hl_dump_bytes(line, "build_id", (struct hl_bytes){build_id.bytes, build_id.size});
    hl_dump_text(line, "path", build_id.path, SIZE_MAX);
    return true;
}

static bool dump_attr(struct hl_dump_line *line, struct hl_cursor body)
{
    struct hl_perf_attr attr;
    if (!hl_attr_decode(&body, &attr))
        return false;
    hl_dump_number(line, "type", attr.type);
    hl_dump_hex(line, "config", attr.config);
    hl_dump_hex(line, "config1", attr.config1);
    hl_dump_hex(line, "config2", attr.config2);
    hl_dump_number(line, attr.freq ? "frequency" : "period", attr.sample_period);
    hl_dump_hex(line, "sample_type", attr.sample_type);
    hl_dump_hex(line, "read_format", attr.read_format);
    hl_dump_hex(line, "flags", hl_attr_flags(&attr));
    hl_dump_number(line, "precise_ip", attr.precise_ip);
    struct hl_words ids = hl_cursor_words(&body, body.left / sizeof(uint64_t));
    hl_dump_words(line, "ids", &ids);
    return true;
}

static void dump_extension(struct hl_dump_line *line, const struct hl_extension *extension)
{
    const char *payload = (const char *)extension->payload.next;
    size_t size = extension->payload.left;
    hl_dump_number(line, "extension", extension->kind);
    hl_dump_number(line, "version", extension->version);
    size_t name_size = size ? strnlen(payload, size) + 1 : 0;
    if (extension->kind == HL_EXTENSION_PROPERTY && name_size < size) {
        hl_dump_text(line, "name", payload, name_size);
        hl_dump_text(line, "value", payload + name_size, size - name_size);
    } else {
        hl_dump_bytes(line, "data", (struct hl_bytes){extension->payload.next, size});
    }
}

bool hl_dump_record(struct hl_dump_line *line, const struct hl_record *record,
                    struct hl_cursor body, bool has_time)
{
    struct hl_extension extension;
    switch (record->type) {
    case HL_RECORD_MMAP:
    case HL_RECORD_MMAP2:
        return dump_mmap(line, record);
    case HL_RECORD_COMM:
        return dump_comm(line, record);
    case HL_RECORD_FORK:
    case HL_RECORD_EXIT:
        return dump_task(line, record, has_time);
    case HL_RECORD_LOST:
    case HL_RECORD_LOST_SAMPLES:
        return dump_lost(line, record);
    case HL_RECORD_THROTTLE:
    case HL_RECORD_UNTHROTTLE:
        return dump_throttle(line, record, has_time);
    case HL_RECORD_KSYMBOL:
        return dump_ksymbol(line, record);
    case HL_RECORD_CGROUP:
        return dump_cgroup(line, record);
    case HL_RECORD_CALLCHAIN_DEFERRED:
        return dump_deferred_callchain(line, record);
    case HL_RECORD_AUXTRACE:
        return dump_aux_trace(line, record);
    case HL_RECORD_BUILD_ID:
        return dump_build_id(line, record);
    case HL_RECORD_ATTR:
        return dump_attr(line, body);
    case HL_RECORD_SWITCH:
    case HL_RECORD_SWITCH_CPU_WIDE:
        hl_dump_word(line, "direction", record->misc & HL_MISC_SWITCH_OUT ? "out" : "in");
        hl_dump_flag(line, "preempted", record->misc & HL_MISC_SWITCH_OUT_PREEMPT);
        return hl_dump_by_shape(line, record->type, body);
    default:
        if (!hl_extension_parse(record, &extension))
            return hl_dump_by_shape(line, record->type, body);
        dump_extension(line, &extension);
        return true;
    }
}
