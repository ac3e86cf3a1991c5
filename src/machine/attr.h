/*
 * perf_event_attr as the newest kernel that we know lays it out, with the kernel's field names,
 * so that what can be opened does not depend on the age of the host's headers. An older kernel
 * accepts it as long as the fields that it does not know are zero.
 */
#pragma once

#include <stdint.h>

struct hl_perf_attr {
    uint32_t type;
    uint32_t size; /* hl_machine_open_event fills this in */
    uint64_t config;
    union {
        uint64_t sample_period;
        uint64_t sample_freq;
    };
    uint64_t sample_type;
    uint64_t read_format;

    union {
        uint64_t flags; /* in the compiler's order of bit fields */
        struct {
            uint64_t disabled : 1;
            uint64_t inherit : 1;
            uint64_t pinned : 1;
            uint64_t exclusive : 1;
            uint64_t exclude_user : 1;
            uint64_t exclude_kernel : 1;
            uint64_t exclude_hv : 1;
            uint64_t exclude_idle : 1;
            uint64_t mmap : 1;
            uint64_t comm : 1;
            uint64_t freq : 1;
            uint64_t inherit_stat : 1;
            uint64_t enable_on_exec : 1;
            uint64_t task : 1;
            uint64_t watermark : 1;
            uint64_t precise_ip : 2;
            uint64_t mmap_data : 1;
            uint64_t sample_id_all : 1;
            uint64_t exclude_host : 1;
            uint64_t exclude_guest : 1;
            uint64_t exclude_callchain_kernel : 1;
            uint64_t exclude_callchain_user : 1;
            uint64_t mmap2 : 1;
            uint64_t comm_exec : 1;
            uint64_t use_clockid : 1;
            uint64_t context_switch : 1;
            uint64_t write_backward : 1;
            uint64_t namespaces : 1;
            uint64_t ksymbol : 1;
            uint64_t bpf_event : 1;
            uint64_t aux_output : 1;
            uint64_t cgroup : 1;
            uint64_t text_poke : 1;
            uint64_t build_id : 1;
            uint64_t inherit_thread : 1;
            uint64_t remove_on_exec : 1;
            uint64_t sigtrap : 1;
            uint64_t defer_callchain : 1;
            uint64_t defer_output : 1;
            uint64_t reserved_flags : 24;
        };
    };

    union {
        uint32_t wakeup_events;
        uint32_t wakeup_watermark;
    };
    uint32_t bp_type;
    union {
        uint64_t config1;
        uint64_t bp_addr;
    };
    union {
        uint64_t config2;
        uint64_t bp_len;
    };
    uint64_t branch_sample_type;
    uint64_t sample_regs_user;
    uint32_t sample_stack_user;
    int32_t clockid;
    uint64_t sample_regs_intr;
    uint32_t aux_watermark;
    uint16_t sample_max_stack;
    uint16_t reserved;
    uint32_t aux_sample_size;
    uint32_t aux_action;
    uint64_t sig_data;
    uint64_t config3;
    uint64_t config4;
};

_Static_assert(sizeof(struct hl_perf_attr) == 144, "the kernel's PERF_ATTR_SIZE_VER9");

/* The types that are the same on every machine. */
enum hl_attr_type {
    HL_TYPE_HARDWARE,
    HL_TYPE_SOFTWARE,
    HL_TYPE_TRACEPOINT,
    HL_TYPE_HW_CACHE,
    HL_TYPE_RAW,
    HL_TYPE_BREAKPOINT,
};

/* The bits of bp_type for data. */
enum { HL_WATCH_READS = 1, HL_WATCH_WRITES = 2 };

enum { HL_CONFIG_WORDS = 5 };

/* On a hybrid CPU, the upper half of a generic event's config is the type of a core PMU. */
enum { HL_PMU_TYPE_SHIFT = 32 };

/* Word 0 is config, word 1 is config1, and so on. */
static inline uint64_t *hl_perf_attr_config(struct hl_perf_attr *attr, unsigned word)
{
    uint64_t *const words[HL_CONFIG_WORDS] = {&attr->config, &attr->config1, &attr->config2,
                                              &attr->config3, &attr->config4};
    return words[word];
}
