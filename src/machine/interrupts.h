/*
 * Turns SIGINT, SIGTERM, SIGHUP and SIGCHLD into a descriptor that a measuring loop can poll.
 * This changes the whole process, so it is for commands; begin before starting any thread.
 */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "base/error.h"

struct hl_interrupts {
    int descriptor; /* readable while a signal is waiting */
    /* How the process was, for hl_interrupts_end and for children. */
    sigset_t blocked;
    struct sigaction on_child;
    struct sigaction on_broken_pipe;
    struct sigaction on_file_too_large;
    struct rlimit open_files;
};

struct hl_interrupt {
    int signal_number;  /* 0 when none is waiting */
    bool from_terminal; /* so the command, in the same process group, has had it too */
};

/* SIGPIPE and SIGXFSZ are ignored meanwhile, so that failed output is an error to clean up after.
 */
bool hl_interrupts_begin(struct hl_interrupts *interrupts, struct hl_error *error);

/* Never blocks. */
struct hl_interrupt hl_interrupts_take(struct hl_interrupts *interrupts);

/* Puts the process back as it was; safe between fork and exec. */
void hl_interrupts_undo(const struct hl_interrupts *interrupts);

/* Drops the signals that are waiting, and undoes the rest. */
void hl_interrupts_end(struct hl_interrupts *interrupts);
