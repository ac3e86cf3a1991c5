#include "catalog/compile/sections.h"

#include "catalog/hash.h"

/* At most a third of the slots are taken, since most searches are for names that a table lacks. */
#define SLOTS_PER_NAME 3

uint32_t hl_sections_substring(struct hl_sections *sections, const char *text, size_t length)
{
    /* The empty string comes first, so that a zeroed record is an empty one. */
    struct hl_buffer *bytes = &sections->records[HL_SECTION_STRINGS];
    if (bytes->size == 0)
        hl_buffer_add_char(bytes, '\0');
    if (length == 0 || sections->failed)
        return 0;

    uint32_t number = hl_names_add(&sections->strings, text, length);
    if (number < sections->string_offsets.count)
        return sections->string_offsets.items[number];

    uint32_t offset = (uint32_t)bytes->size;
    hl_buffer_add(bytes, text, length);
    hl_buffer_add_char(bytes, '\0');
    sections->failed =
        number == HL_NO_NAME || bytes->failed || !hl_array_push(&sections->string_offsets, offset);
    return sections->failed ? 0 : offset;
}

uint32_t hl_sections_text(struct hl_sections *sections, const char *text)
{
    return hl_sections_substring(sections, text, text ? strlen(text) : 0);
}

const char *hl_sections_string(const struct hl_sections *sections, uint32_t offset)
{
    return offset == 0 ? "" : sections->records[HL_SECTION_STRINGS].data + offset;
}

uint32_t hl_sections_count(const struct hl_sections *sections, enum hl_section section)
{
    return (uint32_t)(sections->records[section].size / hl_record_size(section));
}

void hl_sections_add(struct hl_sections *sections, enum hl_section section, const void *record)
{
    hl_buffer_add(&sections->records[section], record, hl_record_size(section));
    sections->failed |= sections->records[section].failed;
}

void *hl_sections_at(const struct hl_sections *sections, enum hl_section section, uint32_t index)
{
    return sections->records[section].data + index * hl_record_size(section);
}

void *hl_sections_last(struct hl_sections *sections, enum hl_section section)
{
    uint32_t count = hl_sections_count(sections, section);
    return count > 0 ? hl_sections_at(sections, section, count - 1) : NULL;
}

bool hl_sections_make_slots(struct hl_sections *sections, enum hl_section slots, size_t name_count)
{
    size_t slot_count = 1;
    while (slot_count < name_count * SLOTS_PER_NAME)
        slot_count *= 2;
    hl_buffer_repeat(&sections->records[slots], 0, slot_count * sizeof(struct hl_slot_record));
    return !sections->records[slots].failed;
}

void hl_sections_index(struct hl_sections *sections, enum hl_section section, uint32_t table,
                       struct hl_range range)
{
    enum hl_section kind =
        section < HL_FIRST_LIBPFM_SECTION ? HL_SECTION_SLOTS : HL_SECTION_LIBPFM_SLOTS;
    struct hl_slot_record *slots = hl_sections_at(sections, kind, 0);
    uint32_t last_slot = hl_sections_count(sections, kind) - 1;
    for (uint32_t index = range.first; index < range.first + range.count; index++) {
        const uint32_t *name = hl_sections_at(sections, section, index);
        if (*name == 0)
            continue;
        uint32_t hash = hl_name_hash(hl_span_of(hl_sections_string(sections, *name)));
        uint32_t key = hl_slot_key(hash, section, table);
        uint32_t at = key & last_slot;
        while (slots[at].index_plus_one != 0)
            at = (at + 1) & last_slot;
        slots[at] = (struct hl_slot_record){key, index + 1};
    }
}

static bool build_index(struct hl_sections *sections)
{
    struct hl_range model_names = {0, hl_sections_count(sections, HL_SECTION_MODEL_NAMES)};
    size_t name_count = (size_t)model_names.count + hl_sections_count(sections, HL_SECTION_EVENTS) +
                        hl_sections_count(sections, HL_SECTION_METRICS);
    if (!hl_sections_make_slots(sections, HL_SECTION_SLOTS, name_count))
        return false;

    hl_sections_index(sections, HL_SECTION_MODEL_NAMES, 0, model_names);
    for (uint32_t i = 0; i < hl_sections_count(sections, HL_SECTION_TABLES); i++) {
        const struct hl_table_record *table = hl_sections_at(sections, HL_SECTION_TABLES, i);
        hl_sections_index(sections, HL_SECTION_EVENTS, i, table->events);
        hl_sections_index(sections, HL_SECTION_METRICS, i, table->metrics);
    }
    return true;
}

void hl_sections_seal(struct hl_sections *sections, struct hl_catalog_image *image)
{
    for (enum hl_section i = 0; i < HL_SECTION_COUNT; i++) {
        struct hl_buffer *section = &sections->records[i];
        if (hl_record_size(i) > 1)
            hl_record_swap(section->data, section->size);
        image->sections[i] =
            (struct hl_image_section){(const uint8_t *)section->data,
                                      hl_sections_count(sections, i), (uint32_t)hl_record_size(i)};
    }
}

static uint64_t size_of(const struct hl_image_section *section)
{
    return (uint64_t)section->count * section->stride;
}

static uint64_t padded(uint64_t size)
{
    return (size + 7) / 8 * 8;
}

bool hl_image_write(const struct hl_catalog_image *image, struct hl_buffer *output,
                    struct hl_error *error)
{
    struct {
        struct hl_header_record header;
        struct hl_section_record sections[HL_SECTION_COUNT];
        uint32_t padding;
    } start = {.header = {.version = HL_CATALOG_VERSION, .section_count = HL_SECTION_COUNT}};
    uint64_t size = HL_CATALOG_MAGIC_SIZE + sizeof(start);
    for (enum hl_section i = 0; i < HL_SECTION_COUNT; i++) {
        const struct hl_image_section *section = &image->sections[i];
        start.sections[i] = (struct hl_section_record){
            (uint32_t)size, section->count, HL_MAX(section->stride, (uint32_t)hl_record_size(i))};
        size += padded(size_of(section));
    }
    if (size > UINT32_MAX)
        return hl_fail(error, HL_ERROR_LIMIT, "a compiled catalog cannot exceed 4 GiB");
    start.header.file_size = (uint32_t)size;

    hl_record_swap(&start, sizeof(start));
    hl_buffer_add(output, HL_CATALOG_MAGIC, HL_CATALOG_MAGIC_SIZE);
    hl_buffer_add(output, &start, sizeof(start));
    for (enum hl_section i = 0; i < HL_SECTION_COUNT; i++) {
        size = size_of(&image->sections[i]);
        hl_buffer_add(output, image->sections[i].start, (size_t)size);
        hl_buffer_repeat(output, 0, (size_t)(padded(size) - size));
    }
    return !output->failed || hl_fail_memory(error);
}

bool hl_sections_write(struct hl_sections *sections, struct hl_buffer *output,
                       struct hl_error *error)
{
    if (sections->failed || sections->records[HL_SECTION_STRINGS].failed || !build_index(sections))
        return hl_fail_memory(error);
    struct hl_catalog_image image;
    hl_sections_seal(sections, &image);
    return hl_image_write(&image, output, error);
}

void hl_sections_free(struct hl_sections *sections)
{
    for (enum hl_section i = 0; i < HL_SECTION_COUNT; i++)
        hl_buffer_free(&sections->records[i]);
    hl_names_free(&sections->strings);
    hl_array_free(&sections->string_offsets);
}
