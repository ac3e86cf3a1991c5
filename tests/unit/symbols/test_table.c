#include "support/test.h"

#include "symbols/symbol_table.h"

enum { SYMBOLS = 200, PROBES = 2000 };

/* The plain rule: of those that cover the address, the one that starts last. */
static const struct hl_symbol *search_all(const struct hl_symbol *symbols, uint64_t address)
{
    const struct hl_symbol *best = NULL;
    for (const struct hl_symbol *symbol = symbols; symbol < symbols + SYMBOLS; symbol++) {
        if (address >= symbol->address && address - symbol->address < symbol->size &&
            (!best || symbol->address > best->address))
            best = symbol;
    }
    return best;
}

TEST(lookups_agree_with_a_search_of_every_symbol)
{
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        uint64_t base = test_random(&seed) >> 1;
        uint64_t step = UINT64_C(1) << round;
        struct hl_symbol symbols[SYMBOLS];
        struct hl_symbol_table table = {0};
        for (uint64_t i = 0; i < SYMBOLS; i++) {
            /* 77 and SYMBOLS have no common factor, so no address repeats. */
            symbols[i] = (struct hl_symbol){
                .address = base + i * 77 % SYMBOLS * 10 * step,
                .size = (1 + test_random(&seed) % (i % 9 == 0 ? 90 : 9)) * step,
                .name = "name",
            };
            assert_true(hl_array_push(&table, symbols[i]));
        }
        assert_true(hl_symbol_table_finish(&table, HL_ALIAS_BEST));

        for (uint64_t i = 0; i < PROBES; i++) {
            uint64_t address = base + (i - 5) * step;
            const struct hl_symbol *expected = search_all(symbols, address);
            const struct hl_symbol *found = hl_symbol_table_find(&table, address);
            assert_int_equal(found ? found->address : 0, expected ? expected->address : 0);
        }
        hl_array_free(&table);
    }
}

RUN_TESTS(cmocka_unit_test(lookups_agree_with_a_search_of_every_symbol))
