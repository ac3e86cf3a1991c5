/* A sample has the selector of fs but not its base, so the base is read from the living thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Never stops the thread. False if it has ended, may not be read, or does not use glibc. */
bool hl_read_thread_base(uint32_t tid, uint64_t *base);

bool hl_read_thread_memory(uint32_t tid, uint64_t address, void *bytes, size_t size);
