/* The kernel's perf_events interface, with the few additions that users of libpfm4 count on. */
#ifndef HWLENS_PERFMON_PERF_EVENT_H
#define HWLENS_PERFMON_PERF_EVENT_H

#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

typedef struct perf_event_attr perf_event_attr_t;

/* Early names. */
#define PERF_EVENT_MISC_CPUMODE_MASK 3
#define PERF_EVENT_MISC_CPUMODE_UNKNOWN PERF_RECORD_MISC_CPUMODE_UNKNOWN
#define PERF_EVENT_MISC_KERNEL PERF_RECORD_MISC_KERNEL
#define PERF_EVENT_MISC_USER PERF_RECORD_MISC_USER
#define PERF_EVENT_MISC_HYPERVISOR PERF_RECORD_MISC_HYPERVISOR
#define PERF_RECORD_MISC_EXACT PERF_RECORD_MISC_EXACT_IP

/* PERF_SAMPLE_BRANCH_STACK */
struct perf_branch_stack {
    uint64_t nr;
    __extension__ struct perf_branch_entry entries[0];
};

static inline int perf_event_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group,
                                  unsigned long flags)
{
    return (int)syscall(SYS_perf_event_open, attr, pid, cpu, group, flags);
}

#endif
