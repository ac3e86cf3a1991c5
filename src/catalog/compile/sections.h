/* The sections of a catalog while it is being built, and writing them out with their index. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/names.h"
#include "catalog/image.h"

/* Records are in host byte order. Zeroed, there are none. */
struct hl_sections {
    struct hl_buffer records[HL_SECTION_COUNT];
    struct hl_names strings;
    HL_ARRAY(uint32_t) string_offsets; /* for each of `strings` */
    bool failed;
};

/* Stores each distinct string once, and returns its offset. */
uint32_t hl_sections_text(struct hl_sections *sections, const char *text);
uint32_t hl_sections_substring(struct hl_sections *sections, const char *text, size_t length);

/* Valid until the next string is stored. */
const char *hl_sections_string(const struct hl_sections *sections, uint32_t offset);

uint32_t hl_sections_count(const struct hl_sections *sections, enum hl_section section);
void hl_sections_add(struct hl_sections *sections, enum hl_section section, const void *record);

void *hl_sections_at(const struct hl_sections *sections, enum hl_section section, uint32_t index);

/* The latest record, to be completed, or NULL. */
void *hl_sections_last(struct hl_sections *sections, enum hl_section section);

/* Makes room in an index, and enters the records of a range. Each starts with its name. */
bool hl_sections_make_slots(struct hl_sections *sections, enum hl_section slots, size_t name_count);
void hl_sections_index(struct hl_sections *sections, enum hl_section section, uint32_t table,
                       struct hl_range range);

/* Puts the records in stored byte order, after which they can only be read through `image`. */
void hl_sections_seal(struct hl_sections *sections, struct hl_catalog_image *image);
bool hl_image_write(const struct hl_catalog_image *image, struct hl_buffer *output,
                    struct hl_error *error);

/* Indexes, seals and writes a catalog that has none of libpfm4's tables. */
bool hl_sections_write(struct hl_sections *sections, struct hl_buffer *output,
                       struct hl_error *error);
void hl_sections_free(struct hl_sections *sections);
