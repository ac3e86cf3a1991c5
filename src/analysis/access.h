/* A sample as analyses see it: the same whichever CPU, event or recorder it came from. */
#pragma once

#include "process/history.h"
#include "sample/data_source.h"
#include "sample/data_source_level.h"
#include "sample/timer_access.h"
#include "symbols/fields.h"
#include "symbols/source.h"
#include "symbols/symbols.h"

/* Where an address lay. Each member is NULL when it is not known. */
struct hl_place {
    const struct hl_mapping *mapping;
    const struct hl_symbol *symbol;
    const char *name; /* of the symbol: a label (see analysis/session/labels.h), demangled */
};

/* A function on a sample's stack. */
struct hl_frame {
    uint64_t address;           /* in the instruction that it is at */
    struct hl_place place;      /* an inlined function has a name and no symbol */
    struct hl_source_line line; /* that it has reached; zeroed when not known */
    bool is_inlined;
    bool is_library; /* inlined from a header or package that is not the program's own */
};

/* The outermost frame of a stack that does not reach the start of its thread. */
#define HL_CUT_SHORT_NAME "[cut short]"

/* The loaded binary that a data address is part of. Its .bss counts, though mapped anonymously. */
struct hl_image_address {
    struct hl_object *object; /* NULL outside any */
    uint64_t address;         /* as the object's symbols and debug information have it */
};

/* What the type of an access rests on, the strongest first; then why it has none. */
enum hl_type_evidence {
    HL_EVIDENCE_DECLARATION,      /* of the variable at the address */
    HL_EVIDENCE_ALLOCATION_SITE,  /* how the code there uses the new block */
    HL_EVIDENCE_POINTER_VARIABLE, /* these three are the instruction's: see symbols/typing */
    HL_EVIDENCE_DATA_FLOW,
    HL_EVIDENCE_LATER_USE,

    HL_NO_TYPE_NO_ACCESS,
    HL_NO_TYPE_IMPRECISE,
    HL_NO_TYPE_NO_DWARF,
    HL_NO_TYPE_NO_CODE,
    HL_NO_TYPE_TEMPORARY,
    HL_NO_TYPE_CONSTANT,
    HL_NO_TYPE_UNTYPED_POINTER,
    HL_NO_TYPE_OUTSIDE,
    HL_NO_TYPE_CONFLICT,
    HL_NO_TYPE_TRACKER,
};

static inline bool hl_evidence_has_type(enum hl_type_evidence evidence)
{
    return evidence < HL_NO_TYPE_NO_ACCESS;
}

#define HL_NO_OFFSET UINT64_MAX

/* What an access went to. It holds no text: labels are made from it for the rows that are shown. */
struct hl_data_identity {
    const struct hl_data_object *object; /* see analysis/data/object.h */
    const struct hl_type *type;          /* NULL when not known */
    uint64_t offset; /* in the type, or without one in the block; HL_NO_OFFSET */
    enum hl_type_evidence evidence;
    struct hl_access_width width; /* from the sample or the instruction */
    bool is_indexed;              /* `offset` is in an array, and stands for any of its elements */
};

/* The one variable or allocation that holds an address. Zeroed outside any. */
struct hl_block {
    uint64_t start, size;
    const struct hl_type
        *type; /* as declared or allocated, if known; an allocation may hold many */
};

static inline bool hl_block_is_array_of(const struct hl_block *block, const struct hl_type *type)
{
    return type == block->type && !type->open_ended && type->size > 0 && block->size > type->size;
}

enum hl_access_flag {
    HL_ACCESS_NO_IP = 1 << 0,           /* not sampled, or the hardware marked it invalid */
    HL_ACCESS_INVALID_ADDRESS = 1 << 1, /* a load or store, but the hardware kept no address */
    HL_ACCESS_LESS_CERTAIN = 1 << 2,    /* timer: a jump may have led here instead of the access */
    HL_ACCESS_OBJECT_ONLY = 1 << 3,     /* timer: the right kind of object, but no real offset */
    HL_ACCESS_SKIDDED = 1 << 4,    /* timer: the time may be that of what followed the access */
    HL_ACCESS_IP_FOLLOWS = 1 << 5, /* `access_ip` is not exact; resolving finds it if it can */
    HL_ACCESS_IN_TRACKER = 1 << 6, /* the code is the heap tracker's; set by resolving */
    HL_ACCESS_IS_FRAME = 1 << 7,   /* a copy that stands for its first frame, for --children */
    HL_ACCESS_IN_FAULT = 1 << 8,   /* timer: the time is that of a page fault; see `timer_flags` */
    HL_ACCESS_WATCHED = 1 << 9,    /* a watchpoint caught it */
    HL_ACCESS_WHOLE_WATCHPOINT = 1 << 10, /* `address` and `size` are those that were watched */
    HL_ACCESS_HAS_RETURN_ADDRESS = 1 << 11,
};

struct hl_access {
    uint32_t event;        /* an index into the recording's events */
    uint32_t moment;       /* in the history */
    uint32_t pid, tid;     /* HL_NO_TASK */
    uint32_t cpu;          /* HL_NO_CPU */
    uint32_t samples;      /* 1, unless every collector takes folded samples: see decode/fold.h */
    uint16_t flags;        /* enum hl_access_flag */
    uint8_t mode;          /* enum hl_cpu_mode */
    uint8_t size;          /* in bytes; 0 when not known */
    uint8_t ibs_locality;  /* read it with hl_access_locality */
    uint8_t timer_outcome; /* these two are set only for a timer event */
    uint8_t timer_flags;
    uint64_t time;      /* HL_NO_TIME */
    uint64_t ip;        /* where the sample was taken */
    uint64_t access_ip; /* the instruction that made the access; `ip` for a sample without one */
    uint64_t address;   /* these four are 0 when not known */
    uint64_t physical_address;
    uint64_t page_size;
    uint64_t latency; /* in cycles */
    uint64_t source;  /* the data-source word */
    uint64_t period;
    uint64_t weight; /* what the sample costs: its latency, or 1 without one, or its period */

    const char *comm;             /* a label */
    const struct hl_space *space; /* that `mode` selects; NULL for a guest or hypervisor */

    /* The rest is set only for a scan that asks for it. */
    struct hl_place code;             /* HL_NEED_CODE: of `access_ip` */
    struct hl_place data;             /* HL_NEED_DATA_MAPPING sets only its mapping */
    struct hl_image_address image;    /* HL_NEED_DATA */
    struct hl_data_identity identity; /* HL_NEED_IDENTITY */
    struct hl_block block;            /* likewise */
    const struct hl_frame *frames;    /* HL_NEED_CALLERS: the innermost first */
    uint32_t frame_count;
    uint32_t own_frames; /* those at `access_ip`, of which the last is `code`; then come callers */

    uint64_t code_page_size;      /* HL_NEED_RARE_FIELDS: these three are 0 when not known */
    uint16_t instruction_latency; /* in cycles */
    uint16_t stage_latency;       /* until retirement on x86; in a pipeline stage on POWER */

    uint64_t return_address; /* set only with its flag: see struct hl_timer_access */
    struct hl_bytes raw;     /* set only for an event that has IBS registers */
};

/* Accesses are handled in batches: enough to overlap cache misses, few enough to stay in L1. */
enum { HL_BATCH_SIZE = 64 };

enum hl_need {
    HL_NEED_CODE = 1 << 0,
    HL_NEED_DATA_MAPPING = 1 << 1,
    HL_NEED_DATA = 1 << 2,
    HL_NEED_CALLERS = 1 << 3,  /* implies the code */
    HL_NEED_IDENTITY = 1 << 4, /* implies the code and the data */
    HL_NEED_RARE_FIELDS = 1 << 5,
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

/* In its variable or allocation; otherwise HL_NO_OFFSET. Needs HL_NEED_IDENTITY. */
static inline uint64_t hl_access_block_offset(const struct hl_access *access)
{
    return access->block.start != 0 && hl_access_exact_address(access)
               ? access->address - access->block.start
               : HL_NO_OFFSET;
}

/* Of `access_ip` in its mapping's backing, or as it is outside any. Needs HL_NEED_CODE. */
static inline uint64_t hl_access_code_position(const struct hl_access *access)
{
    const struct hl_mapping *mapping = access->code.mapping;
    return mapping ? hl_mapping_position(mapping, access->access_ip) : access->access_ip;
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
