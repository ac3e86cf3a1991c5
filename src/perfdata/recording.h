/*
 * Reads a perf.data recording: a file, a pipe or a directory, compressed or not.
 *
 * 1. hl_recording_open reads the header.
 * 2. hl_recording_scan goes through the data once. It hands over every record that is not a sample
 *    and cuts the data into chunks.
 * 3. From then on the recording does not change, and any thread may fetch any chunk, any number of
 *    times (perfdata/chunk.h).
 *
 * Events and features can be stored among the data, so they are complete only after the scan.
 */
#pragma once

#include "perfdata/scan.h"

/* "-" is standard input. NULL is "perf.data" or, without that file, a pipe on standard input. */
struct hl_recording *hl_recording_open(const char *path, struct hl_error *error);

void hl_recording_close(struct hl_recording *recording);
