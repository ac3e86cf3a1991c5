#include "process/heap_records.h"
#include "support/test.h"

enum { PID = 10, BLOCK_SITE = 70, OTHER_BLOCK_SITE = 5, MAPPING_SITE = 900 };

static void load(struct hl_heap *heap, const struct hl_packer *stored, struct hl_warnings *warnings)
{
    struct hl_error error;
    struct hl_record record;
    for (size_t at = 0; at < stored->bytes.size; at += record.size) {
        assert_true(hl_record_at((const uint8_t *)stored->bytes.data + at, stored->bytes.size - at,
                                 stored->swapped, &record));
        assert_succeeds(hl_heap_read_record(heap, &record, warnings, &error), error);
    }
    assert_succeeds(hl_heap_seal(heap, &error), error);
}

/* The tests store a site's ID as its frame. */
static uint64_t site_at(const struct hl_heap *heap, uint32_t pid, uint64_t address, uint64_t time)
{
    const struct hl_heap_object *object = hl_heap_find(heap, pid, address, time);
    return object ? heap->sites.items[object->site].frames[0] : 0;
}

static void write_site(struct hl_heap_writer *writer, uint32_t id, enum hl_site_kind kind,
                       uint64_t count)
{
    hl_heap_write_site(
        writer, id, &(struct hl_site){kind, PID, .count = count, .frame_count = 1, .frames = {id}});
}

static void check_nesting_and_reuse(bool swapped)
{
    struct hl_packer stored = {.swapped = swapped};
    struct hl_heap_writer writer = {.out = &stored};
    write_site(&writer, BLOCK_SITE, HL_SITE_HEAP, 1);
    write_site(&writer, OTHER_BLOCK_SITE, HL_SITE_HEAP, 1);
    write_site(&writer, MAPPING_SITE, HL_SITE_MAPPING, 1);
    hl_heap_write_object(&writer,
                         &(struct hl_heap_object){PID, MAPPING_SITE, 0x1000, 1 << 30, 0, 999});
    hl_heap_write_object(
        &writer, &(struct hl_heap_object){PID, OTHER_BLOCK_SITE, 0x1000, 1 << 20, 300, 400});
    for (uint64_t node = 0; node < 5000; node++)
        hl_heap_write_object(
            &writer, &(struct hl_heap_object){PID, BLOCK_SITE, 0x1000 + node * 32, 24, 100, 200});
    write_site(&writer, BLOCK_SITE, HL_SITE_HEAP, 5000);
    hl_heap_writer_flush(&writer);

    struct hl_heap heap = {0};
    load(&heap, &stored, NULL);
    assert_int_equal(heap.sites.count, 3);
    assert_int_equal(heap.sites.items[0].count, 5000);
    assert_int_equal(site_at(&heap, PID, 0x1000 + 4999 * 32 + 23, 100), BLOCK_SITE);
    assert_int_equal(site_at(&heap, PID, 0x1000 + 4999 * 32 + 24, 100), MAPPING_SITE);
    assert_int_equal(site_at(&heap, PID, 0x1000 + 4999 * 32 + 23, 201), MAPPING_SITE);
    assert_int_equal(site_at(&heap, PID, 0x1000 + 4999 * 32 + 23, 400), OTHER_BLOCK_SITE);
    assert_int_equal(site_at(&heap, PID, 0xfff, 150), 0);
    assert_int_equal(site_at(&heap, PID + 1, 0x1000, 150), 0);
    hl_heap_free(&heap);
    hl_buffer_free(&stored.bytes);
}

TEST(the_innermost_object_of_the_moment_holds_an_address)
{
    check_nesting_and_reuse(false);
    check_nesting_and_reuse(true);
}

TEST(damage_and_unknown_versions_are_told)
{
    struct hl_packer stored = {0};
    struct hl_heap_writer writer = {.out = &stored};
    hl_heap_write_object(&writer, &(struct hl_heap_object){PID, BLOCK_SITE, 0x1000, 8, 1, 2});
    hl_heap_writer_flush(&writer);
    assert_true(hl_extension_encode(&stored, HL_EXTENSION_HEAP, 3, "new", 3));

    struct hl_heap heap = {0};
    struct hl_warnings warnings = {0};
    load(&heap, &stored, &warnings);
    assert_int_equal(hl_warnings_count(&warnings), 2);
    assert_contains(hl_warnings_at(&warnings, 0), "damaged");
    assert_contains(hl_warnings_at(&warnings, 1), "version 3");
    assert_null(hl_heap_find(&heap, PID, 0x1000, 1));
    hl_warnings_free(&warnings);
    hl_heap_free(&heap);
    hl_buffer_free(&stored.bytes);
}

RUN_TESTS(cmocka_unit_test(the_innermost_object_of_the_moment_holds_an_address),
          cmocka_unit_test(damage_and_unknown_versions_are_told))
