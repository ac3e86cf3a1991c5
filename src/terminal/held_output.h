/*
 * Keeps a command's output off the screen until the browser has closed. A process of its own reads
 * it, so the command never blocks on its pipe or loses it, whatever becomes of the browser.
 */
#pragma once

#include "base/error.h"

struct hl_held_output {
    int for_command; /* to write to */
    int channel;
};

/* Call before starting any thread. */
bool hl_hold_output(struct hl_held_output *held, struct hl_error *error);

/* Prints the end of what was held. Later output goes straight to the terminal. */
void hl_release_output(struct hl_held_output *held);
