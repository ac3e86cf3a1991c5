/*
 * A fake machine with Arm SPE. Its driver refuses what the real one does, hands packets over only
 * when the event stops or the watermark is reached, and disables the event when the area is full.
 */
#pragma once

#include "base/packer.h"
#include "support/fake_machine.h"

enum { FAKE_SPE_TYPE = 11, FAKE_SPE_CPUS = 4, FAKE_SPE_NANOSECONDS_PER_TICK = 40 };

struct fake_spe_cpu {
    uint32_t pid, tid; /* 0 while nothing that is sampled runs */
    bool has_started;
    bool is_disabled; /* by the kernel */
    bool will_be_disabled;
    bool has_collided; /* since packets were last handed over */
    uint64_t written;  /* by the hardware; the head follows later */
};

struct fake_spe {
    struct fake_machine *fake;
    bool is_privileged;
    bool is_in_use;      /* by another program */
    bool has_real_clock; /* otherwise the time is `fake->now` */
    bool has_no_timestamps;
    unsigned disabling_microseconds;
    unsigned disablings;
    struct fake_spe_cpu cpus[FAKE_SPE_CPUS];
};

struct fake_spe_access {
    uint64_t ip, address;
    bool is_store;
    uint16_t latency;
    uint8_t source;
};

/* Neoverse N1 cores, of which the last has no SPE. Free `fake` at the end. It must not move. */
void fake_spe_init(struct fake_spe *spe, bool is_privileged);

/* Starts the events that wait for an exec. */
void fake_spe_exec(struct fake_spe *spe);

/* A thread of 0 leaves the CPU idle. Threads of one process swap without stopping the event. */
void fake_spe_switch(struct fake_spe *spe, int number, uint32_t pid, uint32_t tid);

/* The hardware has picked this operation. False unless all of its record is written. */
bool fake_spe_sample(struct fake_spe *spe, int number, struct fake_spe_access access);

/* Writes records into a CPU's ring, as the kernel would. */
void fake_spe_put(struct fake_spe *spe, int cpu, const struct hl_buffer *records);
