/*
 * Turns SIGCHLD, and the signals that one process sends another, into a descriptor to poll.
 * This changes the whole process, so it is for commands; begin before starting any thread.
 */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "base/error.h"
#include "machine/witness.h"

struct hl_interrupts {
    int descriptor; /* readable while a signal is waiting */
    struct hl_witness witness;
    bool had_control_c;
    int command_signal; /* that ended the last command, or 0 */
    /* How the process was, for hl_interrupts_end and for children. */
    sigset_t blocked;
    struct sigaction on_child;
    struct sigaction on_broken_pipe;
    struct sigaction on_file_too_large;
    struct rlimit open_files;
};

struct hl_interrupt {
    int signal_number; /* 0 when none is waiting */
    pid_t sender;
    bool reached_group; /* it went to the whole process group, as Ctrl-C does */
    bool asks_to_end;
    bool is_fatal; /* had it not been caught */
    bool is_queued;
    union sigval value;
};

/* SIGPIPE and SIGXFSZ are ignored meanwhile, so that failed output is an error to clean up after.
 */
bool hl_interrupts_begin(struct hl_interrupts *interrupts, struct hl_error *error);

/*
 * Call after starting a command, for `reached_group` to be known. From then on more signals are
 * caught, those of job control among them.
 */
void hl_interrupts_watch_group(struct hl_interrupts *interrupts);

/* Never waits for a signal. */
struct hl_interrupt hl_interrupts_take(struct hl_interrupts *interrupts);

/* Puts the process back as it was; safe between fork and exec. */
void hl_interrupts_undo(const struct hl_interrupts *interrupts);

/* Drops the signals that are waiting, and undoes the rest, except for what follows. */
void hl_interrupts_end(struct hl_interrupts *interrupts);

/*
 * A shell leaves a loop or a script only if its job dies of Ctrl-C. So if the command did,
 * hl_interrupts_end keeps a SIGINT waiting, which this lets in. Call it when all is written.
 */
void hl_die_of_waiting_control_c(void);
