/* AMD Instruction-Based Sampling: the CPU that took a sample, and the registers in its raw data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/cursor.h"

/* The files in ibs_op's caps/ that change the meaning of a register, for fetch samples too. */
enum hl_ibs_capability {
    HL_IBS_ZEN4_EXTENSIONS = 1 << 0,
    HL_IBS_LOAD_LATENCY_FILTER = 1 << 1,
    HL_IBS_PAGE_SIZE = 1 << 2,
    HL_IBS_REMOTE_SOCKET = 1 << 3,
    HL_IBS_STREAMING_STORE = 1 << 4,
};

#define HL_IBS_CAPABILITY_COUNT 5

/* A zeroed one is a CPU without errata or extensions. */
struct hl_ibs_cpu {
    unsigned family;
    unsigned model;
    unsigned capabilities;
};

/*
 * Takes family and model from a recording's "AuthenticAMD,25,17,1" or from the spelling of the
 * event tables, "AuthenticAMD-25-11-1", whose model is hex. False for anything else, and for NULL.
 */
bool hl_ibs_cpu_set_cpuid(struct hl_ibs_cpu *cpu, const char *cpuid);

/* The capability that a file in caps/ stands for, or 0. Only its presence counts. */
unsigned hl_ibs_capability_named(const char *name);
const char *hl_ibs_capability_name(enum hl_ibs_capability capability);

enum hl_ibs_unit { HL_IBS_NONE, HL_IBS_OP, HL_IBS_FETCH };

/* `pmu_name` may be NULL. */
enum hl_ibs_unit hl_ibs_unit_of_pmu(const char *pmu_name);

/* Each unit's registers, in the order of the raw data. */
enum hl_ibs_register {
    HL_IBS_OP_CONTROL,
    HL_IBS_OP_IP,
    HL_IBS_OP_DATA,
    HL_IBS_OP_DATA2,
    HL_IBS_OP_DATA3,
    HL_IBS_OP_ADDRESS,
    HL_IBS_OP_PHYSICAL_ADDRESS,
    HL_IBS_OP_BRANCH_TARGET,
    HL_IBS_FETCH_CONTROL,
    HL_IBS_FETCH_ADDRESS,
    HL_IBS_FETCH_PHYSICAL_ADDRESS,
    HL_IBS_FETCH_EXTENDED,
    HL_IBS_REGISTER_COUNT,
};

struct hl_ibs_sample {
    enum hl_ibs_unit unit;
    uint32_t capability_word; /* CPUID Fn8000_001B EAX */
    unsigned present;         /* a bit for each register that the raw data held */
    uint64_t registers[HL_IBS_REGISTER_COUNT];
};
