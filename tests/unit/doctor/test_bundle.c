/* A machine with a PMU goes into a bundle, and the replay of that behaves as the machine did. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

#include "doctor/examine.h"
#include "doctor/machine_copy.h"
#include "support/bundle.h"
#include "support/test.h"

enum { LOADS = 0x1cd, STORES = 0x2cd, AUXILIARY = 0x8203 };

/* An ordinary user's rights, one level of precision, and no stores. */
static int judge(struct fake_machine *fake, const struct fake_event *event)
{
    const struct fake_event *leader = fake_event_of(fake, event->leader);
    if (!event->attr.exclude_kernel || event->attachment.pid == -1)
        return EACCES;
    if (event->attr.precise_ip > 1)
        return EOPNOTSUPP;
    if (event->attr.config == LOADS && (!leader || leader->attr.config != AUXILIARY))
        return ENODATA;
    return event->attr.config == STORES ? EBUSY : 0;
}

static struct hl_table *try_events(struct hl_machine *machine)
{
    struct hl_error error;
    struct hl_cpu cpu = {hl_catalog_open_file(NULL, &error), machine};
    cpu.encoder = hl_encoder_open(cpu.catalog, NULL, machine, &error);
    struct hl_table *table = hl_try_events(&cpu, &error);
    assert_succeeds(table, error);
    cpu.machine = NULL;
    hl_cpu_close(&cpu);
    return table;
}

static void unpack(const struct hl_buffer *bytes)
{
    struct archive *reader = archive_read_new();
    struct archive_entry *entry;
    archive_read_support_format_tar(reader);
    archive_read_support_filter_gzip(reader);
    assert_int_equal(archive_read_open_memory(reader, bytes->data, bytes->size), ARCHIVE_OK);
    while (archive_read_next_header(reader, &entry) == ARCHIVE_OK) {
        archive_entry_set_pathname(entry, test_path(archive_entry_pathname(entry)));
        assert_int_equal(archive_read_extract(reader, entry, 0), ARCHIVE_OK);
    }
    archive_read_free(reader);
}

TEST(a_replay_gets_the_answers_that_the_machine_gave)
{
    struct fake_machine *fake = fake_machine_new();
    fake->judge = judge;
    fake_x86(fake, "GenuineIntel", 6, 0x8f, 8, false);
    fake_cpus(fake, 2, 2, 1);
    fake_pmu(fake, "cpu", 4,
             FAKE_INTEL_FORMATS
             "; events/mem-loads event=0xcd,umask=0x1,ldlat=3; "
             "events/mem-stores event=0xcd,umask=0x2; events/mem-loads-aux event=0x03,umask=0x82");
    struct hl_bundle bundle;
    struct hl_error error;
    hl_bundle_start(&bundle);
    bundle.step = "doctor";
    hl_machine_observe(fake->machine, &bundle.observer);
    struct hl_table *live = try_events(fake->machine);
    hl_bundle_add_machine(&bundle, fake->machine);
    assert_succeeds(hl_bundle_finish(&bundle, &error), error);
    unpack(&bundle.bytes);

    struct replayed_bundle replay;
    replay_bundle(&replay, test_path("hwlens-bundle"));
    struct hl_table *replayed = try_events(replay.fake->machine);
    assert_int_equal(replay.unanswered, 0);
    assert_string_equal(hl_table_fact(replayed, "source").text, "hardware");
    assert_contains(hl_warnings_at(&replayed->warnings, 0), "no counter or breakpoint register");
    assert_int_equal(replayed->cells.count, live->cells.count);
    for (size_t at = 0; at < live->cells.count; at++)
        assert_true(hl_value_equal(replayed->cells.items[at], live->cells.items[at]));
    assert_int_equal(replay.fake->events.count, fake->events.count);
    for (size_t at = 0; at < fake->events.count; at++)
        assert_memory_equal(&replay.fake->events.items[at].attr, &fake->events.items[at].attr,
                            sizeof(struct hl_perf_attr));

    const struct hl_perf_attr never_tried = {HL_TYPE_RAW, .config = 0x1234};
    assert_int_equal(hl_machine_open_event(replay.fake->machine, &never_tried,
                                           (struct hl_attachment){0, -1}, -1),
                     -1);
    assert_int_equal(replay.unanswered, 1);

    hl_table_free(live);
    hl_table_free(replayed);
    replayed_bundle_free(&replay);
    hl_bundle_free(&bundle);
    fake_machine_free(fake);
}

RUN_TESTS(cmocka_unit_test(a_replay_gets_the_answers_that_the_machine_gave))
