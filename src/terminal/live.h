/* The browser on a running program: each update reads a copy of the sampler's window, in memory. */
#pragma once

#include "analysis/open.h"
#include "record/window/sampler.h"
#include "terminal/source.h"

/*
 * Runs a sampler that has started, and browses until the user quits. Recordings are saved as
 * `save_path`, or with a number after it: no file is replaced.
 */
bool hl_browse_live(struct hl_browser_source *source, struct hl_window_sampler *sampler,
                    const char *save_path, struct hl_error *error);
