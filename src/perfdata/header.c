#include "perfdata/header.h"

#include <inttypes.h>

#include "perfdata/feature_decode.h"
#include "perfdata/format.h"
#include "perfdata/metadata.h"

enum { SECTION_LIMIT = 32 << 20, FEATURE_WORDS = HL_FEATURE_BITS / 64 };

struct section {
    uint64_t offset, size;
};

struct file_header {
    uint64_t attr_stride;
    struct section attrs, data, event_types;
    uint64_t features[FEATURE_WORDS];
};

static const struct {
    const char *magic;
    const char *program;
} archives[] = {
    {"\x1f\x8b", "gzip"},
    {"\x28\xb5\x2f\xfd", "zstd"},
    {"\xfd\x37zXZ", "xz"},
    {"BZh", "bzip2"},
};

static bool explain_other_file(const char *name, const uint8_t *bytes, size_t size,
                               struct hl_error *error)
{
    if (size == 0)
        return hl_fail(error, HL_ERROR_INPUT, "%s is empty: nothing was recorded", name);
    for (size_t index = 0; index < HL_COUNT(archives); index++) {
        const char *magic = archives[index].magic;
        const char *program = archives[index].program;
        if (size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0)
            return hl_fail(error, HL_ERROR_INPUT,
                           "%s is packed with %s; pipe it through `%s -dc` and read it with -i -",
                           name, program, program);
    }
    if (size < HL_PIPE_HEADER_SIZE)
        return hl_fail_at(error, HL_ERROR_INPUT, size,
                          "%s ends at offset %zu, too early to be a perf.data recording", name,
                          size);
    return hl_fail_at(error, HL_ERROR_INPUT, 0,
                      "%s is not a perf.data recording: it does not start with PERFILE2", name);
}

bool hl_header_identify(const char *name, const uint8_t *bytes, size_t size, bool *swapped,
                        struct hl_error *error)
{
    if (size < HL_PIPE_HEADER_SIZE)
        return explain_other_file(name, bytes, size, error);
    /* Before perf 3.4 the magic was plain text, and only the header's size shows the byte order. */
    if (memcmp(bytes, "PERFFILE", 8) == 0) {
        *swapped = hl_load_u64(bytes + 8, false) > UINT32_MAX;
        return true;
    }
    *swapped = hl_load_u64(bytes, false) != HL_FILE_MAGIC;
    return hl_load_u64(bytes, *swapped) == HL_FILE_MAGIC ||
           explain_other_file(name, bytes, size, error);
}

static struct hl_data_source *main_source(struct hl_recording *recording)
{
    return &recording->reader->sources.items[0];
}

static struct section parse_section(struct hl_cursor *cursor)
{
    uint64_t offset = hl_cursor_u64(cursor);
    return (struct section){offset, hl_cursor_u64(cursor)};
}

static bool is_inside(const struct hl_data_source *source, struct section section)
{
    return section.offset <= source->size && section.size <= source->size - section.offset;
}

/* Replaces the contents of `storage`, which the cursor then points into. */
static bool load(struct hl_recording *recording, struct section section, const char *what,
                 struct hl_buffer *storage, struct hl_cursor *cursor, struct hl_error *error)
{
    const struct hl_data_source *source = main_source(recording);
    if (section.size > 0 && !is_inside(source, section))
        return hl_fail_at(error, HL_ERROR_INPUT, section.offset,
                          "%s is cut or corrupt: %s should take %" PRIu64
                          " bytes at offset %" PRIu64 ", but the file ends at %" PRIu64,
                          source->name, what, section.size, section.offset, source->size);
    if (section.size > SECTION_LIMIT)
        return hl_fail_at(error, HL_ERROR_LIMIT, section.offset,
                          "%s: %s at offset %" PRIu64 " is larger than the limit of %d bytes",
                          source->name, what, section.offset, SECTION_LIMIT);
    char *bytes = hl_buffer_reserve(storage, (size_t)section.size);
    if (!bytes)
        return hl_fail_memory(error);
    *cursor = hl_cursor_over(bytes, (size_t)section.size, recording->swapped);
    return hl_data_source_read(source, section.offset, bytes, (size_t)section.size, error);
}

/* The bitmap is an array of the recorder's longs. The host name's bit, always set, tells their
 * size. */
static void parse_feature_bits(struct hl_cursor *cursor, uint64_t bits[FEATURE_WORDS])
{
    for (size_t word = 0; word < FEATURE_WORDS; word++)
        bits[word] = hl_cursor_u64(cursor);
    bool halves_are_swapped = hl_is_big_endian(cursor->swapped) &&
                              !(bits[0] >> HL_FEATURE_HOSTNAME & 1) &&
                              bits[0] >> (32 + HL_FEATURE_HOSTNAME) & 1;
    for (size_t word = 0; halves_are_swapped && word < FEATURE_WORDS; word++)
        bits[word] = bits[word] << 32 | bits[word] >> 32;
}

static struct file_header parse_file_header(struct hl_cursor *cursor)
{
    struct file_header header;
    hl_cursor_bytes(cursor, HL_PIPE_HEADER_SIZE);
    header.attr_stride = hl_cursor_u64(cursor);
    header.attrs = parse_section(cursor);
    header.data = parse_section(cursor);
    header.event_types = parse_section(cursor);
    parse_feature_bits(cursor, header.features);
    return header;
}

static bool read_event(struct hl_recording *recording, struct section entry,
                       struct hl_buffer *storage, struct hl_error *error)
{
    struct hl_cursor cursor;
    if (!load(recording, entry, "an event's attributes", storage, &cursor, error))
        return false;
    struct hl_cursor stored = hl_cursor_part(&cursor, entry.size - HL_SECTION_SIZE);
    struct hl_perf_attr attr;
    if (!hl_attr_decode(&stored, &attr))
        return hl_fail_at(error, HL_ERROR_INPUT, entry.offset,
                          "%s is corrupt: the event at offset %" PRIu64 " has an impossible size",
                          recording->name, entry.offset);
    return load(recording, parse_section(&cursor), "an event's IDs", storage, &cursor, error) &&
           hl_metadata_add_event(recording, &attr, cursor, error);
}

static bool read_events(struct hl_recording *recording, const struct file_header *header,
                        struct hl_buffer *storage, struct hl_error *error)
{
    uint64_t stride = header->attr_stride;
    if (stride < HL_ATTR_SIZE_FIRST + HL_SECTION_SIZE || header->attrs.size < stride)
        return hl_fail_at(error, HL_ERROR_INPUT, HL_PIPE_HEADER_SIZE,
                          "%s is corrupt or was never started: its header lists no events",
                          recording->name);
    for (uint64_t index = 0; index < header->attrs.size / stride; index++) {
        struct section entry = {header->attrs.offset + index * stride, stride};
        if (!read_event(recording, entry, storage, error))
            return false;
    }
    return true;
}

/* Samples can be read without the optional parts of a header, so damage there is only a warning. */
static bool tolerate_damage(struct hl_recording *recording, const struct hl_error *error)
{
    if (error->kind != HL_ERROR_INPUT && error->kind != HL_ERROR_LIMIT)
        return false;
    hl_warn_of_damage(recording, "%s", error->message);
    return true;
}

static bool read_event_types(struct hl_recording *recording, struct section section,
                             struct hl_buffer *storage, struct hl_error *error)
{
    struct hl_cursor cursor;
    if (!load(recording, section, "the table of event types", storage, &cursor, error))
        return tolerate_damage(recording, error);
    for (size_t count = 0; cursor.left > 0 && count < recording->events.count; count++)
        if (!hl_metadata_name_event_type(recording, &cursor, error))
            return false;
    return true;
}

static bool read_features(struct hl_recording *recording, const struct file_header *header,
                          struct hl_buffer *storage, struct hl_error *error)
{
    /* The table has a section for each bit that is set. Those that we know come first. */
    uint64_t known = header->features[0] & ((UINT64_C(1) << HL_FEATURE_LIMIT) - 1);
    struct section table = {header->data.offset + header->data.size,
                            (uint64_t)__builtin_popcountll(known) * HL_SECTION_SIZE};
    struct hl_cursor cursor;
    if (!load(recording, table, "the table of header features", storage, &cursor, error))
        return tolerate_damage(recording, error);
    struct section sections[HL_FEATURE_LIMIT] = {0};
    for (unsigned number = 0; number < HL_FEATURE_LIMIT; number++)
        if (known >> number & 1)
            sections[number] = parse_section(&cursor);

    bool warned = false; /* one cut takes many features with it */
    for (unsigned number = 0; number < HL_FEATURE_LIMIT; number++) {
        struct section section = sections[number];
        bool is_missing = !is_inside(main_source(recording), section);
        if (!(known >> number & 1) || (is_missing ? warned : !hl_feature_is_used(number)))
            continue;
        warned |= is_missing;
        if (load(recording, section, "a header feature", storage, &cursor, error)
                ? !hl_feature_decode(recording, number, cursor, section.offset, error)
                : !tolerate_damage(recording, error))
            return false;
    }
    return true;
}

/* Android's recorder numbers its own features from 128, and names the events in one of them. */
static bool read_simpleperf_names(struct hl_recording *recording, const struct file_header *header,
                                  struct hl_buffer *storage, struct hl_error *error)
{
    enum { META_INFO = 129 };
    if (!(header->features[META_INFO / 64] >> META_INFO % 64 & 1))
        return true;
    struct section entry = {header->data.offset + header->data.size, HL_SECTION_SIZE};
    for (unsigned number = 0; number < META_INFO; number++)
        entry.offset += (header->features[number / 64] >> number % 64 & 1) * HL_SECTION_SIZE;
    struct hl_cursor cursor;
    if (!load(recording, entry, "the table of header features", storage, &cursor, error) ||
        !load(recording, parse_section(&cursor), "a header feature", storage, &cursor, error))
        return tolerate_damage(recording, error);
    return hl_metadata_name_simpleperf_events(recording, cursor, error);
}

static bool read_file_layout(struct hl_recording *recording, uint64_t header_size,
                             struct hl_buffer *storage, struct hl_error *error)
{
    struct hl_cursor cursor;
    if (!load(recording, (struct section){0, header_size}, "the header", storage, &cursor, error))
        return false;
    struct file_header header = parse_file_header(&cursor);
    if (!read_events(recording, &header, storage, error) ||
        !read_event_types(recording, header.event_types, storage, error))
        return false;
    if (header.data.offset < header_size)
        return hl_fail(
            error, HL_ERROR_INPUT,
            "%s is corrupt: its data is said to start inside the header, at offset %" PRIu64,
            recording->name, header.data.offset);

    struct hl_data_source *source = main_source(recording);
    source->start = HL_MIN(header.data.offset, source->size);
    source->end = source->size;
    if (header.data.size == 0) {
        hl_warn_of_damage(
            recording,
            "%s was not finished: the recorder was killed, ran out of space or is still "
            "running; reading the records from offset %" PRIu64 " to %" PRIu64,
            source->name, source->start, source->end);
        return true;
    }
    source->is_cut = !is_inside(source, header.data);
    if (source->is_cut)
        return true;
    source->end = header.data.offset + header.data.size;
    recording->reader->lacks_features = header.features[0] == 0;
    return read_features(recording, &header, storage, error) &&
           read_simpleperf_names(recording, &header, storage, error);
}

bool hl_header_read(struct hl_recording *recording, struct hl_error *error)
{
    struct hl_data_source *source = main_source(recording);
    uint8_t start[HL_PIPE_HEADER_SIZE];
    size_t size = (size_t)HL_MIN(source->size, sizeof(start));
    if (!hl_data_source_read(source, 0, start, size, error) ||
        !hl_header_identify(source->name, start, size, &recording->swapped, error))
        return false;

    uint64_t header_size = hl_load_u64(start + 8, recording->swapped);
    if (header_size == HL_PIPE_HEADER_SIZE) {
        recording->layout = HL_LAYOUT_PIPE;
        source->start = HL_PIPE_HEADER_SIZE;
        source->end = source->size;
        return true;
    }
    if (header_size != HL_FILE_HEADER_SIZE && header_size != HL_FEATURELESS_HEADER_SIZE)
        return hl_fail_at(error, HL_ERROR_INPUT, 8,
                          "%s is corrupt or of an unknown version: its header claims %" PRIu64
                          " bytes, not %d",
                          source->name, header_size, HL_FILE_HEADER_SIZE);
    struct hl_buffer storage = {0};
    bool succeeded = read_file_layout(recording, header_size, &storage, error);
    hl_buffer_free(&storage);
    return succeeded;
}
