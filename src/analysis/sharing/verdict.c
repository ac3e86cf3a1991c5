#include "analysis/sharing/verdict.h"

enum {
    MOST_THREADS_COMPARED = 64, /* the busiest */
    LEAST_SAMPLES_OF_A_THREAD = 2,
    /*
     * A thread without a sample on some bytes may only have been missed. They count as another's
     * own when it would be expected to have this many: missing them all has a chance under 1%.
     */
    LEAST_EXPECTED = 5,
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
    uint64_t samples;
    struct bytes used, written;
    struct period using, writing;
    bool writes;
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
               (!is_new || hl_array_push(threads, (struct thread){use->key.tid, .using = NEVER,
                                                                  .writing = NEVER}));
        if (!done)
            break;
        struct thread *thread = &threads->items[hl_map_index_of(&numbers, entry)];
        thread->samples += use->samples;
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
    threads->count = HL_MIN(threads->count, MOST_THREADS_COMPARED);
    return done;
}

/* What one thread of a pair does, beside the other. */
struct side {
    const struct hl_use *own;    /* its busiest use of bytes that the other leaves alone */
    const struct hl_use *shared; /* its busiest use of bytes that the other writes */
    const struct hl_use *any;
    bool surely_has_own;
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
    side.surely_has_own =
        own_samples >= LEAST_EXPECTED &&
        own_samples * (double)other->samples >= LEAST_EXPECTED * (double)thread->samples;
    return side;
}

static void judge_pair(struct hl_line *line, const struct thread *one, const struct thread *other)
{
    struct side sides[] = {side_of(line, one, other), side_of(line, other, one)};
    const struct hl_use *shared = sides[0].shared ? sides[0].shared : sides[1].shared;
    if (!line->shared)
        line->shared = shared;
    bool is_false =
        shared ? sides[0].surely_has_own || sides[1].surely_has_own : sides[0].own || sides[1].own;
    if (line->apart[0] || !is_false)
        return;

    const struct hl_use *first = sides[0].own ? sides[0].own : sides[0].any,
                        *second = sides[1].own ? sides[1].own : sides[1].any;
    bool in_order = hl_use_offset(line, first) <= hl_use_offset(line, second);
    line->apart[0] = in_order ? first : second;
    line->apart[1] = in_order ? second : first;
}

/*
 * Data that was set up and then only read has its writes before the others' reads. But where the
 * hardware saw the line move, the writes that were sampled need not be all.
 */
static bool disturbs(const struct thread *writer, const struct thread *other, bool was_snooped)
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

bool hl_judge_line(struct hl_line *line, const struct hl_line_uses *found)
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
    bool done = list_threads(line, all_write, &threads);
    bool has_too_few = !was_snooped && line->samples < found->least_samples;
    if (done && has_too_few && threads.count > 1 && line->samples >= found->least_for_turns)
        line->is_undersampled = disturbs(&threads.items[0], &threads.items[1], false) ||
                                disturbs(&threads.items[1], &threads.items[0], false);
    for (size_t second = 1; done && !has_too_few && second < threads.count; second++) {
        const struct thread *other = &threads.items[second];
        if (!was_snooped && other->samples < LEAST_SAMPLES_OF_A_THREAD)
            break;
        for (const struct thread *one = threads.items;
             one < other && !(line->shared && line->apart[0]); one++) {
            if (disturbs(one, other, was_snooped) || disturbs(other, one, was_snooped))
                judge_pair(line, one, other);
        }
    }
    hl_array_free(&threads);
    return done;
}
