/*
 * The kernel's perf_event_attr as plain values, independent of the host's headers and byte order.
 * The constants have the kernel's values.
 */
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

/* The bits of branch_sample_type that change a sample's layout. */
enum hl_branch_field { HL_BRANCH_HW_INDEX = 1 << 17, HL_BRANCH_COUNTERS = 1 << 19 };

/* flags. Bits 15 and 16 are always clear here: they are precise_ip. */
#define HL_ATTR_DISABLED (UINT64_C(1) << 0)
#define HL_ATTR_INHERIT (UINT64_C(1) << 1)
#define HL_ATTR_PINNED (UINT64_C(1) << 2)
#define HL_ATTR_EXCLUSIVE (UINT64_C(1) << 3)
#define HL_ATTR_EXCLUDE_USER (UINT64_C(1) << 4)
#define HL_ATTR_EXCLUDE_KERNEL (UINT64_C(1) << 5)
#define HL_ATTR_EXCLUDE_HV (UINT64_C(1) << 6)
#define HL_ATTR_EXCLUDE_IDLE (UINT64_C(1) << 7)
#define HL_ATTR_MMAP (UINT64_C(1) << 8)
#define HL_ATTR_COMM (UINT64_C(1) << 9)
#define HL_ATTR_FREQ (UINT64_C(1) << 10)
#define HL_ATTR_ENABLE_ON_EXEC (UINT64_C(1) << 12)
#define HL_ATTR_TASK (UINT64_C(1) << 13)
#define HL_ATTR_WATERMARK (UINT64_C(1) << 14)
#define HL_ATTR_MMAP_DATA (UINT64_C(1) << 17)
#define HL_ATTR_SAMPLE_ID_ALL (UINT64_C(1) << 18)
#define HL_ATTR_EXCLUDE_HOST (UINT64_C(1) << 19)
#define HL_ATTR_EXCLUDE_GUEST (UINT64_C(1) << 20)
#define HL_ATTR_EXCLUDE_CALLCHAIN_KERNEL (UINT64_C(1) << 21)
#define HL_ATTR_MMAP2 (UINT64_C(1) << 23)
#define HL_ATTR_COMM_EXEC (UINT64_C(1) << 24)
#define HL_ATTR_USE_CLOCKID (UINT64_C(1) << 25)
#define HL_ATTR_KSYMBOL (UINT64_C(1) << 29)
#define HL_ATTR_BUILD_ID (UINT64_C(1) << 34)
#define HL_ATTR_DEFER_CALLCHAIN (UINT64_C(1) << 38)

enum {
    HL_ATTR_SIZE_FIRST = 64,
    HL_ATTR_SIZE_PORTABLE = 128, /* the largest that perf 6.1 reads */
    HL_ATTR_SIZE_KNOWN = 176,
};

struct hl_attr {
    uint32_t type;
    uint32_t size; /* as stored; fields beyond it are zero */
    uint64_t config, config1, config2, config3, config4;
    uint64_t sample_period; /* a frequency under HL_ATTR_FREQ */
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    uint32_t precise_ip;
    uint32_t wakeup_events; /* bytes under HL_ATTR_WATERMARK */
    uint32_t bp_type;
    uint64_t branch_sample_type;
    uint64_t sample_regs_user, sample_regs_intr;
    uint32_t sample_stack_user;
    uint32_t clockid;
    uint32_t aux_watermark, aux_sample_size, aux_action;
    uint16_t sample_max_stack;
    uint64_t sig_data;
    uint16_t simd_regs_enabled, simd_pred_reg_qwords, simd_vec_reg_qwords;
    uint32_t simd_pred_reg_intr, simd_pred_reg_user;
    uint64_t simd_vec_reg_intr, simd_vec_reg_user;
};

/* Steps over one attribute, of whatever size it claims. False if it is cut or too small. */
bool hl_attr_decode(struct hl_cursor *cursor, struct hl_attr *attr);

/* The smallest published size that holds every field in use, and HL_ATTR_SIZE_PORTABLE at least. */
uint32_t hl_attr_needed_size(const struct hl_attr *attr);

/* Writes `size` bytes, in the layout that perf_event_open takes. */
void hl_attr_encode(struct hl_packer *out, const struct hl_attr *attr, uint32_t size);

/* The kernel's name for a bit of sample_type ("DATA_SRC") or flags ("exclude_kernel"), or NULL. */
const char *hl_sample_field_name(unsigned bit);
const char *hl_attr_flag_name(unsigned bit);

/* A dummy event takes no samples: it only carries mappings and task records. */
static inline bool hl_attr_is_dummy(const struct hl_attr *attr)
{
    return attr->type == HL_TYPE_SOFTWARE && attr->config == HL_SOFTWARE_DUMMY;
}
