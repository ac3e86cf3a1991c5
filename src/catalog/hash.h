/* The hash of the stored index. It is part of the format, and so can never change. */
#pragma once

#include "base/octets.h"
#include "base/text.h"
#include "catalog/records.h"

/* The steps of the loop below for the last `count` bytes of the octet, from 1 to 8. */
static inline uint32_t hl_name_hash_octet(uint32_t hash, uint64_t octet, size_t count)
{
    enum { SQUARE = 33 * 33, FOURTH = SQUARE * SQUARE };
    static const uint32_t powers[] = {1,
                                      33,
                                      SQUARE,
                                      33 * SQUARE,
                                      FOURTH,
                                      33U * FOURTH,
                                      1U * SQUARE * FOURTH,
                                      33U * SQUARE * FOURTH,
                                      1U * FOURTH * FOURTH};
    const uint64_t bytes = 0x00ff00ff00ff00ff, halves = 0x0000ffff0000ffff;
    octet |= HL_EIGHT_OF(0x20);
    octet ^= (hl_octet_matches(octet, '_' | 0x20) >> 7) * (('_' | 0x20) ^ '.');
    octet &= UINT64_MAX << (64 - 8 * count);
    octet = (octet & bytes) * 33 + (octet >> 8 & bytes);
    octet = (octet & halves) * SQUARE + (octet >> 16 & halves);
    return hash * powers[count] + (uint32_t)octet * FOURTH + (uint32_t)(octet >> 32);
}

/* Ignores case, and takes a dot for an underscore, so that both spellings hash alike. */
static inline uint32_t hl_name_hash_more(uint32_t hash, struct hl_span text)
{
    if (text.length >= 8) {
        size_t i = 0;
        for (; i + 8 < text.length; i += 8)
            hash = hl_name_hash_octet(hash, hl_load_octet(text.text + i), 8);
        return hl_name_hash_octet(hash, hl_load_octet(hl_span_end(text) - 8), text.length - i);
    }
    for (size_t i = 0; i < text.length; i++) {
        uint32_t folded = (uint8_t)text.text[i] | 0x20U;
        hash = hash * 33 + (folded == ('_' | 0x20U) ? '.' : folded);
    }
    return hash;
}

static inline uint32_t hl_name_hash(struct hl_span name)
{
    return hl_name_hash_more(0, name);
}

/* The same as the hash of "name.mask". */
static inline uint32_t hl_event_name_hash(struct hl_span name, struct hl_span mask)
{
    uint32_t hash = hl_name_hash(name);
    return mask.length > 0 ? hl_name_hash_more(hash * 33 + '.', mask) : hash;
}

/* One index serves all sections and tables. Model names use table 0. */
static inline uint32_t hl_slot_key(uint32_t hash, enum hl_section section, uint32_t table)
{
    uint64_t mixed = ((uint64_t)(table * 16 + section) << 32 | hash) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)((mixed ^ mixed >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}
