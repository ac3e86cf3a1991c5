/*
 * Finds out, for each kind of core, whether the timer stops it on the instruction that stalled or
 * after it. The Arm architecture leaves that open.
 */
#pragma once

#include "machine/cpu_list.h"
#include "record/timer/stall.h"

struct hl_core_kind {
    const char *id; /* its MIDR */
    struct hl_cpu_list cpus;
    struct hl_stop_counts counts;
    enum hl_timer_stop stop;
};

/* Zeroed, every core stops after the access. */
struct hl_calibration {
    HL_ARRAY(struct hl_core_kind) kinds;
    struct hl_arena arena;
};

/*
 * Moves this thread to one core of each kind and back. A kind that it may not run on stays
 * unknown. False when memory runs out.
 */
bool hl_calibrate(struct hl_calibration *calibration, struct hl_machine *machine,
                  const struct hl_stalling_loop *loop);

enum hl_timer_stop hl_calibrated_stop(const struct hl_calibration *calibration, uint32_t cpu);

/* As a property of the recording, and a notice if the result is unknown. */
void hl_describe_core_kind(const struct hl_core_kind *kind, struct hl_buffer *property,
                           struct hl_warnings *notices);

void hl_calibration_free(struct hl_calibration *calibration);
