/* A sample as analyses see it: the same whichever CPU, event or recorder it came from. */
#pragma once

#include "process/history.h"
#include "sample/data_source.h"
#include "sample/data_source_level.h"
#include "sample/timer_access.h"
#include "symbols/object.h"
#include "symbols/symbols.h"

/* Where an address lay. Each member is NULL when it is not known. */
struct hl_place {
    const struct hl_mapping *mapping;
    const struct hl_symbol *symbol;
    const char *name; /* of the symbol: a label (see analysis/labels.h), demangled */
};

struct hl_frame {
    uint64_t address;
    struct hl_place place;
};

/* The loaded binary that a data address is part of. Its .bss counts, though mapped anonymously. */
struct hl_image_address {
    struct hl_object *object; /* NULL outside any */
    uint64_t address;         /* as the object's symbols and debug information have it */
};

enum hl_access_flag {
    HL_ACCESS_NO_IP = 1 << 0,           /* not sampled, or the hardware marked it invalid */
    HL_ACCESS_INVALID_ADDRESS = 1 << 1, /* a load or store, but the hardware kept no address */
    HL_ACCESS_LESS_CERTAIN = 1 << 2,    /* timer: a jump may have led here instead of the access */
    HL_ACCESS_OBJECT_ONLY = 1 << 3,     /* timer: the right kind of object, but no real offset */
    HL_ACCESS_SKIDDED =
        1 << 4, /* timer: the access ran, but the time may be that of what followed */
};

struct hl_access {
    uint32_t event;        /* an index into the recording's events */
    uint32_t moment;       /* in the history */
    uint32_t pid, tid;     /* HL_NO_TASK */
    uint32_t cpu;          /* HL_NO_CPU */
    uint8_t mode;          /* enum hl_cpu_mode */
    uint8_t flags;         /* enum hl_access_flag */
    uint8_t size;          /* in bytes; 0 when not known */
    uint8_t timer_outcome; /* enum hl_timer_outcome, for a timer event */
    uint8_t ibs_locality;  /* read it with hl_access_locality */
    uint64_t time;         /* HL_NO_TIME */
    uint64_t ip;
    uint64_t address; /* these four are 0 when not known */
    uint64_t physical_address;
    uint64_t page_size;
    uint64_t latency; /* in cycles */
    uint64_t source;  /* the data-source word */
    uint64_t period;
    uint64_t weight; /* what the sample costs: its latency, or 1 without one, or its period */

    const char *comm;             /* a label */
    const struct hl_space *space; /* that `mode` selects; NULL for a guest or hypervisor */

    /* The rest is set only for a scan that asks for it. */
    struct hl_place code;           /* HL_NEED_CODE */
    struct hl_place data;           /* HL_NEED_DATA_MAPPING sets only its mapping */
    struct hl_image_address image;  /* HL_NEED_DATA */
    const struct hl_frame *callers; /* HL_NEED_CALLERS: nearest first, without the sample's own */
    size_t caller_count;

    struct hl_bytes raw; /* set only for an event that has IBS registers */
};

/* Accesses are handled in batches: enough to overlap cache misses, few enough to stay in L1. */
enum { HL_BATCH_SIZE = 64 };

enum hl_need {
    HL_NEED_CODE = 1 << 0,
    HL_NEED_DATA_MAPPING = 1 << 1,
    HL_NEED_DATA = 1 << 2,
    HL_NEED_CALLERS = 1 << 3,
};

/* The value of `ibs_locality` when there are no raw registers to go by. */
enum { HL_LOCALITY_FROM_WORD = HL_LOCALITY_COUNT, HL_LOCALITY_FROM_IBS_WORD };

static inline enum hl_locality hl_access_locality(const struct hl_access *access)
{
    if (access->ibs_locality < HL_LOCALITY_COUNT)
        return (enum hl_locality)access->ibs_locality;
    return hl_source_locality(access->source, access->ibs_locality == HL_LOCALITY_FROM_IBS_WORD);
}

/* HL_OP_LOAD, HL_OP_STORE, both or neither. */
static inline unsigned hl_access_direction(const struct hl_access *access)
{
    return hl_source_get(access->source, HL_SOURCE_OP) & (HL_OP_LOAD | HL_OP_STORE);
}

/* NULL for neither. */
static inline const char *hl_direction_name(unsigned direction)
{
    if (direction == (HL_OP_LOAD | HL_OP_STORE))
        return "load and store";
    return direction == HL_OP_LOAD ? "load" : direction == HL_OP_STORE ? "store" : NULL;
}

/* 0 unless offsets and cache lines can be taken from it. */
static inline uint64_t hl_access_exact_address(const struct hl_access *access)
{
    return access->flags & HL_ACCESS_OBJECT_ONLY ? 0 : access->address;
}

/* Equal for accesses to the same memory, through whichever process and address. */
struct hl_memory_identity {
    uint64_t owner;    /* an address space, or something that several can map */
    uint64_t position; /* an address in the former, an offset in the latter */
};

/* For an access that has an address. Needs HL_NEED_DATA_MAPPING. */
static inline struct hl_memory_identity hl_access_memory(const struct hl_access *access)
{
    const struct hl_mapping *mapping = access->data.mapping;
    if (mapping && mapping->common)
        return (struct hl_memory_identity){2 * (uint64_t)mapping->backing->index + 2,
                                           access->address - mapping->start + mapping->file_offset};
    return (struct hl_memory_identity){access->space ? 2 * (uint64_t)access->space->index + 1 : 0,
                                       access->address};
}
