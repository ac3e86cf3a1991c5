/* The data-source word of a sample (perf_mem_data_src): its fields, and perf's words for them. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* Each field is named by its position in the word: first bit, then width. */
#define HL_SOURCE_BITS(first, width) ((first) << 8 | (width))

enum hl_source_field {
    HL_SOURCE_OP = HL_SOURCE_BITS(0, 5),
    HL_SOURCE_LEVEL_FLAGS = HL_SOURCE_BITS(5, 14), /* the old encoding, and hit or miss */
    HL_SOURCE_SNOOP = HL_SOURCE_BITS(19, 5),
    HL_SOURCE_LOCK = HL_SOURCE_BITS(24, 2),
    HL_SOURCE_TLB = HL_SOURCE_BITS(26, 7),
    HL_SOURCE_LEVEL_NUMBER = HL_SOURCE_BITS(33, 4),
    HL_SOURCE_REMOTE = HL_SOURCE_BITS(37, 1),
    HL_SOURCE_SNOOP_MORE = HL_SOURCE_BITS(38, 2),
    HL_SOURCE_BLOCKED = HL_SOURCE_BITS(40, 3),
    HL_SOURCE_HOPS = HL_SOURCE_BITS(43, 3),
    HL_SOURCE_REGION = HL_SOURCE_BITS(46, 5),
    HL_SOURCE_RESERVED = HL_SOURCE_BITS(51, 13),
};

/* A field's value, moved to its place in the word; and the field's own bits. */
#define HL_SOURCE(field, value) ((uint64_t)(value) << ((field) >> 8))
#define HL_SOURCE_MASK(field) HL_SOURCE(field, (UINT64_C(1) << ((field)&0xff)) - 1)

static inline unsigned hl_source_get(uint64_t word, enum hl_source_field field)
{
    return (unsigned)((word & HL_SOURCE_MASK(field)) >> (field >> 8));
}

/* An instruction that reads and then writes has both HL_OP_LOAD and HL_OP_STORE. */
enum hl_source_op {
    HL_OP_NOT_AVAILABLE = 0x01,
    HL_OP_LOAD = 0x02,
    HL_OP_STORE = 0x04,
    HL_OP_PREFETCH = 0x08,
    HL_OP_EXECUTE = 0x10,
};

enum hl_source_level_flag {
    HL_LEVEL_FLAG_NOT_AVAILABLE = 0x0001,
    HL_LEVEL_FLAG_HIT = 0x0002,
    HL_LEVEL_FLAG_MISS = 0x0004,
    HL_LEVEL_FLAG_L1 = 0x0008,
    HL_LEVEL_FLAG_FILL_BUFFER = 0x0010,
    HL_LEVEL_FLAG_L2 = 0x0020,
    HL_LEVEL_FLAG_L3 = 0x0040,
    HL_LEVEL_FLAG_LOCAL_RAM = 0x0080,
    HL_LEVEL_FLAG_REMOTE_RAM_1 = 0x0100,
    HL_LEVEL_FLAG_REMOTE_RAM_2 = 0x0200,
    HL_LEVEL_FLAG_REMOTE_CACHE_1 = 0x0400,
    HL_LEVEL_FLAG_REMOTE_CACHE_2 = 0x0800,
    HL_LEVEL_FLAG_IO = 0x1000,
    HL_LEVEL_FLAG_UNCACHED = 0x2000,
};

enum hl_source_level_number {
    HL_LEVEL_NUMBER_L1 = 1,
    HL_LEVEL_NUMBER_L2,
    HL_LEVEL_NUMBER_L3,
    HL_LEVEL_NUMBER_L4,
    HL_LEVEL_NUMBER_L2_MISS_BUFFER,
    HL_LEVEL_NUMBER_MEMORY_SIDE_CACHE,
    HL_LEVEL_NUMBER_L0,
    HL_LEVEL_NUMBER_UNCACHED,
    HL_LEVEL_NUMBER_CXL,
    HL_LEVEL_NUMBER_IO,
    HL_LEVEL_NUMBER_ANY_CACHE,
    HL_LEVEL_NUMBER_FILL_BUFFER,
    HL_LEVEL_NUMBER_RAM,
    HL_LEVEL_NUMBER_PMEM,
    HL_LEVEL_NUMBER_NOT_AVAILABLE,
};

enum hl_source_snoop {
    HL_SNOOP_NOT_AVAILABLE = 0x01,
    HL_SNOOP_NONE = 0x02,
    HL_SNOOP_HIT = 0x04,
    HL_SNOOP_MISS = 0x08,
    HL_SNOOP_HIT_MODIFIED = 0x10,
};

enum hl_source_snoop_more { HL_SNOOP_FORWARD = 0x1, HL_SNOOP_PEER = 0x2 };

enum hl_source_lock { HL_LOCK_NOT_AVAILABLE = 0x1, HL_LOCK_LOCKED = 0x2 };

enum hl_source_tlb {
    HL_TLB_NOT_AVAILABLE = 0x01,
    HL_TLB_HIT = 0x02,
    HL_TLB_MISS = 0x04,
    HL_TLB_L1 = 0x08,
    HL_TLB_L2 = 0x10,
    HL_TLB_WALKER = 0x20,
    HL_TLB_FAULT = 0x40,
};

enum hl_source_blocked {
    HL_BLOCKED_NOT_AVAILABLE = 0x1,
    HL_BLOCKED_BY_DATA = 0x2,
    HL_BLOCKED_BY_ADDRESS = 0x4,
};

enum hl_source_hops {
    HL_HOPS_OTHER_CORE = 1,
    HL_HOPS_OTHER_NODE,
    HL_HOPS_OTHER_SOCKET,
    HL_HOPS_OTHER_BOARD,
};

enum hl_source_region {
    HL_REGION_LOCAL_PRIVATE_CACHE = 3,
    HL_REGION_OTHER_PRIVATE_CACHE = 6,
    HL_REGION_MMIO = 7,
};

/* What the kernel stores when it knows nothing about the access. */
#define HL_SOURCE_NOT_AVAILABLE UINT64_C(0x1e05080021)

/* The parts of the word that people ask about. All but the region are perf's. */
enum hl_source_key {
    HL_SOURCE_KEY_OP,
    HL_SOURCE_KEY_MEM,
    HL_SOURCE_KEY_SNOOP,
    HL_SOURCE_KEY_TLB,
    HL_SOURCE_KEY_LOCKED,
    HL_SOURCE_KEY_BLOCKED,
    HL_SOURCE_KEY_REGION,
    HL_SOURCE_KEY_COUNT,
};

/* "op", "mem", ... */
const char *hl_source_key_name(enum hl_source_key key);

/* The bits that a key's words depend on. Different bits can still give the same words. */
uint64_t hl_source_key_mask(enum hl_source_key key);

/* Appends the words of perf 7.3.8, without its leading and trailing spaces: "Remote RAM hit". */
void hl_source_add_words(struct hl_buffer *out, uint64_t word, enum hl_source_key key);

/* Appends every key as `perf script` does: "|OP LOAD|LVL L3 hit|SNP N/A|...". */
void hl_source_add_summary(struct hl_buffer *out, uint64_t word);
