#include "record/heap/sites.h"

#include <string.h>

/*
 * Passing each change on to every prefix of its stack would cost more than all the rest. So a site
 * does that when it has moved by so many bytes, or at a new peak by such a fraction of that.
 */
enum { MOST_UNREPORTED_BYTES = 4096, PEAK_FRACTION = 256, PER_LEAF = 16 };

struct hl_site_totals {
    uint32_t process; /* another's after a fork, until it is first used */
    uint32_t id;
    uint64_t count, bytes, freed;
    int64_t live, peak, reported;
    /* With all the stacks that this one is a prefix of. */
    int64_t prefix_live, prefix_peak;
    uint64_t first_stamp, last_free_stamp;
    uint64_t written_count;
    bool is_estimated;
    bool is_peak_estimated;
    bool was_hit;
};

static void take_over(struct hl_sites *sites, struct hl_site_totals *totals)
{
    *totals = (struct hl_site_totals){sites->process,
                                      .live = totals->live,
                                      .peak = totals->live,
                                      .reported = totals->reported,
                                      .prefix_live = totals->prefix_live,
                                      .prefix_peak = totals->prefix_live,
                                      .first_stamp = sites->store->now};
}

static struct hl_site_totals *fetch_totals(struct hl_sites *sites, uint32_t site)
{
    struct hl_site_totals *leaf =
        hl_tree_own(&sites->totals, site / PER_LEAF, PER_LEAF * sizeof(*leaf));
    struct hl_site_totals *totals = leaf ? &leaf[site % PER_LEAF] : NULL;
    if (!totals || (totals->process != sites->process && !hl_array_push(&sites->used, site))) {
        sites->store->failed = true;
        return NULL;
    }
    if (totals->process != sites->process)
        take_over(sites, totals);
    sites->recent[site % HL_COUNT(sites->recent)] = (struct hl_recent_totals){site, totals};
    return totals;
}

static inline struct hl_site_totals *totals_of(struct hl_sites *sites, uint32_t site)
{
    const struct hl_recent_totals *recent = &sites->recent[site % HL_COUNT(sites->recent)];
    return HL_LIKELY(recent->site == site && recent->totals) ? recent->totals
                                                             : fetch_totals(sites, site);
}

static void report_to_prefixes(struct hl_sites *sites, uint32_t site, struct hl_site_totals *totals)
{
    int64_t change = totals->live - totals->reported;
    totals->reported = totals->live;
    while (totals) {
        totals->prefix_live += change;
        totals->prefix_peak = HL_MAX(totals->prefix_peak, totals->prefix_live);
        site = sites->stacks->nodes.items[site].parent;
        totals = site >= HL_SITE_KIND_COUNT ? totals_of(sites, site) : NULL;
    }
}

static inline void change_live(struct hl_sites *sites, uint32_t site, struct hl_site_totals *totals,
                               uint64_t change)
{
    totals->live = (int64_t)((uint64_t)totals->live + change);
    int64_t tolerance = MOST_UNREPORTED_BYTES;
    if (totals->live > totals->peak) {
        totals->peak = totals->live;
        totals->is_peak_estimated |= sites->misses_frees && change < HL_LOG_LARGE_SIZE;
        tolerance = HL_MIN(totals->peak / PEAK_FRACTION, tolerance);
    }
    if (llabs(totals->live - totals->reported) >= tolerance)
        report_to_prefixes(sites, site, totals);
}

void hl_sites_allocated(struct hl_sites *sites, uint32_t site, uint64_t count, uint64_t bytes)
{
    struct hl_site_totals *totals = totals_of(sites, site);
    if (!totals)
        return;
    totals->count += count;
    totals->bytes += bytes;
    change_live(sites, site, totals, bytes);
}

void hl_sites_freed(struct hl_sites *sites, uint32_t site, uint64_t count, uint64_t bytes)
{
    struct hl_site_totals *totals = totals_of(sites, site);
    if (!totals)
        return;
    totals->freed += count;
    totals->last_free_stamp = sites->store->now;
    change_live(sites, site, totals, -bytes);
}

void hl_sites_sampled(struct hl_sites *sites, uint32_t site, uint64_t count, uint64_t bytes)
{
    struct hl_site_totals *totals = totals_of(sites, site);
    if (!totals)
        return;
    totals->count += count;
    totals->bytes += bytes;
    totals->is_estimated = true;
}

void hl_sites_forgotten(struct hl_sites *sites, uint32_t site, uint64_t bytes)
{
    hl_sites_sampled(sites, site, 0, 0);
    hl_sites_freed(sites, site, 0, bytes);
}

static struct hl_site describe(struct hl_sites *sites, uint32_t site,
                               const struct hl_site_totals *totals)
{
    const struct hl_stack_node *nodes = sites->stacks->nodes.items;
    struct hl_site described = {.kind = (enum hl_site_kind)nodes[site].kind,
                                .pid = sites->pid,
                                .time = hl_time_at(&sites->store->clock, totals->first_stamp),
                                .count = totals->count,
                                .bytes = totals->bytes,
                                .frame_count = nodes[site].depth,
                                .has_peaks = nodes[site].depth > 0,
                                .is_estimated = totals->is_estimated,
                                .is_peak_estimated =
                                    totals->is_estimated || totals->is_peak_estimated,
                                .freed = HL_MIN(totals->freed, totals->count)};
    if (totals->live <= 0 && totals->freed > 0)
        described.emptied_time = hl_time_at(&sites->store->clock, totals->last_free_stamp);
    for (; nodes[site].depth > 0; site = nodes[site].parent) {
        const struct hl_site_totals *prefix = totals_of(sites, site);
        described.frames[nodes[site].depth - 1] = nodes[site].frame;
        described.peaks[nodes[site].depth - 1] =
            (uint64_t)HL_MAX(prefix ? prefix->prefix_peak : 0, totals->peak);
    }
    return described;
}

static void write_site(struct hl_sites *sites, uint32_t site, struct hl_site_totals *totals)
{
    if (totals->id == 0)
        totals->id = ++sites->store->last_site_id;
    totals->written_count = totals->count;
    struct hl_site described = describe(sites, site, totals);
    hl_heap_write_site(&sites->store->writer, totals->id, &described);
}

uint32_t hl_sites_id(struct hl_sites *sites, uint32_t site)
{
    struct hl_site_totals *totals = totals_of(sites, site);
    if (!totals)
        return 0;
    if (totals->id == 0)
        write_site(sites, site, totals);
    totals->was_hit = totals->was_hit || hl_array_push(&sites->hit, site);
    return totals->id;
}

void hl_sites_write_hit(struct hl_sites *sites)
{
    for (size_t at = 0; at < sites->hit.count; at++) {
        struct hl_site_totals *totals = totals_of(sites, sites->hit.items[at]);
        if (totals && totals->count != totals->written_count)
            write_site(sites, sites->hit.items[at], totals);
        if (totals)
            totals->was_hit = false;
    }
    sites->hit.count = 0;
}

void hl_sites_write_all(struct hl_sites *sites)
{
    for (size_t at = 0; at < sites->used.count; at++) {
        struct hl_site_totals *totals = totals_of(sites, sites->used.items[at]);
        if (totals && totals->live > totals->reported)
            report_to_prefixes(sites, sites->used.items[at], totals);
    }
    for (size_t at = 0; at < sites->used.count; at++) {
        struct hl_site_totals *totals = totals_of(sites, sites->used.items[at]);
        if (totals && (totals->count > 0 || totals->id != 0))
            write_site(sites, sites->used.items[at], totals);
    }
}

void hl_sites_share(struct hl_sites *child, struct hl_sites *parent)
{
    child->stacks = parent->stacks;
    child->stacks->owners++;
    child->misses_frees = parent->misses_frees;
    memset(parent->recent, 0, sizeof(parent->recent));
    child->totals = hl_tree_share(&parent->totals);
}

void hl_sites_free(struct hl_sites *sites)
{
    hl_stacks_release(sites->stacks);
    hl_tree_free(&sites->totals);
    hl_array_free(&sites->used);
    hl_array_free(&sites->hit);
}
