#include "analysis/footprint/estimate.h"

#include <math.h>

#include "analysis/footprint/competition.h"
#include "analysis/footprint/contention.h"
#include "analysis/footprint/describe.h"
#include "analysis/footprint/pattern.h"
#include "analysis/footprint/tiers.h"
#include "base/arena.h"

/* The most that a sweep from memory is taken to wait for a line, in nanoseconds. */
enum { SEQUENTIAL_LINE_TIME = 20 };

enum { LONGEST_STALL = 3 /* samples */, THREAD_SLOT_BITS = 6 };

struct work {
    const struct hl_estimate_input *input;
    HL_ARRAY(struct hl_working_set) sets;
    struct hl_data_sample **by_row; /* row after row */
    size_t *row_starts;
    /* Room for steps that pick among a row's samples, and for their numbers. */
    struct hl_data_sample **usable, **alike, **tier;
    uint64_t *words;
    uint8_t *tiers;
};

static struct hl_sample_span samples_of(const struct work *work, size_t row)
{
    return (struct hl_sample_span){work->by_row + work->row_starts[row],
                                   work->row_starts[row + 1] - work->row_starts[row]};
}

static void order_by_row(struct work *work)
{
    const struct hl_estimate_input *input = work->input;
    size_t *next = work->row_starts + 1;
    for (size_t at = 0; at < input->count; at++)
        next[input->samples[at].row + 1]++;
    for (size_t row = 1; row < input->row_count; row++)
        next[row] += next[row - 1];
    for (size_t at = 0; at < input->count; at++)
        work->by_row[next[input->samples[at].row]++] = &input->samples[at];
}

/*
 * A CPU that a hypervisor holds up can take the next tick before it has moved on. A few such
 * repeats would make a huge table look small, while data that is really hot can spare them.
 */
static void mark_stalls(struct hl_sample_span samples)
{
    struct run {
        const struct hl_data_sample *first;
        unsigned length;
    } runs[1 << THREAD_SLOT_BITS] = {0};
    for (size_t at = 0; at < samples.count; at++) {
        struct hl_data_sample *sample = samples.items[at];
        struct run *run = &runs[hl_hash_slot(sample->tid, THREAD_SLOT_BITS)];
        if (!run->first || run->first->tid != sample->tid || run->first->place != sample->place ||
            run->first->instruction != sample->instruction)
            *run = (struct run){sample, 1};
        else if (++run->length <= LONGEST_STALL && !sample->is_object_only)
            sample->original = run->first;
    }
}

static void add_stalls_to_sets(struct work *work)
{
    const struct hl_estimate_input *input = work->input;
    for (struct hl_data_sample *sample = input->samples; sample < input->samples + input->count;
         sample++) {
        const struct hl_data_sample *original = sample->original;
        if (!original || original->set == 0)
            continue;
        sample->set = original->set;
        sample->pattern = original->pattern;
        sample->unwaited = original->unwaited;
        work->sets.items[sample->set - 1].samples++;
        work->sets.items[sample->set - 1].weight += sample->weight;
    }
}

/* Leaves out stalls, and the samples that hold the start of an array in place of an address in it.
 */
static bool pick_usable(const struct work *work, struct hl_sample_span all,
                        struct hl_sample_span *usable)
{
    const struct hl_estimate_input *input = work->input;
    struct hl_sample_span vague = {work->alike};
    for (size_t at = 0; at < all.count; at++) {
        if (all.items[at]->is_object_only)
            vague.items[vague.count++] = all.items[at];
    }
    struct hl_trails trails;
    bool done = hl_follow_trails(&trails, vague, input->caches.line_shift);
    for (size_t at = 0; done && at < all.count; at++) {
        struct hl_data_sample *sample = all.items[at];
        if (sample->original)
            continue;
        if (!sample->is_object_only || hl_holds_next_address(input->motions[sample->instruction],
                                                             hl_trail_of(&trails, sample)))
            usable->items[usable->count++] = sample;
        else if (input->motions[sample->instruction].kind == HL_MOTION_SCATTERS)
            sample->pattern = HL_PATTERN_RANDOM;
    }
    hl_map_free(&trails.by_instruction);
    return done;
}

/* How far a sweep gets from one sample to the next. INFINITY if it may have started over between.
 */
static double lines_per_sample(const struct hl_trail *trail)
{
    if (hl_trail_advances(trail, 0.9))
        return trail->rises > trail->falls ? trail->lines_ahead / (double)trail->rises
                                           : trail->lines_back / (double)trail->falls;
    /* As in a sort: what it passes over again between two samples is in a near cache by then. */
    return hl_trail_drifts(trail) ? (trail->lines_ahead + trail->lines_back) / (double)trail->moves
                                  : INFINITY;
}

/*
 * A sweep that takes long over each line is computing on it, however large the data. And the slower
 * it goes, the more of each wait the prefetcher hides, hence the square.
 */
static float unwaited_share(const struct hl_trail *own, const struct hl_trail *whole,
                            double sample_time)
{
    if (sample_time == 0)
        return 0;
    double lines = fmin(lines_per_sample(own), lines_per_sample(whole));
    double waited = fmin(1, lines * SEQUENTIAL_LINE_TIME / sample_time);
    return (float)(1 - waited * waited);
}

static bool find_patterns(const struct hl_estimate_input *input, struct hl_sample_span samples)
{
    struct hl_trails trails;
    bool done = hl_follow_trails(&trails, samples, input->caches.line_shift);
    for (size_t at = 0; done && at < samples.count; at++) {
        struct hl_data_sample *sample = samples.items[at];
        const struct hl_trail *own = hl_trail_of(&trails, sample);
        sample->pattern = (uint8_t)hl_pattern_of(input->motions[sample->instruction], own,
                                                 &trails.whole, input->caches.line_shift);
        if (sample->pattern == HL_PATTERN_SEQUENTIAL)
            sample->unwaited = unwaited_share(own, &trails.whole, input->sample_time);
    }
    hl_map_free(&trails.by_instruction);
    return done;
}

static bool add_set(struct work *work, size_t row, struct hl_sample_span samples, bool is_sweep)
{
    struct hl_working_set set = {(uint32_t)row, is_sweep, samples.count};
    for (size_t at = 0; at < samples.count; at++) {
        set.weight += samples.items[at]->weight;
        samples.items[at]->set = (uint32_t)work->sets.count + 1;
    }
    if (!hl_measure_working_set(&set, samples, &work->input->caches, work->words))
        return false;
    uint64_t most_bytes = row < work->input->row_count ? work->input->most_bytes[row] : 0;
    if (most_bytes > 0) {
        set.bytes = fmin(set.bytes, (double)most_bytes);
        for (enum hl_cache_scope scope = 0; scope < HL_SCOPE_COUNT; scope++)
            set.own[scope] = fmin(set.own[scope], set.bytes);
    }
    return hl_array_push(&work->sets, set);
}

static bool add_sets(struct work *work, size_t row, struct hl_sample_span samples, bool is_sweep)
{
    hl_split_into_tiers(samples, hl_region_shift(samples, is_sweep, &work->input->caches),
                        work->words, work->tiers);
    for (unsigned tier = 0; tier < HL_MOST_TIERS; tier++) {
        struct hl_sample_span picked = {work->tier};
        for (size_t at = 0; at < samples.count; at++) {
            if (work->tiers[at] == tier)
                picked.items[picked.count++] = samples.items[at];
        }
        if (picked.count > 0 && !add_set(work, row, picked, is_sweep))
            return false;
    }
    return true;
}

static bool measure_row(struct work *work, size_t row)
{
    struct hl_sample_span usable = {work->usable};
    if (work->input->sample_time > 0)
        mark_stalls(samples_of(work, row));
    if (!pick_usable(work, samples_of(work, row), &usable) || !find_patterns(work->input, usable))
        return false;
    size_t sweeps = 0;
    for (size_t at = 0; at < usable.count; at++)
        sweeps += hl_pattern_is_sweep(usable.items[at]->pattern);
    if (HL_MIN(sweeps, usable.count - sweeps) < HL_FEWEST_SAMPLES)
        return add_sets(work, row, usable, 2 * sweeps > usable.count);

    for (int is_sweep = 0; is_sweep <= 1; is_sweep++) {
        struct hl_sample_span alike = {work->alike};
        for (size_t at = 0; at < usable.count; at++) {
            if (hl_pattern_is_sweep(usable.items[at]->pattern) == is_sweep)
                alike.items[alike.count++] = usable.items[at];
        }
        if (!add_sets(work, row, alike, is_sweep))
            return false;
    }
    return true;
}

/* Rows with too few samples of their own are measured as one more, for the sake of the verdict. */
static bool measure_rest(struct work *work)
{
    const struct hl_estimate_input *input = work->input;
    struct hl_sample_span rest = {work->usable};
    for (struct hl_data_sample *sample = input->samples; sample < input->samples + input->count;
         sample++) {
        if (sample->set == 0 && !sample->is_object_only && !sample->original &&
            !hl_is_tiny(input->most_bytes[sample->row]))
            rest.items[rest.count++] = sample;
    }
    return add_sets(work, input->row_count, rest, false);
}

static bool estimate(struct work *work, struct hl_footprint *rows)
{
    const struct hl_estimate_input *input = work->input;
    if (!hl_mark_contended(input->samples, input->count, input->caches.line_shift,
                           input->sample_time))
        return false;
    order_by_row(work);
    for (size_t row = 0; row < input->row_count; row++) {
        if (!measure_row(work, row))
            return false;
    }
    if (!measure_rest(work))
        return false;
    add_stalls_to_sets(work);
    for (size_t at = 0; at < input->count; at++)
        work->usable[at] = &input->samples[at];
    hl_compete(work->sets.items, (struct hl_sample_span){work->usable, input->count},
               &input->caches, input->sample_time > 0);

    for (size_t row = 0, first = 0, end = 0; row < input->row_count; row++, first = end) {
        while (end < work->sets.count && work->sets.items[end].row == row)
            end++;
        rows[row] = hl_describe_row(
            &(struct hl_measured_row){samples_of(work, row), work->sets.items, first, end,
                                      input->most_bytes[row], &input->caches});
    }
    return true;
}

bool hl_estimate_footprints(const struct hl_estimate_input *input, struct hl_footprint *rows)
{
    struct hl_arena arena = {0};
    size_t count = input->count + 1, pointer = sizeof(struct hl_data_sample *);
    struct work work = {
        .input = input,
        .by_row = hl_arena_alloc(&arena, count, pointer),
        .row_starts = hl_arena_alloc(&arena, input->row_count + 2, sizeof(size_t)),
        .usable = hl_arena_alloc(&arena, count, pointer),
        .alike = hl_arena_alloc(&arena, count, pointer),
        .tier = hl_arena_alloc(&arena, count, pointer),
        .words = hl_arena_alloc(&arena, 2 * count, sizeof(uint64_t)),
        .tiers = hl_arena_alloc(&arena, count, 1),
    };
    bool done = work.by_row && work.row_starts && work.usable && work.alike && work.tier &&
                work.words && work.tiers && estimate(&work, rows);
    hl_array_free(&work.sets);
    hl_arena_free(&arena);
    return done;
}
