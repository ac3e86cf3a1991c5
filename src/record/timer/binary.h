/*
 * The code of one file, analysed as samples ask for it. It is read from the file and not from the
 * process, which may be gone by then.
 */
#pragma once

#include "record/timer/site.h"
#include "symbols/binary_id.h"

#include "base/error.h"

struct hl_binary;

/* Takes over the descriptor, also when it fails. `path` must name the same file. */
struct hl_binary *hl_binary_open(int descriptor, const char *path, struct hl_error *error);

/* Every 64-bit process on this kernel has the same one. */
struct hl_binary *hl_binary_open_vdso(struct hl_error *error);

const struct hl_binary_id *hl_binary_id(const struct hl_binary *binary);

/* NULL where no function is known, with the reason. */
struct hl_timer_site *hl_binary_site(struct hl_binary *binary, uint64_t file_offset,
                                     struct hl_error *error);

/* Whether these are the file's bytes at that offset. */
bool hl_binary_holds(const struct hl_binary *binary, uint64_t file_offset, uint64_t word);

void hl_binary_close(struct hl_binary *binary);
