/* Turns a request into the attributes of one source of samples. Nothing is opened. */
#pragma once

#include "base/table.h"
#include "machine/pmu.h"
#include "record/request.h"
#include "sample/attr.h"

/* The last two serve to estimate the timer's ticks in page faults, and are not stored. */
enum hl_event_role { HL_ROLE_STORED, HL_ROLE_FAULT_START, HL_ROLE_FAULT_END };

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

/* Free the choice either way. A source that this machine lacks is HL_ERROR_UNSUPPORTED. */
bool hl_choose(struct hl_choice *choice, const struct hl_sampling_request *request,
               enum hl_sampling_source source, struct hl_error *error);
void hl_choice_free(struct hl_choice *choice);

void hl_chosen_leave_out_kernel(struct hl_chosen_event *event);

/* As recordings and --source spell it. */
const char *hl_sampling_source_name(enum hl_sampling_source source);

bool hl_sampling_source_parse(const char *name, enum hl_sampling_source *source,
                              struct hl_error *error);

/* A row for each event, with its attribute. */
struct hl_table *hl_choice_table(const struct hl_choice *choice, struct hl_error *error);
