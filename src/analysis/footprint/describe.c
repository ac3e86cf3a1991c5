#include "analysis/footprint/describe.h"

#include <math.h>

#include "analysis/footprint/competition.h"
#include "analysis/footprint/tiers.h"

/* The row's sets from `first` up to `end`, which its footprint is made of. */
struct phase {
    size_t first, end;
    const struct hl_working_set *median; /* takes it past half of the cost */
    double bytes, pages, huge_pages;
};

static uint64_t weight_of(const struct hl_working_set *sets, size_t first, size_t end)
{
    uint64_t weight = 0;
    for (size_t at = first; at < end; at++)
        weight += sets[at].weight;
    return weight;
}

static struct phase costliest_phase(const struct hl_measured_row *row)
{
    const struct hl_working_set *sets = row->sets;
    size_t first = row->first_set, end = row->end_set, sweeps = first;
    while (sweeps < end && !sets[sweeps].is_sweep)
        sweeps++;
    if (sweeps == first || weight_of(sets, sweeps, end) > weight_of(sets, first, sweeps))
        first = sweeps;
    else
        end = sweeps;

    struct phase phase = {first, first};
    uint64_t weight = 0, total = weight_of(sets, first, end);
    /* A colder set that adds little is the same data, sampled unevenly. */
    for (; phase.end < end && (!phase.median || sets[phase.end].bytes <= phase.bytes);
         phase.end++) {
        const struct hl_working_set *set = &sets[phase.end];
        phase.bytes += set->bytes;
        phase.pages = fmax(phase.pages, set->pages);
        phase.huge_pages = fmax(phase.huge_pages, set->huge_pages);
        weight += set->weight;
        if (!phase.median && (weight > total / 2 || phase.end + 1 == end))
            phase.median = set;
    }
    return phase;
}

static bool lacks_address(const struct hl_data_sample *sample)
{
    return sample->is_object_only && sample->set == 0;
}

static bool is_in(const struct phase *phase, const struct hl_data_sample *sample)
{
    return sample->set > phase->first && sample->set <= phase->end;
}

/* Without a phase, of all the samples. */
static enum hl_pattern commonest_pattern(struct hl_sample_span samples, const struct phase *phase)
{
    uint64_t weights[HL_PATTERN_COUNT] = {0}, total = 0;
    for (size_t at = 0; at < samples.count; at++) {
        uint64_t weight = !phase || is_in(phase, samples.items[at]) ? samples.items[at]->weight : 0;
        weights[samples.items[at]->pattern] += weight;
        total += weight;
    }
    enum hl_pattern commonest = HL_PATTERN_UNKNOWN + 1;
    for (enum hl_pattern pattern = commonest; pattern < HL_PATTERN_COUNT; pattern++)
        commonest = weights[pattern] > weights[commonest] ? pattern : commonest;
    return weights[commonest] > total / 3 ? commonest : HL_PATTERN_UNKNOWN;
}

static void describe_pages(const struct hl_measured_row *row, const struct phase *phase,
                           struct hl_footprint *footprint)
{
    size_t known = 0, huge = 0;
    unsigned shift = 0;
    for (size_t at = 0; at < row->samples.count; at++) {
        const struct hl_data_sample *sample = row->samples.items[at];
        if (!is_in(phase, sample) || sample->page_shift == 0)
            continue;
        known++;
        huge += sample->page_shift > row->caches->page_shift;
        shift = HL_MAX(shift, sample->page_shift);
    }
    footprint->knows_page_size = known > 0;
    footprint->has_huge_pages = 2 * huge > known;
    double pages = footprint->has_huge_pages
                       ? ldexp(phase->huge_pages, HL_MIN(0, HL_HUGE_PAGE_SHIFT - (int)shift))
                       : phase->pages;
    footprint->pages = (uint64_t)fmax(1, round(pages));
}

static enum hl_fit level_of_whole(const struct hl_measured_row *row)
{
    double bytes = (double)row->most_bytes;
    return bytes > 0 ? hl_level_for(row->caches, (const double[HL_SCOPE_COUNT]){bytes, bytes})
                     : HL_FIT_UNKNOWN;
}

static enum hl_fit level_of_tiny(const struct hl_measured_row *row)
{
    return hl_is_tiny(row->most_bytes) ? level_of_whole(row) : HL_FIT_UNKNOWN;
}

static enum hl_data_cost cost_of(const struct hl_measured_row *row,
                                 const struct hl_data_sample *sample)
{
    if (sample->is_contended)
        return HL_DATA_COST_CONTENDED;
    enum hl_fit fit = sample->set ? hl_level_for(row->caches, row->sets[sample->set - 1].demand)
                                  : level_of_tiny(row);
    if (fit == HL_FIT_UNKNOWN && sample->is_object_only && level_of_whole(row) <= HL_FITS_L2)
        fit = level_of_whole(row);
    if (fit == HL_FIT_UNKNOWN || fit == HL_FITS_MEMORY)
        return fit == HL_FITS_MEMORY ? HL_DATA_COST_MEMORY : HL_DATA_COST_UNKNOWN;
    return fit == HL_FITS_L3 ? HL_DATA_COST_LAST_CACHE : HL_DATA_COST_NEAR_CACHE;
}

/* Samples that only name the object go the way of those with an address, if there are enough. */
static void share_out(const struct hl_measured_row *row, double shares[HL_DATA_COST_COUNT])
{
    size_t addressed = 0;
    for (size_t at = 0; at < row->samples.count; at++)
        addressed += !lacks_address(row->samples.items[at]);
    bool follows = addressed >= HL_MAX(HL_FEWEST_SAMPLES, row->samples.count / 3);
    double each = 1 / (double)HL_MAX(follows ? addressed : row->samples.count, 1);
    for (size_t at = 0; at < row->samples.count; at++) {
        const struct hl_data_sample *sample = row->samples.items[at];
        if (follows && lacks_address(sample))
            continue;
        enum hl_data_cost cost = cost_of(row, sample);
        double unwaited =
            cost == HL_DATA_COST_MEMORY || cost == HL_DATA_COST_LAST_CACHE ? sample->unwaited : 0;
        shares[cost] += each * (1 - unwaited);
        shares[HL_DATA_COST_NEAR_CACHE] += each * unwaited;
    }
}

static const char *note_on(const struct hl_measured_row *row, const struct phase *phase,
                           const struct hl_footprint *footprint)
{
    const double bytes[HL_SCOPE_COUNT] = {phase->bytes, phase->bytes};
    enum hl_fit alone = hl_level_for(row->caches, bytes);
    if (footprint->fits == HL_FIT_UNKNOWN)
        return "the recording has no cache sizes";
    if (footprint->pattern == HL_PATTERN_UNKNOWN)
        return "neither the code nor the addresses show a pattern";
    if (footprint->shares[HL_DATA_COST_CONTENDED] > 0.5)
        return "threads contend for its lines";
    if (footprint->fits == HL_FITS_MEMORY && phase->median->is_sweep &&
        footprint->shares[HL_DATA_COST_NEAR_CACHE] > 0.5)
        return "swept too slowly to be waiting for memory";
    if (footprint->fits < alone)
        return "each thread uses only a part of it";
    if (footprint->fits > alone)
        return phase->median->crowding >= 2 && footprint->fits != HL_FITS_MEMORY
                   ? "its stride uses only some of the cache's sets"
                   : "other data competes for the cache";
    return NULL;
}

static void describe_unmeasured(const struct hl_measured_row *row, size_t object_only,
                                struct hl_footprint *footprint)
{
    footprint->fits = level_of_tiny(row);
    if (row->most_bytes == UINT64_C(1) << row->caches->line_shift) {
        footprint->bytes = row->most_bytes;
        footprint->pages = 1;
        footprint->pattern = HL_PATTERN_ONE_LINE;
        footprint->note = footprint->fits ? NULL : "the recording has no cache sizes";
    } else if (object_only >= HL_FEWEST_SAMPLES) {
        footprint->pattern = commonest_pattern(row->samples, NULL);
        footprint->note = "its samples name the object, but no address in it";
    } else {
        footprint->note = "too few samples";
    }
}

struct hl_footprint hl_describe_row(const struct hl_measured_row *row)
{
    struct hl_footprint footprint = {.samples = row->samples.count};
    share_out(row, footprint.shares);
    const struct phase all = {row->first_set, row->end_set};
    size_t measured = 0, object_only = 0;
    for (size_t at = 0; at < row->samples.count; at++) {
        measured += is_in(&all, row->samples.items[at]);
        object_only += lacks_address(row->samples.items[at]);
    }
    if (measured == 0 || measured < row->samples.count / 3) {
        describe_unmeasured(row, object_only, &footprint);
        return footprint;
    }

    struct phase phase = costliest_phase(row);
    double line = ldexp(1, (int)row->caches->line_shift);
    if (row->most_bytes > 0)
        phase.bytes = fmin(phase.bytes, (double)row->most_bytes);
    footprint.bytes = (uint64_t)(round(phase.bytes / line) * line);
    footprint.fits = hl_level_for(row->caches, phase.median->demand);
    footprint.pattern =
        phase.bytes <= line ? HL_PATTERN_ONE_LINE : commonest_pattern(row->samples, &phase);
    describe_pages(row, &phase, &footprint);
    footprint.note = note_on(row, &phase, &footprint);
    return footprint;
}
