#include "sample/ibs_access.h"

#include "sample/data_source.h"
#include "sample/ibs_bits.h"

/* Bits of the capability word, which a sample has even when its recording lacks PMU_CAPS. */
#define WORD_ZEN4_EXTENSIONS (1U << 11)
#define WORD_PAGE_SIZE (1U << 19)

#define SOURCE_IO 7
#define LARGEST_WIDTH_CODE 8

#define FLAG(name) HL_SOURCE(HL_SOURCE_LEVEL_FLAGS, HL_LEVEL_FLAG_##name)
#define NUMBER(name) HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, HL_LEVEL_NUMBER_##name)
#define HIT(flag, number) (FLAG(flag) | FLAG(HIT) | NUMBER(number))
#define HOPS(name) HL_SOURCE(HL_SOURCE_HOPS, HL_HOPS_##name)
#define REMOTE(hops) (HL_SOURCE(HL_SOURCE_REMOTE, 1) | HOPS(hops))

/* The level bits for each DataSrc, as the kernel sets them; and those with RmtNode, if others. */
struct source {
    uint64_t level;
    uint64_t on_other_node;
};

static const struct source sources[8] = {
    [2] = {.level = HIT(L3, ANY_CACHE) | FLAG(REMOTE_CACHE_1) | HOPS(OTHER_CORE)},
    [3] = {HIT(LOCAL_RAM, RAM), HIT(REMOTE_RAM_1, RAM) | REMOTE(OTHER_NODE)},
    [4] = {.level = HIT(REMOTE_CACHE_2, ANY_CACHE) | REMOTE(OTHER_NODE)},
    [7] = {.level = HIT(IO, IO)},
};

static const struct source zen4_sources[32] = {
    [1] = {.level = HIT(L3, L3)},
    [2] = {.level = HIT(REMOTE_CACHE_1, ANY_CACHE) | REMOTE(OTHER_CORE)},
    [3] = {HIT(LOCAL_RAM, RAM), HIT(REMOTE_RAM_1, RAM) | REMOTE(OTHER_NODE)},
    [5] = {.level = HIT(REMOTE_CACHE_2, ANY_CACHE) | REMOTE(OTHER_NODE)},
    [6] = {NUMBER(PMEM), NUMBER(PMEM) | REMOTE(OTHER_NODE)},
    [7] = {.level = HIT(IO, IO)},
    [8] = {NUMBER(CXL), NUMBER(CXL) | REMOTE(OTHER_NODE)},
};

/* A load or store, with the fields that several rules need. */
struct operation {
    const struct hl_ibs_cpu *cpu;
    const struct hl_ibs_sample *sample;
    bool zen4;
    bool is_load;
    bool details_are_wrong;
    unsigned source; /* 0 when it cannot be trusted */
};

static unsigned field(const struct operation *operation, enum hl_ibs_bits bits)
{
    return hl_ibs_get(operation->sample, bits);
}

static bool went_past_l2(const struct operation *operation)
{
    return field(operation, HL_IBS_L1_MISS) &&
           (field(operation, HL_IBS_L2_MISS) || operation->details_are_wrong);
}

static bool is_uncached_memory(const struct operation *operation)
{
    return field(operation, HL_IBS_UNCACHED) && operation->source != SOURCE_IO;
}

static uint64_t level_bits(const struct operation *operation)
{
    if (is_uncached_memory(operation))
        return HIT(UNCACHED, UNCACHED);
    if (!field(operation, HL_IBS_L1_MISS))
        return HIT(L1, L1);
    if (!went_past_l2(operation))
        return HIT(L2, L2);

    const struct source *source = &(operation->zen4 ? zen4_sources : sources)[operation->source];
    if (operation->is_load && source->on_other_node && field(operation, HL_IBS_OTHER_NODE))
        return source->on_other_node;
    if (operation->is_load && source->level)
        return source->level;
    if (field(operation, HL_IBS_JOINED_MISS))
        return HIT(FILL_BUFFER, FILL_BUFFER);
    return FLAG(NOT_AVAILABLE) | NUMBER(NOT_AVAILABLE);
}

static unsigned snoop(const struct operation *operation)
{
    /* Zen 3 does not report the state of the line. */
    bool modified = operation->is_load && !hl_ibs_is_zen3(operation->cpu) &&
                    (went_past_l2(operation) || is_uncached_memory(operation)) &&
                    hl_ibs_source_is_cache(operation->source, operation->zen4) &&
                    !field(operation, HL_IBS_LINE_OWNED);
    return modified ? HL_SNOOP_HIT_MODIFIED : HL_SNOOP_NOT_AVAILABLE;
}

static unsigned tlb(const struct operation *operation)
{
    bool needs_physical = operation->sample->capability_word & WORD_PAGE_SIZE ||
                          operation->cpu->capabilities & HL_IBS_PAGE_SIZE;
    if (!field(operation, HL_IBS_ADDRESS_VALID) ||
        (needs_physical && !field(operation, HL_IBS_PHYSICAL_VALID)))
        return HL_TLB_NOT_AVAILABLE;
    if (!field(operation, HL_IBS_L1_TLB_MISS))
        return HL_TLB_L1 | HL_TLB_HIT;
    return HL_TLB_L2 | (field(operation, HL_IBS_L2_TLB_MISS) ? HL_TLB_MISS : HL_TLB_HIT);
}

static uint64_t data_source(const struct operation *operation)
{
    unsigned lock = field(operation, HL_IBS_LOCKED) ? HL_LOCK_LOCKED : HL_LOCK_NOT_AVAILABLE;
    return HL_SOURCE(HL_SOURCE_OP, operation->is_load ? HL_OP_LOAD : HL_OP_STORE) |
           level_bits(operation) | HL_SOURCE(HL_SOURCE_SNOOP, snoop(operation)) |
           HL_SOURCE(HL_SOURCE_TLB, tlb(operation)) | HL_SOURCE(HL_SOURCE_LOCK, lock);
}

static enum hl_locality locality(const struct operation *operation, uint64_t word)
{
    enum hl_locality by_word = hl_source_locality(word, true);

    /* OP_DATA2 describes only loads that went past L2. For the rest it holds stale bits. */
    if (!operation->is_load || !went_past_l2(operation) || operation->source == 0)
        return by_word;

    bool knows_socket = operation->cpu->capabilities & HL_IBS_REMOTE_SOCKET;
    if (knows_socket && field(operation, HL_IBS_OTHER_SOCKET))
        return HL_LOCALITY_OTHER_SOCKET;

    /* For devices and accelerators the word leaves RmtNode out too. */
    bool remote = by_word == HL_LOCALITY_UNKNOWN ? field(operation, HL_IBS_OTHER_NODE)
                                                 : by_word == HL_LOCALITY_REMOTE;
    if (!remote)
        return by_word;
    return knows_socket ? HL_LOCALITY_OTHER_NODE : HL_LOCALITY_REMOTE;
}

static void describe_memory(const struct operation *operation, struct hl_ibs_access *access)
{
    const uint64_t *registers = operation->sample->registers;
    access->data_source = data_source(operation);
    access->locality = locality(operation, access->data_source);

    access->has_address = field(operation, HL_IBS_ADDRESS_VALID);
    access->address = access->has_address ? registers[HL_IBS_OP_ADDRESS] : 0;
    /* The kernel zeroes it, and leaves it marked valid, for those who may not see it. */
    if (field(operation, HL_IBS_PHYSICAL_VALID))
        access->physical_address = registers[HL_IBS_OP_PHYSICAL_ADDRESS];
    access->has_physical_address = access->physical_address != 0;

    if (operation->is_load && field(operation, HL_IBS_L1_MISS)) {
        access->latency = field(operation, HL_IBS_MISS_LATENCY);
        access->tag_to_retire = (uint16_t)field(operation, HL_IBS_TAG_TO_RETIRE);
    }
    unsigned width = field(operation, HL_IBS_WIDTH);
    if (width > 0 && width <= LARGEST_WIDTH_CODE)
        access->size = (uint8_t)(1U << (width - 1));
}

struct hl_ibs_access hl_ibs_access(const struct hl_ibs_cpu *cpu, const struct hl_ibs_sample *sample)
{
    struct hl_ibs_access access = {
        .data_source = HL_SOURCE_NOT_AVAILABLE,
        .locality = HL_LOCALITY_UNKNOWN,
    };
    if (sample->unit == HL_IBS_FETCH) {
        access.has_ip = true;
        access.ip = sample->registers[HL_IBS_FETCH_ADDRESS];
        return access;
    }
    access.has_ip = !hl_ibs_get(sample, HL_IBS_IP_INVALID);
    access.ip = access.has_ip ? sample->registers[HL_IBS_OP_IP] : 0;

    struct operation operation = {
        .cpu = cpu,
        .sample = sample,
        .zen4 = sample->capability_word & WORD_ZEN4_EXTENSIONS ||
                cpu->capabilities & HL_IBS_ZEN4_EXTENSIONS,
        .is_load = hl_ibs_get(sample, HL_IBS_IS_LOAD),
        .details_are_wrong = hl_ibs_miss_details_are_wrong(cpu, sample),
    };
    if (!operation.details_are_wrong)
        operation.source = hl_ibs_source(sample, operation.zen4);
    if (operation.is_load || hl_ibs_get(sample, HL_IBS_IS_STORE))
        describe_memory(&operation, &access);
    return access;
}
