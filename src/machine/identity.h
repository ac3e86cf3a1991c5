/* Which CPU a machine has, and whether it is a guest. */
#pragma once

#include "machine/machine.h"

struct hl_identity {
    const char *architecture; /* "x86", "arm64", "powerpc", "riscv", "s390"; NULL when unknown */
    /*
     * What the vendor tables are keyed by, or NULL when unknown: "GenuineIntel-6-8F-8",
     * "0x00000000410fd490" (MIDR), "0x00800200" (PVR), "0x489-0x8000000000000007-0x0",
     * "IBM,3931,704,A01,3.7,002f". An x86 tree without proc/cpuinfo gives no stepping.
     */
    const char *cpuid;
    const char *description; /* "AMD EPYC 7763 64-Core Processor"; may be NULL */
    bool is_guest;
    const char *hypervisor; /* "KVM"; NULL on bare metal and when it does not name itself */
};

/* Never NULL. */
const struct hl_identity *hl_machine_identity(struct hl_machine *machine);

/* The MIDR of one CPU, since the cores of an Arm machine may differ. NULL elsewhere. */
const char *hl_machine_midr(struct hl_machine *machine, int cpu);

/* Of the time-stamp counter, in hertz; 0 when the machine does not tell. */
uint64_t hl_machine_tsc_frequency(struct hl_machine *machine);
