/* The words are those that Linux's drivers for each vendor produce. */
#include "sample/data_source.h"
#include "sample/data_source_level.h"
#include "support/test.h"

#define FLAG(name) HL_SOURCE(HL_SOURCE_LEVEL_FLAGS, HL_LEVEL_FLAG_##name)
#define NUMBER(name) HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, HL_LEVEL_NUMBER_##name)
#define HOPS(name) HL_SOURCE(HL_SOURCE_HOPS, HL_HOPS_##name)
#define REMOTE HL_SOURCE(HL_SOURCE_REMOTE, 1)
#define MODIFIED HL_SOURCE(HL_SOURCE_SNOOP, HL_SNOOP_HIT_MODIFIED)
#define HIT FLAG(HIT)

TEST(every_vendors_spelling_has_its_level_and_locality)
{
    static const struct {
        uint64_t word;
        enum hl_level level;
        enum hl_locality locality;
    } cases[] = {
        {0, HL_LEVEL_UNKNOWN, HL_LOCALITY_UNKNOWN},
        {HL_SOURCE_NOT_AVAILABLE, HL_LEVEL_UNKNOWN, HL_LOCALITY_UNKNOWN},
        /* The old encoding alone. */
        {HIT | FLAG(FILL_BUFFER), HL_LEVEL_FILL_BUFFER, HL_LOCALITY_LOCAL},
        {HIT | FLAG(L3) | MODIFIED, HL_LEVEL_PEER_CACHE, HL_LOCALITY_LOCAL},
        {HIT | FLAG(REMOTE_CACHE_1), HL_LEVEL_REMOTE_CACHE, HL_LOCALITY_REMOTE},
        {HIT | FLAG(REMOTE_RAM_2), HL_LEVEL_REMOTE_RAM, HL_LOCALITY_REMOTE},
        {FLAG(MISS) | FLAG(L1), HL_LEVEL_BEYOND_L1, HL_LOCALITY_UNKNOWN},
        /* Intel. */
        {FLAG(MISS) | NUMBER(L3), HL_LEVEL_BEYOND_L3, HL_LOCALITY_UNKNOWN},
        {HIT | NUMBER(L0), HL_LEVEL_L0, HL_LOCALITY_LOCAL},
        {HIT | FLAG(REMOTE_RAM_1) | REMOTE | NUMBER(L3), HL_LEVEL_REMOTE_RAM, HL_LOCALITY_REMOTE},
        {HIT | REMOTE | NUMBER(ANY_CACHE) | MODIFIED, HL_LEVEL_REMOTE_CACHE, HL_LOCALITY_REMOTE},
        {HIT | REMOTE | NUMBER(PMEM), HL_LEVEL_PMEM, HL_LOCALITY_REMOTE},
        {HIT | FLAG(IO) | NUMBER(NOT_AVAILABLE), HL_LEVEL_IO, HL_LOCALITY_UNKNOWN},
        /* AMD. */
        {HIT | FLAG(L3) | FLAG(REMOTE_CACHE_1), HL_LEVEL_NODE_CACHE, HL_LOCALITY_LOCAL},
        {HIT | FLAG(L3) | FLAG(REMOTE_CACHE_1) | NUMBER(ANY_CACHE) | HOPS(OTHER_CORE),
         HL_LEVEL_NODE_CACHE, HL_LOCALITY_LOCAL},
        {HIT | FLAG(REMOTE_CACHE_1) | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_CORE),
         HL_LEVEL_PEER_CACHE, HL_LOCALITY_LOCAL},
        {NUMBER(CXL), HL_LEVEL_CXL, HL_LOCALITY_LOCAL},
        /* POWER10. */
        {HIT | FLAG(L2) | NUMBER(L2) | REMOTE | HOPS(OTHER_CORE), HL_LEVEL_PEER_CACHE,
         HL_LOCALITY_LOCAL},
        {HIT | NUMBER(RAM) | REMOTE | HOPS(OTHER_NODE), HL_LEVEL_REMOTE_RAM,
         HL_LOCALITY_OTHER_NODE},
        {HIT | NUMBER(ANY_CACHE) | REMOTE | HOPS(OTHER_BOARD), HL_LEVEL_REMOTE_CACHE,
         HL_LOCALITY_OTHER_SOCKET},
    };
    for (size_t i = 0; i < HL_COUNT(cases); i++) {
        assert_string_equal(hl_level_name(hl_source_level(cases[i].word)),
                            hl_level_name(cases[i].level));
        assert_int_equal(hl_source_locality(cases[i].word, false), cases[i].locality);
    }
}

TEST(words_depend_on_nothing_outside_the_keys_mask)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        uint64_t word = test_random(&seed);
        for (enum hl_source_key key = 0; key < HL_SOURCE_KEY_COUNT; key++) {
            struct hl_buffer whole = {0};
            struct hl_buffer masked = {0};
            hl_source_add_words(&whole, word, key);
            hl_source_add_words(&masked, word & hl_source_key_mask(key), key);
            assert_string_equal(hl_buffer_string(&whole), hl_buffer_string(&masked));
            hl_buffer_free(&whole);
            hl_buffer_free(&masked);
        }
    }
}

RUN_TESTS(cmocka_unit_test(every_vendors_spelling_has_its_level_and_locality),
          cmocka_unit_test(words_depend_on_nothing_outside_the_keys_mask))
