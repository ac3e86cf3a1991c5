#include "analysis/sharing/verdict.h"

enum {
    LEAST_HANDOVERS = 3,
    LEAST_KEPT_SAMPLES = 8, /* of a thread, for a thinned timeline to show its hand-overs */
    /*
     * A thread without a sample on some bytes may only have been missed. They count as another's
     * own when it would be expected to have this many: missing them all has a chance under 1%.
     */
    LEAST_EXPECTED = 5,
    /* Samples come in runs, as under an unfair lock: a few strays are not enough. */
    LEAST_OWN_PERCENT = 5,
};

struct bytes {
    uint64_t bits[HL_LARGEST_LINE / 64];
};

struct period {
    uint64_t first, last;
};

#define NEVER ((struct period){UINT64_MAX, 0})

struct thread {
    uint32_t tid;
    const struct hl_use *first_use;
    uint64_t samples, weight;
    uint64_t rivals; /* a bit for each thread */
    struct bytes used, written;
    struct period using, writing;
    bool writes, is_watched;
};

struct thread_list HL_ARRAY_OF(struct thread);

static unsigned end_of(const struct hl_line *line, const struct hl_use *use)
{
    return HL_MIN(hl_use_offset(line, use) + HL_MAX((unsigned)use->key.size, 1U), line->size);
}

static void add_bytes(struct bytes *bytes, const struct hl_line *line, const struct hl_use *use)
{
    for (unsigned at = hl_use_offset(line, use); at < end_of(line, use); at++)
        bytes->bits[at / 64] |= UINT64_C(1) << at % 64;
}

static bool touches(const struct bytes *bytes, const struct hl_line *line, const struct hl_use *use)
{
    for (unsigned at = hl_use_offset(line, use); at < end_of(line, use); at++) {
        if (bytes->bits[at / 64] >> at % 64 & 1)
            return true;
    }
    return false;
}

static void extend(struct period *period, const struct hl_use *use)
{
    *period = (struct period){HL_MIN(period->first, use->first_time),
                              HL_MAX(period->last, use->last_time)};
}

static bool overlap(struct period one, struct period other)
{
    return one.first <= other.last && other.first <= one.last;
}

static int compare_threads(const void *left, const void *right)
{
    const struct thread *one = left, *other = right;
    return one->samples != other->samples ? HL_COMPARE(other->samples, one->samples)
                                          : HL_COMPARE(one->tid, other->tid);
}

/* With `all_write`, the hardware shows that the line is written but no sample shows by whom. */
static bool list_threads(const struct hl_line *line, bool all_write, struct thread_list *threads)
{
    struct hl_map numbers = hl_map_make(1, sizeof(uint64_t));
    bool done = true;
    for (size_t at = 0; done && at < line->use_count; at++) {
        const struct hl_use *use = line->uses[at];
        bool is_new;
        const void *entry = hl_map_insert(&numbers, &(uint64_t){use->key.tid}, &is_new);
        done = entry &&
               (!is_new || hl_array_push(threads, (struct thread){use->key.tid, use, .using = NEVER,
                                                                  .writing = NEVER}));
        if (!done)
            break;
        struct thread *thread = &threads->items[hl_map_index_of(&numbers, entry)];
        thread->samples += use->samples;
        thread->weight += use->weight;
        thread->is_watched |= (use->key.classes & HL_CLASS_BIT(WATCHED)) != 0;
        add_bytes(&thread->used, line, use);
        extend(&thread->using, use);
        if (all_write || (use->key.classes & HL_CLASSES_WRITING)) {
            thread->writes = true;
            add_bytes(&thread->written, line, use);
            extend(&thread->writing, use);
        }
    }
    hl_map_free(&numbers);
    hl_array_sort(threads, compare_threads);
    threads->count = HL_MIN(threads->count, HL_MOST_LINE_THREADS);
    return done;
}

/* What one thread of a pair does, beside the other. */
struct side {
    const struct hl_use *own;    /* its busiest use of bytes that the other leaves alone */
    const struct hl_use *shared; /* its busiest use of bytes that the other writes */
    const struct hl_use *any;
    bool has_private_bytes;
};

static const struct hl_use *busier(const struct hl_use *best, const struct hl_use *use)
{
    return !best || use->samples > best->samples ? use : best;
}

static struct side side_of(const struct hl_line *line, const struct thread *thread,
                           const struct thread *other)
{
    struct side side = {0};
    double own_samples = 0;
    for (size_t at = 0; at < line->use_count; at++) {
        const struct hl_use *use = line->uses[at];
        if (use->key.tid != thread->tid)
            continue;
        side.any = busier(side.any, use);
        if (touches(&other->written, line, use))
            side.shared = busier(side.shared, use);
        if (touches(&other->used, line, use))
            continue;
        side.own = busier(side.own, use);
        own_samples += (double)use->samples;
    }
    side.has_private_bytes =
        own_samples >= LEAST_EXPECTED &&
        100 * own_samples >= LEAST_OWN_PERCENT * (double)thread->samples &&
        own_samples * (double)other->samples >= LEAST_EXPECTED * (double)thread->samples;
    return side;
}

static void judge_pair(struct hl_line *line, const struct thread *one, const struct thread *other)
{
    struct side sides[] = {side_of(line, one, other), side_of(line, other, one)};
    const struct hl_use *shared = sides[0].shared ? sides[0].shared : sides[1].shared;
    if (!line->shared)
        line->shared = shared;
    bool is_false = shared ? sides[0].has_private_bytes || sides[1].has_private_bytes
                           : sides[0].own || sides[1].own;
    if (line->disjoint[0] || !is_false)
        return;

    const struct hl_use *first = sides[0].own ? sides[0].own : sides[0].any,
                        *second = sides[1].own ? sides[1].own : sides[1].any;
    bool in_order = hl_use_offset(line, first) <= hl_use_offset(line, second);
    line->disjoint[0] = in_order ? first : second;
    line->disjoint[1] = in_order ? second : first;
}

/*
 * Data that was set up and then only read has its writes before the others' reads. But where the
 * hardware saw the line move, the writes that were sampled need not be all.
 */
static bool writes_during_use(const struct thread *writer, const struct thread *other,
                              bool was_snooped)
{
    return writer->writes && overlap(was_snooped ? writer->using : writer->writing, other->using);
}

static void add_up(struct hl_line *line)
{
    line->is_less_certain = true;
    for (size_t at = 0; at < line->use_count; at++) {
        const struct hl_use *use = line->uses[at];
        line->samples += use->samples;
        line->weight += use->weight;
        line->hitm += use->key.classes & HL_CLASSES_HITM ? use->samples : 0;
        line->is_selected |= use->is_selected;
        line->classes |= use->key.classes;
        line->is_less_certain &= use->key.less_certain || !(use->key.classes & HL_CLASSES_WRITING);
    }
    line->is_less_certain &= (line->classes & HL_CLASSES_WRITING) != 0;
}

/*
 * One sample may be a stray. But a store that waits for nothing is sampled only once in many
 * thousands, so one that is certain stands for that many.
 */
static bool is_stray(const struct thread *thread)
{
    const struct hl_use_key *key = &thread->first_use->key;
    return thread->samples == 1 && (!thread->writes || key->less_certain || thread->is_watched);
}

/* The pairs that would contend if they ran at once. Returns whether there is any. */
static bool pair_threads(struct thread_list *threads, bool was_snooped, bool takes_strays)
{
    bool has_pair = false;
    for (size_t second = 1; second < threads->count; second++) {
        struct thread *other = &threads->items[second];
        for (size_t first = 0; first < second && (takes_strays || !is_stray(other)); first++) {
            struct thread *one = &threads->items[first];
            if ((!takes_strays && is_stray(one)) || (!writes_during_use(one, other, was_snooped) &&
                                                     !writes_during_use(other, one, was_snooped)))
                continue;
            one->rivals |= UINT64_C(1) << second;
            other->rivals |= UINT64_C(1) << first;
            has_pair = true;
        }
    }
    return has_pair;
}

/*
 * Keeps the pairs that used the line at the same time, and returns their hand-overs. Where the
 * timeline has dropped most of a thread's samples, it is enough that the two ran at once.
 */
static uint64_t keep_concurrent_pairs(const struct hl_line *line, struct thread_list *threads,
                                      const struct hl_timeline *timeline, bool wants_all)
{
    uint32_t tids[HL_MOST_LINE_THREADS];
    struct hl_handovers handovers;
    for (size_t at = 0; at < threads->count; at++)
        tids[at] = threads->items[at].tid;
    hl_count_handovers(timeline, hl_line_memory(line), tids, threads->count, &handovers);

    uint64_t total = 0;
    for (size_t second = 1; second < threads->count && (wants_all || total == 0); second++) {
        for (size_t first = 0; first < second && (wants_all || total == 0); first++) {
            if (!(threads->items[first].rivals >> second & 1))
                continue;
            uint64_t count = handovers.are_frequent ? handovers.concurrent[first][second] : 0;
            uint32_t kept = HL_MIN(handovers.samples[first], handovers.samples[second]);
            if (timeline->stride > 1 && kept < LEAST_KEPT_SAMPLES &&
                (count > 0 || hl_ever_ran_together(timeline, tids[second], tids[first])))
                count = LEAST_HANDOVERS;
            total += count;
            if (count == 0) {
                threads->items[first].rivals &= ~(UINT64_C(1) << second);
                threads->items[second].rivals &= ~(UINT64_C(1) << first);
            }
        }
    }
    return total;
}

/* One sampled store, or one burst of hits, stands for many but can show only two hand-overs. */
static bool has_brief_writer(const struct thread_list *threads)
{
    for (size_t at = 0; at < threads->count; at++) {
        const struct thread *thread = &threads->items[at];
        if (thread->rivals && thread->writes && (thread->samples == 1 || thread->is_watched))
            return true;
    }
    return false;
}

static bool is_contended(struct hl_line *line, struct thread_list *threads,
                         const struct hl_line_uses *found, const struct hl_timeline *timeline)
{
    if (line->classes & HL_CLASSES_SNOOPED)
        return pair_threads(threads, true, true);
    bool has_enough = line->samples >= found->least_samples;
    if (line->samples < found->least_for_warning || !pair_threads(threads, false, !has_enough))
        return false;
    uint64_t handovers = timeline->by_thread.count > 0
                             ? keep_concurrent_pairs(line, threads, timeline, has_enough)
                             : LEAST_HANDOVERS;
    if (has_enough && handovers + has_brief_writer(threads) >= LEAST_HANDOVERS)
        return true;
    line->is_undersampled = handovers > 0 || timeline->is_too_sparse;
    line->is_sequential = has_enough && !line->is_undersampled;
    return false;
}

static bool judge_pairs(struct hl_line *line, const struct thread_list *threads)
{
    for (size_t second = 0; second < threads->count; second++) {
        const struct thread *other = &threads->items[second];
        for (size_t first = 0; first < second && !(line->shared && line->disjoint[0]); first++) {
            if (other->rivals >> first & 1)
                judge_pair(line, &threads->items[first], other);
        }
        line->is_watched |= other->rivals && other->is_watched;
        struct hl_contender contender = {other->first_use, other->weight, other->rivals,
                                         other->writes};
        if (!hl_array_push(&line->contenders, contender))
            return false;
    }
    return true;
}

bool hl_judge_line(struct hl_line *line, const struct hl_line_uses *found,
                   const struct hl_timeline *timeline)
{
    add_up(line);
    bool was_snooped = line->classes & HL_CLASSES_SNOOPED;
    bool has_stores = found->counts.classes.samples[HL_CLASS_STORE] > 0;
    /* A peer's copy need not be modified, so it proves no write where stores would have shown. */
    bool all_write = !(line->classes & HL_CLASSES_WRITING) &&
                     ((line->classes & HL_CLASSES_HITM) || (was_snooped && !has_stores));
    if (line->use_count < 2)
        return true;

    struct thread_list threads = {0};
    bool done = list_threads(line, all_write, &threads) &&
                (!is_contended(line, &threads, found, timeline) || judge_pairs(line, &threads));
    hl_array_free(&threads);
    return done;
}
