/* What a machine keeps about itself. identity.h, policy.h, topology.h and pmu.h read it. */
#pragma once

#include "machine/cpu_list.h"

enum hl_root {
    HL_ROOT_SYSFS,
    HL_ROOT_PROCFS,    /* facts about the machine: cpuinfo, sys/kernel/... */
    HL_ROOT_PROCESSES, /* PID/maps, self/status: the host's /proc unless `procfs` was given */
    HL_ROOT_TRACEFS,
    HL_ROOT_COUNT,
};

struct hl_identity {
    const char *architecture; /* "x86", "arm64", "powerpc", "riscv", "s390"; NULL when unknown */
    /*
     * What the vendor tables are keyed by, or NULL when unknown: "GenuineIntel-6-8F-8",
     * "0x00000000410fd490" (MIDR), "0x00800200" (PVR), "0x489-0x8000000000000007-0x0",
     * "IBM,3931,704,A01,3.7,002f". An x86 tree without proc/cpuinfo gives no stepping.
     */
    const char *cpuid;
    const char *description; /* "AMD EPYC 7763 64-Core Processor"; may be NULL */
    bool is_guest;
    const char *hypervisor; /* "KVM"; NULL on bare metal and when it does not name itself */
};

#define HL_UNLIMITED UINT64_MAX

struct hl_policy {
    bool has_perf_events; /* false when the kernel lacks them, or its settings cannot be read */
    int paranoid;         /* kernel.perf_event_paranoid */
    bool privileged;      /* CAP_PERFMON or CAP_SYS_ADMIN, outside any user namespace */
    bool is_admin;        /* CAP_SYS_ADMIN itself, likewise */
    bool seccomp;         /* a filter applies to this process */
    bool nmi_watchdog;    /* it holds a cycle counter on every CPU */
    int kptr_restrict;
    uint64_t most_samples_per_second; /* 0 when unknown */
    uint64_t most_stack_frames;       /* 0 when unknown */
    uint64_t ring_bytes_per_cpu;      /* kernel.perf_event_mlock_kb */
    uint64_t locked_bytes;            /* RLIMIT_MEMLOCK, which rings may use on top of that */
    uint64_t open_files;              /* the hard RLIMIT_NOFILE */
};

/* The kernel's numbers. Cores and dies are numbered within their socket. */
struct hl_cpu_place {
    int cpu;
    int core;
    int die;
    int socket;
    int node;
};

struct hl_numa_node {
    int number;
    struct hl_cpu_list cpus; /* empty for memory alone, such as CXL */
    uint64_t total_bytes;
    uint64_t free_bytes;
};

struct hl_topology {
    HL_ARRAY(struct hl_cpu_place) cpus; /* those that are online, ascending */
    HL_ARRAY(struct hl_numa_node) nodes;
    size_t present_cpu_count; /* offline ones too */
    size_t core_count;
    size_t die_count;
    size_t socket_count;
    bool smt; /* some core runs more than one thread */
};

struct hl_pmu_list HL_ARRAY_OF(const struct hl_pmu *);
