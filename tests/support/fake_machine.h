/*
 * A machine whose files and kernel are the test's own. It starts with no PMU and no CPU. Since a
 * machine reads each fact on first use, describe it fully before asking it anything.
 */
#pragma once

#include "machine/machine.h"

struct fake_event {
    struct hl_perf_attr attr;
    struct hl_attachment attachment;
    int descriptor;
    int leader; /* its own descriptor when it leads */
    bool open;
    bool enabled;
    /* What a read reports. Members share their leader's times. */
    uint64_t count;
    uint64_t time_enabled;
    uint64_t time_running;
    uint64_t lost;
    void *mapping; /* zeroed memory, once it is mapped */
    size_t mapping_size;
    void *aux; /* likewise */
    size_t aux_size;
    int output;            /* from PERF_EVENT_IOC_SET_OUTPUT, or -1 */
    uint64_t sample_limit; /* from PERF_EVENT_IOC_REFRESH */
};

struct fake_machine {
    struct hl_machine *machine;
    const char *folder;
    HL_ARRAY(struct fake_event) events; /* all that were ever opened; they move */
    unsigned reads;
    uint64_t now;              /* a poll moves it on by its timeout */
    size_t most_mapping_bytes; /* with its AUX area; more gives EPERM; 0 for no limit */

    /* Each may be NULL. */
    int (*judge)(struct fake_machine *fake, const struct fake_event *event);  /* an errno, or 0 */
    void (*before_read)(struct fake_machine *fake, struct fake_event *event); /* each member */
    int (*on_poll)(struct fake_machine *fake, struct pollfd *descriptors, size_t count);
    void (*before_control)(struct fake_machine *fake, struct fake_event *event,
                           unsigned long request);
    struct hl_tick_reading (*read_ticks)(struct fake_machine *fake);
    void *context;
};

struct fake_machine *fake_machine_new(void);

/* With the files of a tree for --sysfs, which stay as they are. */
struct fake_machine *fake_machine_of_tree(const char *sysfs);

/* Fails the test if an event is still open or mapped. */
void fake_machine_free(struct fake_machine *fake);

/* Writes a file. Paths begin with sys/ or proc/, and may hold conversions for the arguments. */
void fake_file(struct fake_machine *fake, const char *text, const char *path_format, ...)
    HL_PRINTF(3, 4);

/* `files` is NULL, or as in "cpumask 0,4; format/event config:0-7; events/loads event=0xcd". */
void fake_pmu(struct fake_machine *fake, const char *name, uint32_t type, const char *files);

/* Numbered as x86 does: first the first thread of every core. Each socket is a NUMA node. */
void fake_cpus(struct fake_machine *fake, int sockets, int cores, int threads);

void fake_x86(struct fake_machine *fake, const char *vendor, int family, int model, int stepping,
              bool is_guest);

/* The formats of `cpu` on Intel's big cores, for fake_pmu. */
#define FAKE_INTEL_FORMATS                                                         \
    "format/event config:0-7; format/umask config:8-15; format/edge config:18; "   \
    "format/inv config:23; format/cmask config:24-31; format/ldlat config1:0-15; " \
    "format/offcore_rsp config1:0-63; format/frontend config1:0-23"

/* NULL unless the descriptor is open. */
struct fake_event *fake_event_of(struct fake_machine *fake, int descriptor);

/* The open events that this descriptor leads, itself included. */
size_t fake_group_size(const struct fake_machine *fake, int leader);
size_t fake_open_count(const struct fake_machine *fake);
