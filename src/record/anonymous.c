#include "record/anonymous.h"

#include <string.h>

#include "perfdata/records.h"

bool hl_write_anonymous_mapping(struct hl_packer *out, const struct hl_record *record)
{
    struct hl_mmap_record mapping;
    if (record->type != HL_RECORD_MMAP && record->type != HL_RECORD_MMAP2)
        return false;
    if (!hl_mmap_parse(record, &mapping))
        return true;
    size_t start = out->bytes.size, length = strlen(mapping.path);
    hl_put_bytes(out, record->bytes, record->size);
    const char *name = strrchr(mapping.path, '/');
    if (out->bytes.failed || !name || strcmp(mapping.path, "//anon") == 0)
        return true;
    /* Readers find the trailer from the record's end, so the path is padded to its old length. */
    strncpy(out->bytes.data + start + ((const uint8_t *)mapping.path - record->bytes), name,
            length);
    return true;
}
