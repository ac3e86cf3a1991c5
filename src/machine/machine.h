/*
 * The machine that is measured: its system calls and the files in which its kernel describes it.
 * Opening one reads nothing. Each fact is read when it is first asked for and then stays, at the
 * same address, until the machine is closed. Any number of threads may share a machine.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/warnings.h"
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

struct hl_machine;

/* `options` may be NULL. */
struct hl_machine *hl_machine_open(const struct hl_machine_options *options,
                                   struct hl_error *error);
void hl_machine_close(struct hl_machine *machine);

/* False when it was opened on another machine's sysfs. */
bool hl_machine_is_host(const struct hl_machine *machine);

/*
 * A fact whose file is malformed counts as absent, as does one that met the end of memory.
 * This adds the first kind to `warnings` and fails on the second.
 */
bool hl_machine_check(struct hl_machine *machine, struct hl_warnings *warnings,
                      struct hl_error *error);

enum hl_root {
    HL_ROOT_SYSFS,
    HL_ROOT_PROCFS,    /* facts about the machine: cpuinfo, sys/kernel/... */
    HL_ROOT_PROCESSES, /* PID/maps, self/status: the host's /proc unless `procfs` was given */
    HL_ROOT_TRACEFS,
    HL_ROOT_COUNT,
};

/* Without a final slash. */
const char *hl_machine_root(struct hl_machine *machine, enum hl_root root);

/* Replaces `contents` with a text file under a root, less its final white space. Sets errno. */
bool hl_machine_read_text(struct hl_machine *machine, struct hl_buffer *contents, enum hl_root root,
                          const char *path_format, ...) HL_PRINTF(4, 5);

/* False when the file is missing or holds anything but one whole number. */
bool hl_machine_read_number(struct hl_machine *machine, int64_t *number, enum hl_root root,
                            const char *path_format, ...) HL_PRINTF(4, 5);

/* Appends a folder's names, in natural order (imc_2 before imc_10). They live in `arena`. */
bool hl_machine_list_folder(struct hl_machine *machine, struct hl_string_list *names,
                            struct hl_arena *arena, enum hl_root root, const char *path_format, ...)
    HL_PRINTF(5, 6);

/* What an event is attached to. */
struct hl_attachment {
    pid_t pid;      /* 0: this thread; -1: whatever runs on `cpu` */
    int cpu;        /* -1: wherever `pid` runs */
    bool is_cgroup; /* `pid` is the descriptor of a cgroup's folder */
};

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
