/* What to sample, and where. Zeroed members ask for the defaults. */
#pragma once

#include "catalog/model.h"
#include "event/encoder.h"
#include "machine/cpu_list.h"
#include "machine/machine.h"
#include "machine/tasks.h"

enum hl_sampling_source {
    HL_SAMPLING_BEST, /* the first of the next three that works */
    HL_SAMPLING_HARDWARE,
    HL_SAMPLING_TIMER,
    HL_SAMPLING_PAGE_FAULTS,
    HL_SAMPLING_EVENTS, /* those of `events` */
};

enum hl_watching { HL_WATCH_NEVER, HL_WATCH_WITH_TIMER, HL_WATCH_ALWAYS };

/* In a VM each timer interrupt takes 15 to 25 microseconds, so this costs about 3%. */
enum { HL_USUAL_TIMER_FREQUENCY = 1200 };
enum { HL_USUAL_FREQUENCY = 4000, HL_USUAL_LEAST_LATENCY = 30 };

struct hl_sampling_request {
    struct hl_machine *machine;
    struct hl_encoder *encoder;

    enum hl_sampling_source source;
    struct hl_string_list events;
    unsigned directions; /* HL_OP_LOAD or HL_OP_STORE */
    uint64_t frequency;
    uint64_t period;
    bool has_least_latency;
    uint64_t least_latency;
    bool l3_misses_only;
    bool first_touch;          /* page faults too */
    enum hl_watching watching; /* of suspect lines */
    bool user_only, kernel_only;
    bool physical_addresses, page_sizes, code_page_sizes, call_chains;
    bool only_frame_pointers; /* for call chains; else CFI is used wherever there is any */
    uint32_t stack_bytes;     /* to copy for that */
    uint64_t ring_pages;
    bool is_anonymous;     /* see record/anonymous.h */
    bool takes_any_clock;  /* nothing compares the samples' times with CLOCK_MONOTONIC_RAW */
    bool may_raise_limits; /* on open files and locked memory, for the whole process */

    /* These tasks if there are any, else `command_pid` if it is not 0, else all. */
    struct hl_task_list processes, threads;
    pid_t command_pid;
    pid_t spared_thread;     /* of `processes`: the recorder's own */
    struct hl_cpu_list cpus; /* empty for all */
    bool starts_later;       /* the command's exec does not start the sampling */
};

static inline bool hl_sampling_attaches(const struct hl_sampling_request *request)
{
    return request->processes.count + request->threads.count > 0 || request->command_pid == 0;
}

static inline bool hl_sampling_unwinds(const struct hl_sampling_request *request)
{
    return request->call_chains && !request->only_frame_pointers;
}
