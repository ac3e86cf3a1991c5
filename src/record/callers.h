/* Unwinds each sample as it arrives, so that the file gets a call chain and no copy of the stack.
 */
#pragma once

#include "base/warnings.h"
#include "record/live/processes.h"
#include "sample/sample.h"

struct hl_live_unwinder;

/* The processes are borrowed. NULL when memory runs out. */
struct hl_live_unwinder *hl_live_unwinder_new(struct hl_live_processes *processes,
                                              bool has_skidded_registers);

/* Replaces the user part of the sample's chain. The new one lasts until the next call. */
void hl_live_unwind(struct hl_live_unwinder *unwinder, struct hl_sample *sample);

/* Says how many stacks were cut short and why, if they are more than a few. */
void hl_live_unwinder_warn(const struct hl_live_unwinder *unwinder, struct hl_warnings *warnings);

void hl_live_unwinder_free(struct hl_live_unwinder *unwinder);
