/* The syntax is that of perf-list(1), and the cache configs are those of perf_event_open(2). */
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "event/cache_names.h"
#include "event/syntax.h"
#include "support/test.h"

static bool scan(const char *text, struct hl_event_syntax *event, struct hl_error *error)
{
    struct hl_scanner scanner = {text, text, error};
    return hl_scan_event(&scanner, event);
}

TEST(an_event_is_a_head_terms_and_modifiers)
{
    struct hl_event_syntax event;
    struct hl_error error;
    assert_succeeds(scan(" cpu/event=0x3c, edge ,name='a,b/c'/upp,next", &event, &error), error);
    assert_true(hl_span_is(event.head, "cpu") && hl_span_is(event.modifiers, "upp"));
    assert_int_equal(event.terms.count, 3);
    const struct hl_term *terms = event.terms.items;
    assert_true(hl_span_is(terms[0].name, "event") && terms[0].number == 0x3c);
    assert_true(hl_span_is(terms[1].name, "edge") && terms[1].number == 1 && !terms[1].value.text);
    assert_true(hl_span_is(terms[2].value, "a,b/c") && !terms[2].numeric);
}

TEST(the_slash_of_a_breakpoint_brings_no_terms)
{
    struct hl_event_syntax event;
    struct hl_error error;
    assert_succeeds(scan("mem:0x1000/8:w,cycles", &event, &error), error);
    assert_true(hl_span_is(event.head, "mem:0x1000/8:w") && !event.has_terms);
}

TEST(an_error_points_at_the_fault)
{
    static const struct {
        const char *good, *rest, *message;
    } cases[] = {
        {"", ",a", "event is missing"},       {"cpu/event=", "/", "value is missing"},
        {"cpu/a,", ",b/", "term such as"},    {"cpu/event=1", "", "must end with '/'"},
        {"cpu/name=", "'a/", "never closed"},
    };
    for (size_t at = 0; at < HL_COUNT(cases); at++) {
        char text[64];
        snprintf(text, sizeof(text), "%s%s", cases[at].good, cases[at].rest);
        struct hl_event_syntax event;
        struct hl_error error;
        assert_false(scan(text, &event, &error));
        assert_int_equal(error.position, strlen(cases[at].good));
        assert_contains(error.message, cases[at].message);
    }
}

#define CACHE(cache, operation, result)                                      \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
     PERF_COUNT_HW_CACHE_RESULT_##result << 16)

TEST(cache_names_give_the_kernels_configs)
{
    static const struct {
        const char *name;
        uint64_t config;
    } cases[] = {
        {"L1-dcache-load-misses", CACHE(L1D, READ, MISS)},
        {"l1i-prefetches", CACHE(L1I, PREFETCH, ACCESS)},
        {"LLC-stores", CACHE(LL, WRITE, ACCESS)},
        {"dTLB-misses", CACHE(DTLB, READ, MISS)},
        {"node-store-misses", CACHE(NODE, WRITE, MISS)},
    };
    uint64_t config;
    for (size_t at = 0; at < HL_COUNT(cases); at++) {
        assert_true(hl_parse_cache_event(hl_span_of(cases[at].name), &config));
        assert_int_equal(config, cases[at].config);
    }
    assert_false(hl_parse_cache_event(hl_span_of("iTLB-stores"), &config));
    assert_false(hl_parse_cache_event(hl_span_of("LLC-loads-"), &config));
}

RUN_TESTS(cmocka_unit_test(an_event_is_a_head_terms_and_modifiers),
          cmocka_unit_test(the_slash_of_a_breakpoint_brings_no_terms),
          cmocka_unit_test(an_error_points_at_the_fault),
          cmocka_unit_test(cache_names_give_the_kernels_configs))
