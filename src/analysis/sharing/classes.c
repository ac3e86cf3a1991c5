#include "analysis/sharing/classes.h"

#include "sample/data_source.h"
#include "sample/data_source_level.h"

const struct hl_column hl_class_columns[HL_CLASS_COUNT] = {
    {"loads", "loads"},
    {"stores", "stores"},
    {"locked", "locked"},
    {"local_hitm", "local HITM"},
    {"remote_hitm", "remote HITM"},
    {"local_peer", "local peer"},
    {"remote_peer", "remote peer"},
    {"fill_buffer", "fill buffer"},
    {"l1", "L1"},
    {"l2", "L2"},
    {"llc", "LLC"},
    {"remote_hit", "remote cache"},
    {"local_dram", "local DRAM"},
    {"remote_dram", "remote DRAM"},
    {"cxl", "CXL"},
    {"io", "I/O"},
    {"uncached", "uncached"},
    {"load_miss", "load misses"},
    {"store_l1_hit", "store L1 hits"},
    {"store_l1_miss", "store L1 misses"},
    {"no_address", "without an address"},
    {"watched", "by watchpoints"},
    {"l4", "L4 or memory-side cache"},
    {"pmem", "PMEM"},
};

/* For a load of a line that was not modified elsewhere. */
static const uint32_t class_of_level[HL_LEVEL_COUNT] = {
    [HL_LEVEL_L0] = HL_CLASS_BIT(L1),
    [HL_LEVEL_L1] = HL_CLASS_BIT(L1),
    [HL_LEVEL_FILL_BUFFER] = HL_CLASS_BIT(FILL_BUFFER),
    [HL_LEVEL_L2] = HL_CLASS_BIT(L2),
    [HL_LEVEL_L3] = HL_CLASS_BIT(LLC),
    [HL_LEVEL_NODE_CACHE] = HL_CLASS_BIT(LLC),
    [HL_LEVEL_PEER_CACHE] = HL_CLASS_BIT(LLC),
    [HL_LEVEL_L4] = HL_CLASS_BIT(L4),
    [HL_LEVEL_LOCAL_RAM] = HL_CLASS_BIT(LOCAL_DRAM),
    [HL_LEVEL_REMOTE_CACHE] = HL_CLASS_BIT(REMOTE_HIT),
    [HL_LEVEL_REMOTE_RAM] = HL_CLASS_BIT(REMOTE_DRAM),
    [HL_LEVEL_CXL] = HL_CLASS_BIT(CXL),
    [HL_LEVEL_PMEM] = HL_CLASS_BIT(PMEM),
    [HL_LEVEL_IO] = HL_CLASS_BIT(IO),
    [HL_LEVEL_UNCACHED] = HL_CLASS_BIT(UNCACHED),
    [HL_LEVEL_BEYOND_L1] = HL_CLASS_BIT(LOAD_MISS),
    [HL_LEVEL_BEYOND_L2] = HL_CLASS_BIT(LOAD_MISS),
    [HL_LEVEL_BEYOND_L3] = HL_CLASS_BIT(LOAD_MISS),
};

static uint32_t classes_of_load(uint64_t source)
{
    enum hl_level level = hl_source_level(source);
    if (level != HL_LEVEL_PEER_CACHE && level != HL_LEVEL_REMOTE_CACHE)
        return class_of_level[level];

    bool is_remote = level == HL_LEVEL_REMOTE_CACHE;
    uint32_t peer = 0;
    if (hl_source_get(source, HL_SOURCE_SNOOP_MORE) & HL_SNOOP_PEER)
        peer = is_remote ? HL_CLASS_BIT(REMOTE_PEER) : HL_CLASS_BIT(LOCAL_PEER);
    if (hl_source_get(source, HL_SOURCE_SNOOP) & HL_SNOOP_HIT_MODIFIED)
        return peer | (is_remote ? HL_CLASS_BIT(REMOTE_HITM) : HL_CLASS_BIT(LOCAL_HITM));
    /* As in perf, a clean line from another core's L2 counts as L2. */
    if (!is_remote && hl_source_named_level(source) == HL_LEVEL_L2)
        return peer | HL_CLASS_BIT(L2);
    return peer | class_of_level[level];
}

static uint32_t classes_of_store(uint64_t source)
{
    enum hl_level level = hl_source_level(source);
    if (level == HL_LEVEL_BEYOND_L1)
        return HL_CLASS_BIT(STORE_L1_MISS);
    return level <= HL_LEVEL_L1 ? HL_CLASS_BIT(STORE_L1_HIT) : 0;
}

uint32_t hl_classes_of(uint64_t source, bool has_address)
{
    unsigned op = hl_source_get(source, HL_SOURCE_OP);
    uint32_t classes =
        (op & HL_OP_LOAD ? HL_CLASS_BIT(LOAD) : 0) | (op & HL_OP_STORE ? HL_CLASS_BIT(STORE) : 0);
    if (classes == 0)
        return 0;
    if (hl_source_get(source, HL_SOURCE_LOCK) & HL_LOCK_LOCKED)
        classes |= HL_CLASS_BIT(LOCKED);
    if (!has_address)
        return classes | HL_CLASS_BIT(NO_ADDRESS);
    return classes | (op & HL_OP_LOAD ? classes_of_load(source) : classes_of_store(source));
}
