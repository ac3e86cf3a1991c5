#include "analysis/sharing/classes.h"

#include "sample/data_source.h"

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
};

#define HIT_OR_MISS (HL_LEVEL_FLAG_HIT | HL_LEVEL_FLAG_MISS)
#define REMOTE_RAM (HL_LEVEL_FLAG_REMOTE_RAM_1 | HL_LEVEL_FLAG_REMOTE_RAM_2)
#define REMOTE_CACHE (HL_LEVEL_FLAG_REMOTE_CACHE_1 | HL_LEVEL_FLAG_REMOTE_CACHE_2)

/* The level flags, made from the level number for a word that has only that. */
static unsigned level_flags(uint64_t source)
{
    static const unsigned local[] = {
        [HL_LEVEL_NUMBER_L1] = HL_LEVEL_FLAG_L1,
        [HL_LEVEL_NUMBER_L2] = HL_LEVEL_FLAG_L2,
        [HL_LEVEL_NUMBER_L3] = HL_LEVEL_FLAG_L3,
        [HL_LEVEL_NUMBER_ANY_CACHE] = HL_LEVEL_FLAG_L3,
        [HL_LEVEL_NUMBER_FILL_BUFFER] = HL_LEVEL_FLAG_FILL_BUFFER,
        [HL_LEVEL_NUMBER_UNCACHED] = HL_LEVEL_FLAG_UNCACHED,
        [HL_LEVEL_NUMBER_RAM] = HL_LEVEL_FLAG_LOCAL_RAM,
        [HL_LEVEL_NUMBER_NOT_AVAILABLE] = 0,
    };
    unsigned flags = hl_source_get(source, HL_SOURCE_LEVEL_FLAGS);
    unsigned level = local[hl_source_get(source, HL_SOURCE_LEVEL_NUMBER)];
    if ((flags & ~(unsigned)(HIT_OR_MISS | HL_LEVEL_FLAG_NOT_AVAILABLE)) || level == 0)
        return flags;
    if (hl_source_get(source, HL_SOURCE_REMOTE))
        level = level == HL_LEVEL_FLAG_LOCAL_RAM ? HL_LEVEL_FLAG_REMOTE_RAM_1
                                                 : HL_LEVEL_FLAG_REMOTE_CACHE_1;
    return level | (flags & HIT_OR_MISS ? flags & HIT_OR_MISS : HL_LEVEL_FLAG_HIT);
}

static uint32_t classes_of_hit(unsigned flags, bool modified, bool peer)
{
    uint32_t classes = (flags & HL_LEVEL_FLAG_UNCACHED ? HL_CLASS_BIT(UNCACHED) : 0) |
                       (flags & HL_LEVEL_FLAG_FILL_BUFFER ? HL_CLASS_BIT(FILL_BUFFER) : 0) |
                       (flags & HL_LEVEL_FLAG_L1 ? HL_CLASS_BIT(L1) : 0) |
                       (flags & HL_LEVEL_FLAG_LOCAL_RAM ? HL_CLASS_BIT(LOCAL_DRAM) : 0);
    if (flags & HL_LEVEL_FLAG_L2)
        classes |= modified ? HL_CLASS_BIT(LOCAL_HITM) : HL_CLASS_BIT(L2);
    if (flags & HL_LEVEL_FLAG_L3)
        classes |= modified ? HL_CLASS_BIT(LOCAL_HITM) : HL_CLASS_BIT(LLC);
    return classes |
           (peer && (flags & (HL_LEVEL_FLAG_L2 | HL_LEVEL_FLAG_L3)) ? HL_CLASS_BIT(LOCAL_PEER) : 0);
}

static uint32_t classes_of_load(uint64_t source, unsigned flags)
{
    unsigned number = hl_source_get(source, HL_SOURCE_LEVEL_NUMBER),
             snoop = hl_source_get(source, HL_SOURCE_SNOOP);
    if (number == HL_LEVEL_NUMBER_CXL)
        return HL_CLASS_BIT(CXL);
    if (number == HL_LEVEL_NUMBER_IO || (flags & HL_LEVEL_FLAG_IO))
        return HL_CLASS_BIT(IO);

    bool modified = snoop & HL_SNOOP_HIT_MODIFIED,
         peer = hl_source_get(source, HL_SOURCE_SNOOP_MORE) & HL_SNOOP_PEER;
    bool remote = hl_source_get(source, HL_SOURCE_REMOTE) && !hl_source_get(source, HL_SOURCE_HOPS);
    uint32_t classes = flags & HL_LEVEL_FLAG_MISS ? HL_CLASS_BIT(LOAD_MISS) : 0;
    if (flags & HL_LEVEL_FLAG_HIT)
        classes |= classes_of_hit(flags, modified, peer);
    if ((flags & REMOTE_CACHE) || remote) {
        if (snoop & HL_SNOOP_HIT)
            classes |= HL_CLASS_BIT(REMOTE_HIT);
        else if (modified)
            return classes | HL_CLASS_BIT(REMOTE_HITM);
        else if (peer)
            classes |= HL_CLASS_BIT(REMOTE_HIT) | HL_CLASS_BIT(REMOTE_PEER);
    }
    return classes | ((flags & HL_LEVEL_FLAG_HIT) && ((flags & REMOTE_RAM) || remote)
                          ? HL_CLASS_BIT(REMOTE_DRAM)
                          : 0);
}

uint32_t hl_classes_of(uint64_t source, bool has_address)
{
    unsigned op = hl_source_get(source, HL_SOURCE_OP), flags = level_flags(source);
    uint32_t classes =
        (op & HL_OP_LOAD ? HL_CLASS_BIT(LOAD) : 0) | (op & HL_OP_STORE ? HL_CLASS_BIT(STORE) : 0);
    if (classes == 0)
        return 0;
    if (hl_source_get(source, HL_SOURCE_LOCK) & HL_LOCK_LOCKED)
        classes |= HL_CLASS_BIT(LOCKED);
    if (!has_address)
        return classes | HL_CLASS_BIT(NO_ADDRESS);
    if (op & HL_OP_LOAD)
        return classes | classes_of_load(source, flags);
    if (!(flags & HL_LEVEL_FLAG_L1))
        return classes;
    return classes | (flags & HL_LEVEL_FLAG_HIT ? HL_CLASS_BIT(STORE_L1_HIT) : 0) |
           (flags & HL_LEVEL_FLAG_MISS ? HL_CLASS_BIT(STORE_L1_MISS) : 0);
}
