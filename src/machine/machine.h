/*
 * The machine that is measured: its system calls and the files in which its kernel describes it.
 * Opening one reads nothing. Each fact is read when it is first asked for and then stays, at the
 * same address, until the machine is closed. Any number of threads may share a machine.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/warnings.h"
#include "machine/files.h"
#include "machine/system.h"

/* Zeroed, these mean the host. */
struct hl_machine_options {
    /*
     * Another machine's /sys. The host's CPU and settings then say nothing about it: they are
     * taken from the folder proc inside it, if there is one.
     */
    const char *sysfs;
    const char *procfs;
    const char *tracefs;
    const struct hl_system *system;
    void *system_context;
};

/* `options` may be NULL. */
struct hl_machine *hl_machine_open(const struct hl_machine_options *options,
                                   struct hl_error *error);
void hl_machine_close(struct hl_machine *machine);

/* False when it was opened on another machine's sysfs. */
bool hl_machine_is_host(const struct hl_machine *machine);

/* Whether its events can be opened: it is the host, or was given system calls of its own. */
bool hl_machine_has_kernel(const struct hl_machine *machine);

/*
 * A fact whose file is malformed counts as absent, as does one that met the end of memory.
 * This adds the first kind to `warnings` and fails on the second.
 */
bool hl_machine_check(struct hl_machine *machine, struct hl_warnings *warnings,
                      struct hl_error *error);

/* What an event is attached to. */
struct hl_attachment {
    pid_t pid;      /* 0: this thread; -1: whatever runs on `cpu` */
    int cpu;        /* -1: wherever `pid` runs */
    bool is_cgroup; /* `pid` is the descriptor of a cgroup's folder */
};

/* Hears of each call of perf_event_open. `error_number` is 0 when there is a descriptor. */
struct hl_open_observer {
    void (*note)(void *context, const struct hl_perf_attr *attr, struct hl_attachment attachment,
                 int group, int descriptor, int error_number);
    void *context;
};

/* Before the machine is shared. The observer is borrowed, and may be NULL. */
void hl_machine_observe(struct hl_machine *machine, const struct hl_open_observer *observer);

/* The system calls; see system.h. Descriptors are closed on exec, and `group` is -1 for none. */
int hl_machine_open_event(struct hl_machine *machine, const struct hl_perf_attr *attr,
                          struct hl_attachment attachment, int group);
ssize_t hl_machine_read_event(struct hl_machine *machine, int descriptor, void *bytes, size_t size);
int hl_machine_ioctl(struct hl_machine *machine, int descriptor, unsigned long request,
                     uintptr_t argument);
void *hl_machine_map_event(struct hl_machine *machine, int descriptor, size_t size, bool writable);
void hl_machine_unmap_event(struct hl_machine *machine, void *address, size_t size);
void hl_machine_close_event(struct hl_machine *machine, int descriptor);
int hl_machine_poll(struct hl_machine *machine, struct pollfd *descriptors, size_t count,
                    int64_t timeout);
uint64_t hl_machine_now(struct hl_machine *machine);
bool hl_machine_reads_counters(const struct hl_machine *machine);
uint64_t hl_machine_read_counter(struct hl_machine *machine, uint32_t number);
uint64_t hl_machine_read_cycles(struct hl_machine *machine);

/* On a machine that cannot have Arm SPE these give NULL with ENODEV, and false. */
void *hl_machine_map_aux(struct hl_machine *machine, int descriptor, size_t size, uint64_t offset);
bool hl_machine_read_ticks(struct hl_machine *machine, struct hl_tick_reading *reading);
