#include "catalog/compile/sections.h"

#include "catalog/hash.h"
#include "catalog/image.h"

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

static void *record_at(const struct hl_sections *sections, enum hl_section section, uint32_t index)
{
    return sections->records[section].data + index * hl_record_size(section);
}

void *hl_sections_last(struct hl_sections *sections, enum hl_section section)
{
    uint32_t count = hl_sections_count(sections, section);
    return count > 0 ? record_at(sections, section, count - 1) : NULL;
}

/* Every record that is indexed starts with its name. */
static void index_range(struct hl_sections *sections, enum hl_section section, uint32_t table,
                        struct hl_range range)
{
    struct hl_slot_record *slots = record_at(sections, HL_SECTION_SLOTS, 0);
    uint32_t last_slot = hl_sections_count(sections, HL_SECTION_SLOTS) - 1;
    for (uint32_t index = range.first; index < range.first + range.count; index++) {
        const uint32_t *name = record_at(sections, section, index);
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
    size_t slot_count = 1;
    while (slot_count < name_count * SLOTS_PER_NAME)
        slot_count *= 2;
    struct hl_buffer *slots = &sections->records[HL_SECTION_SLOTS];
    hl_buffer_repeat(slots, 0, slot_count * sizeof(struct hl_slot_record));
    if (slots->failed)
        return false;

    index_range(sections, HL_SECTION_MODEL_NAMES, 0, model_names);
    for (uint32_t i = 0; i < hl_sections_count(sections, HL_SECTION_TABLES); i++) {
        const struct hl_table_record *table = record_at(sections, HL_SECTION_TABLES, i);
        index_range(sections, HL_SECTION_EVENTS, i, table->events);
        index_range(sections, HL_SECTION_METRICS, i, table->metrics);
    }
    return true;
}

static size_t padded_size(const struct hl_buffer *section)
{
    return (section->size + 7) / 8 * 8;
}

bool hl_sections_write(struct hl_sections *sections, struct hl_buffer *output,
                       struct hl_error *error)
{
    if (sections->failed || sections->records[HL_SECTION_STRINGS].failed || !build_index(sections))
        return hl_fail_memory(error);

    struct {
        struct hl_header_record header;
        struct hl_section_record sections[HL_SECTION_COUNT];
        uint32_t padding;
    } start = {.header = {.version = HL_CATALOG_VERSION, .section_count = HL_SECTION_COUNT}};
    uint64_t size = HL_CATALOG_MAGIC_SIZE + sizeof(start);
    for (enum hl_section i = 0; i < HL_SECTION_COUNT; i++) {
        start.sections[i] = (struct hl_section_record){
            (uint32_t)size, hl_sections_count(sections, i), (uint32_t)hl_record_size(i)};
        size += padded_size(&sections->records[i]);
    }
    if (size > UINT32_MAX)
        return hl_fail(error, HL_ERROR_LIMIT, "a compiled catalog cannot exceed 4 GiB");
    start.header.file_size = (uint32_t)size;

    hl_record_swap(&start, sizeof(start));
    hl_buffer_add(output, HL_CATALOG_MAGIC, HL_CATALOG_MAGIC_SIZE);
    hl_buffer_add(output, &start, sizeof(start));
    for (enum hl_section i = 0; i < HL_SECTION_COUNT; i++) {
        struct hl_buffer *section = &sections->records[i];
        if (i != HL_SECTION_STRINGS)
            hl_record_swap(section->data, section->size);
        hl_buffer_add(output, section->data, section->size);
        hl_buffer_repeat(output, 0, padded_size(section) - section->size);
    }
    return !output->failed || hl_fail_memory(error);
}

void hl_sections_free(struct hl_sections *sections)
{
    for (enum hl_section i = 0; i < HL_SECTION_COUNT; i++)
        hl_buffer_free(&sections->records[i]);
    hl_names_free(&sections->strings);
    hl_array_free(&sections->string_offsets);
}
