/* perf_event_attr in a file of any size and byte order, and the bits that shape a sample. */
#pragma once

#include "base/cursor.h"
#include "base/packer.h"
#include "machine/attr.h"

/* The configs of HL_TYPE_SOFTWARE that need telling apart. */
enum hl_software_config {
    HL_SOFTWARE_CPU_CLOCK = 0,
    HL_SOFTWARE_TASK_CLOCK = 1,
    HL_SOFTWARE_PAGE_FAULTS = 2,
    HL_SOFTWARE_MINOR_FAULTS = 5,
    HL_SOFTWARE_MAJOR_FAULTS = 6,
    HL_SOFTWARE_DUMMY = 9,
};

/* sample_type */
enum hl_sample_field {
    HL_SAMPLE_IP = 1 << 0,
    HL_SAMPLE_TID = 1 << 1,
    HL_SAMPLE_TIME = 1 << 2,
    HL_SAMPLE_ADDR = 1 << 3,
    HL_SAMPLE_READ = 1 << 4,
    HL_SAMPLE_CALLCHAIN = 1 << 5,
    HL_SAMPLE_ID = 1 << 6,
    HL_SAMPLE_CPU = 1 << 7,
    HL_SAMPLE_PERIOD = 1 << 8,
    HL_SAMPLE_STREAM_ID = 1 << 9,
    HL_SAMPLE_RAW = 1 << 10,
    HL_SAMPLE_BRANCH_STACK = 1 << 11,
    HL_SAMPLE_REGS_USER = 1 << 12,
    HL_SAMPLE_STACK_USER = 1 << 13,
    HL_SAMPLE_WEIGHT = 1 << 14,
    HL_SAMPLE_DATA_SRC = 1 << 15,
    HL_SAMPLE_IDENTIFIER = 1 << 16,
    HL_SAMPLE_TRANSACTION = 1 << 17,
    HL_SAMPLE_REGS_INTR = 1 << 18,
    HL_SAMPLE_PHYS_ADDR = 1 << 19,
    HL_SAMPLE_AUX = 1 << 20,
    HL_SAMPLE_CGROUP = 1 << 21,
    HL_SAMPLE_DATA_PAGE_SIZE = 1 << 22,
    HL_SAMPLE_CODE_PAGE_SIZE = 1 << 23,
    HL_SAMPLE_WEIGHT_STRUCT = 1 << 24,

    HL_SAMPLE_ANY_WEIGHT = HL_SAMPLE_WEIGHT | HL_SAMPLE_WEIGHT_STRUCT,
    HL_SAMPLE_ALL = (1 << 25) - 1,
};

/* read_format */
enum hl_read_field {
    HL_READ_TIME_ENABLED = 1 << 0,
    HL_READ_TIME_RUNNING = 1 << 1,
    HL_READ_ID = 1 << 2,
    HL_READ_GROUP = 1 << 3,
    HL_READ_LOST = 1 << 4,
};

/* The bits of branch_sample_type that change a sample's layout or meaning. */
enum hl_branch_field {
    HL_BRANCH_CALL_STACK = 1 << 11,
    HL_BRANCH_HW_INDEX = 1 << 17,
    HL_BRANCH_COUNTERS = 1 << 19
};

enum {
    HL_ATTR_SIZE_FIRST = 64,
    HL_ATTR_SIZE_PORTABLE = 128, /* the largest that perf 6.1 reads */
};

/* Steps over one attribute, of whatever size it claims. False if it is cut or too small. */
bool hl_attr_decode(struct hl_cursor *cursor, struct hl_perf_attr *attr);

/* The smallest published size that holds every field in use, and HL_ATTR_SIZE_PORTABLE at least. */
uint32_t hl_attr_needed_size(const struct hl_perf_attr *attr);

/* Writes `size` bytes, in the layout that perf_event_open takes. */
void hl_attr_encode(struct hl_packer *out, const struct hl_perf_attr *attr, uint32_t size);

/* The flags with `disabled` as bit 0 on every host, and without the two bits of precise_ip. */
uint64_t hl_attr_flags(const struct hl_perf_attr *attr);
void hl_attr_set_flags(struct hl_perf_attr *attr, uint64_t flags);

/* The kernel's name for a bit of sample_type ("DATA_SRC") or of hl_attr_flags ("freq"), or NULL. */
const char *hl_sample_field_name(unsigned bit);
const char *hl_attr_flag_name(unsigned bit);

/* A dummy event takes no samples: it only carries mappings and task records. */
static inline bool hl_attr_is_dummy(const struct hl_perf_attr *attr)
{
    return attr->type == HL_TYPE_SOFTWARE && attr->config == HL_SOFTWARE_DUMMY;
}

static inline bool hl_attr_is_clock(const struct hl_perf_attr *attr)
{
    return attr->type == HL_TYPE_SOFTWARE &&
           (attr->config == HL_SOFTWARE_CPU_CLOCK || attr->config == HL_SOFTWARE_TASK_CLOCK);
}
