/* Translates the numbers by which a process in another PID namespace knows itself. */
#pragma once

#include <stdint.h>

/* All give 0 if the task is gone, or /proc does not tell. */
uint32_t hl_inner_pid(uint32_t pid);
uint32_t hl_outer_tid(uint32_t pid, uint32_t inner_tid);
uint64_t hl_pid_namespace_of(uint32_t pid);
