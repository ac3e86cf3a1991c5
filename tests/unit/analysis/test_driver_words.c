/*
 * Every level and snoop that the Intel, AMD and POWER drivers of Linux 7.3 write, and AMD's of 6.1.
 * What is expected follows from what the hardware's code means, not from how the driver spells it.
 */
#include "analysis/sharing/classes.h"
#include "sample/data_source.h"
#include "sample/data_source_level.h"
#include "support/test.h"

#define FLAG(name) HL_SOURCE(HL_SOURCE_LEVEL_FLAGS, HL_LEVEL_FLAG_##name)
#define NUMBER(name) HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, HL_LEVEL_NUMBER_##name)
#define SNOOP(name) HL_SOURCE(HL_SOURCE_SNOOP, HL_SNOOP_##name)
#define HOPS(name) HL_SOURCE(HL_SOURCE_HOPS, HL_HOPS_##name)
#define REGION(number) HL_SOURCE(HL_SOURCE_REGION, number)
#define REMOTE HL_SOURCE(HL_SOURCE_REMOTE, 1)
#define FORWARD HL_SOURCE(HL_SOURCE_SNOOP_MORE, HL_SNOOP_FORWARD)
#define HITM SNOOP(HIT_MODIFIED)
#define HIT FLAG(HIT)
#define IN(name) (HIT | FLAG(name) | NUMBER(name))
#define IN_RAM (HIT | FLAG(LOCAL_RAM) | NUMBER(RAM))
#define NO_NUMBER NUMBER(NOT_AVAILABLE)

/* The level of `report`, the count of `sharing`, and whether the data was on this node. */
#define NEAR(level, class) HL_LEVEL_##level, HL_CLASS_BIT(class), HERE
#define FAR(level, class) HL_LEVEL_##level, HL_CLASS_BIT(class), AWAY
#define ANYWHERE(level, class) HL_LEVEL_##level, HL_CLASS_BIT(class), NOT_SAID
#define NOTHING_KNOWN HL_LEVEL_UNKNOWN, 0, NOT_SAID

struct driver_word {
    const char *meaning;
    uint64_t word;
    enum hl_level level;
    uint32_t classes;
    enum { HERE, AWAY, NOT_SAID } node;
};

// clang-format off
static const struct driver_word intel[] = {
    {"an L3 miss of unknown source", FLAG(MISS) | NUMBER(L3) | SNOOP(NOT_AVAILABLE), ANYWHERE(BEYOND_L3, LOAD_MISS)},
    {"L1", IN(L1) | SNOOP(NONE), NEAR(L1, L1)},
    {"fill buffer", IN(FILL_BUFFER) | SNOOP(NONE), NEAR(FILL_BUFFER, FILL_BUFFER)},
    {"L2", IN(L2) | SNOOP(NONE), NEAR(L2, L2)},
    {"L3", IN(L3) | SNOOP(NONE), NEAR(L3, LLC)},
    {"L3, and the snoop missed", IN(L3) | SNOOP(MISS), NEAR(L3, LLC)},
    {"L3, and the snoop hit", IN(L3) | SNOOP(HIT), NEAR(L3, LLC)},
    {"modified in another core", IN(L3) | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},
    {"clean in another socket", HIT | FLAG(REMOTE_CACHE_1) | REMOTE | NUMBER(L3) | SNOOP(HIT), FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"modified in another socket", HIT | FLAG(REMOTE_CACHE_1) | REMOTE | NUMBER(L3) | HITM, FAR(REMOTE_CACHE, REMOTE_HITM)},
    {"local RAM, shared", IN_RAM | SNOOP(HIT), NEAR(LOCAL_RAM, LOCAL_DRAM)},
    {"remote RAM, shared", HIT | FLAG(REMOTE_RAM_1) | REMOTE | NUMBER(L3) | SNOOP(HIT), FAR(REMOTE_RAM, REMOTE_DRAM)},
    {"local RAM, exclusive", IN_RAM | SNOOP(NONE) | SNOOP(MISS), NEAR(LOCAL_RAM, LOCAL_DRAM)},
    {"remote RAM, exclusive", HIT | FLAG(REMOTE_RAM_1) | REMOTE | NUMBER(RAM) | SNOOP(NONE) | SNOOP(MISS), FAR(REMOTE_RAM, REMOTE_DRAM)},
    {"I/O", HIT | FLAG(IO) | NO_NUMBER | SNOOP(NONE), ANYWHERE(IO, IO)},
    {"uncached", HIT | FLAG(UNCACHED) | NO_NUMBER | SNOOP(NONE), ANYWHERE(UNCACHED, UNCACHED)},
    {"an event without a source", HL_SOURCE_NOT_AVAILABLE, NOTHING_KNOWN},

    {"Skylake: L4", HIT | NUMBER(L4) | SNOOP(HIT), NEAR(L4, L4)},
    {"Skylake: remote L4", HIT | NUMBER(L4) | REMOTE | SNOOP(HIT), FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"Skylake-SP: PMEM", HIT | NUMBER(PMEM) | SNOOP(HIT), NEAR(PMEM, PMEM)},
    {"Skylake-SP: remote PMEM", HIT | NUMBER(PMEM) | REMOTE | SNOOP(HIT), FAR(PMEM, PMEM)},
    {"Skylake-SP: remote RAM", HIT | NUMBER(RAM) | REMOTE | SNOOP(NONE), FAR(REMOTE_RAM, REMOTE_DRAM)},
    {"Skylake-SP: remote forward", HIT | NUMBER(ANY_CACHE) | REMOTE | FORWARD, FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"Skylake-SP: remote HITM", HIT | NUMBER(ANY_CACHE) | REMOTE | HITM, FAR(REMOTE_CACHE, REMOTE_HITM)},

    {"Gracemont: forward", IN(L3) | FORWARD, NEAR(PEER_CACHE, LLC)},
    {"Crestmont: local RAM", IN_RAM | SNOOP(NONE), NEAR(LOCAL_RAM, LOCAL_DRAM)},
    {"Sierra Forest: remote forward", HIT | NUMBER(RAM) | REMOTE | FORWARD, FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"Sierra Forest: remote HITM", HIT | NUMBER(RAM) | REMOTE | HITM, FAR(REMOTE_CACHE, REMOTE_HITM)},

    {"Lion Cove: L2's miss buffer", HIT | NUMBER(L2_MISS_BUFFER) | SNOOP(NONE), NEAR(FILL_BUFFER, FILL_BUFFER)},
    {"Lion Cove: HITM past L3", FLAG(MISS) | FLAG(L3) | NUMBER(L3) | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},
    {"Lion Cove: memory-side cache", HIT | NUMBER(MEMORY_SIDE_CACHE) | SNOOP(NONE), NEAR(L4, L4)},
    {"Lion Cove: reserved", NO_NUMBER | SNOOP(NOT_AVAILABLE), NOTHING_KNOWN},

    {"Panther Cove: no cache access", FLAG(NOT_AVAILABLE) | NO_NUMBER | SNOOP(NOT_AVAILABLE), NOTHING_KNOWN},
    {"Panther Cove: an invalid reply", FLAG(NOT_AVAILABLE) | NO_NUMBER | SNOOP(NOT_AVAILABLE) | SNOOP(NONE), NOTHING_KNOWN},
    {"Panther Cove: an invalid remote reply", FLAG(NOT_AVAILABLE) | NO_NUMBER | SNOOP(NOT_AVAILABLE) | SNOOP(NONE) | REMOTE, HL_LEVEL_UNKNOWN, 0, AWAY},
    {"Panther Cove: L0", HIT | NUMBER(L0) | SNOOP(NONE), NEAR(L0, L1)},
    {"Panther Cove: the shared L2", IN(L2) | SNOOP(HIT), NEAR(L2, L2)},
    {"Panther Cove: modified in the L2's other core", IN(L2) | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},
};

static const struct driver_word amd[] = {
    {"uncached", IN(UNCACHED), ANYWHERE(UNCACHED, UNCACHED)},
    {"L1", IN(L1), NEAR(L1, L1)},
    {"L2", IN(L2), NEAR(L2, L2)},
    {"miss buffer", IN(FILL_BUFFER), NEAR(FILL_BUFFER, FILL_BUFFER)},
    {"local RAM", IN_RAM, NEAR(LOCAL_RAM, LOCAL_DRAM)},
    {"remote RAM", HIT | FLAG(REMOTE_RAM_1) | NUMBER(RAM) | REMOTE | HOPS(OTHER_NODE), FAR(REMOTE_RAM, REMOTE_DRAM)},
    {"I/O", IN(IO), ANYWHERE(IO, IO)},
    {"remote I/O", IN(IO) | REMOTE | HOPS(OTHER_NODE), FAR(IO, IO)},
    {"no source", FLAG(NOT_AVAILABLE) | NO_NUMBER, NOTHING_KNOWN},
    {"another node's cache", HIT | FLAG(REMOTE_CACHE_2) | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_NODE), FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"modified on another node", HIT | FLAG(REMOTE_CACHE_2) | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_NODE) | HITM, FAR(REMOTE_CACHE, REMOTE_HITM)},

    {"Zen 2: a cache of this node", HIT | FLAG(L3) | FLAG(REMOTE_CACHE_1) | NUMBER(ANY_CACHE) | HOPS(OTHER_CORE), NEAR(NODE_CACHE, LLC)},
    {"Zen 2: modified on this node", HIT | FLAG(L3) | FLAG(REMOTE_CACHE_1) | NUMBER(ANY_CACHE) | HOPS(OTHER_CORE) | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},

    {"Zen 4: this CCX", IN(L3), NEAR(L3, LLC)},
    {"Zen 4: modified in this CCX", IN(L3) | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},
    {"Zen 4: a near CCX", HIT | FLAG(REMOTE_CACHE_1) | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_CORE), NEAR(PEER_CACHE, LLC)},
    {"Zen 4: modified in a near CCX", HIT | FLAG(REMOTE_CACHE_1) | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_CORE) | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},
    {"Zen 4: PMEM", NUMBER(PMEM), NEAR(PMEM, PMEM)},
    {"Zen 4: remote PMEM", NUMBER(PMEM) | REMOTE | HOPS(OTHER_NODE), FAR(PMEM, PMEM)},
    {"Zen 4: CXL", NUMBER(CXL), NEAR(CXL, CXL)},
    {"Zen 4: remote CXL", NUMBER(CXL) | REMOTE | HOPS(OTHER_NODE), FAR(CXL, CXL)},

    /* A near CCX on 6.1 has the word of Intel's remote cache; see tests/cli/test_errata.py. */
    {"6.1: uncached", HIT | FLAG(UNCACHED) | NO_NUMBER, ANYWHERE(UNCACHED, UNCACHED)},
    {"6.1: L1", HIT | FLAG(L1) | NO_NUMBER, NEAR(L1, L1)},
    {"6.1: L2", HIT | FLAG(L2) | NO_NUMBER, NEAR(L2, L2)},
    {"6.1: miss buffer", HIT | FLAG(FILL_BUFFER) | NO_NUMBER, NEAR(FILL_BUFFER, FILL_BUFFER)},
    {"6.1: this CCX", HIT | FLAG(L3) | NO_NUMBER, NEAR(L3, LLC)},
    {"6.1: modified in this CCX", HIT | FLAG(L3) | NO_NUMBER | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},
    {"6.1: a cache of this node", HIT | FLAG(L3) | FLAG(REMOTE_CACHE_1) | NO_NUMBER, NEAR(NODE_CACHE, LLC)},
    {"6.1: modified on this node", HIT | FLAG(L3) | FLAG(REMOTE_CACHE_1) | NO_NUMBER | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},
    {"6.1: another node's cache", HIT | FLAG(REMOTE_CACHE_2) | NO_NUMBER, FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"6.1: modified on another node", HIT | FLAG(REMOTE_CACHE_2) | NO_NUMBER | HITM, FAR(REMOTE_CACHE, REMOTE_HITM)},
    {"6.1: local RAM", HIT | FLAG(LOCAL_RAM) | NO_NUMBER, NEAR(LOCAL_RAM, LOCAL_DRAM)},
    {"6.1: remote RAM", HIT | FLAG(REMOTE_RAM_1) | NO_NUMBER, FAR(REMOTE_RAM, REMOTE_DRAM)},
    {"6.1: I/O", FLAG(IO) | NUMBER(IO), ANYWHERE(IO, IO)},
    {"6.1: remote I/O", FLAG(IO) | NUMBER(IO) | REMOTE | HOPS(OTHER_NODE), FAR(IO, IO)},
};

static const struct driver_word power[] = {
    {"no source", HL_SOURCE_NOT_AVAILABLE, NOTHING_KNOWN},
    {"neither a load nor a store", 0, NOTHING_KNOWN},
    {"L1", IN(L1) | SNOOP(HIT), NEAR(L1, L1)},
    {"L2", IN(L2) | SNOOP(HIT), NEAR(L2, L2)},
    {"L3", IN(L3) | SNOOP(HIT), NEAR(L3, LLC)},
    {"an L1 miss", FLAG(MISS) | FLAG(L1), ANYWHERE(BEYOND_L1, LOAD_MISS)},
    {"another core's L2", IN(L2) | REMOTE | HOPS(OTHER_CORE) | SNOOP(HIT), NEAR(PEER_CACHE, L2)},
    {"modified in another core's L2", IN(L2) | REMOTE | HOPS(OTHER_CORE) | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},
    {"another core's L3", IN(L3) | REMOTE | HOPS(OTHER_CORE) | SNOOP(HIT), NEAR(PEER_CACHE, LLC)},
    {"modified in another core's L3", IN(L3) | REMOTE | HOPS(OTHER_CORE) | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},

    {"POWER9: local RAM", HIT | FLAG(LOCAL_RAM) | SNOOP(HIT), NEAR(LOCAL_RAM, LOCAL_DRAM)},
    {"POWER9: remote RAM", HIT | FLAG(REMOTE_RAM_1) | SNOOP(HIT), FAR(REMOTE_RAM, REMOTE_DRAM)},
    {"POWER9: distant RAM", HIT | FLAG(REMOTE_RAM_2) | SNOOP(HIT), FAR(REMOTE_RAM, REMOTE_DRAM)},
    {"POWER9: another chip", HIT | FLAG(REMOTE_CACHE_2), FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"POWER9: clean on another chip", HIT | FLAG(REMOTE_CACHE_2) | SNOOP(HIT), FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"POWER9: modified on another chip", HIT | FLAG(REMOTE_CACHE_2) | HITM, FAR(REMOTE_CACHE, REMOTE_HITM)},

    {"POWER10: memory of no known kind", SNOOP(HIT), NOTHING_KNOWN},
    {"POWER10: local RAM", IN_RAM | SNOOP(HIT), NEAR(LOCAL_RAM, LOCAL_DRAM)},
    {"POWER10: PMEM", HIT | NUMBER(PMEM) | SNOOP(HIT), NEAR(PMEM, PMEM)},
    {"POWER10: remote PMEM", HIT | NUMBER(PMEM) | REMOTE | SNOOP(HIT), FAR(PMEM, PMEM)},
    {"POWER10: remote RAM", HIT | FLAG(REMOTE_RAM_1) | NUMBER(RAM) | REMOTE | HOPS(OTHER_SOCKET) | SNOOP(HIT), FAR(REMOTE_RAM, REMOTE_DRAM)},
    {"POWER10: distant RAM", HIT | FLAG(REMOTE_RAM_2) | NUMBER(RAM) | REMOTE | HOPS(OTHER_BOARD) | SNOOP(HIT), FAR(REMOTE_RAM, REMOTE_DRAM)},
    {"POWER10: a remote cache", HIT | FLAG(REMOTE_CACHE_1) | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_SOCKET) | SNOOP(HIT), FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"POWER10: modified in a remote cache", HIT | FLAG(REMOTE_CACHE_1) | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_SOCKET) | HITM, FAR(REMOTE_CACHE, REMOTE_HITM)},
    {"POWER10: a distant cache", HIT | FLAG(REMOTE_CACHE_2) | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_BOARD) | SNOOP(HIT), FAR(REMOTE_CACHE, REMOTE_HIT)},
    {"POWER10: modified in a distant cache", HIT | FLAG(REMOTE_CACHE_2) | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_BOARD) | HITM, FAR(REMOTE_CACHE, REMOTE_HITM)},
};
// clang-format on

static void check(struct driver_word expected)
{
    /* The drivers add these to any source. */
    const uint64_t others = HL_SOURCE_MASK(HL_SOURCE_TLB) | HL_SOURCE_MASK(HL_SOURCE_BLOCKED);
    for (int with_others = 0; with_others < 2; with_others++) {
        uint64_t word = expected.word | HL_OP_LOAD | (with_others ? others : 0);
        enum hl_locality locality = hl_source_locality(word, false);
        unsigned node = locality == HL_LOCALITY_LOCAL     ? HERE
                        : locality == HL_LOCALITY_UNKNOWN ? NOT_SAID
                                                          : AWAY;
        uint32_t classes = hl_classes_of(word, true) & ~HL_CLASS_BIT(LOAD);
        if (hl_source_level(word) != expected.level || classes != expected.classes ||
            node != expected.node)
            fail_msg("%s (%#llx) is %s, %s, with classes %#x", expected.meaning,
                     (unsigned long long)word, hl_level_name(hl_source_level(word)),
                     hl_locality_name(locality), classes);
    }
}

TEST(each_drivers_words_have_one_level_and_one_class)
{
    for (size_t at = 0; at < HL_COUNT(intel); at++)
        check(intel[at]);
    for (size_t at = 0; at < HL_COUNT(amd); at++)
        check(amd[at]);
    for (size_t at = 0; at < HL_COUNT(power); at++)
        check(power[at]);
}

/* Diamond Rapids and Nova Lake put a word together from a region, a distance and a snoop. */
TEST(caches_beyond_the_module)
{
    static const uint64_t clean[] = {SNOOP(NOT_AVAILABLE), SNOOP(MISS), SNOOP(HIT), SNOOP(NONE)};
    for (unsigned region = 2; region <= 6; region++) {
        bool is_private = region == 3 || region == 6;
        uint64_t near = IN(L3) | REGION(region), far = near | FLAG(REMOTE_CACHE_1) | REMOTE;
        for (size_t at = 0; at < HL_COUNT(clean); at++) {
            check(is_private
                      ? (struct driver_word){"a core's", near | clean[at], NEAR(PEER_CACHE, LLC)}
                      : (struct driver_word){"shared", near | clean[at], NEAR(L3, LLC)});
            check((struct driver_word){"remote", far | clean[at], FAR(REMOTE_CACHE, REMOTE_HIT)});
        }
        const struct driver_word snooped[] = {
            {"forward", near | SNOOP(HIT) | FORWARD, NEAR(PEER_CACHE, LLC)},
            {"remote forward", far | SNOOP(HIT) | FORWARD, FAR(REMOTE_CACHE, REMOTE_HIT)},
            {"HITM", near | HITM, NEAR(PEER_CACHE, LOCAL_HITM)},
            {"forwarded HITM", near | HITM | FORWARD, NEAR(PEER_CACHE, LOCAL_HITM)},
            {"remote HITM", far | HITM, FAR(REMOTE_CACHE, REMOTE_HITM)},
            {"forwarded remote HITM", far | HITM | FORWARD, FAR(REMOTE_CACHE, REMOTE_HITM)},
        };
        for (size_t at = 0; at < HL_COUNT(snooped); at++)
            check(snooped[at]);
    }
}

TEST(memory_beyond_the_module)
{
    const uint64_t memory = HIT | NUMBER(RAM) | SNOOP(NONE);
    check((struct driver_word){"a device", memory | REGION(7), ANYWHERE(IO, IO)});
    check((struct driver_word){"a remote device", memory | REGION(7) | REMOTE, FAR(IO, IO)});
    check((struct driver_word){"reserved", SNOOP(NONE), NOTHING_KNOWN});
    check((struct driver_word){"reserved", SNOOP(NONE) | REMOTE, HL_LEVEL_UNKNOWN, 0, AWAY});
    for (unsigned region = 8; region <= 15; region++) {
        check((struct driver_word){"RAM", memory | REGION(region) | FLAG(LOCAL_RAM),
                                   NEAR(LOCAL_RAM, LOCAL_DRAM)});
        check((struct driver_word){"remote RAM",
                                   memory | REGION(region) | FLAG(REMOTE_RAM_1) | REMOTE,
                                   FAR(REMOTE_RAM, REMOTE_DRAM)});
    }
}

TEST(stores_hit_or_miss_l1)
{
    const uint64_t store = HL_OP_STORE | FLAG(L1);
    assert_int_equal(hl_classes_of(store | HIT, true),
                     HL_CLASS_BIT(STORE) | HL_CLASS_BIT(STORE_L1_HIT));
    assert_int_equal(hl_classes_of(store | FLAG(MISS) | NO_NUMBER, true),
                     HL_CLASS_BIT(STORE) | HL_CLASS_BIT(STORE_L1_MISS));
    assert_int_equal(hl_classes_of(HL_OP_STORE | IN(L2), true), HL_CLASS_BIT(STORE));
}

RUN_TESTS(cmocka_unit_test(each_drivers_words_have_one_level_and_one_class),
          cmocka_unit_test(caches_beyond_the_module), cmocka_unit_test(memory_beyond_the_module),
          cmocka_unit_test(stores_hit_or_miss_l1))
