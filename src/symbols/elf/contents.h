/*
 * A section's contents, decompressed as far as they are needed. Every byte has its place in `bytes`
 * from the start, and takes memory once it is loaded. A zlib stream can only be read forwards, so
 * the inflater's state is saved at intervals, and a read resumes from the last one before it.
 * Once such reads have cost as much as a few whole passes, all of it is loaded.
 */
#pragma once

#include "base/array.h"
#include "symbols/elf/file.h"

enum hl_compression { HL_COMPRESSION_NONE, HL_COMPRESSION_ZLIB, HL_COMPRESSION_ZSTD };

struct hl_inflater_position {
    uint64_t offset;
    struct hl_inflater *inflater;
};

/* Zeroed is an absent section. */
struct hl_section_contents {
    const uint8_t *bytes;
    size_t size;
    bool is_loaded; /* all of it */
    bool is_copy;   /* `bytes` are not those of the file */

    /* The rest is private. */
    const struct hl_elf *elf;
    const char *name;
    enum hl_compression compression;
    struct hl_cursor stored;
    uint64_t bytes_inflated;
    struct hl_inflater_position reader;
    HL_ARRAY(struct hl_inflater_position) checkpoints;
};

/* Decompresses nothing yet. `elf` must stay open, and must not move. */
bool hl_contents_open(struct hl_section_contents *contents, const struct hl_elf *elf,
                      const struct hl_elf_section *section, struct hl_error *error);

/* None of these calls libelf, so threads may work on different sections of one file. */
bool hl_contents_load_all(struct hl_section_contents *contents, struct hl_error *error);
bool hl_contents_load(struct hl_section_contents *contents, uint64_t offset, uint64_t size,
                      struct hl_error *error);

/* Copies a part out, without loading it. */
bool hl_contents_read(struct hl_section_contents *contents, uint64_t offset, void *bytes,
                      size_t size, struct hl_error *error);

/* Loads a part from a copy that hl_contents_read gave. */
void hl_contents_put(struct hl_section_contents *contents, uint64_t offset, const void *bytes,
                     size_t size);

/* Loads it all into memory that may be changed, and adds `more` bytes at its end. May be NULL. */
uint8_t *hl_contents_edit(struct hl_section_contents *contents, size_t more,
                          struct hl_error *error);

/* From an offset to the end; empty and overrun when it is past the end. */
struct hl_cursor hl_contents_at(const struct hl_section_contents *contents, uint64_t offset);

void hl_contents_free(struct hl_section_contents *contents);
