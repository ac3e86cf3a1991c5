/*
 * Servers copy their own code onto huge pages and map those where the file was. The kernel then
 * reports anonymous code, and never reports that a mapping has ended, so the same records could
 * mean that a library was unloaded and a JIT compiler got its place.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HL_HUGE_PAGE_SIZE (UINT64_C(2) << 20)

struct hl_text_range {
    uint64_t start;
    uint64_t length;
};

/*
 * Whether anonymous code is a copy of the file's code that was mapped there. The program itself is
 * never unloaded; in a library it takes whole huge pages.
 */
static inline bool hl_is_moved_text(struct hl_text_range anonymous, struct hl_text_range text,
                                    uint64_t text_offset, bool is_program)
{
    const uint64_t mask = HL_HUGE_PAGE_SIZE - 1;
    uint64_t end = anonymous.start + anonymous.length, text_end = text.start + text.length;
    if (((anonymous.start | end) & mask) != 0)
        return is_program && text.start <= anonymous.start && end <= text_end;
    /* The pages may take in some of the file on either side. */
    return (is_program || text.length >= HL_HUGE_PAGE_SIZE) && anonymous.start < text_end &&
           text.start < end && anonymous.start >= (text.start & ~mask) &&
           anonymous.start + text_offset >= text.start && end <= ((text_end + mask) & ~mask);
}
