/*
 * The instructions that have faulted lately, by a sample of page faults. Where the registers do not
 * say that an instruction had begun, this tells a tick in its fault from one in an interrupt.
 */
#pragma once

#include "sample/sample.h"

enum { HL_RECENT_FAULT_FREQUENCY = 2000, HL_RECENT_FAULT_BITS = 9 };

/* Zeroed is empty. It is a cache: an entry that is pushed out comes back with the next sample. */
struct hl_recent_faults {
    struct hl_recent_fault {
        uint64_t instruction, time;
    } slots[1 << HL_RECENT_FAULT_BITS];
};

void hl_recent_faults_add(struct hl_recent_faults *faults, const struct hl_sample *fault);

bool hl_faulted_lately(const struct hl_recent_faults *faults, const struct hl_sample *tick,
                       uint64_t user_ip);
