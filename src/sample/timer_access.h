/*
 * How the access that was decoded for a timer sample is stored in an ordinary perf.data sample.
 * The event is cpu-clock with ADDR, DATA_SRC and RAW. ADDR is 0 when there is none. DATA_SRC holds
 * the direction and the lock, never a level. RAW holds what perf has no field for, in one byte
 * order on every machine. For other cpu-clock samples the kernel stores four zeros.
 *
 *   version 1   a byte each: version, outcome, size, flags
 *   version 2   then access_distance in 4 bytes, lowest first; 1 if it is known, else 0; 3 zeros
 *   version 3   then return_address in 8 bytes, lowest first; used only for a sample that has one
 *
 * Later versions keep the meaning of these.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HL_TIMER_RAW_SIZE 20 /* at most */

/* The numbers are stored in files. */
enum hl_timer_outcome {
    HL_TIMER_ADDRESS = 0,
    /* A load replaced its own pointer. The new one names the kind of object, not the address. */
    HL_TIMER_OBJECT_ONLY = 1,
    /* The others have no address. */
    HL_TIMER_NO_ACCESS = 2,    /* the instruction did not touch memory */
    HL_TIMER_AFTER_JUMP = 3,   /* nothing tells which instruction ran last */
    HL_TIMER_OVERWRITTEN = 4,  /* a register of the address is gone */
    HL_TIMER_UNSUPPORTED = 5,  /* the address needs more than the general registers */
    HL_TIMER_UNKNOWN_CODE = 6, /* no bytes, or no known instruction boundary, as in JIT code */
    HL_TIMER_NO_REGISTERS = 7, /* the register ABI is none, or 32-bit */
    HL_TIMER_IN_KERNEL = 8,
    HL_TIMER_BETWEEN_ACCESSES = 9, /* on a core that may stop on an access or after it */
    HL_TIMER_OUTCOME_COUNT,
};

enum hl_timer_flag {
    HL_TIMER_LESS_CERTAIN = 1 << 0, /* by a jump or an unknown stop, it may be another access */
    HL_TIMER_RECOMPUTED = 1 << 1,   /* an overwritten register came from earlier instructions */
    HL_TIMER_SKIDDED = 1 << 2,      /* quick instructions ran between the access and the sample */
    /* The time is the kernel's, handling a fault of this access. IP is the faulting instruction. */
    HL_TIMER_PAGE_FAULT = 1 << 3,
    /* No tick of the timer: it stands for as much time in page faults, by an estimate. */
    HL_TIMER_ESTIMATED = 1 << 4,
    /* The size of the address's page, soon after the sample. Only some samples have either. */
    HL_TIMER_BASE_PAGE = 1 << 5,
    HL_TIMER_HUGE_PAGE = 1 << 6,
    /* In JIT code that no perf map listed, so jumps from further away were not seen. */
    HL_TIMER_UNLISTED_CODE = 1 << 7,
};

struct hl_timer_access {
    uint64_t address;
    enum hl_timer_outcome outcome;
    uint8_t flags;
    uint8_t size; /* bytes; 0 when not known */
    uint8_t op;   /* enum hl_source_op; 0 when not known. Can be known without an address. */
    bool locked;
    bool has_access_ip; /* never in version 1: see symbols/timer_access.h */
    int32_t
        access_distance; /* the instruction that made the access is at the sample's ip less this */
    /* What lay where a call leaves its return address, if that is code of another binary; or 0. */
    uint64_t return_address;
};

/* ADDR is `access->address`. */
uint64_t hl_timer_data_source(const struct hl_timer_access *access);
/* Returns the size. */
size_t hl_timer_pack(const struct hl_timer_access *access, uint8_t raw[HL_TIMER_RAW_SIZE]);

/* For a sample of a cpu-clock event. False when hwlens did not decode it. */
bool hl_timer_unpack(uint64_t address, uint64_t data_source, const uint8_t *raw, size_t raw_size,
                     struct hl_timer_access *access);

/* A few words for a report: "followed no memory access". */
const char *hl_timer_outcome_name(enum hl_timer_outcome outcome);
