/*
 * The code of one file, analysed as samples ask for it. It is read from the file and not from the
 * process, which may be gone by then.
 */
#pragma once

#include "base/error.h"
#include "record/live/files.h"
#include "record/timer/site.h"

struct hl_binary;

/* The file must be open, and outlive the result. */
struct hl_binary *hl_binary_open(const struct hl_live_file *file, struct hl_error *error);

/* NULL where no function is known, with the reason. */
struct hl_timer_site *hl_binary_site(struct hl_binary *binary, uint64_t file_offset,
                                     struct hl_error *error);

void hl_binary_close(struct hl_binary *binary);
