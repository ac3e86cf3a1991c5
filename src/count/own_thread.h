/* Reads a counter of the calling thread without a system call, from the page that the kernel
 * shares. */
#pragma once

#include "count/raw_count.h"
#include "machine/machine.h"

/* False when only read() can tell: it is not on a counter just now, or that is not allowed. */
bool hl_read_own_counter(struct hl_machine *machine, const void *page, struct hl_raw_count *count);
