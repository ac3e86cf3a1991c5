/* The pipes and sockets that this process has inherited, and a command has in turn. */
#pragma once

#include "machine/witness.h"

/*
 * Puts /dev/null in their place, so that the other end notices when the command closes one.
 * Standard error stays, for messages.
 */
void hl_let_go_of_inherited_pipes(const struct hl_witness *witness);
