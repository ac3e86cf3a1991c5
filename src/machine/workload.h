/*
 * Runs the command that is measured. The child waits before exec, so that events can be opened on
 * it first. It waits on a socket rather than in a stop: if this process dies, the child just exits.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "machine/interrupts.h"

/* Takes the name, the number of the signal and its description. */
#define HL_ENDED_BY_SIGNAL "%s ended by signal %d (%s)"

struct hl_workload_options {
    char *const *arguments;           /* ends with NULL; the first is looked up in PATH */
    char *const *environment;         /* NULL for this process's */
    struct hl_interrupts *interrupts; /* if in force: the child starts without them */
    bool output_to_standard_error;    /* for when standard output carries a recording */
    /* If not 0, takes the output that would go to a terminal; nothing is read from one either. */
    int terminal_stand_in;
    bool hands_over_pipes; /* no later command needs them: see hl_let_go_of_inherited_pipes */
    bool has_time_limit;   /* which SIGSTOP to the command must not suspend */
    /* Until the exec, which is quicker than a fork. Only without threads or signal handlers. */
    bool shares_memory;
};

struct hl_workload {
    pid_t pid;
    const char *name;
    struct hl_interrupts *interrupts; /* or NULL */
    bool has_time_limit;
    bool hands_over_pipes;
    int channel;                     /* to the waiting child; -1 once it is released */
    struct hl_workload_start *start; /* the stack of a child that shares memory, or NULL */
    bool finished;
    int exit_status;    /* as a shell gives it: 128 + N after signal N, 127 or 126 if exec failed */
    int signal_number;  /* that ended it, or 0 */
    uint64_t user_time; /* in nanoseconds, with the descendants that it waited for */
    uint64_t system_time;
};

bool hl_workload_prepare(struct hl_workload *workload, const struct hl_workload_options *options,
                         struct hl_error *error);

/* Lets the child exec. On failure it is finished already. */
bool hl_workload_release(struct hl_workload *workload, struct hl_error *error);

/* Collects the child if it has ended, and returns `finished`. */
bool hl_workload_poll(struct hl_workload *workload);
void hl_workload_wait(struct hl_workload *workload);

/* If the child has stopped, so does this process until either is continued: a shell expects it. */
void hl_workload_stop_along(const struct hl_workload *workload);

/* Lets the child have a signal that this process got in its place. */
void hl_workload_pass_on(const struct hl_workload *workload, struct hl_interrupt interrupt);

/* Always safe. A child that is held exits unrun; one that runs gets SIGTERM, and SIGKILL later. */
void hl_workload_end(struct hl_workload *workload);
