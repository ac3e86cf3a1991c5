#include "catalog/image.h"

#include <inttypes.h>

#include "catalog/libpfm_records.h"

size_t hl_record_size(enum hl_section section)
{
    static const uint8_t sizes[HL_SECTION_COUNT] = {
        [HL_SECTION_STRINGS] = 1,
        [HL_SECTION_ORIGIN] = sizeof(struct hl_origin_record),
        [HL_SECTION_MODELS] = sizeof(struct hl_model_record),
        [HL_SECTION_MODEL_NAMES] = sizeof(struct hl_model_name_record),
        [HL_SECTION_MODEL_TABLES] = sizeof(uint32_t),
        [HL_SECTION_MODEL_IDENTIFIERS] = sizeof(uint32_t),
        [HL_SECTION_TABLES] = sizeof(struct hl_table_record),
        [HL_SECTION_PMUS] = sizeof(struct hl_pmu_record),
        [HL_SECTION_FIELDS] = sizeof(struct hl_field_record),
        [HL_SECTION_EVENTS] = sizeof(struct hl_event_record),
        [HL_SECTION_TERMS] = sizeof(struct hl_term_record),
        [HL_SECTION_METRICS] = sizeof(struct hl_metric_record),
        [HL_SECTION_GROUPS] = sizeof(struct hl_group_record),
        [HL_SECTION_SLOTS] = sizeof(struct hl_slot_record),
        [HL_SECTION_LIBPFM_STRINGS] = 1,
        [HL_SECTION_LIBPFM_ORIGIN] = sizeof(struct hl_libpfm_origin_record),
        [HL_SECTION_LIBPFM_PMUS] = sizeof(struct hl_libpfm_pmu_record),
        [HL_SECTION_LIBPFM_EVENTS] = sizeof(struct hl_libpfm_event_record),
        [HL_SECTION_LIBPFM_MASKS] = sizeof(struct hl_libpfm_mask_record),
        [HL_SECTION_LIBPFM_SLOTS] = sizeof(struct hl_slot_record),
    };
    return sizes[section];
}

static bool read_header(struct hl_cursor *cursor, size_t size, uint32_t *section_count,
                        struct hl_error *error)
{
    const uint8_t *magic = hl_cursor_bytes(cursor, HL_CATALOG_MAGIC_SIZE);
    if (!magic || memcmp(magic, HL_CATALOG_MAGIC, HL_CATALOG_MAGIC_SIZE) != 0)
        return hl_fail(error, HL_ERROR_INPUT, "not a compiled catalog");

    struct hl_header_record header;
    header.version = hl_cursor_u32(cursor);
    header.file_size = hl_cursor_u32(cursor);
    header.section_count = *section_count = hl_cursor_u32(cursor);
    if (header.version > HL_CATALOG_VERSION)
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "a catalog of version %" PRIu32 ", but this release reads up to version %d",
                       header.version, HL_CATALOG_VERSION);
    if (cursor->overrun || header.version == 0 || header.section_count < HL_FIRST_LIBPFM_SECTION)
        return hl_fail(error, HL_ERROR_INPUT, "the catalog's header is damaged");
    if (header.file_size != size)
        return hl_fail(error, HL_ERROR_INPUT,
                       "the catalog is damaged: it has %zu bytes and should have %" PRIu32, size,
                       header.file_size);
    return true;
}

static bool read_section(struct hl_cursor *header, struct hl_cursor file, enum hl_section kind,
                         struct hl_image_section *section)
{
    hl_cursor_bytes(&file, hl_cursor_u32(header));
    section->count = hl_cursor_u32(header);
    section->stride = hl_cursor_u32(header);
    section->start = hl_cursor_items(&file, section->count, section->stride);
    if (header->overrun || file.overrun || section->stride < hl_record_size(kind))
        return false;
    if (kind == HL_SECTION_STRINGS || kind == HL_SECTION_LIBPFM_STRINGS)
        return section->count == 0 || section->start[section->count - 1] == '\0';
    if (kind == HL_SECTION_SLOTS || kind == HL_SECTION_LIBPFM_SLOTS)
        return (section->count & (section->count - 1)) == 0;
    return true;
}

bool hl_image_open(struct hl_catalog_image *image, const void *bytes, size_t size,
                   struct hl_error *error)
{
    const struct hl_cursor file = hl_cursor_over(bytes, size, HL_HOST_IS_BIG_ENDIAN);
    struct hl_cursor header = file;
    uint32_t count;
    if (!read_header(&header, size, &count, error))
        return false;

    struct hl_catalog_image opened = {0};
    for (enum hl_section kind = 0; kind < HL_MIN(count, HL_SECTION_COUNT); kind++) {
        if (!read_section(&header, file, kind, &opened.sections[kind]))
            return hl_fail(error, HL_ERROR_INPUT, "section %u of the catalog is damaged", kind);
    }
    struct hl_libpfm_origin_record origin;
    if (hl_image_read(&opened, HL_SECTION_LIBPFM_ORIGIN, 0, &origin) &&
        origin.version > HL_LIBPFM_TABLES_VERSION)
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "libpfm4's tables in version %" PRIu32
                       " of their format, but this release reads up to version %d",
                       origin.version, HL_LIBPFM_TABLES_VERSION);
    *image = opened;
    return true;
}

static void confine(struct hl_range *range, const struct hl_image_section *section)
{
    if (range->first > section->count || range->count > section->count - range->first)
        *range = (struct hl_range){0};
}

struct hl_table_record hl_image_table(const struct hl_catalog_image *image, uint32_t index)
{
    struct hl_table_record table;
    if (!hl_image_read(image, HL_SECTION_TABLES, index, &table))
        return (struct hl_table_record){0};
    confine(&table.pmus, &image->sections[HL_SECTION_PMUS]);
    confine(&table.events, &image->sections[HL_SECTION_EVENTS]);
    confine(&table.metrics, &image->sections[HL_SECTION_METRICS]);
    confine(&table.groups, &image->sections[HL_SECTION_GROUPS]);
    return table;
}
