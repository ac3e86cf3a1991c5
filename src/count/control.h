/* perf's --control: another program switches the counters on and off through a pipe. */
#pragma once

#include "count/counters.h"

struct hl_control {
    int commands;           /* -1 when there is none, or its writers are gone */
    int acknowledgements;   /* or -1 */
    bool switches_only_all; /* the counts come from the kernel's reports, which pass no gates */
    char pending[256];      /* the start of a command */
    size_t pending_size;
};

/* Takes "fifo:COMMANDS[,ACKS]" or "fd:COMMANDS[,ACKS]". Close it even if this fails. */
bool hl_control_open(struct hl_control *control, const char *description, struct hl_error *error);

/* For when `commands` is readable. */
bool hl_control_serve(struct hl_control *control, struct hl_counters *counters,
                      struct hl_warnings *warnings, struct hl_error *error);

void hl_control_close(struct hl_control *control);
