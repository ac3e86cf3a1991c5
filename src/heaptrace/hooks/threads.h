/* The start of each thread: where its stack and its thread-local data are. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Call once, on the main thread. `stack_top` lies above all of its frames. */
void hl_threads_begin(uintptr_t stack_top);

bool hl_may_have_threads(void);
