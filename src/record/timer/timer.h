/*
 * Turns a cpu-clock sample with user registers into the memory access that stalled. On x86-64
 * the interrupt is taken once that instruction has retired, so the sample points at the one after
 * it. Elsewhere a calibration tells.
 *
 * Records must arrive in time order, and soon after they were made: the base of thread-local
 * storage is not in the sample, and can be learnt only while the thread lives.
 */
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "record/live/processes.h"
#include "record/timer/calibration.h"
#include "sample/sample.h"
#include "sample/timer_access.h"

/* For sample_stack_user: where unoptimised code keeps its pointers. It is never stored. */
#define HL_TIMER_STACK_BYTES 256

struct hl_timer_decoder;

/* False, with the reason, on an architecture or in a build that lacks what it needs. */
bool hl_timer_available(struct hl_error *error);

/* For sample_regs_user, where the timer is available. */
uint64_t hl_timer_register_mask(void);

/* The processes are borrowed, and must have seen every record before a sample. */
struct hl_timer_decoder *hl_timer_decoder_new(struct hl_live_processes *processes,
                                              struct hl_error *error);

/* Where cores may differ, this takes a few milliseconds for each kind. False without memory. */
bool hl_timer_calibrate(struct hl_timer_decoder *decoder, struct hl_machine *machine);
const struct hl_calibration *hl_timer_calibration(const struct hl_timer_decoder *decoder);

/* Whether the registers of a tick in the kernel show a fault. If not, it must be told of some. */
bool hl_timer_sees_faults(void);
void hl_timer_note_fault(struct hl_timer_decoder *decoder, const struct hl_sample *fault);

/* From now on, a sample in the kernel during a page fault becomes one of the faulting instruction.
 */
void hl_timer_charge_faults(struct hl_timer_decoder *decoder);

/* The sample needs TID and REGS_USER. Whatever goes wrong, the outcome says why. */
struct hl_timer_access hl_timer_decode(struct hl_timer_decoder *decoder, struct hl_sample *sample);

/* The same for the hit of a watchpoint. */
struct hl_timer_access hl_timer_decode_hit(struct hl_timer_decoder *decoder,
                                           const struct hl_sample *sample);

/* For a sample of a page-fault event that is to stand for an estimated tick. */
struct hl_timer_access hl_timer_describe_fault(struct hl_timer_decoder *decoder,
                                               const struct hl_sample *fault);

/* Names the files whose samples could not be decoded, and why. For the end of a recording. */
const struct hl_warnings *hl_timer_warnings(struct hl_timer_decoder *decoder);

void hl_timer_decoder_free(struct hl_timer_decoder *decoder);
