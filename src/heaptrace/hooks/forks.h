/* A child with a copy of the memory logs under a number of its own, and inherits the objects. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Call once. It covers fork, and what libc builds on it. */
void hl_forks_begin(void);

/* Around a clone system call with these flags, which does not share the memory. */
uint32_t hl_before_clone(uint64_t flags);
void hl_in_cloned_child(uint32_t number);
