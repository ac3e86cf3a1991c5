#include "analysis/advice/rules/huge_pages.h"

#include "analysis/advice/rules/reuse.h"

/* The page tables of data that fits a cache are cached too. */
#define GAIN 0.3
#define GAIN_IN_L3 0.1

enum {
    TLB_ENTRIES = 4096, /* of the largest second-level TLBs */
    FEWEST_PAGES = 512, /* those of the smallest huge page */
    USUAL_HUGE_PAGE = 2 << 20,
    LEAST_TLB_MISS_PERCENT = 20,
    LEAST_PERCENT = 2 * HL_LEAST_ADVISED_PERCENT,
};

static bool is_from_malloc(const struct hl_data_object *object)
{
    return object->kind == HL_DATA_ALLOCATOR ||
           (object->kind == HL_DATA_ALLOCATION && object->site->kind == HL_SITE_HEAP) ||
           (object->kind == HL_DATA_MAPPING && strcmp(object->mapping_name, "[heap]") == 0);
}

static uint64_t huge_page_size(const struct hl_advice_evidence *evidence)
{
    return UINT64_C(1) << evidence->scan->session->pages.huge;
}

/* Whether it holds a whole huge page, wherever it starts. */
static bool is_large_block(const struct hl_advice_evidence *evidence,
                           const struct hl_data_object *object)
{
    uint64_t least = 2 * huge_page_size(evidence);
    if (object->kind == HL_DATA_ALLOCATION)
        return object->site->count > 0 && object->site->bytes / object->site->count >= least;
    return object->kind == HL_DATA_VARIABLE ? object->symbol->size >= least
                                            : object->kind == HL_DATA_ANONYMOUS;
}

/* Of the cost. */
static double tlb_miss_percent(const struct hl_suspect *suspect)
{
    uint64_t missed = 0;
    for (size_t at = 0; at < suspect->accesses.count; at++) {
        const struct hl_kept_access *access = suspect->accesses.items[at];
        uint64_t tlb = hl_source_get(access->source, HL_SOURCE_TLB);
        if (tlb & HL_TLB_MISS && tlb & (HL_TLB_L2 | HL_TLB_WALKER))
            missed += access->sample.weight;
    }
    return hl_percent(missed, suspect->kept_weight);
}

static bool is_scattered(const struct hl_footprint *footprint)
{
    return footprint->pattern > HL_PATTERN_SEQUENTIAL && footprint->pages >= FEWEST_PAGES;
}

/* They compete for one TLB. Small blocks share their pages, so only the most spread of those count.
 */
static uint64_t scattered_pages(const struct hl_advice_evidence *evidence)
{
    const struct hl_suspects *suspects = &evidence->suspects;
    uint64_t own = 0, shared = 0;
    for (size_t at = 0; at < suspects->count; at++) {
        const struct hl_footprint *footprint = &suspects->items[at].footprint;
        uint64_t pages =
            is_scattered(footprint) && !footprint->has_huge_pages ? footprint->pages : 0;
        if (is_large_block(evidence, suspects->items[at].data->object))
            own += pages;
        else
            shared = HL_MAX(shared, pages);
    }
    return own + shared;
}

/* The share of the event that went to accesses which need a page walk. */
static double walking_percent(const struct hl_advice_evidence *evidence,
                              const struct hl_suspect *suspect)
{
    const struct hl_footprint *footprint = &suspect->footprint;
    if (evidence->is_measured) {
        double missed = tlb_miss_percent(suspect);
        return missed >= LEAST_TLB_MISS_PERCENT ? suspect->percent * missed / 100 : 0;
    }
    return is_scattered(footprint) && scattered_pages(evidence) > TLB_ENTRIES
               ? suspect->in_memory + suspect->in_l3
               : 0;
}

/* Most of a huge page's fault is the zeroing, so only known base pages promise a gain. */
static double faulting_percent(const struct hl_advice_evidence *evidence,
                               const struct hl_suspect *suspect)
{
    const struct hl_data_object *object = suspect->data->object;
    return suspect->footprint.knows_page_size && is_large_block(evidence, object) &&
                   !hl_is_churned(object)
               ? suspect->in_faults
               : 0;
}

/* Beside base pages of 64 KiB a huge one has 512 MiB, which much data that misses cannot fill. */
static bool is_below_huge_page(const struct hl_advice_evidence *evidence,
                               const struct hl_footprint *footprint)
{
    uint64_t size = huge_page_size(evidence);
    return size > USUAL_HUGE_PAGE && footprint->pages < size >> evidence->scan->session->pages.base;
}

static double stake_of(const struct hl_advice_evidence *evidence, const struct hl_suspect *suspect)
{
    const struct hl_data_object *object = suspect->data->object;
    bool can_have_them = is_from_malloc(object) || is_large_block(evidence, object) ||
                         object->kind == HL_DATA_ALLOCATOR_HEAP;
    return can_have_them && !suspect->footprint.has_huge_pages &&
                   !is_below_huge_page(evidence, &suspect->footprint)
               ? walking_percent(evidence, suspect) + faulting_percent(evidence, suspect)
               : 0;
}

static void add_evidence(struct hl_buffer *text, const struct hl_advice_evidence *evidence,
                         const struct hl_suspect *suspect)
{
    if (walking_percent(evidence, suspect) == 0) {
        hl_buffer_format(text, "Faulting it in, a base page at a time, takes %.0f%% of the time.",
                         suspect->in_faults);
        return;
    }
    hl_buffer_add_text(text, "Its accesses");
    hl_add_hot_access(text, suspect);
    if (evidence->is_measured) {
        hl_buffer_format(text, " miss the TLB for %.0f%% of their cost.",
                         tlb_miss_percent(suspect));
        return;
    }
    bool is_alone = suspect->footprint.pages > TLB_ENTRIES;
    uint64_t pages = is_alone ? suspect->footprint.pages : scattered_pages(evidence);
    hl_buffer_format(text, "%s spread over about %.0f,000 pages, more than a TLB holds.",
                     is_alone ? "" : " and those to other data", (double)pages / 1000);
}

static void add_remedy(struct hl_buffer *text, const struct hl_advice_evidence *evidence,
                       const struct hl_suspect *suspect)
{
    static const char tunable[] = "run with GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
    const struct hl_data_object *object = suspect->data->object;
    hl_buffer_add_text(text, suspect->footprint.knows_page_size
                                 ? " Give it huge pages: "
                                 : " Unless it has them already, give it huge pages: ");
    if (is_large_block(evidence, object))
        hl_buffer_format(text, "madvise(MADV_HUGEPAGE) before its first use%s%s.",
                         is_from_malloc(object) ? ", or " : "",
                         is_from_malloc(object) ? tunable : "");
    else if (is_from_malloc(object))
        hl_buffer_format(text, "%s, or with another allocator's setting for them.", tunable);
    else
        hl_buffer_add_text(text, "use the allocator's setting for them.");
}

/* One setting serves many objects, so they make one piece of advice. */
bool hl_advise_huge_pages(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    const struct hl_suspect *costliest = NULL;
    double total = 0, in_l3 = 0, most = 0;
    size_t others = 0;
    for (size_t at = 0; at < evidence->suspects.count; at++) {
        double stake = stake_of(evidence, &evidence->suspects.items[at]);
        total += stake;
        in_l3 += HL_MIN(stake, evidence->suspects.items[at].in_l3);
        others += stake > 0 && costliest;
        if (stake > most) {
            most = stake;
            costliest = &evidence->suspects.items[at];
        }
    }
    if (!costliest || total < LEAST_PERCENT)
        return true;
    double gain = GAIN - (GAIN - GAIN_IN_L3) * in_l3 / total;
    struct hl_buffer text = {0};
    add_evidence(&text, evidence, costliest);
    add_remedy(&text, evidence, costliest);
    if (others > 0)
        hl_buffer_format(&text, " It has %.0f%%; the rest is in %zu more object%s like it.", most,
                         others, others == 1 ? "" : "s");
    return hl_propose(evidence, items, hl_advice_on(costliest, "huge pages", total, gain), &text);
}
