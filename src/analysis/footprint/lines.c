#include "analysis/footprint/lines.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/compiler.h"

enum {
    LARGEST_SHIFT = 36,
    FEWEST_PAIRS = 3,
    AMPLE_PAIRS = 12, /* these give the number to within about 30% */
    MOST_SINGLES_PER_PAIR = 20,
    WEAK_EVIDENCE = 4,    /* chance reaches this about once in 400 times */
    STRONG_EVIDENCE = 12, /* and this once in two million */
};

/* How many regions were hit at all, and how often. */
struct census {
    double hit, once, twice, thrice;
};

static struct census take_census(const uint64_t *lines, size_t count, unsigned shift)
{
    size_t hits[5] = {0};
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && lines[end] >> shift == lines[start] >> shift)
            end++;
        hits[HL_MIN(end - start, 4)]++;
    }
    return (struct census){(double)(hits[1] + hits[2] + hits[3] + hits[4]), (double)hits[1],
                           (double)hits[2], (double)hits[3]};
}

/* Rare pairs say nothing of the singles when they come with triples, from a warmer part. */
static bool pairs_are_telling(struct census census)
{
    if (census.twice >= FEWEST_PAIRS && census.once <= MOST_SINGLES_PER_PAIR * census.twice)
        return true;
    double even_thrice = 2 * census.twice * census.twice / (3 * census.once);
    return census.twice >= AMPLE_PAIRS && census.thrice <= 3 * even_thrice + 2;
}

/* The log-likelihood ratio of `pairs` that gave `lines`, against there being `more` lines. */
static double evidence_against(double more, double lines, double pairs)
{
    return pairs > 0 && more > lines ? pairs * (log(more / lines) - 1 + lines / more) : 0;
}

/* Chance gives a dense table extra pairs now and then, so weak evidence only lowers its extent. */
static double weigh_against_extent(double extent, double by_pairs, double pairs)
{
    double evidence = evidence_against(extent, by_pairs, pairs);
    double trust = fmin(1, (evidence - WEAK_EVIDENCE) / (STRONG_EVIDENCE - WEAK_EVIDENCE));
    return trust > 0 ? extent * pow(by_pairs / extent, trust) : extent;
}

double hl_estimate_lines(const uint64_t *lines, size_t count, struct hl_line_hints hints)
{
    double by_pairs = 0, pairs = 0;
    for (unsigned shift = hints.least_shift;; shift++) {
        struct census census = take_census(lines, count, shift);
        double region = fmax(1, ldexp(hints.density, (int)shift));
        /* Once nine samples in ten fall in a region that another hit, few regions are unseen. */
        if (census.once * 10 <= (double)count || shift == LARGEST_SHIFT)
            return weigh_against_extent(census.hit * region, by_pairs, pairs);
        if (!pairs_are_telling(census) || census.twice < 2 * pairs)
            continue;
        /* More pairs give a better estimate, unless it is larger than chance explains. */
        double estimate = (census.hit + census.once * census.once / (2 * census.twice)) * region;
        if (evidence_against(estimate, by_pairs, pairs) < WEAK_EVIDENCE) {
            by_pairs = estimate;
            pairs = census.twice;
        }
    }
}

/* By radix, passing over the bytes that all have in common: most of them, as a rule. */
void hl_sort_lines(uint64_t *lines, uint64_t *spare, size_t count)
{
    uint64_t differing = 0, *from = lines, *to = spare;
    for (size_t at = 0; at < count; at++)
        differing |= lines[at] ^ lines[0];
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((uint8_t)(differing >> shift) == 0)
            continue;
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t at = 0; at < count; at++)
            starts[(uint8_t)(from[at] >> shift) + 1]++;
        for (size_t byte = 1; byte <= UINT8_MAX; byte++)
            starts[byte] += starts[byte - 1];
        for (size_t at = 0; at < count; at++)
            to[starts[(uint8_t)(from[at] >> shift)]++] = from[at];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != lines)
        memcpy(lines, from, count * sizeof(*lines));
}

uint64_t hl_common_divisor(uint64_t left, uint64_t right)
{
    while (right != 0) {
        uint64_t rest = left % right;
        left = right;
        right = rest;
    }
    return left;
}
