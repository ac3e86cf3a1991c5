#include "import/vendor/entries.h"
#include "import/vendor/terms.h"
#include "support/test.h"

static struct hl_catalog_event read_terms(const char *text, struct hl_arena *arena)
{
    json_t *entry = json_loads(text, 0, NULL);
    struct hl_catalog_event event = {.name = "DEMO", .pmu = ""};
    struct hl_error error;
    assert_succeeds(hl_vendor_read_terms(entry, arena, &event, &error), error);
    json_decref(entry);
    return event;
}

static void check_term(struct hl_catalog_term term, const char *name, uint64_t value)
{
    assert_string_equal(term.name, name);
    assert_int_equal(term.value, value);
}

/* MSR 0x3f6 is Intel's load latency threshold. */
TEST(keys_become_the_kernels_terms)
{
    struct hl_arena arena = {0};
    struct hl_catalog_event event = read_terms("{\"EventCode\": \"0x12,0x13\", \"UMask\": "
                                               "\"0x34\", \"Invert\": \"0\", \"Counter\": \"1,3\", "
                                               "\"MSRIndex\": \"0x3F6\", \"MSRValue\": \"0x20\"}",
                                               &arena);
    assert_int_equal(event.term_count, 3);
    check_term(event.terms[0], "event", 0x12);
    check_term(event.terms[1], "umask", 0x34);
    check_term(event.terms[2], "ldlat", 0x20);
    assert_int_equal(event.counters, 1 << 1 | 1 << 3);

    event = read_terms("{\"EventCode\": 5, \"ExtSel\": \"1\", \"Filter\": \"opc=0x187\"}", &arena);
    check_term(event.terms[0], "event", 0x105);
    check_term(event.terms[1], "opc", 0x187);
    hl_arena_free(&arena);
}

TEST(a_broken_entry_costs_only_itself)
{
    const char *text = "[{\"n\": 1}, {\"n\": ?}, {\"n\": 3}]";
    struct hl_json_entries entries;
    struct hl_error error;
    assert_succeeds(hl_json_entries_open(&entries, hl_span_of(text), &error), error);
    json_t *entry;
    size_t position;
    for (int number = 1; number <= 3; number++) {
        assert_true(hl_json_entries_next(&entries, &entry, &position, &error));
        assert_int_equal(json_integer_value(json_object_get(entry, "n")), number == 2 ? 0 : number);
        assert_int_equal(text[position], number == 2 ? '?' : '{');
        json_decref(entry);
    }
    assert_false(hl_json_entries_next(&entries, &entry, &position, &error));
}

RUN_TESTS(cmocka_unit_test(keys_become_the_kernels_terms),
          cmocka_unit_test(a_broken_entry_costs_only_itself))
