/* The constants of the perf.data container, which the reader and the writer share. */
#pragma once

#include <stdint.h>

#include "base/cursor.h"

/* "PERFILE2" when stored little-endian, so it also tells the byte order. */
#define HL_FILE_MAGIC UINT64_C(0x32454c4946524550)

static inline bool hl_has_file_magic(const void *start, size_t size)
{
    return size >= sizeof(uint64_t) && (hl_load_u64(start, false) == HL_FILE_MAGIC ||
                                        hl_load_u64(start, true) == HL_FILE_MAGIC);
}

enum {
    HL_PIPE_HEADER_SIZE = 16,
    HL_FEATURELESS_HEADER_SIZE = 72,
    HL_FILE_HEADER_SIZE = 104,
    HL_SECTION_SIZE = 16, /* an offset and a size */
    HL_FEATURE_BITS = 256,
    HL_EVENT_TYPE_NAME_SIZE = 64,
    HL_NAME_ALIGNMENT = 64, /* of strings in features */
};

enum hl_feature_number {
    HL_FEATURE_TRACING_DATA = 1,
    HL_FEATURE_BUILD_ID,
    HL_FEATURE_HOSTNAME,
    HL_FEATURE_OSRELEASE,
    HL_FEATURE_VERSION,
    HL_FEATURE_ARCH,
    HL_FEATURE_NRCPUS,
    HL_FEATURE_CPUDESC,
    HL_FEATURE_CPUID,
    HL_FEATURE_TOTAL_MEM,
    HL_FEATURE_CMDLINE,
    HL_FEATURE_EVENT_DESC,
    HL_FEATURE_CPU_TOPOLOGY,
    HL_FEATURE_NUMA_TOPOLOGY,
    HL_FEATURE_BRANCH_STACK,
    HL_FEATURE_PMU_MAPPINGS,
    HL_FEATURE_GROUP_DESC,
    HL_FEATURE_AUXTRACE,
    HL_FEATURE_STAT,
    HL_FEATURE_CACHE,
    HL_FEATURE_SAMPLE_TIME,
    HL_FEATURE_MEM_TOPOLOGY,
    HL_FEATURE_CLOCKID,
    HL_FEATURE_DIR_FORMAT,
    HL_FEATURE_BPF_PROG_INFO,
    HL_FEATURE_BPF_BTF,
    HL_FEATURE_COMPRESSED,
    HL_FEATURE_CPU_PMU_CAPS,
    HL_FEATURE_CLOCK_DATA,
    HL_FEATURE_HYBRID_TOPOLOGY,
    HL_FEATURE_PMU_CAPS,
    HL_FEATURE_CPU_DOMAIN_INFO,
    HL_FEATURE_E_MACHINE,
    HL_FEATURE_CLN_SIZE,
    HL_FEATURE_LIMIT,
};

enum { HL_EVENT_UPDATE_NAME = 2 };

/* perf decompresses each record into a buffer of this size, which the header gives it. */
enum { HL_EXPANSION_BUFFER_SIZE = 516 * 1024 };
