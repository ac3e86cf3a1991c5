#include "record/heap/small_blocks.h"

#include <stdlib.h>

#include "base/compiler.h"
#include "record/heap/log.h"

enum { PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS };
_Static_assert((int)HL_LOG_LARGE_SIZE <= PAGE_BYTES, "a small block touches two pages at most");

/* Blocks are 16 bytes apart, except in the pages where an allocator keeps its 8-byte ones. */
enum { USUAL_SPACING_BITS = 4, TIGHT_SPACING_BITS = 3 };

/* Describes the block that begins here. A size of zero means that none does. */
struct slot {
    uint32_t size : 12;
    uint32_t site : 19;
    uint32_t hit : 1;
};

struct hl_shadow_page {
    uint32_t owners;
    uint32_t spacing_bits;
    struct slot slots[];
};

static void release(struct hl_shadow_page *page)
{
    if (page && --page->owners == 0)
        free(page);
}

static struct hl_shadow_page *copy_page(const struct hl_shadow_page *old, unsigned spacing_bits)
{
    struct hl_shadow_page *page =
        calloc(1, sizeof(*page) + (PAGE_BYTES >> spacing_bits) * sizeof(struct slot));
    if (!page)
        return NULL;
    page->owners = 1;
    page->spacing_bits = spacing_bits;
    for (size_t slot = 0; old && slot < (size_t)PAGE_BYTES >> old->spacing_bits; slot++)
        page->slots[slot << (old->spacing_bits - spacing_bits)] = old->slots[slot];
    return page;
}

/* A page that this process alone owns, with slots at least that close. */
static struct hl_shadow_page *own_page(struct hl_small_blocks *blocks, uint64_t number,
                                       unsigned spacing_bits)
{
    if (blocks->recent && blocks->recent_number == number &&
        blocks->recent->spacing_bits <= spacing_bits)
        return blocks->recent;
    if (blocks->pages.key_words == 0)
        blocks->pages = hl_map_make(1, sizeof(struct hl_shadow_page *));
    struct hl_shadow_page **place = hl_map_insert(&blocks->pages, &number, NULL);
    if (!place)
        return NULL;

    struct hl_shadow_page *old = *place;
    if (!old || old->owners > 1 || old->spacing_bits > spacing_bits) {
        struct hl_shadow_page *page =
            copy_page(old, old ? HL_MIN(old->spacing_bits, spacing_bits) : spacing_bits);
        if (!page)
            return NULL;
        release(old);
        *place = page;
    }
    blocks->recent_number = number;
    return blocks->recent = *place;
}

static void clear(struct hl_shadow_page *page, size_t first_byte, size_t last_byte)
{
    for (size_t slot = first_byte >> page->spacing_bits; slot <= last_byte >> page->spacing_bits;
         slot++)
        page->slots[slot] = (struct slot){0};
}

bool hl_small_blocks_add(struct hl_small_blocks *blocks, uint64_t start, uint64_t size,
                         uint32_t site)
{
    size_t offset = start % PAGE_BYTES;
    size_t last = offset + size - 1;
    bool is_tight = start % (1 << USUAL_SPACING_BITS) != 0;
    struct hl_shadow_page *page =
        own_page(blocks, start >> PAGE_BITS, is_tight ? TIGHT_SPACING_BITS : USUAL_SPACING_BITS);
    if (!page)
        return false;
    clear(page, offset, HL_MIN(last, PAGE_BYTES - 1U));
    page->slots[offset >> page->spacing_bits] = (struct slot){.size = size, .site = site};
    if (last < PAGE_BYTES)
        return true;

    page = own_page(blocks, (start >> PAGE_BITS) + 1, USUAL_SPACING_BITS);
    if (page)
        clear(page, 0, last - PAGE_BYTES);
    return page != NULL;
}

/* The nearest start of a block at or below the address, in its page. */
static bool find_start(const struct hl_small_blocks *blocks, uint64_t address, uint64_t *start)
{
    uint64_t number = address >> PAGE_BITS;
    struct hl_shadow_page **place = hl_map_find(&blocks->pages, &number);
    const struct hl_shadow_page *page = place ? *place : NULL;
    for (size_t slot = page ? (address % PAGE_BYTES >> page->spacing_bits) + 1 : 0; slot-- > 0;) {
        if (page->slots[slot].size > 0) {
            *start = number << PAGE_BITS | slot << page->spacing_bits;
            return true;
        }
    }
    return false;
}

bool hl_small_blocks_hit(struct hl_small_blocks *blocks, uint64_t address, struct hl_holder *holder)
{
    uint64_t start;
    uint64_t end_of_previous_page = address - address % PAGE_BYTES - 1;
    if (!find_start(blocks, address, &start) && !find_start(blocks, end_of_previous_page, &start))
        return false;
    struct hl_shadow_page *page = own_page(blocks, start >> PAGE_BITS, USUAL_SPACING_BITS);
    struct slot *slot = page ? &page->slots[start % PAGE_BYTES >> page->spacing_bits] : NULL;
    if (!slot || address - start >= slot->size)
        return false;
    *holder = (struct hl_holder){start, slot->size, slot->site, slot->hit};
    slot->hit = true;
    return true;
}

static struct hl_shadow_page *page_at(const struct hl_small_blocks *blocks, size_t index)
{
    return *(struct hl_shadow_page **)hl_map_value_at(&blocks->pages, index);
}

bool hl_small_blocks_copy(struct hl_small_blocks *copy, struct hl_small_blocks *original)
{
    *copy = (struct hl_small_blocks){0};
    if (!hl_map_copy(&copy->pages, &original->pages))
        return false;
    original->recent = NULL;
    for (size_t index = 0; index < copy->pages.count; index++) {
        if (page_at(copy, index))
            page_at(copy, index)->owners++;
    }
    return true;
}

void hl_small_blocks_free(struct hl_small_blocks *blocks)
{
    for (size_t index = 0; index < blocks->pages.count; index++)
        release(page_at(blocks, index));
    hl_map_free(&blocks->pages);
    blocks->recent = NULL;
}
