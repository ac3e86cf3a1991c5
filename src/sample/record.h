/* The envelope of everything in a ring buffer or a recording: a type, flags and a size. */
#pragma once

#include "base/cursor.h"
#include "base/packer.h"

enum hl_record_type {
    HL_RECORD_MMAP = 1,
    HL_RECORD_LOST,
    HL_RECORD_COMM,
    HL_RECORD_EXIT,
    HL_RECORD_THROTTLE,
    HL_RECORD_UNTHROTTLE,
    HL_RECORD_FORK,
    HL_RECORD_READ,
    HL_RECORD_SAMPLE,
    HL_RECORD_MMAP2,
    HL_RECORD_AUX,
    HL_RECORD_ITRACE_START,
    HL_RECORD_LOST_SAMPLES,
    HL_RECORD_SWITCH,
    HL_RECORD_SWITCH_CPU_WIDE,
    HL_RECORD_NAMESPACES,
    HL_RECORD_KSYMBOL,
    HL_RECORD_BPF_EVENT,
    HL_RECORD_CGROUP,
    HL_RECORD_TEXT_POKE,
    HL_RECORD_AUX_OUTPUT_HW_ID,
    HL_RECORD_CALLCHAIN_DEFERRED,

    /* From here on, records come from the recorder, and have no time and no sample ID. */
    HL_RECORD_FIRST_TOOL_TYPE = 64,
    HL_RECORD_ATTR = HL_RECORD_FIRST_TOOL_TYPE,
    HL_RECORD_EVENT_TYPE, /* obsolete; see perfdata/extension.h */
    HL_RECORD_TRACING_DATA,
    HL_RECORD_BUILD_ID,
    HL_RECORD_FINISHED_ROUND,
    HL_RECORD_ID_INDEX,
    HL_RECORD_AUXTRACE_INFO,
    HL_RECORD_AUXTRACE,
    HL_RECORD_AUXTRACE_ERROR,
    HL_RECORD_THREAD_MAP,
    HL_RECORD_CPU_MAP,
    HL_RECORD_STAT_CONFIG,
    HL_RECORD_STAT,
    HL_RECORD_STAT_ROUND,
    HL_RECORD_EVENT_UPDATE,
    HL_RECORD_TIME_CONV,
    HL_RECORD_FEATURE,
    HL_RECORD_COMPRESSED,
    HL_RECORD_FINISHED_INIT,
    HL_RECORD_COMPRESSED2,
    HL_RECORD_BPF_METADATA,
    HL_RECORD_SCHEDSTAT_CPU,
    HL_RECORD_SCHEDSTAT_DOMAIN,
    HL_RECORD_TYPE_LIMIT,
};

enum hl_cpu_mode {
    HL_MODE_UNKNOWN,
    HL_MODE_KERNEL,
    HL_MODE_USER,
    HL_MODE_HYPERVISOR,
    HL_MODE_GUEST_KERNEL,
    HL_MODE_GUEST_USER,
};

/* The upper bits mean different things in different record types. */
enum hl_record_misc {
    HL_MISC_MODE_MASK = 7,
    HL_MISC_MMAP_DATA = 1 << 13,
    HL_MISC_COMM_EXEC = 1 << 13,
    HL_MISC_FORK_EXEC = 1 << 13,
    HL_MISC_SWITCH_OUT = 1 << 13,
    HL_MISC_EXACT_IP = 1 << 14,
    HL_MISC_SWITCH_OUT_PREEMPT = 1 << 14,
    HL_MISC_MMAP_BUILD_ID = 1 << 14,
    HL_MISC_BUILD_ID_SIZE = 1 << 15,
    HL_MISC_LOST_SAMPLES_BPF = 1 << 15,
};

enum { HL_RECORD_HEADER_SIZE = 8, HL_RECORD_MAX_SIZE = UINT16_MAX };

struct hl_record {
    const uint8_t *bytes; /* from the header on; not aligned */
    uint64_t position;    /* rises through a recording; in a plain file it is the offset */
    uint32_t type;
    uint16_t misc;
    uint16_t size; /* with the header */
    bool swapped;
};

/* False unless a whole record starts at `bytes`. */
static HL_ALWAYS_INLINE bool hl_record_at(const uint8_t *bytes, size_t available, bool swapped,
                                          struct hl_record *record)
{
    if (HL_UNLIKELY(available < HL_RECORD_HEADER_SIZE))
        return false;
    record->bytes = bytes;
    record->type = hl_load_u32(bytes, swapped);
    record->misc = hl_load_u16(bytes + 4, swapped);
    record->size = hl_load_u16(bytes + 6, swapped);
    record->swapped = swapped;
    return HL_LIKELY(record->size >= HL_RECORD_HEADER_SIZE && record->size <= available);
}

static inline struct hl_cursor hl_record_body(const struct hl_record *record)
{
    return hl_cursor_over(record->bytes + HL_RECORD_HEADER_SIZE,
                          (size_t)record->size - HL_RECORD_HEADER_SIZE, record->swapped);
}

static inline enum hl_cpu_mode hl_cpu_mode_of(uint16_t misc)
{
    return (enum hl_cpu_mode)(misc & HL_MISC_MODE_MASK);
}

/* As perf prints it, without "PERF_RECORD_": "MMAP2". NULL for a type that is not known. */
const char *hl_record_type_name(uint32_t type);

/* Starts a record. Pass the result to hl_record_end once its body is written. */
size_t hl_record_begin(struct hl_packer *out, uint32_t type, uint16_t misc);

/* Pads the record and sets its size. One that is too large is taken back, giving false. */
bool hl_record_end(struct hl_packer *out, size_t start);
