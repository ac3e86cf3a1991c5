/* The events that a recording samples, as they will be opened. */
#pragma once

#include "base/arena.h"
#include "base/warnings.h"
#include "machine/pmu.h"
#include "record/request.h"
#include "sample/attr.h"

/* The others serve to charge the timer's ticks in page faults, and are not stored. */
enum hl_event_role {
    HL_ROLE_STORED,
    HL_ROLE_FAULT_START,
    HL_ROLE_FAULT_END,
    HL_ROLE_FAULT_CALLERS,
    HL_ROLE_FAULT_PLACE,
};

struct hl_chosen_event {
    const char *name;
    const char *pmu;
    struct hl_perf_attr attr;
    struct hl_cpu_list cpus; /* that have its PMU; empty for all */
    size_t leader;           /* its own index unless it is a member of a group */
    unsigned least_precise;  /* how far precise_ip may step down */
    enum hl_event_role role; /* stored events come first */
    bool is_timer;           /* its accesses are decoded from the registers */
    bool is_unwound;         /* its callers are found from the registers and the stack */
    bool is_spe;             /* its samples are made from packets in an AUX area */
    bool is_optional;        /* the others are worth having without it */
    bool needs_counter;      /* of the core's few */
    bool may_leave_out_kernel;
    bool may_leave_out_guests;
    struct hl_pmu_format software_filter; /* IBS needs it to tell kernel from user; or zeroed */
};

/* A zeroed choice is empty. */
struct hl_choice {
    enum hl_sampling_source source;
    HL_ARRAY(struct hl_chosen_event) events;
    struct hl_warnings notices;
    struct hl_arena arena;
};

/* The fields that every record of a recording carries. */
#define HL_RECORD_ID_FIELDS (HL_SAMPLE_IDENTIFIER | HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_CPU)
