#include "sample/data_source_level.h"

#include "sample/data_source.h"

#define REMOTE_RAM_FLAGS (HL_LEVEL_FLAG_REMOTE_RAM_1 | HL_LEVEL_FLAG_REMOTE_RAM_2)

static const enum hl_level level_of_number[16] = {
    [0] = HL_LEVEL_UNKNOWN,
    [HL_LEVEL_NUMBER_L1] = HL_LEVEL_L1,
    [HL_LEVEL_NUMBER_L2] = HL_LEVEL_L2,
    [HL_LEVEL_NUMBER_L3] = HL_LEVEL_L3,
    [HL_LEVEL_NUMBER_L4] = HL_LEVEL_L4,
    [HL_LEVEL_NUMBER_L2_MISS_BUFFER] = HL_LEVEL_FILL_BUFFER,
    [HL_LEVEL_NUMBER_MEMORY_SIDE_CACHE] = HL_LEVEL_L4,
    [HL_LEVEL_NUMBER_L0] = HL_LEVEL_L0,
    [HL_LEVEL_NUMBER_UNCACHED] = HL_LEVEL_UNCACHED,
    [HL_LEVEL_NUMBER_CXL] = HL_LEVEL_CXL,
    [HL_LEVEL_NUMBER_IO] = HL_LEVEL_IO,
    [HL_LEVEL_NUMBER_ANY_CACHE] = HL_LEVEL_NODE_CACHE,
    [HL_LEVEL_NUMBER_FILL_BUFFER] = HL_LEVEL_FILL_BUFFER,
    [HL_LEVEL_NUMBER_RAM] = HL_LEVEL_LOCAL_RAM,
    [HL_LEVEL_NUMBER_PMEM] = HL_LEVEL_PMEM,
    [HL_LEVEL_NUMBER_NOT_AVAILABLE] = HL_LEVEL_UNKNOWN,
};

/* The first row whose flags are all set wins. */
static const struct {
    unsigned flags;
    enum hl_level level;
} level_of_flags[] = {
    {HL_LEVEL_FLAG_UNCACHED, HL_LEVEL_UNCACHED},
    {HL_LEVEL_FLAG_IO, HL_LEVEL_IO},
    {HL_LEVEL_FLAG_L3 | HL_LEVEL_FLAG_REMOTE_CACHE_1, HL_LEVEL_NODE_CACHE}, /* IBS before Zen 4 */
    {HL_LEVEL_FLAG_REMOTE_RAM_2, HL_LEVEL_REMOTE_RAM},
    {HL_LEVEL_FLAG_REMOTE_RAM_1, HL_LEVEL_REMOTE_RAM},
    {HL_LEVEL_FLAG_REMOTE_CACHE_2, HL_LEVEL_REMOTE_CACHE},
    {HL_LEVEL_FLAG_REMOTE_CACHE_1, HL_LEVEL_REMOTE_CACHE},
    {HL_LEVEL_FLAG_LOCAL_RAM, HL_LEVEL_LOCAL_RAM},
    {HL_LEVEL_FLAG_L3, HL_LEVEL_L3},
    {HL_LEVEL_FLAG_L2, HL_LEVEL_L2},
    {HL_LEVEL_FLAG_FILL_BUFFER, HL_LEVEL_FILL_BUFFER},
    {HL_LEVEL_FLAG_L1, HL_LEVEL_L1},
};

enum hl_level hl_source_named_level(uint64_t word)
{
    enum hl_level level = level_of_number[hl_source_get(word, HL_SOURCE_LEVEL_NUMBER)];
    unsigned flags = hl_source_get(word, HL_SOURCE_LEVEL_FLAGS);

    /* Before Skylake, shared lines from remote RAM have the right flag but L3's number. */
    if (level == HL_LEVEL_L3 && flags & REMOTE_RAM_FLAGS)
        return HL_LEVEL_REMOTE_RAM;
    for (size_t i = 0; level == HL_LEVEL_UNKNOWN && i < HL_COUNT(level_of_flags); i++) {
        if ((flags & level_of_flags[i].flags) == level_of_flags[i].flags)
            level = level_of_flags[i].level;
    }
    return level;
}

/* "Remote" alone can mean another core of this node; the hops tell. */
static bool left_node(uint64_t word, enum hl_level named)
{
    unsigned hops = hl_source_get(word, HL_SOURCE_HOPS);
    if (hops != 0)
        return hops != HL_HOPS_OTHER_CORE;
    return hl_source_get(word, HL_SOURCE_REMOTE) || named == HL_LEVEL_REMOTE_CACHE ||
           named == HL_LEVEL_REMOTE_RAM;
}

/* What a word says besides its level. */
enum sign {
    LEFT_NODE = 1 << 0,
    SNOOPED = 1 << 1,    /* another cache supplied the line: modified, forwarded or a peer's */
    OTHER_CORE = 1 << 2, /* the level is not this core's own */
    MISSED = 1 << 3,
    DEVICE = 1 << 4,
};

static unsigned signs_of(uint64_t word, enum hl_level named)
{
    unsigned flags = hl_source_get(word, HL_SOURCE_LEVEL_FLAGS);
    unsigned region = hl_source_get(word, HL_SOURCE_REGION);
    bool snooped = hl_source_get(word, HL_SOURCE_SNOOP_MORE) ||
                   hl_source_get(word, HL_SOURCE_SNOOP) & HL_SNOOP_HIT_MODIFIED;
    bool other_core = hl_source_get(word, HL_SOURCE_REMOTE) || named == HL_LEVEL_REMOTE_CACHE ||
                      region == HL_REGION_LOCAL_PRIVATE_CACHE ||
                      region == HL_REGION_OTHER_PRIVATE_CACHE;
    bool missed = (flags & (HL_LEVEL_FLAG_HIT | HL_LEVEL_FLAG_MISS)) == HL_LEVEL_FLAG_MISS;
    return (left_node(word, named) ? LEFT_NODE : 0) | (snooped ? SNOOPED : 0) |
           (other_core ? OTHER_CORE : 0) | (missed ? MISSED : 0) |
           (region == HL_REGION_MMIO ? DEVICE : 0);
}

#define NAMED(level) (1U << HL_LEVEL_##level)
#define ANY_LEVEL (~0U)
#define CACHES (NAMED(L1) | NAMED(L2) | NAMED(L3) | NAMED(NODE_CACHE) | NAMED(REMOTE_CACHE))
#define RAM (NAMED(LOCAL_RAM) | NAMED(REMOTE_RAM))

/* The first row with the named level and all of whose signs are there wins. Else the name holds. */
static const struct rule {
    unsigned named, signs;
    enum hl_level level;
} rules[] = {
    /* Diamond Rapids calls a device's registers RAM. These two miss by nature. */
    {ANY_LEVEL, DEVICE, HL_LEVEL_IO},
    {NAMED(IO), 0, HL_LEVEL_IO},
    {NAMED(UNCACHED), 0, HL_LEVEL_UNCACHED},

    /* A snoop outweighs the name: RAM on Sierra Forest, none on Arm, an L3 miss on Lion Cove. */
    {CACHES | RAM | NAMED(UNKNOWN), SNOOPED | LEFT_NODE, HL_LEVEL_REMOTE_CACHE},
    {CACHES | RAM | NAMED(UNKNOWN), SNOOPED, HL_LEVEL_PEER_CACHE},

    {NAMED(L1) | NAMED(FILL_BUFFER), MISSED, HL_LEVEL_BEYOND_L1},
    {NAMED(L2), MISSED, HL_LEVEL_BEYOND_L2},
    {NAMED(L3) | NAMED(NODE_CACHE) | NAMED(L4), MISSED, HL_LEVEL_BEYOND_L3},
    {ANY_LEVEL, MISSED, HL_LEVEL_UNKNOWN},

    {CACHES | NAMED(L4), LEFT_NODE, HL_LEVEL_REMOTE_CACHE},
    {RAM, LEFT_NODE, HL_LEVEL_REMOTE_RAM},

    /* POWER, and Zen 4 and later, call the caches of this node's other cores remote. */
    {CACHES, OTHER_CORE, HL_LEVEL_PEER_CACHE},
};

enum hl_level hl_source_level(uint64_t word)
{
    enum hl_level named = hl_source_named_level(word);
    unsigned signs = signs_of(word, named);
    if (signs == 0)
        return named;
    for (const struct rule *rule = rules; rule < rules + HL_COUNT(rules); rule++) {
        if (rule->named >> named & 1 && (signs & rule->signs) == rule->signs)
            return rule->level;
    }
    return named;
}

const char *hl_level_name(enum hl_level level)
{
    static const char *const names[HL_LEVEL_COUNT] = {
        [HL_LEVEL_L0] = "L0",
        [HL_LEVEL_L1] = "L1",
        [HL_LEVEL_FILL_BUFFER] = "fill buffer",
        [HL_LEVEL_L2] = "L2",
        [HL_LEVEL_L3] = "L3",
        [HL_LEVEL_NODE_CACHE] = "L3 or another core's cache",
        [HL_LEVEL_PEER_CACHE] = "another core's cache",
        [HL_LEVEL_L4] = "L4 or memory-side cache",
        [HL_LEVEL_LOCAL_RAM] = "local RAM",
        [HL_LEVEL_REMOTE_CACHE] = "remote cache",
        [HL_LEVEL_REMOTE_RAM] = "remote RAM",
        [HL_LEVEL_CXL] = "CXL",
        [HL_LEVEL_PMEM] = "PMEM",
        [HL_LEVEL_IO] = "I/O",
        [HL_LEVEL_UNCACHED] = "uncached",
        [HL_LEVEL_BEYOND_L1] = "beyond L1",
        [HL_LEVEL_BEYOND_L2] = "beyond L2",
        [HL_LEVEL_BEYOND_L3] = "beyond L3",
        [HL_LEVEL_UNKNOWN] = "unknown",
    };
    return names[level];
}

enum hl_locality hl_source_locality(uint64_t word, bool from_ibs)
{
    if (!left_node(word, hl_source_named_level(word))) {
        /* For a device or a miss, the lack of a remote bit says nothing. */
        return hl_source_level(word) < HL_LEVEL_IO ? HL_LOCALITY_LOCAL : HL_LOCALITY_UNKNOWN;
    }
    switch (hl_source_get(word, HL_SOURCE_HOPS)) {
    case HL_HOPS_OTHER_NODE:
        return from_ibs ? HL_LOCALITY_REMOTE : HL_LOCALITY_OTHER_NODE;
    case HL_HOPS_OTHER_SOCKET:
    case HL_HOPS_OTHER_BOARD:
        return HL_LOCALITY_OTHER_SOCKET;
    default:
        return HL_LOCALITY_REMOTE;
    }
}

const char *hl_locality_name(enum hl_locality locality)
{
    static const char *const names[HL_LOCALITY_COUNT] = {
        [HL_LOCALITY_LOCAL] = "local",
        [HL_LOCALITY_OTHER_NODE] = "other node on this socket",
        [HL_LOCALITY_OTHER_SOCKET] = "other socket",
        [HL_LOCALITY_REMOTE] = "remote but socket unknown",
        [HL_LOCALITY_UNKNOWN] = "unknown",
    };
    return names[locality];
}
