/*
 * One compiled catalog in memory. Opening checks only that the sections lie inside it; every index
 * and offset is checked as it is followed, so a damaged file gives wrong names at worst.
 */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/packer.h"
#include "catalog/entries.h"
#include "catalog/records.h"

struct hl_image_section {
    const uint8_t *start;
    uint32_t count;
    uint32_t stride;
};

/* A zeroed image is empty. */
struct hl_catalog_image {
    struct hl_image_section sections[HL_SECTION_COUNT];
    bool imported;
};

/* The bytes must outlive the image. */
bool hl_image_open(struct hl_catalog_image *image, const void *bytes, size_t size,
                   struct hl_error *error);

size_t hl_record_size(enum hl_section section);

/* Converts a record between stored and host byte order. */
static inline void hl_record_swap(void *record, size_t size)
{
    uint32_t *words = record;
    for (size_t i = 0; HL_HOST_IS_BIG_ENDIAN && i < size / sizeof(*words); i++)
        words[i] = __builtin_bswap32(words[i]);
}

static inline bool hl_image_copy(const struct hl_catalog_image *image, enum hl_section section,
                                 size_t index, void *record, size_t size)
{
    const struct hl_image_section *stored = &image->sections[section];
    if (index >= stored->count)
        return false;
    memcpy(record, stored->start + index * stored->stride, size);
    hl_record_swap(record, size);
    return true;
}

/* Fills in a record of the section's type. False when the section has no such record. */
#define hl_image_read(image, section, index, record) \
    hl_image_copy(image, section, index, record, sizeof(*(record)))

/* The same for the record at `offset` within a range. */
#define hl_image_read_in(image, section, range, offset, record) \
    ((offset) < (range).count &&                                \
     hl_image_read(image, section, (size_t)(range).first + (offset), record))

static inline const char *hl_image_text(const struct hl_catalog_image *image, uint32_t offset)
{
    const struct hl_image_section *strings = &image->sections[HL_SECTION_STRINGS];
    return offset < strings->count ? (const char *)strings->start + offset : "";
}

/* A table's record, with its ranges cut to what the image holds. Empty if there is none. */
struct hl_table_record hl_image_table(const struct hl_catalog_image *image, uint32_t index);

/* Gives each index that is stored under `key`. `probes` starts at 0. Callers compare the names. */
static inline bool hl_image_probe_in(const struct hl_catalog_image *image, enum hl_section slots,
                                     uint32_t key, uint32_t *probes, uint32_t *index)
{
    uint32_t slot_count = image->sections[slots].count;
    struct hl_slot_record slot;
    while (*probes < slot_count &&
           hl_image_read(image, slots, (key + *probes) & (slot_count - 1), &slot) &&
           slot.index_plus_one != 0) {
        ++*probes;
        if (slot.key == key) {
            *index = slot.index_plus_one - 1;
            return true;
        }
    }
    return false;
}

#define hl_image_probe(image, ...) hl_image_probe_in(image, HL_SECTION_SLOTS, __VA_ARGS__)
