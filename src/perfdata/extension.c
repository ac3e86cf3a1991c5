#include "perfdata/extension.h"

#include "perfdata/format.h"

static const char magic[8] = "HWLENS";

/* perf complains of an EVENT_TYPE record that is shorter than the ones it used to write. */
enum { SMALLEST_RECORD = HL_RECORD_HEADER_SIZE + sizeof(uint64_t) + HL_EVENT_TYPE_NAME_SIZE };

bool hl_extension_parse(const struct hl_record *record, struct hl_extension *extension)
{
    if (record->type != HL_RECORD_EVENT_TYPE)
        return false;
    struct hl_cursor cursor = hl_record_body(record);
    const uint8_t *signature = hl_cursor_bytes(&cursor, sizeof(magic));
    if (!signature || memcmp(signature, magic, sizeof(magic)) != 0)
        return false;
    extension->kind = hl_cursor_u16(&cursor);
    extension->version = hl_cursor_u16(&cursor);
    extension->payload = hl_cursor_part(&cursor, hl_cursor_u32(&cursor));
    return !cursor.overrun;
}

static size_t begin(struct hl_packer *out, enum hl_extension_kind kind, uint16_t version,
                    size_t size)
{
    size_t start = hl_record_begin(out, HL_RECORD_EVENT_TYPE, 0);
    hl_put_bytes(out, magic, sizeof(magic));
    hl_put_u16(out, (uint16_t)kind);
    hl_put_u16(out, version);
    hl_put_u32(out, (uint32_t)size);
    return start;
}

static bool end(struct hl_packer *out, size_t start)
{
    size_t size = out->bytes.size - start;
    if (size < SMALLEST_RECORD)
        hl_put_zeros(out, SMALLEST_RECORD - size);
    return hl_record_end(out, start);
}

bool hl_extension_encode(struct hl_packer *out, enum hl_extension_kind kind, uint16_t version,
                         const void *payload, size_t size)
{
    size_t start = begin(out, kind, version, size);
    hl_put_bytes(out, payload, size);
    return end(out, start);
}

bool hl_property_encode(struct hl_packer *out, const char *name, const char *value)
{
    size_t start = begin(out, HL_EXTENSION_PROPERTY, 1, strlen(name) + strlen(value) + 2);
    hl_put_text(out, name, 1);
    hl_put_text(out, value, 1);
    return end(out, start);
}
