#include "perfdata/header_encode.h"

#include "perfdata/extension.h"
#include "perfdata/format.h"

/* In a pipe, perf 6.1 refuses the features that it does not know. */
enum { PIPE_FEATURE_LIMIT = 32 };

static void put_section(struct hl_packer *out, uint64_t offset, uint64_t size)
{
    hl_put_u64(out, offset);
    hl_put_u64(out, size);
}

static void put_ids(struct hl_packer *out, const struct hl_recorded_event *event)
{
    struct hl_words ids = hl_words_of(event->ids.items, event->ids.count);
    hl_put_words(out, &ids);
}

void hl_file_header_encode(struct hl_packer *out, const struct hl_header_contents *contents,
                           uint64_t data_size, uint64_t feature_bits)
{
    const struct hl_recorded_events *events = contents->events;
    uint64_t stride = contents->options.attr_size + HL_SECTION_SIZE;
    uint64_t attrs_offset = HL_FILE_HEADER_SIZE + events->id_count * sizeof(uint64_t);
    hl_put_u64(out, HL_FILE_MAGIC);
    hl_put_u64(out, HL_FILE_HEADER_SIZE);
    hl_put_u64(out, stride);
    put_section(out, attrs_offset, events->count * stride);
    put_section(out, attrs_offset + events->count * stride, data_size);
    put_section(out, 0, 0);
    hl_put_u64(out, feature_bits);
    hl_put_zeros(out, HL_FEATURE_BITS / 8 - sizeof(feature_bits));

    for (size_t index = 0; index < events->count; index++)
        put_ids(out, &events->items[index]);
    uint64_t ids_offset = HL_FILE_HEADER_SIZE;
    for (size_t index = 0; index < events->count; index++) {
        uint64_t ids_size = events->items[index].ids.count * sizeof(uint64_t);
        hl_attr_encode(out, &events->items[index].attr, contents->options.attr_size);
        put_section(out, ids_offset, ids_size);
        ids_offset += ids_size;
    }
}

uint64_t hl_file_features_encode(struct hl_packer *out, const struct hl_header_contents *contents,
                                 uint64_t offset)
{
    struct hl_packer bodies = {.swapped = out->swapped};
    size_t sizes[HL_FEATURE_LIMIT] = {0};
    uint64_t bits = 0;
    for (unsigned number = 0; number < HL_FEATURE_LIMIT; number++) {
        size_t start = bodies.bytes.size;
        bits |= (uint64_t)hl_feature_encode(&bodies, number, contents) << number;
        sizes[number] = bodies.bytes.size - start;
    }

    offset += (uint64_t)__builtin_popcountll(bits) * HL_SECTION_SIZE;
    for (unsigned number = 0; number < HL_FEATURE_LIMIT; number++) {
        if (sizes[number] > 0)
            put_section(out, offset, sizes[number]);
        offset += sizes[number];
    }
    hl_put_bytes(out, bodies.bytes.data, bodies.bytes.size);
    out->bytes.failed |= bodies.bytes.failed;
    hl_buffer_free(&bodies.bytes);
    return bits;
}

static void put_feature_record(struct hl_packer *out, const void *payload, size_t size)
{
    size_t start = hl_record_begin(out, HL_RECORD_FEATURE, 0);
    hl_put_bytes(out, payload, size);
    hl_record_end(out, start);
}

/* Features from `first_private` on go into records of our own. One too large for a record is left
 * out. */
static void put_features_as_records(struct hl_packer *out,
                                    const struct hl_header_contents *contents,
                                    unsigned first_private)
{
    struct hl_packer payload = {.swapped = out->swapped};
    for (unsigned number = HL_FEATURE_HOSTNAME; number < HL_FEATURE_LIMIT; number++) {
        payload.bytes.size = 0;
        hl_put_u64(&payload, number);
        if (!hl_feature_encode(&payload, number, contents))
            continue;
        if (number < first_private)
            put_feature_record(out, payload.bytes.data, payload.bytes.size);
        else
            hl_extension_encode(out, HL_EXTENSION_FEATURE, 1, payload.bytes.data,
                                payload.bytes.size);
    }
    out->bytes.failed |= payload.bytes.failed;
    hl_buffer_free(&payload.bytes);
}

bool hl_pipe_header_encode(struct hl_packer *out, const struct hl_header_contents *contents)
{
    hl_put_u64(out, HL_FILE_MAGIC);
    hl_put_u64(out, HL_PIPE_HEADER_SIZE);
    for (size_t index = 0; index < contents->events->count; index++) {
        const struct hl_recorded_event *event = &contents->events->items[index];
        size_t start = hl_record_begin(out, HL_RECORD_ATTR, 0);
        hl_attr_encode(out, &event->attr, contents->options.attr_size);
        put_ids(out, event);
        if (!hl_record_end(out, start))
            return false;
    }
    put_features_as_records(out, contents, PIPE_FEATURE_LIMIT);
    for (size_t index = 0; index < contents->features->build_ids.count; index++)
        hl_build_id_encode(out, &contents->features->build_ids.items[index]);
    return true;
}

void hl_early_features_encode(struct hl_packer *out, const struct hl_header_contents *contents)
{
    put_features_as_records(out, contents, 0);
}
