/* Expected words follow the rules of Linux's IBS driver, row by row. */
#include "sample/data_source.h"
#include "sample/ibs_access.h"
#include "support/test.h"

enum {
    LOAD = 1 << 0,
    STORE = 1 << 1,
    L1_TLB_MISS = 1 << 2,
    L2_TLB_MISS = 1 << 3,
    L1_MISS = 1 << 7,
    UNCACHED = 1 << 14,
    LOCKED = 1 << 15,
    JOINED = 1 << 16,
    ADDRESS = 1 << 17,
    PHYSICAL = 1 << 18,
    L2_MISS = 1 << 20,
    PREFETCH = 1 << 21,
    FAR_LOAD = LOAD | L1_MISS | L2_MISS,
};

enum { OTHER_NODE = 1 << 4, OWNED = 1 << 5, EXTENSION_MEMORY = 1 << 6, OTHER_SOCKET = 1 << 9 };

static const struct hl_ibs_cpu zen2 = {0x17, 0x31, 0};
static const struct hl_ibs_cpu zen3 = {0x19, 0x01, 0};
static const struct hl_ibs_cpu zen4 = {0x19, 0x11, HL_IBS_ZEN4_EXTENSIONS};
static const struct hl_ibs_cpu zen6 = {
    0x1a, 0x50, HL_IBS_ZEN4_EXTENSIONS | HL_IBS_PAGE_SIZE | HL_IBS_REMOTE_SOCKET};

static struct hl_ibs_access access_of(const struct hl_ibs_cpu *cpu, uint64_t data2, uint64_t data3)
{
    struct hl_ibs_sample sample = {.unit = HL_IBS_OP};
    sample.registers[HL_IBS_OP_DATA2] = data2;
    sample.registers[HL_IBS_OP_DATA3] = data3;
    sample.registers[HL_IBS_OP_ADDRESS] = 0x1000;
    return hl_ibs_access(cpu, &sample);
}

static void assert_words(uint64_t word, enum hl_source_key key, const char *expected)
{
    struct hl_buffer text = {0};
    hl_source_add_words(&text, word, key);
    assert_string_equal(hl_buffer_string(&text), expected);
    hl_buffer_free(&text);
}

TEST(levels_and_snoops)
{
    static const struct {
        const struct hl_ibs_cpu *cpu;
        uint64_t data2, data3;
        const char *level, *snoop;
    } cases[] = {
        {&zen4, 3, FAR_LOAD | UNCACHED, "Uncached hit", "N/A"},
        {&zen4, 7, FAR_LOAD | UNCACHED, "I/O hit", "N/A"},
        {&zen4, 1, LOAD, "L1 hit", "N/A"},
        {&zen4, 1, LOAD | L1_MISS, "L2 hit", "N/A"},
        {&zen4, 1, FAR_LOAD, "L3 hit", "HitM"},
        {&zen4, 2 | OWNED, FAR_LOAD, "Remote core, same node Any cache hit", "N/A"},
        {&zen4, 5, FAR_LOAD, "Remote node, same socket Any cache hit", "HitM"},
        {&zen4, 6, FAR_LOAD, "PMEM", "N/A"},
        {&zen4, EXTENSION_MEMORY, FAR_LOAD, "CXL", "N/A"},
        {&zen4, EXTENSION_MEMORY | OTHER_NODE, FAR_LOAD, "Remote node, same socket CXL", "N/A"},
        {&zen4, 3 | OTHER_NODE, FAR_LOAD, "Remote node, same socket RAM hit", "N/A"},
        {&zen4, 0, FAR_LOAD | JOINED, "LFB/MAB hit", "N/A"},
        {&zen4, 3, STORE | L1_MISS | L2_MISS, "N/A", "N/A"},
        {&zen2, 2, FAR_LOAD, "core, same node Any cache hit", "HitM"},
        {&zen2, 4, FAR_LOAD, "Remote node, same socket Any cache hit", "N/A"},
        {&zen2, EXTENSION_MEMORY, FAR_LOAD, "N/A", "N/A"},
        {&zen3, 2, FAR_LOAD, "core, same node Any cache hit", "N/A"},
        {&zen3, 3, LOAD | L1_MISS | PREFETCH, "N/A", "N/A"},
        {&zen3, 3, FAR_LOAD | JOINED, "LFB/MAB hit", "N/A"},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        uint64_t word = access_of(cases[i].cpu, cases[i].data2, cases[i].data3).data_source;
        assert_words(word, HL_SOURCE_KEY_MEM, cases[i].level);
        assert_words(word, HL_SOURCE_KEY_SNOOP, cases[i].snoop);
    }
}

TEST(whole_words_equal_published_ones)
{
    assert_int_equal(access_of(&zen4, 1 | OWNED, FAR_LOAD | ADDRESS).data_source, 0x629080842);
    assert_int_equal(access_of(&zen4, 3, FAR_LOAD | ADDRESS).data_source, 0x1a29081042);
    assert_int_equal(access_of(&zen4, 3, L1_MISS | ADDRESS).data_source, 0x1e05080021);
}

TEST(tlb_and_lock)
{
    uint64_t missed = LOAD | ADDRESS | L1_TLB_MISS;
    assert_words(access_of(&zen4, 0, missed).data_source, HL_SOURCE_KEY_TLB, "L2 hit");
    assert_words(access_of(&zen4, 0, missed | L2_TLB_MISS).data_source, HL_SOURCE_KEY_TLB,
                 "L2 miss");
    assert_words(access_of(&zen6, 0, missed).data_source, HL_SOURCE_KEY_TLB, "N/A");
    assert_words(access_of(&zen4, 0, STORE | LOCKED).data_source, HL_SOURCE_KEY_LOCKED, "Yes");
}

TEST(locality_uses_the_socket_bit_only_where_it_exists)
{
    static const struct {
        const struct hl_ibs_cpu *cpu;
        uint64_t data2, data3;
        enum hl_locality locality;
    } cases[] = {
        {&zen6, 3, FAR_LOAD, HL_LOCALITY_LOCAL},
        {&zen6, 2, FAR_LOAD, HL_LOCALITY_LOCAL},
        {&zen6, 3 | OTHER_NODE, FAR_LOAD, HL_LOCALITY_OTHER_NODE},
        {&zen6, 5, FAR_LOAD, HL_LOCALITY_OTHER_NODE},
        {&zen6, 7 | OTHER_NODE, FAR_LOAD, HL_LOCALITY_OTHER_NODE},
        {&zen6, 3 | OTHER_NODE | OTHER_SOCKET, FAR_LOAD, HL_LOCALITY_OTHER_SOCKET},
        {&zen4, 3 | OTHER_NODE | OTHER_SOCKET, FAR_LOAD, HL_LOCALITY_REMOTE},
        {&zen6, 3 | OTHER_NODE | OTHER_SOCKET, LOAD, HL_LOCALITY_LOCAL},
        {&zen6, 3 | OTHER_NODE | OTHER_SOCKET, STORE | L1_MISS | L2_MISS, HL_LOCALITY_UNKNOWN},
        {&zen6, 3, 0, HL_LOCALITY_UNKNOWN},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++)
        assert_int_equal(access_of(cases[i].cpu, cases[i].data2, cases[i].data3).locality,
                         cases[i].locality);
}

/* Registers of a load on Genoa, as published. The capability word alone tells of Zen 4. */
TEST(a_real_load)
{
    struct hl_ibs_sample sample = {
        .unit = HL_IBS_OP,
        .capability_word = 0xbff,
        .registers = {0x000005410007f424, 0xffffffff81143526, 0x04f70200, 0x23, 0x000001dc14d700a1,
                      0xffff899f7c3b5784, 0x0000011f7c3b5784},
    };
    struct hl_ibs_access access = hl_ibs_access(&(struct hl_ibs_cpu){0}, &sample);
    assert_int_equal(access.ip, 0xffffffff81143526);
    assert_int_equal(access.address, 0xffff899f7c3b5784);
    assert_int_equal(access.physical_address, 0x0000011f7c3b5784);
    assert_int_equal(access.latency, 476);
    assert_int_equal(access.tag_to_retire, 1271);
    assert_int_equal(access.size, 4);

    sample.registers[HL_IBS_OP_DATA2] = EXTENSION_MEMORY;
    sample.registers[HL_IBS_OP_DATA] |= UINT64_C(1) << 38;
    access = hl_ibs_access(&(struct hl_ibs_cpu){0}, &sample);
    assert_words(access.data_source, HL_SOURCE_KEY_MEM, "CXL");
    assert_false(access.has_ip);
}

TEST(fields_that_are_not_valid_are_not_used)
{
    uint64_t latency = UINT64_C(300) << 32;
    assert_false(access_of(&zen4, 0, LOAD).has_address);
    assert_false(access_of(&zen4, 0, ADDRESS).has_address);
    assert_false(access_of(&zen4, 0, LOAD | ADDRESS | PHYSICAL).has_physical_address);
    assert_int_equal(access_of(&zen4, 0, LOAD | latency).latency, 0);
    assert_int_equal(access_of(&zen4, 0, STORE | L1_MISS | latency).latency, 0);
}

RUN_TESTS(cmocka_unit_test(levels_and_snoops), cmocka_unit_test(whole_words_equal_published_ones),
          cmocka_unit_test(tlb_and_lock),
          cmocka_unit_test(locality_uses_the_socket_bit_only_where_it_exists),
          cmocka_unit_test(a_real_load), cmocka_unit_test(fields_that_are_not_valid_are_not_used))
