/* The hash that a linker gives each binary, which ties a recording to the exact file that ran. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HL_BUILD_ID_RECORDED = 20, /* a recording has room for this many bytes */
    HL_BUILD_ID_MOST = 64,
};

/* A zeroed one is unknown. */
struct hl_binary_id {
    uint8_t bytes[HL_BUILD_ID_MOST];
    size_t size;
};

struct hl_binary_id_text {
    char text[2 * HL_BUILD_ID_MOST + 1];
};

/* Bytes that are all zero give an unknown ID. */
struct hl_binary_id hl_binary_id_make(const void *bytes, size_t size);

/* Allows for recorders, which pad a short ID with zeros and cut a long one. Unknown never matches.
 */
bool hl_binary_id_matches(const struct hl_binary_id *wanted, const struct hl_binary_id *found);

struct hl_binary_id_text hl_binary_id_format(const struct hl_binary_id *id);

/* The ID among ELF notes in the host's byte order, such as /sys/kernel/notes. */
struct hl_binary_id hl_binary_id_from_notes(const void *notes, size_t size);
