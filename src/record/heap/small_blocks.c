#include "record/heap/small_blocks.h"

#include <string.h>

#include "base/compiler.h"
#include "record/heap/log.h"

enum { PAGE_BITS = HL_LOG_PAGE_BITS, PAGE_BYTES = 1 << PAGE_BITS };
_Static_assert((int)HL_LOG_LARGE_SIZE <= PAGE_BYTES, "a small block touches two pages at most");

/* Blocks are 16 bytes apart, except in the pages where an allocator keeps its 8-byte ones. */
enum {
    USUAL_SPACING_BITS = 4,
    TIGHT_SPACING_BITS = 3,
    USUAL_SLOTS = PAGE_BYTES >> USUAL_SPACING_BITS
};

/* Describes the block that begins here. A size of zero means that none does. */
struct slot {
    uint32_t size : 12;
    uint32_t site : 19;
    uint32_t hit : 1;
};

struct hl_shadow_page {
    bool is_tight;
    bool was_hidden; /* so it may hold blocks that were never logged */
    uint16_t
        used_end; /* no block begins at this offset or beyond, so a new one there displaces none */
    struct slot slots[];
};

static unsigned spacing_of(const struct hl_shadow_page *page)
{
    return page->is_tight ? TIGHT_SPACING_BITS : USUAL_SPACING_BITS;
}

/* Arenas at multiples of 64 MiB do not collide. */
static inline struct hl_recent_twig *recent_twig(struct hl_small_blocks *blocks, uint64_t number)
{
    uint64_t twig = number >> HL_TREE_LEVEL_BITS;
    return &blocks->recent[(twig ^ twig >> 8) % HL_SMALL_RECENT_TWIGS];
}

/* NULL if only a walk of the tree can tell. */
static inline struct hl_tree_node *recent_leaf(struct hl_small_blocks *blocks, uint64_t number)
{
    const struct hl_recent_twig *recent = recent_twig(blocks, number);
    return recent->number == number >> HL_TREE_LEVEL_BITS ? hl_twig_leaf(recent->twig, number)
                                                          : NULL;
}

static inline struct hl_shadow_page *page_at_hand(struct hl_small_blocks *blocks, uint64_t number)
{
    struct hl_tree_node *leaf = recent_leaf(blocks, number);
    return HL_LIKELY(leaf && leaf->owners == 1) ? (void *)leaf->children : NULL;
}

static struct hl_shadow_page *fetch_page(struct hl_small_blocks *blocks, uint64_t number,
                                         bool is_tight)
{
    struct hl_shadow_page *page = hl_tree_own(
        &blocks->pages, number, sizeof(*page) + (USUAL_SLOTS << is_tight) * sizeof(struct slot));
    if (page)
        *recent_twig(blocks, number) = (struct hl_recent_twig){
            number >> HL_TREE_LEVEL_BITS, hl_tree_twig(&blocks->pages, number)};
    if (!page || !is_tight || page->is_tight)
        return page;
    page->is_tight = true;
    for (size_t slot = USUAL_SLOTS; slot-- > 0;) {
        page->slots[2 * slot] = page->slots[slot];
        page->slots[2 * slot + 1] = (struct slot){0};
    }
    return page;
}

static inline struct hl_shadow_page *own_page(struct hl_small_blocks *blocks, uint64_t number,
                                              bool is_tight)
{
    struct hl_shadow_page *page = page_at_hand(blocks, number);
    return HL_LIKELY(page && page->is_tight >= is_tight) ? page
                                                         : fetch_page(blocks, number, is_tight);
}

static inline struct slot *slot_at(struct hl_small_blocks *blocks, uint64_t start)
{
    struct hl_shadow_page *page = own_page(blocks, start >> PAGE_BITS, false);
    return page ? &page->slots[start % PAGE_BYTES >> spacing_of(page)] : NULL;
}

static bool is_live(struct slot slot)
{
    return slot.size > 0 && slot.site >= HL_SITE_KIND_COUNT;
}

/* The bytes count from the start of the page. */
static inline void clear(struct hl_small_blocks *blocks, struct hl_shadow_page *page,
                         size_t first_byte, size_t last_byte, bool is_hidden)
{
    unsigned spacing = spacing_of(page);
    for (size_t at = first_byte >> spacing; at <= last_byte >> spacing; at++) {
        struct slot slot = page->slots[at];
        if (slot.size == 0)
            continue;
        page->slots[at] = (struct slot){0};
        if (is_live(slot))
            blocks->lost(blocks->context, slot.site, slot.size, is_hidden);
    }
}

__attribute__((noinline)) static bool displace(struct hl_small_blocks *blocks, uint64_t start,
                                               uint64_t size, uint32_t site)
{
    size_t offset = start % PAGE_BYTES;
    size_t last = offset + size - 1;
    struct hl_shadow_page *page =
        own_page(blocks, start >> PAGE_BITS, start % (1 << USUAL_SPACING_BITS) != 0);
    if (!page)
        return false;
    if (offset < page->used_end)
        clear(blocks, page, offset, HL_MIN(last, PAGE_BYTES - 1U), false);
    else
        page->used_end = (uint16_t)(offset + 1);
    page->slots[offset >> spacing_of(page)] = (struct slot){.size = size, .site = site};
    if (HL_LIKELY(last < PAGE_BYTES))
        return true;

    page = own_page(blocks, (start >> PAGE_BITS) + 1, false);
    if (page && page->used_end > 0)
        clear(blocks, page, 0, last - PAGE_BYTES, false);
    return page != NULL;
}

/* In a growing heap most blocks come after all others of their page. */
bool hl_small_blocks_add(struct hl_small_blocks *blocks, uint64_t start, uint64_t size,
                         uint32_t site)
{
    size_t offset = start % PAGE_BYTES;
    struct hl_shadow_page *page = page_at_hand(blocks, start >> PAGE_BITS);
    if (!page || offset < page->used_end || offset + size > PAGE_BYTES || page->is_tight ||
        offset % (1 << USUAL_SPACING_BITS) != 0)
        return displace(blocks, start, size, site);
    page->used_end = (uint16_t)(offset + 1);
    page->slots[offset >> USUAL_SPACING_BITS] = (struct slot){.size = size, .site = site};
    return true;
}

void hl_small_blocks_prefetch(struct hl_small_blocks *blocks, uint64_t start)
{
    const struct hl_tree_node *leaf = recent_leaf(blocks, start >> PAGE_BITS);
    if (leaf) {
        const struct hl_shadow_page *page = (const void *)leaf->children;
        __builtin_prefetch(leaf);
        __builtin_prefetch(&page->slots[start % PAGE_BYTES >> USUAL_SPACING_BITS]);
    }
}

bool hl_small_blocks_remove(struct hl_small_blocks *blocks, uint64_t start, struct hl_holder *block)
{
    uint64_t number = start >> PAGE_BITS;
    /* The free of a large block must not make a page. */
    if (!recent_leaf(blocks, number) && !hl_tree_find(&blocks->pages, number))
        return false;
    struct slot *slot = slot_at(blocks, start);
    if (!slot || !is_live(*slot))
        return false;
    *block = (struct hl_holder){start, slot->size, slot->site};
    *slot = (struct slot){.size = slot->size, .site = HL_SITE_FREED};
    return true;
}

/* The nearest start of a block at or below the address, in its page. */
static bool find_start(const struct hl_shadow_page *page, uint64_t address, uint64_t *start)
{
    for (size_t slot = page ? (address % PAGE_BYTES >> spacing_of(page)) + 1 : 0; slot-- > 0;) {
        if (page->slots[slot].size > 0) {
            *start = address - address % PAGE_BYTES + (slot << spacing_of(page));
            return true;
        }
    }
    return false;
}

/* Likewise in its page or the one before, since a small block reaches no further. */
static bool find_nearest(const struct hl_shadow_page *page, const struct hl_shadow_page *previous,
                         uint64_t address, uint64_t *start)
{
    return find_start(page, address, start) ||
           find_start(previous, address - address % PAGE_BYTES - 1, start);
}

static void hide_block_that_reaches(struct hl_small_blocks *blocks, uint64_t address)
{
    uint64_t number = (address - 1) >> PAGE_BITS, start;
    if (!find_nearest(hl_tree_find(&blocks->pages, number),
                      hl_tree_find(&blocks->pages, number - 1), address - 1, &start))
        return;
    struct slot *slot = slot_at(blocks, start);
    if (!slot || !is_live(*slot) || address - start >= slot->size)
        return;
    blocks->lost(blocks->context, slot->site, slot->size, true);
    *slot = (struct slot){.size = slot->size, .site = HL_SITE_UNTRACKED};
}

bool hl_small_blocks_hide(struct hl_small_blocks *blocks, uint64_t start, uint64_t size)
{
    blocks->has_hidden_blocks = true;
    if (size < HL_LOG_LARGE_SIZE)
        return size == 0 || hl_small_blocks_add(blocks, start, size, HL_SITE_UNTRACKED);
    hide_block_that_reaches(blocks, start);
    for (uint64_t end = start + size, next; start < end; start = next) {
        next = HL_MIN(end, start - start % PAGE_BYTES + PAGE_BYTES);
        struct hl_shadow_page *page = own_page(blocks, start >> PAGE_BITS, false);
        if (!page)
            return false;
        page->was_hidden = true;
        clear(blocks, page, start % PAGE_BYTES, (next - 1) % PAGE_BYTES, true);
    }
    return true;
}

static bool hit_block(struct hl_small_blocks *blocks, uint64_t start, uint64_t address,
                      struct hl_holder *holder)
{
    struct slot *slot = slot_at(blocks, start);
    if (!slot || address - start >= slot->size)
        return false;
    *holder = (struct hl_holder){start, slot->size, slot->site, slot->hit};
    slot->hit = true;
    return true;
}

/*
 * Whether a hidden block that begins before `start` reaches the address. The tracker does not say
 * when that place is used again, so a block that was logged inside it may be long gone.
 */
static bool is_under_hidden_block(const struct hl_shadow_page *page, uint64_t number,
                                  uint64_t start, uint64_t address)
{
    for (uint64_t at = number << PAGE_BITS, slot = 0;
         page && at < start && at >> PAGE_BITS == number; at += 1U << spacing_of(page), slot++) {
        if (page->slots[slot].site == HL_SITE_UNTRACKED && address - at < page->slots[slot].size)
            return true;
    }
    return false;
}

bool hl_small_blocks_hit(struct hl_small_blocks *blocks, uint64_t address, struct hl_holder *holder)
{
    uint64_t number = address >> PAGE_BITS, start = address;
    const struct hl_shadow_page *page = hl_tree_find(&blocks->pages, number);
    const struct hl_shadow_page *previous = hl_tree_find(&blocks->pages, number - 1);
    bool may_be_unlogged = (page && page->was_hidden) || (previous && previous->was_hidden);
    bool is_found =
        find_nearest(page, previous, address, &start) && hit_block(blocks, start, address, holder);
    bool is_named = is_found && holder->site >= HL_SITE_KIND_COUNT;
    bool is_doubtful =
        blocks->has_hidden_blocks && (is_under_hidden_block(page, number, start, address) ||
                                      is_under_hidden_block(previous, number - 1, start, address));
    if (!is_doubtful && (!may_be_unlogged || is_named))
        return is_found;
    *holder = (struct hl_holder){number << PAGE_BITS, PAGE_BYTES, HL_SITE_UNTRACKED, true};
    return true;
}

void hl_small_blocks_share(struct hl_small_blocks *copy, struct hl_small_blocks *original)
{
    copy->pages = hl_tree_share(&original->pages);
    copy->has_hidden_blocks = original->has_hidden_blocks;
    memset(original->recent, 0, sizeof(original->recent));
}

void hl_small_blocks_free(struct hl_small_blocks *blocks)
{
    hl_tree_free(&blocks->pages);
    memset(blocks->recent, 0, sizeof(blocks->recent));
}
