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

/* The level that the word names, before distance, snoops and misses are considered. */
static enum hl_level named_level(uint64_t word)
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

static bool is_miss(uint64_t word)
{
    unsigned flags = hl_source_get(word, HL_SOURCE_LEVEL_FLAGS);
    return (flags & (HL_LEVEL_FLAG_HIT | HL_LEVEL_FLAG_MISS)) == HL_LEVEL_FLAG_MISS;
}

/* "Remote" alone can mean another core of this node; the hops tell. */
static bool left_node(uint64_t word)
{
    unsigned hops = hl_source_get(word, HL_SOURCE_HOPS);
    if (hops != 0)
        return hops != HL_HOPS_OTHER_CORE;
    enum hl_level level = named_level(word);
    return hl_source_get(word, HL_SOURCE_REMOTE) || level == HL_LEVEL_REMOTE_CACHE ||
           level == HL_LEVEL_REMOTE_RAM;
}

static bool came_from_peer(uint64_t word)
{
    return hl_source_get(word, HL_SOURCE_REMOTE) || hl_source_get(word, HL_SOURCE_SNOOP_MORE) ||
           hl_source_get(word, HL_SOURCE_SNOOP) & HL_SNOOP_HIT_MODIFIED;
}

static enum hl_level level_of_miss(enum hl_level missed)
{
    switch (missed) {
    case HL_LEVEL_L1:
    case HL_LEVEL_FILL_BUFFER:
        return HL_LEVEL_BEYOND_L1;
    case HL_LEVEL_L2:
        return HL_LEVEL_BEYOND_L2;
    case HL_LEVEL_L3:
    case HL_LEVEL_NODE_CACHE:
    case HL_LEVEL_L4:
        return HL_LEVEL_BEYOND_L3;
    case HL_LEVEL_IO:
    case HL_LEVEL_UNCACHED:
        return missed; /* these miss by nature */
    default:
        return HL_LEVEL_UNKNOWN;
    }
}

enum hl_level hl_source_level(uint64_t word)
{
    enum hl_level level = named_level(word);
    if (is_miss(word))
        return level_of_miss(level);

    switch (level) {
    case HL_LEVEL_L1:
    case HL_LEVEL_L2:
    case HL_LEVEL_L3:
    case HL_LEVEL_NODE_CACHE:
        if (left_node(word))
            return HL_LEVEL_REMOTE_CACHE;
        return came_from_peer(word) ? HL_LEVEL_PEER_CACHE : level;
    case HL_LEVEL_L4:
        return left_node(word) ? HL_LEVEL_REMOTE_CACHE : level;
    case HL_LEVEL_REMOTE_CACHE:
        return left_node(word) ? level : HL_LEVEL_PEER_CACHE;
    case HL_LEVEL_LOCAL_RAM:
        return left_node(word) ? HL_LEVEL_REMOTE_RAM : level;
    default:
        return level;
    }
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
    if (!left_node(word)) {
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
