/*
 * Estimates the time of page faults for a user whose timer may not tick in the kernel. Such a user
 * may sample two events: page-faults as a fault begins, and minor-faults as it ends. Where both
 * sample the same fault, that gives its duration. Each sampled end then stands for its period times
 * the usual duration, and is worth a tick of the timer once enough has added up.
 *
 * Copying the stack that often would flood the buffers. With callers, a third event samples ends
 * far more seldom, and is charged the time. That leaves slow faults, which are too few for it, and
 * those of a thread that it has not reached yet.
 */
#pragma once

#include "sample/sample.h"

/* Without a common factor, they meet in every 272nd fault even after the counts have drifted. */
enum { HL_FAULT_START_PERIOD = 16, HL_FAULT_END_PERIOD = 17 };

/* It samples a thread that only faults about as often as the timer would. */
enum { HL_FAULT_CALLERS_PERIOD = 509 };

enum { HL_FAULT_SLOT_BITS = 9, HL_FAULT_DURATIONS = 5 };

struct hl_faulting_thread {
    uint32_t tid;
    uint64_t start_time, start_address, end_time; /* of its latest samples */
    bool has_had_callers;
};

struct hl_fault_durations {
    uint64_t key;
    uint64_t count;
    uint64_t latest[HL_FAULT_DURATIONS];
};

/* Zeroed is empty. The tables are caches: an entry that is pushed out is measured again. */
struct hl_fault_time {
    struct hl_faulting_thread threads[1 << HL_FAULT_SLOT_BITS];
    struct hl_fault_durations by_instruction[1 << HL_FAULT_SLOT_BITS];
    struct hl_fault_durations by_process[1 << HL_FAULT_SLOT_BITS];
    uint64_t uncharged, awaiting_callers; /* nanoseconds */
};

/* Samples must arrive in time order. */
void hl_fault_started(struct hl_fault_time *faults, const struct hl_sample *sample);

/* Returns how many ticks of `tick` nanoseconds to charge to this fault. */
uint64_t hl_fault_ended(struct hl_fault_time *faults, const struct hl_sample *sample,
                        uint64_t tick);

/* Likewise for the event that has callers. */
uint64_t hl_fault_ended_with_callers(struct hl_fault_time *faults, const struct hl_sample *sample,
                                     uint64_t tick);
