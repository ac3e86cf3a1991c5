/* Runs one function on several threads. */
#pragma once

#include "base/error.h"

/* The CPUs that this process may use; at least 1. */
unsigned hl_workers_available(void);

typedef bool hl_work(void *context, unsigned worker, struct hl_error *error);

/*
 * Calls `work` once for each worker number below `count`, and waits for all. Worker 0 is the
 * calling thread, which also stands in, afterwards, for threads that could not be started: so
 * workers must take jobs from a shared queue and never wait for a particular one to run.
 * On failure `error` is that of the lowest worker that failed.
 */
bool hl_workers_run(unsigned count, hl_work *work, void *context, struct hl_error *error);
