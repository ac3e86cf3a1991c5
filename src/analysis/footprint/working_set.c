#include "analysis/footprint/working_set.h"

#include <math.h>

#include "analysis/footprint/lines.h"

enum {
    WINDOW_SAMPLES = 32,
    FEWEST_REGIONS_SHIFT = 5,
    FEWEST_REPEATS = 24,
    LARGEST_ELEMENT = 1 << 16,
};

/* Estimates for parts are noisier than the whole's, so only a clearly smaller one is believed. */
#define CLEARLY_SMALLER 0.6

enum split { WHOLE = 0, BY_WINDOW = 1, BY_THREAD = 2, BY_LAST_CACHE = 4 };

struct measuring {
    struct hl_sample_span samples;
    unsigned line_shift;
    struct hl_line_hints hints;
    uint64_t *room;
};

unsigned hl_region_shift(struct hl_sample_span samples, bool is_sweep,
                         const struct hl_cache_sizes *caches)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t at = 0; is_sweep && at < samples.count; at++) {
        lowest = HL_MIN(lowest, samples.items[at]->place);
        highest = HL_MAX(highest, samples.items[at]->place);
    }
    unsigned shift = caches->line_shift;
    while (is_sweep && shift < caches->page_shift &&
           (highest - lowest) >> (shift + FEWEST_REGIONS_SHIFT) > 0)
        shift++;
    return shift;
}

/* The sum of the squares of how often each value occurs. It uses the room behind the values. */
static double sum_of_squares(uint64_t *values, size_t count)
{
    double squares = 0;
    hl_sort_lines(values, values + count, count);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && values[end] == values[start])
            end++;
        squares += (double)(end - start) * (double)(end - start);
    }
    return squares;
}

static uint64_t part_of(const struct measuring *measuring, size_t at, unsigned split)
{
    const struct hl_data_sample *sample = measuring->samples.items[at];
    uint64_t window = split & BY_WINDOW ? at / WINDOW_SAMPLES : 0;
    uint64_t owner = split & BY_THREAD       ? sample->tid
                     : split & BY_LAST_CACHE ? sample->last_cache
                                             : 0;
    return hl_hash_mix(window << 32, owner) << HL_PLACE_BITS;
}

/* The mean over the parts, which are laid side by side so that one estimate pools their repeats. */
static double lines_per_part(const struct measuring *measuring, unsigned split)
{
    size_t count = measuring->samples.count;
    uint64_t *room = measuring->room;
    for (size_t at = 0; at < count; at++)
        room[at] = part_of(measuring, at, split);
    /* Parts that are seldom sampled count for little. */
    double parts = (double)count * (double)count / sum_of_squares(room, count);
    if (split != WHOLE && parts <= 1)
        return INFINITY;
    for (size_t at = 0; at < count; at++)
        room[at] = (measuring->samples.items[at]->place + part_of(measuring, at, split)) >>
                   measuring->line_shift;
    hl_sort_lines(room, room + count, count);
    return fmax(1, hl_estimate_lines(room, count, measuring->hints) / parts);
}

static double lines_within(const struct measuring *measuring, double whole, unsigned split)
{
    double part = lines_per_part(measuring, split);
    return part < CLEARLY_SMALLER * whole ? part : whole;
}

static const struct hl_trail *longest_trail(const struct hl_trails *trails)
{
    const struct hl_trail *longest = hl_map_value_at(&trails->by_instruction, 0);
    for (size_t at = 1; at < trails->by_instruction.count; at++) {
        const struct hl_trail *trail = hl_map_value_at(&trails->by_instruction, at);
        longest = trail->samples > longest->samples ? trail : longest;
    }
    return longest;
}

/* Of elements of `size` bytes, the share that is in use, from the samples' lines in `room`. */
static double used_share(const struct measuring *measuring, uint64_t size)
{
    double count = (double)measuring->samples.count;
    double repeats = sum_of_squares(measuring->room, measuring->samples.count) - count;
    if (repeats < FEWEST_REPEATS)
        return 1;
    double lines = ceil(count * (count - 1) / repeats - 0.25);
    return fmin(1, ldexp(lines, (int)measuring->line_shift) / (double)size);
}

/* 1 unless the samples are spread over many blocks, of which only a part may be in use. */
static double density_in_blocks(const struct measuring *measuring)
{
    struct hl_sample_span samples = measuring->samples;
    uint64_t size = samples.items[0]->block_size;
    size_t changes = 0, alike = 0;
    for (size_t at = 0; at < samples.count; at++) {
        const struct hl_data_sample *sample = samples.items[at];
        measuring->room[at] = (sample->place - sample->block_start) >> measuring->line_shift;
        changes += at > 0 && sample->block_start != samples.items[at - 1]->block_start;
        alike += sample->block_size == size;
    }
    bool has_many =
        size > 0 && size <= LARGEST_ELEMENT && alike == samples.count && 2 * changes > alike;
    return has_many ? used_share(measuring, size) : 1;
}

static double density_of(const struct measuring *measuring, uint64_t period)
{
    struct hl_sample_span samples = measuring->samples;
    uint64_t start = samples.items[0]->place >> measuring->line_shift << measuring->line_shift;
    for (size_t at = 0; at < samples.count; at++)
        measuring->room[at] =
            (samples.items[at]->place % period + period - start % period) % period >>
            measuring->line_shift;
    return used_share(measuring, period);
}

static bool is_mostly_sequential(struct hl_sample_span samples)
{
    size_t count = 0;
    for (size_t at = 0; at < samples.count; at++)
        count += samples.items[at]->pattern == HL_PATTERN_SEQUENTIAL;
    return 2 * count > samples.count;
}

/* A period with a factor of 2^k lines reaches only one in 2^k of a cache's sets. */
static void allow_for_period(struct hl_working_set *set, struct measuring *measuring,
                             uint64_t period, unsigned page_shift)
{
    measuring->hints.density = density_of(measuring, period);
    uint64_t aligned = HL_MIN(period & -period, UINT64_C(1) << page_shift);
    set->crowding = fmax(
        1, fmin(1 / measuring->hints.density, ldexp((double)aligned, -(int)measuring->line_shift)));
}

static double count_pages(struct measuring measuring, unsigned shift, unsigned split, double lines)
{
    double lines_per_page = ldexp(measuring.hints.density, (int)(shift - measuring.line_shift));
    measuring.hints = (struct hl_line_hints){.density = fmin(1, lines_per_page)};
    measuring.line_shift = shift;
    return fmin(lines, lines_per_part(&measuring, split));
}

static void measure(struct hl_working_set *set, const struct measuring *measuring,
                    bool is_one_window, unsigned page_shift)
{
    double line = ldexp(1, (int)measuring->line_shift), whole = lines_per_part(measuring, WHOLE);
    double lines = is_one_window ? whole : lines_within(measuring, whole, BY_WINDOW);
    unsigned split = lines < whole ? BY_WINDOW : WHOLE;
    set->bytes = lines * line;
    set->own[HL_NEAR_CACHES] = lines_within(measuring, lines, split | BY_THREAD) * line;
    set->own[HL_LAST_CACHE] = lines_within(measuring, lines, split | BY_LAST_CACHE) * line;
    set->pages = count_pages(*measuring, page_shift, split, lines);
    set->huge_pages = count_pages(*measuring, HL_HUGE_PAGE_SHIFT, split, lines);
}

bool hl_measure_working_set(struct hl_working_set *set, struct hl_sample_span samples,
                            const struct hl_cache_sizes *caches, uint64_t *room)
{
    struct hl_trails trails;
    bool done = hl_follow_trails(&trails, samples, caches->line_shift);
    if (done) {
        unsigned shift = hl_region_shift(samples, set->is_sweep, caches) - caches->line_shift;
        struct measuring measuring = {samples, caches->line_shift, {shift, 1}, room};
        const struct hl_trail *trail = longest_trail(&trails);
        uint64_t period = hl_trail_period(trail);
        set->crowding = 1;
        if (period > UINT64_C(1) << caches->line_shift && !is_mostly_sequential(samples))
            allow_for_period(set, &measuring, period, caches->page_shift);
        else if (!set->is_sweep)
            measuring.hints.density = density_in_blocks(&measuring);
        /* A sweep is somewhere else in each window too, but uses nothing twice while it is there.
         */
        measure(set, &measuring, hl_trail_advances(trail, 0.7) || hl_trail_is_unordered(trail),
                caches->page_shift);
    }
    hl_map_free(&trails.by_instruction);
    return done;
}
