#include "sample/spe_access.h"

#include "base/text.h"
#include "sample/data_source.h"

#define LEVEL(flags, number) \
    (HL_SOURCE(HL_SOURCE_LEVEL_FLAGS, flags) | HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, number))
#define HIT(flag, number) LEVEL(HL_LEVEL_FLAG_##flag | HL_LEVEL_FLAG_HIT, HL_LEVEL_NUMBER_##number)
#define MISS(level) LEVEL(HL_LEVEL_FLAG_##level | HL_LEVEL_FLAG_MISS, HL_LEVEL_NUMBER_##level)
#define NO_LEVEL LEVEL(HL_LEVEL_FLAG_NOT_AVAILABLE, HL_LEVEL_NUMBER_NOT_AVAILABLE)
#define SNOOP(kind) HL_SOURCE(HL_SOURCE_SNOOP, HL_SNOOP_##kind)
#define PEER HL_SOURCE(HL_SOURCE_SNOOP_MORE, HL_SNOOP_PEER)
#define REMOTE HL_SOURCE(HL_SOURCE_REMOTE, 1)

#define OWN_L1 (HIT(L1, L1) | SNOOP(NONE))
#define OWN_L2 (HIT(L2, L2) | SNOOP(NONE))
#define PEER_CORE (HIT(L2, L2) | PEER)
#define CLUSTER (HIT(L3, L3) | PEER)
#define SYSTEM_CACHE (HIT(L3, L3) | SNOOP(HIT))
#define OTHER_CHIP (NO_LEVEL | REMOTE | PEER)
#define DRAM (HIT(LOCAL_RAM, RAM) | SNOOP(NONE))
#define OTHER_SOCKET \
    (LEVEL(HL_LEVEL_FLAG_REMOTE_CACHE_2, HL_LEVEL_NUMBER_ANY_CACHE) | REMOTE | PEER)

static const uint64_t arm_sources[HL_SPE_SOURCE_VALUES] = {
    [0x0] = OWN_L1,       [0x8] = OWN_L2,  [0x9] = PEER_CORE,  [0xa] = CLUSTER,
    [0xb] = SYSTEM_CACHE, [0xc] = CLUSTER, [0xd] = OTHER_CHIP, [0xe] = DRAM,
};

static const uint64_t ampere_sources[HL_SPE_SOURCE_VALUES] = {
    [0x0] = PEER_CORE, [0x3] = SYSTEM_CACHE, [0x5] = OTHER_CHIP,
    [0x7] = DRAM,      [0x8] = OWN_L1,       [0x9] = OWN_L2,
};

static const uint64_t hisilicon_sources[HL_SPE_SOURCE_VALUES] = {
    [0] = PEER_CORE,
    [1] = PEER_CORE | SNOOP(HIT_MODIFIED),
    [2] = SYSTEM_CACHE,
    [3] = HIT(L3, L3) | SNOOP(HIT_MODIFIED),
    [4] = HIT(REMOTE_CACHE_1, L3) | PEER,
    [5] = HIT(REMOTE_CACHE_1, L3) | PEER | SNOOP(HIT_MODIFIED),
    [6] = OTHER_SOCKET,
    [7] = OTHER_SOCKET | SNOOP(HIT_MODIFIED),
    [8] = DRAM,
    [9] = HIT(REMOTE_RAM_1, RAM) | REMOTE,
    [13] = HIT(IO, IO) | SNOOP(NONE),
    [16] = OWN_L2,
    [17] = HIT(L2, L2) | SNOOP(HIT_MODIFIED),
    [18] = OWN_L1,
};

enum { ARM = 0x41, HISILICON = 0x48, NVIDIA = 0x4e, AMPERE = 0xc0 };

static const struct {
    uint8_t implementer;
    uint16_t part;
    const uint64_t *sources;
} cores[] = {
    {ARM, 0xd0c, arm_sources},             /* Neoverse N1 */
    {ARM, 0xd49, arm_sources},             /* Neoverse N2 */
    {ARM, 0xd40, arm_sources},             /* Neoverse V1 */
    {ARM, 0xd4f, arm_sources},             /* Neoverse V2 */
    {ARM, 0xd84, arm_sources},             /* Neoverse V3 */
    {ARM, 0xd4b, arm_sources},             /* Cortex-A78C */
    {ARM, 0xd4d, arm_sources},             /* Cortex-A715 */
    {ARM, 0xd81, arm_sources},             /* Cortex-A720 */
    {ARM, 0xd89, arm_sources},             /* Cortex-A720AE */
    {ARM, 0xd87, arm_sources},             /* Cortex-A725 */
    {ARM, 0xd44, arm_sources},             /* Cortex-X1 */
    {ARM, 0xd4c, arm_sources},             /* Cortex-X1C */
    {ARM, 0xd4e, arm_sources},             /* Cortex-X3 */
    {ARM, 0xd82, arm_sources},             /* Cortex-X4 */
    {ARM, 0xd85, arm_sources},             /* Cortex-X925 */
    {NVIDIA, 0x010, arm_sources},          /* Olympus */
    {AMPERE, 0xac4, ampere_sources},       /* AmpereOne A */
    {HISILICON, 0xd06, hisilicon_sources}, /* HIP12 */
};

struct hl_spe_core hl_spe_core_of(uint64_t midr, uint64_t event_filter)
{
    struct hl_spe_core core = {.reports_snoops = event_filter & HL_SPE_DATA_SNOOPED};
    for (size_t at = 0; at < HL_COUNT(cores); at++) {
        if (cores[at].implementer == (midr >> 24 & 0xff) && cores[at].part == (midr >> 4 & 0xfff))
            core.sources = cores[at].sources;
    }
    return core;
}

bool hl_is_spe_pmu(const char *name)
{
    return name && hl_starts_with(name, "arm_spe");
}

static bool missed(uint64_t events, enum hl_spe_event access)
{
    return events & (uint64_t)access << 1;
}

static bool hit(uint64_t events, enum hl_spe_event access)
{
    return (events & access) && !missed(events, access);
}

/* The nearest level that hit, or else the farthest that missed. */
static uint64_t level_of_load(uint64_t events)
{
    return hit(events, HL_SPE_L1_ACCESS)              ? HIT(L1, L1)
           : events & HL_SPE_RECENTLY_FETCHED         ? HIT(FILL_BUFFER, FILL_BUFFER)
           : hit(events, HL_SPE_L2_ACCESS)            ? HIT(L2, L2)
           : hit(events, HL_SPE_LAST_LEVEL_ACCESS)    ? HIT(L3, L3)
           : missed(events, HL_SPE_LAST_LEVEL_ACCESS) ? MISS(L3)
           : missed(events, HL_SPE_L2_ACCESS)         ? MISS(L2)
           : missed(events, HL_SPE_L1_ACCESS)         ? MISS(L1)
                                                      : NO_LEVEL;
}

/* The farthest level that was reached. */
static uint64_t level_of_store(uint64_t events)
{
    return missed(events, HL_SPE_LAST_LEVEL_ACCESS) ? MISS(L3)
           : events & HL_SPE_LAST_LEVEL_ACCESS      ? HIT(L3, L3)
           : missed(events, HL_SPE_L2_ACCESS)       ? MISS(L2)
           : events & HL_SPE_L2_ACCESS              ? HIT(L2, L2)
           : missed(events, HL_SPE_L1_ACCESS)       ? MISS(L1)
           : events & HL_SPE_L1_ACCESS              ? HIT(L1, L1)
                                                    : NO_LEVEL;
}

static uint64_t place_of_load(const struct hl_spe_core *core, const struct hl_spe_record *record)
{
    uint64_t events = hl_spe_get(record, HL_SPE_EVENTS);
    if (!core->sources)
        return level_of_load(events);
    if (!hl_spe_has(record, HL_SPE_DATA_SOURCE))
        return hit(events, HL_SPE_L1_ACCESS) ? OWN_L1 : level_of_load(events);
    uint16_t value = (uint16_t)record->payloads[HL_SPE_DATA_SOURCE];
    return value < HL_SPE_SOURCE_VALUES && core->sources[value] ? core->sources[value]
                                                                : level_of_load(events);
}

static uint64_t operation_and_place(const struct hl_spe_core *core,
                                    const struct hl_spe_record *record)
{
    uint64_t operation = record->payloads[HL_SPE_OPERATION];
    if (record->operation_class != HL_SPE_CLASS_MEMORY)
        return HL_OP_NOT_AVAILABLE | NO_LEVEL;
    uint64_t lock =
        hl_spe_is_atomic_or_exclusive(operation) ? HL_SOURCE(HL_SOURCE_LOCK, HL_LOCK_LOCKED) : 0;
    if (!hl_spe_is_store(operation))
        return HL_OP_LOAD | lock | place_of_load(core, record);
    /* The cores whose sources are known do not follow a store to its cache. */
    return HL_OP_STORE | lock |
           (core->sources ? NO_LEVEL | SNOOP(NOT_AVAILABLE)
                          : level_of_store(hl_spe_get(record, HL_SPE_EVENTS)));
}

static uint64_t snoop_of(const struct hl_spe_core *core, uint64_t events)
{
    if (events & HL_SPE_DATA_SNOOPED)
        return events & HL_SPE_DATA_MODIFIED ? SNOOP(HIT_MODIFIED) : SNOOP(HIT);
    return core->reports_snoops ? SNOOP(NONE) : SNOOP(NOT_AVAILABLE);
}

static uint64_t data_source_of(const struct hl_spe_core *core, const struct hl_spe_record *record)
{
    uint64_t events = hl_spe_get(record, HL_SPE_EVENTS);
    uint64_t word = operation_and_place(core, record);
    if (!(word & HL_SOURCE_MASK(HL_SOURCE_SNOOP)))
        word |= snoop_of(core, events);
    if (events & HL_SPE_REMOTE_ACCESS)
        word |= REMOTE;
    if (events & (HL_SPE_TLB_ACCESS | HL_SPE_TLB_WALK))
        word |= HL_SOURCE(HL_SOURCE_TLB,
                          HL_TLB_WALKER | (events & HL_SPE_TLB_WALK ? HL_TLB_MISS : HL_TLB_HIT));
    return word;
}

/* The top byte holds the security state and the exception level; the kernel runs at 1 or 2. */
static uint64_t code_address(uint64_t payload)
{
    enum { NON_SECURE_EL1 = 5, NON_SECURE_EL2 = 6 };
    bool is_kernel = payload >> 61 == NON_SECURE_EL1 || payload >> 61 == NON_SECURE_EL2;
    return is_kernel ? payload | ~HL_SPE_ADDRESS_BITS : payload & HL_SPE_ADDRESS_BITS;
}

/* The top byte is the pointer's tag. */
static uint64_t data_address(uint64_t payload)
{
    bool is_kernel = (payload >> 52 & 0xf) == 0xf;
    return is_kernel ? payload | ~HL_SPE_ADDRESS_BITS : payload & HL_SPE_ADDRESS_BITS;
}

void hl_spe_describe(const struct hl_spe_core *core, const struct hl_spe_record *record,
                     struct hl_sample *sample)
{
    sample->ip = code_address(record->payloads[HL_SPE_PC]);
    sample->misc = (sample->ip >> 63 ? HL_MODE_KERNEL : HL_MODE_USER) | HL_MISC_EXACT_IP;
    sample->addr = data_address(hl_spe_get(record, HL_SPE_VIRTUAL_ADDRESS));
    sample->phys_addr = hl_spe_get(record, HL_SPE_PHYSICAL_ADDRESS) & HL_SPE_ADDRESS_BITS;
    sample->weight = hl_spe_get(record, HL_SPE_TOTAL_LATENCY);
    sample->weight2 = (uint16_t)hl_spe_get(record, HL_SPE_ISSUE_LATENCY);
    sample->weight3 = (uint16_t)hl_spe_get(record, HL_SPE_TRANSLATION_LATENCY);
    sample->data_src = data_source_of(core, record);
}
