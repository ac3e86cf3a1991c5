/*
 * The records other than samples, as structs. A parser returns false if the record is cut or its
 * text has no end; text points into the record. hl_event_of_record gives their time and CPU.
 */
#pragma once

#include "perfdata/features.h"
#include "sample/layout.h"

/* MMAP and MMAP2. For MMAP, `protection` is derived from the record's data flag. */
struct hl_mmap_record {
    enum hl_cpu_mode mode;
    uint32_t pid, tid;
    uint64_t start, length, file_offset;
    uint32_t major, minor; /* these four are 0 when there is a build ID */
    uint64_t inode, inode_generation;
    uint8_t build_id[HL_RECORDED_BUILD_ID_SIZE];
    uint8_t build_id_size;
    uint32_t protection, flags;
    const char *path;
};

/* The bits of `protection` and `flags` that are the same on every architecture. */
enum { HL_PROTECTION_READ = 1, HL_PROTECTION_WRITE = 2, HL_PROTECTION_EXECUTE = 4 };
enum { HL_MAPPING_SHARED = 1, HL_MAPPING_PRIVATE = 2 };

struct hl_comm_record {
    uint32_t pid, tid;
    bool is_exec;
    const char *name;
};

/* FORK and EXIT. */
struct hl_task_record {
    uint32_t pid, parent_pid, tid, parent_tid;
    uint64_t time;
    bool is_synthesized; /* describes a task that already ran, so no mappings are inherited */
};

/* LOST, and LOST_SAMPLES, whose ID is in its trailer. */
struct hl_lost_record {
    uint64_t id, count;
};

/* THROTTLE and UNTHROTTLE. */
struct hl_throttle_record {
    uint64_t time, id, stream_id;
};

struct hl_ksymbol_record {
    uint64_t address;
    uint32_t length;
    uint16_t kind; /* 1 BPF, 2 out-of-line code */
    bool is_removal;
    const char *name;
};

struct hl_cgroup_record {
    uint64_t id;
    const char *path;
};

struct hl_deferred_callchain_record {
    uint64_t cookie;
    struct hl_words callchain;
};

/* AUX: the kernel has added to an AUX area. */
struct hl_aux_record {
    uint64_t offset, size, flags;
};

enum { HL_AUX_TRUNCATED = 1, HL_AUX_PARTIAL = 4, HL_AUX_COLLISION = 8 };

/* AUXTRACE. `size` bytes of trace follow the record in the file. */
struct hl_aux_trace_record {
    uint64_t size, offset, reference;
    uint32_t index, tid, cpu;
};

bool hl_mmap_parse(const struct hl_record *record, struct hl_mmap_record *mmap);
bool hl_comm_parse(const struct hl_record *record, struct hl_comm_record *comm);
bool hl_task_parse(const struct hl_record *record, struct hl_task_record *task);
bool hl_lost_parse(const struct hl_record *record, struct hl_lost_record *lost);
bool hl_throttle_parse(const struct hl_record *record, struct hl_throttle_record *throttle);
bool hl_ksymbol_parse(const struct hl_record *record, struct hl_ksymbol_record *ksymbol);
bool hl_cgroup_parse(const struct hl_record *record, struct hl_cgroup_record *cgroup);
bool hl_deferred_callchain_parse(const struct hl_record *record,
                                 struct hl_deferred_callchain_record *deferred);
bool hl_aux_parse(const struct hl_record *record, struct hl_aux_record *aux);
bool hl_aux_trace_parse(const struct hl_record *record, struct hl_aux_trace_record *trace);
bool hl_build_id_parse(const struct hl_record *record, struct hl_recorded_build_id *build_id);
