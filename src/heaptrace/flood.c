#include "heaptrace/flood.h"

#include "heaptrace/writer.h"

enum {
    USES_TO_HIDE = 8,
    ALWAYS_SHORT_LIVED = 252,     /* about 64 blocks in a row */
    CREDIT_PER_NEW_BLOCK = 4,     /* so a list can be built with three temporaries for each node */
    SPENT_TO_COUNT_PAGES = 40000, /* of the credit for HL_FLOODED */
    SMALLEST_BLOCK = 8,
    SIZE_CLASS = 24,
    ENTRY_BYTES = 16, /* of the heap, for each entry of the table of addresses */
    PAGE_BYTES = 1 << HL_LOG_PAGE_BITS,
};

/*
 * Credit is counted in calls: frees for HL_BUSY, allocations for HL_CHURNING, and for HL_FLOODED
 * those that are still logged, unless the heap grows in proportion.
 */
static const struct allowance {
    int64_t at_once;
    int64_t per_millisecond;
} allowances[] = {
    [HL_BUSY] = {50000, 20}, [HL_CHURNING] = {400000, 400}, [HL_FLOODED] = {300000, 1000}};

struct hl_flood hl_flood;
_Thread_local struct hl_flood_counts hl_flood_counts;

/* Threads may race on all but `live`, which only blurs the moment at which the level changes. */
static struct {
    _Atomic int64_t live;
    _Atomic int64_t peak;
    _Atomic int64_t spent[HL_COUNT(allowances)];
    _Atomic uint64_t stamp;
} account;

/* A level is left only when all its credit is back, so that a short pause does not end it. */
static bool has_run_out(enum hl_flood_level level, int64_t calls, uint64_t microseconds)
{
    struct allowance allowance = allowances[level];
    int64_t spent =
        account.spent[level] + calls - (int64_t)microseconds * allowance.per_millisecond / 1000;
    account.spent[level] = HL_MIN(HL_MAX(spent, 0), allowance.at_once);
    return hl_flood_level() >= level ? spent > 0 : spent >= allowance.at_once;
}

/* Blocks are logged at a lower level without a look at the tables, so these must start afresh. */
static void change_level(enum hl_flood_level level)
{
    enum hl_flood_level before = atomic_exchange(&hl_flood.level, level);
    for (size_t at = 0; level < before && at < HL_FLOOD_PAGES; at++)
        atomic_store_explicit(&hl_flood.pages[at], 0, memory_order_relaxed);
    for (size_t at = 0; level < before && before >= HL_CHURNING && at < HL_FLOOD_ADDRESSES; at++)
        atomic_store_explicit(&hl_flood.addresses[at], 0, memory_order_relaxed);
}

static void settle(int64_t allocations, int64_t at_hidden_addresses, int64_t frees)
{
    if (!hl_is_logging())
        return;
    int64_t live = atomic_fetch_add(&account.live, allocations - frees) + allocations - frees;
    int64_t growth = HL_MAX(live - account.peak, 0);
    if (growth > 0)
        account.peak = live;
    /* Time spent waiting for the recorder earns nothing. */
    uint64_t now = hl_read_stamp() - hl_writer.waited,
             before = atomic_exchange(&account.stamp, now);
    uint64_t microseconds = now > before ? (now - before) / hl_stamps_per_microsecond() : 0;

    bool is_busy = has_run_out(HL_BUSY, frees, microseconds);
    bool is_churning = has_run_out(HL_CHURNING, allocations, microseconds);
    bool is_flooded =
        has_run_out(HL_FLOODED, allocations - at_hidden_addresses - growth * CREDIT_PER_NEW_BLOCK,
                    microseconds);
    enum hl_flood_level level = is_flooded    ? HL_FLOODED
                                : is_churning ? HL_CHURNING
                                : is_busy     ? HL_BUSY
                                              : HL_CALM;
    bool counts_pages = is_flooded || account.spent[HL_FLOODED] > SPENT_TO_COUNT_PAGES;
    if (counts_pages != hl_flood.counts_pages)
        hl_flood.counts_pages = counts_pages;
    if (level != hl_flood_level())
        change_level(level);
}

/* The interval varies, so that the samples do not fall in step with a loop. */
bool hl_flood_settle_allocations(void)
{
    struct hl_flood_counts *counts = &hl_flood_counts;
    int32_t ended = counts->interval;
    counts->random = (counts->random ^ (uint32_t)account.stamp) * 1664525 + 1013904223;
    counts->interval = 1 + (int32_t)(counts->random >> 16) % (2 * HL_FLOOD_INTERVAL - 1);
    counts->allocations_left = counts->interval - 1;
    settle(ended, counts->at_hidden_addresses, 0);
    counts->at_hidden_addresses = 0;
    return ended > 0;
}

void hl_flood_settle_frees(void)
{
    hl_flood_counts.frees_left = HL_FLOOD_INTERVAL - 1;
    settle(0, 0, HL_FLOOD_INTERVAL);
    if (hl_flood_level() != HL_CALM)
        hl_log(HL_LOG_SKIPS_FREES, 0, 0, 0);
}

static void note_large(uintptr_t address)
{
    size_t bit = hl_flood_filter_bit(address);
    if (!hl_flood_may_be_large(address))
        hl_flood.large_filter[bit / 64] |= UINT64_C(1) << bit % 64;
}

static void learn_lifetime(unsigned caller, bool was_short)
{
    _Atomic uint8_t *entry = &hl_flood.short_lived[caller];
    unsigned share = atomic_load_explicit(entry, memory_order_relaxed);
    unsigned moved = was_short ? share + (UINT8_MAX - share + 15) / 16 : share - (share + 15) / 16;
    if (moved != share)
        atomic_store_explicit(entry, (uint8_t)moved, memory_order_relaxed);
}

/* The recorder forgets the hidden addresses that a logged block covers, so it must hear again. */
static void unhide_inside(uintptr_t address, size_t size)
{
    for (uintptr_t inner = (address | (ENTRY_BYTES - 1)) + 1; inner < address + size;
         inner += ENTRY_BYTES) {
        union hl_flood_address known = hl_flood_address_at(inner);
        if (known.uses == HL_FLOOD_HIDDEN_ADDRESS && known.tag - hl_flood_address_tag(inner) <= 1)
            atomic_store_explicit(hl_flood_address_entry(inner), 0, memory_order_relaxed);
    }
}

/* The last block of an entry counts as long-lived if another address takes the entry over. */
static bool note_address(uintptr_t address, size_t size, unsigned caller)
{
    union hl_flood_address known = hl_flood_address_at(address);
    bool is_reused = known.tag == hl_flood_address_tag(address);
    if (known.bits != 0)
        learn_lifetime(known.last_caller, is_reused);
    if (size < HL_LOG_LARGE_SIZE)
        unhide_inside(address, size);
    unsigned share = atomic_load_explicit(&hl_flood.short_lived[caller], memory_order_relaxed);
    unsigned uses = is_reused ? HL_MIN((unsigned)known.uses, USES_TO_HIDE) + 1 : 1;
    bool hides =
        size <= UINT16_MAX && (share >= ALWAYS_SHORT_LIVED ||
                               (share >= HL_FLOOD_MOSTLY_SHORT_LIVED && uses > USES_TO_HIDE));
    /* A size close to the last is taken to be in the same class of the allocator. */
    if (is_reused && known.largest_size > size && known.largest_size - size < SIZE_CLASS)
        size = known.largest_size;
    known = (union hl_flood_address){{hl_flood_address_tag(address), (uint16_t)size,
                                      hides ? HL_FLOOD_HIDDEN_ADDRESS : uses, caller}};
    atomic_store_explicit(hl_flood_address_entry(address), known.bits, memory_order_relaxed);
    if (hides)
        hl_log(HL_LOG_HIDE, address, size, 0);
    return hides;
}

/* More bytes than a page has cannot all be live. They are counted once a flood is near. */
static bool note_page(uintptr_t address, size_t size, bool may_hide)
{
    _Atomic uint32_t *entry = hl_flood_page_entry(address);
    uint32_t tag = hl_flood_page_tag(address);
    size_t bytes = atomic_load_explicit(entry, memory_order_relaxed) ^ tag;
    bytes = (bytes > HL_FLOOD_HIDDEN_PAGE ? 0 : bytes) +
            HL_MIN(HL_MAX(size, SMALLEST_BLOCK), PAGE_BYTES - address % PAGE_BYTES);
    bytes = HL_MIN(bytes, PAGE_BYTES + 1U);
    bool hides = may_hide && bytes > PAGE_BYTES;
    atomic_store_explicit(entry, tag | (hides ? HL_FLOOD_HIDDEN_PAGE : (uint32_t)bytes),
                          memory_order_relaxed);
    if (hides)
        hl_log(HL_LOG_HIDE, address - address % PAGE_BYTES, PAGE_BYTES, 0);
    return hides;
}

/* A block on the edge of hidden pages is hidden by itself, or an old name would stay under it. */
static bool note_pages(uintptr_t address, size_t size, bool may_hide)
{
    bool hides_start =
        (may_hide && hl_flood_hides_page(address)) || note_page(address, size, may_hide);
    bool hides_end = may_hide && hl_flood_hides_page(address + size);
    if (hides_start != hides_end)
        hl_log(HL_LOG_HIDE, address, size, 0);
    return hides_start || hides_end;
}

bool hl_flood_note_allocation(uintptr_t address, size_t size, unsigned caller)
{
    enum hl_flood_level level = hl_flood_level();
    if (HL_UNLIKELY(size >= HL_LOG_LARGE_SIZE))
        note_large(address);
    /* Temporaries that are hidden by their address do not cost the page its other names. */
    return (level >= HL_CHURNING && note_address(address, size, caller)) ||
           (atomic_load_explicit(&hl_flood.counts_pages, memory_order_relaxed) &&
            size < HL_LOG_LARGE_SIZE && note_pages(address, size, level == HL_FLOODED));
}
