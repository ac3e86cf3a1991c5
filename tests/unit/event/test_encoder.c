/* Encodes for PMUs that the test describes, so each config follows from their formats. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "catalog/catalog.h"
#include "event/encoder.h"
#include "support/fake_machine.h"
#include "support/test.h"

enum { CORE_TYPE = 4, ATOM_TYPE = 10, FIRST_UNCORE_TYPE = 20 };

static struct fake_machine *fake;
static struct hl_catalog *catalog;
static struct hl_encoder *encoder;
static struct hl_event_list list;
static struct hl_error error;

static int set_up(void **state __attribute__((unused)))
{
    fake = fake_machine_new();
    fake_cpus(fake, 1, 4, 1);
    catalog = hl_catalog_open_file(NULL, &error);
    return catalog ? 0 : -1;
}

static int tear_down(void **state __attribute__((unused)))
{
    hl_event_list_free(&list);
    hl_encoder_close(encoder);
    encoder = NULL;
    hl_catalog_close(catalog);
    fake_machine_free(fake);
    return 0;
}

static const struct hl_event *encode(const char *text, size_t count)
{
    if (!encoder)
        assert_succeeds(encoder = hl_encoder_open(catalog, NULL, fake->machine, &error), error);
    hl_event_list_clear(&list);
    assert_succeeds(hl_encode(encoder, text, &list, &error), error);
    assert_int_equal(list.events.count, count);
    return list.events.items;
}

TEST(terms_go_where_the_formats_say)
{
    fake_pmu(fake, "cpu", CORE_TYPE,
             "format/event config:0-7,32-35; format/umask config:8-15; format/edge config:18; "
             "format/ldlat config1:0-15; events/loads event=0xcd,umask=0x1,ldlat=3");
    const struct hl_event *event = encode("cpu/event=0x1c7,umask=2,edge/", 1);
    assert_int_equal(event->attr.type, CORE_TYPE);
    assert_int_equal(event->attr.config, UINT64_C(1) << 32 | 1 << 18 | 2 << 8 | 0xc7);

    event = encode("cpu/loads,ldlat=30/", 1);
    assert_int_equal(event->attr.config, 0x1cd);
    assert_int_equal(event->attr.config1, 30);

    assert_false(hl_encode(encoder, "cs,cpu/umask=0x100/", &list, &error));
    assert_contains(error.message, "umask");
    assert_int_equal(list.events.count, 1);
}

TEST(a_groups_modifiers_add_to_its_members)
{
    const struct hl_event *events = encode("{cycles:up,instructions}:kD,page-faults", 3);
    assert_int_equal(events[0].attr.type, PERF_TYPE_HARDWARE);
    assert_int_equal(events[1].attr.config, PERF_COUNT_HW_INSTRUCTIONS);
    assert_int_equal(events[2].attr.type, PERF_TYPE_SOFTWARE);
    assert_int_equal(events[2].attr.config, PERF_COUNT_SW_PAGE_FAULTS);
    assert_true(events[1].leader == 0 && events[2].leader == 2);

    assert_true(!events[0].attr.exclude_user && !events[0].attr.exclude_kernel);
    assert_true(events[1].attr.exclude_user && !events[1].attr.exclude_kernel);
    assert_true(events[0].attr.precise_ip == 1 && events[1].attr.precise_ip == 0);
    assert_true(events[0].attr.pinned && !events[1].attr.pinned);
}

TEST(a_generic_event_names_each_kind_of_core)
{
    fake_pmu(fake, "cpu_core", CORE_TYPE, "cpus 0-1; " FAKE_INTEL_FORMATS);
    fake_pmu(fake, "cpu_atom", ATOM_TYPE, "cpus 2-3; " FAKE_INTEL_FORMATS);
    const struct hl_event *events = encode("instructions", 2);
    for (size_t at = 0; at < 2; at++) {
        uint64_t type = strcmp(events[at].pmu, "cpu_atom") == 0 ? ATOM_TYPE : CORE_TYPE;
        assert_int_equal(events[at].attr.config, type << 32 | PERF_COUNT_HW_INSTRUCTIONS);
        assert_int_equal(events[at].origin, 0);
    }
    assert_string_not_equal(events[0].pmu, events[1].pmu);
}

TEST(an_uncore_name_means_every_unit_in_order)
{
    fake_pmu(fake, "uncore_imc_10", FIRST_UNCORE_TYPE + 1, "cpumask 0; format/event config:0-7");
    fake_pmu(fake, "uncore_imc_2", FIRST_UNCORE_TYPE, "cpumask 0; format/event config:0-7");
    const struct hl_event *events = encode("imc/event=4/", 2);
    for (size_t at = 0; at < 2; at++) {
        assert_int_equal(events[at].attr.type, FIRST_UNCORE_TYPE + at);
        assert_int_equal(events[at].attr.config, 4);
        assert_int_equal(events[at].kind, HL_EVENT_UNCORE);
    }
}

TEST(breakpoints_and_raw_codes)
{
    const struct hl_event *events = encode("mem:0x1000/8:w:u,r1d1", 2);
    const struct hl_perf_attr *attr = &events[0].attr;
    assert_true(attr->type == PERF_TYPE_BREAKPOINT && attr->bp_type == HW_BREAKPOINT_W);
    assert_true(attr->bp_addr == 0x1000 && attr->bp_len == 8 && attr->exclude_kernel);
    assert_true(events[1].attr.type == PERF_TYPE_RAW && events[1].attr.config == 0x1d1);
}

/* Intel's MEM_LOAD_RETIRED is event 0xd1, its L1_HIT is mask 0x01, and CMASK is bits 24-31. */
TEST(libpfm_mask_and_modifiers)
{
    const struct hl_event *event = encode("spr::MEM_LOAD_RETIRED:L1_HIT:c=2:u", 1);
    assert_int_equal(event->attr.config, 2 << 24 | 0x01 << 8 | 0xd1);
    assert_true(event->attr.exclude_kernel && !event->attr.exclude_user);
}

#define ON_A_FAKE_MACHINE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

RUN_TESTS(ON_A_FAKE_MACHINE(terms_go_where_the_formats_say),
          ON_A_FAKE_MACHINE(a_groups_modifiers_add_to_its_members),
          ON_A_FAKE_MACHINE(a_generic_event_names_each_kind_of_core),
          ON_A_FAKE_MACHINE(an_uncore_name_means_every_unit_in_order),
          ON_A_FAKE_MACHINE(breakpoints_and_raw_codes),
          ON_A_FAKE_MACHINE(libpfm_mask_and_modifiers))
