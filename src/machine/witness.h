/*
 * Nothing in a signal says whether it was sent to a process or to its whole group. So an idle child
 * in the same group is asked whether it has had the signal too. The kernel serves the newest member
 * of a group first, so the answer is ready by the time that this process can ask.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* A zeroed one, or one that could not be started, has had no signal. */
struct hl_witness {
    pid_t pid;
    int channel;
    struct hl_witness_memory *memory;
};

/* The signals to ask about must be blocked already. */
void hl_witness_start(struct hl_witness *witness);

/* Each signal counts once. */
bool hl_witness_has_had(const struct hl_witness *witness, int signal_number);

/*
 * Stops this process with the signal. The witness wakes it if `stopped` is continued or killed
 * first, which a stopped process cannot notice.
 */
void hl_witness_stop_along(const struct hl_witness *witness, pid_t stopped, int signal_number);

/* Closes its copy of a descriptor that was open when it started. */
void hl_witness_close(const struct hl_witness *witness, int descriptor);

void hl_witness_end(struct hl_witness *witness);
