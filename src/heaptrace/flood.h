/*
 * Bounds the cost of a program that allocates fast. Allocating spends credit, which comes back with
 * time, and the tracker leaves out more at each level at which the credit has run out. What is left
 * out is hidden: the recorder forgets the blocks there, and hears only of a sample of the new ones.
 * Data that stays in place keeps its name.
 */
#pragma once

#include <stdatomic.h>

#include "record/heap/log.h"

enum hl_flood_level {
    HL_CALM,
    HL_BUSY,     /* frees of small blocks are not logged */
    HL_CHURNING, /* temporaries are hidden, address by address */
    HL_FLOODED,  /* and so are pages that are being reused */
};

enum {
    HL_FLOOD_INTERVAL = 1024, /* allocations between two samples, on average */
    HL_FLOOD_ADDRESSES = 1 << 12,
    HL_FLOOD_PAGES = 1 << 15,
    HL_FLOOD_FILTER_BITS = 16,
    HL_FLOOD_HIDDEN_PAGE = 0x3fff,
    HL_FLOOD_CALLER_BITS = 12,
    HL_FLOOD_HIDDEN_ADDRESS = 0xf,
    HL_FLOOD_MOSTLY_SHORT_LIVED = 64, /* of 255 */
};

/* Fits a word, so that threads need no lock. */
union hl_flood_address {
    struct {
        uint32_t tag;
        uint16_t largest_size; /* a block that is too large for this is always logged */
        uint16_t uses : 4;     /* or HL_FLOOD_HIDDEN_ADDRESS */
        uint16_t last_caller : HL_FLOOD_CALLER_BITS;
    };
    uint64_t bits;
};

/* An entry that is lost to another address or page makes that one visible again, which is safe. */
extern struct hl_flood {
    _Atomic enum hl_flood_level level;
    _Atomic bool counts_pages;
    _Atomic uint64_t addresses[HL_FLOOD_ADDRESSES];
    /* For each caller, a moving share of its blocks whose address was soon used again. */
    _Atomic uint8_t short_lived[1 << HL_FLOOD_CALLER_BITS];
    /* A tag, and the bytes allocated or HL_FLOOD_HIDDEN_PAGE. */
    _Atomic uint32_t pages[HL_FLOOD_PAGES];
    /* A bit for the low part of the address of each large block. Bits are never cleared. */
    _Atomic uint64_t large_filter[(1 << HL_FLOOD_FILTER_BITS) / 64];
} hl_flood;

/* The first two count down, and are then added to the process's account. */
extern _Thread_local struct hl_flood_counts {
    int32_t allocations_left;
    int32_t frees_left;
    int32_t at_hidden_addresses;
    int32_t interval;
    uint32_t random;
} hl_flood_counts;

static inline enum hl_flood_level hl_flood_level(void)
{
    return atomic_load_explicit(&hl_flood.level, memory_order_relaxed);
}

/* In both tables neighbours stay together, and arenas at multiples of 64 MiB do not collide. */
static inline _Atomic uint64_t *hl_flood_address_entry(uintptr_t address)
{
    return &hl_flood.addresses[((address >> 4) + (address >> 26) * 0x9e3) % HL_FLOOD_ADDRESSES];
}

static inline _Atomic uint32_t *hl_flood_page_entry(uintptr_t address)
{
    return &hl_flood
                .pages[((address >> HL_LOG_PAGE_BITS) + (address >> 26) * 0x9e3) % HL_FLOOD_PAGES];
}

static inline union hl_flood_address hl_flood_address_at(uintptr_t address)
{
    return (union hl_flood_address){
        .bits = atomic_load_explicit(hl_flood_address_entry(address), memory_order_relaxed)};
}

static inline uint32_t hl_flood_address_tag(uintptr_t address)
{
    return (uint32_t)(address >> 3);
}

/* Tells callers apart well enough without unwinding: those of one wrapper differ in depth or size.
 */
static inline unsigned hl_flood_caller(uintptr_t return_address, uintptr_t stack_pointer,
                                       size_t size)
{
    return (unsigned)hl_hash_slot(return_address + (stack_pointer << 16) + (size >> 3),
                                  HL_FLOOD_CALLER_BITS);
}

static inline uint32_t hl_flood_page_tag(uintptr_t address)
{
    return (uint32_t)(address >> 26) * (HL_FLOOD_HIDDEN_PAGE + 1);
}

static inline bool hl_flood_hides_address(uintptr_t address, size_t size)
{
    union hl_flood_address known = hl_flood_address_at(address);
    return known.tag == hl_flood_address_tag(address) && known.uses == HL_FLOOD_HIDDEN_ADDRESS &&
           size <= known.largest_size;
}

static inline bool hl_flood_hides_page(uintptr_t address)
{
    return atomic_load_explicit(hl_flood_page_entry(address), memory_order_relaxed) ==
           (hl_flood_page_tag(address) | HL_FLOOD_HIDDEN_PAGE);
}

/* A block that is likely to stay is logged even where temporaries were. */
static HL_ALWAYS_INLINE bool hl_flood_hides_allocation(uintptr_t address, size_t size,
                                                       unsigned caller)
{
    if (HL_LIKELY(hl_flood_level() == HL_FLOODED && size < HL_LOG_LARGE_SIZE &&
                  hl_flood_hides_page(address) && hl_flood_hides_page(address + size)))
        return true;
    /* The caller first, as its entry is more likely to be in the cache. */
    if (HL_UNLIKELY(atomic_load_explicit(&hl_flood.short_lived[caller], memory_order_relaxed) <
                        HL_FLOOD_MOSTLY_SHORT_LIVED ||
                    !hl_flood_hides_address(address, size)))
        return false;
    union hl_flood_address known = hl_flood_address_at(address);
    if (HL_UNLIKELY(known.last_caller != caller)) {
        known.last_caller = caller & ((1 << HL_FLOOD_CALLER_BITS) - 1);
        atomic_store_explicit(hl_flood_address_entry(address), known.bits, memory_order_relaxed);
    }
    hl_flood_counts.at_hidden_addresses++;
    return true;
}

static inline size_t hl_flood_filter_bit(uintptr_t address)
{
    return (address >> 4) % (1 << HL_FLOOD_FILTER_BITS);
}

static inline bool hl_flood_may_be_large(uintptr_t address)
{
    size_t bit = hl_flood_filter_bit(address);
    return atomic_load_explicit(&hl_flood.large_filter[bit / 64], memory_order_relaxed) >>
               bit % 64 &
           1;
}

static inline bool hl_flood_hides_free(uintptr_t address)
{
    return HL_LIKELY(hl_flood_level() != HL_CALM) &&
           (HL_LIKELY(!hl_flood_may_be_large(address)) || hl_flood_hides_address(address, 0));
}

/* For when a count has run out. The first says whether the allocation in hand is a sample. */
bool hl_flood_settle_allocations(void);
void hl_flood_settle_frees(void);

/* Call for each block that is not hidden. True if it is from now on, which this logs. */
bool hl_flood_note_allocation(uintptr_t address, size_t size, unsigned caller);
