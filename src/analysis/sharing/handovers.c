#include "analysis/sharing/handovers.h"

enum {
    /* When a task moves to another thread, the two overlap now and then. */
    MOST_HANDOVERS_PER_CONCURRENT = 8,
    /* Threads that mix freely have one or two. With many more, they use the line in phases. */
    MOST_SAMPLES_PER_HANDOVER = 6,
    /* Writes that are further apart cost the other threads under 0.1% of their time. */
    MOST_NS_BETWEEN_HITS = 200000,
};

struct walk {
    const struct hl_timeline *timeline;
    const uint32_t *tids;
    size_t thread_count; /* also stands for no thread */
    const struct hl_timed_sample *last;
    size_t last_thread, thread_before; /* the last that was another */
    uint64_t counted_time;
    uint64_t all, concurrent;
    uint64_t exposed[HL_MOST_LINE_THREADS]; /* samples taken while another user was running */
};

static size_t number_of(const struct walk *walk, uint32_t tid)
{
    size_t number = 0;
    while (number < walk->thread_count && walk->tids[number] != tid)
        number++;
    return number;
}

/* A watchpoint catches even a rare write, which does no harm. */
static bool is_lone_hit(const struct hl_timed_sample *samples, size_t count, size_t at)
{
    if (!samples[at].is_watch_hit)
        return false;
    for (size_t next = at + 1; next < count; next++) {
        if (samples[next].time - samples[at].time > MOST_NS_BETWEEN_HITS)
            break;
        if (samples[next].is_watch_hit && samples[next].tid == samples[at].tid)
            return false;
    }
    return true;
}

/* With more threads than CPUs, it is seldom the one that had the line's last sample. */
static size_t find_running_user(const struct walk *walk, const struct hl_timed_sample *sample)
{
    if (hl_was_running_during(walk->timeline, walk->last->tid, sample) ||
        hl_was_running_during(walk->timeline, sample->tid, walk->last))
        return walk->last_thread;
    size_t user = 0;
    while (user < walk->thread_count &&
           (walk->tids[user] == sample->tid ||
            !hl_was_running_during(walk->timeline, walk->tids[user], sample)))
        user++;
    return user;
}

static void take_handover(struct walk *walk, const struct hl_timed_sample *sample, size_t thread,
                          struct hl_handovers *handovers)
{
    size_t other = find_running_user(walk, sample);
    walk->all++;
    walk->thread_before = walk->last_thread;
    walk->counted_time = sample->time;
    if (other == walk->thread_count)
        return;
    walk->concurrent++;
    walk->exposed[thread]++;
    if (handovers->concurrent[thread][other] < UINT8_MAX)
        handovers->concurrent[other][thread] = ++handovers->concurrent[thread][other];
}

/* A burst of samples counts as one. */
static void take_repeat(struct walk *walk, const struct hl_timed_sample *sample, size_t thread)
{
    if (walk->thread_before == walk->thread_count ||
        sample->time - walk->counted_time < walk->timeline->usual_gap / 2)
        return;
    walk->counted_time = sample->time;
    walk->exposed[thread] +=
        hl_was_running_during(walk->timeline, walk->tids[walk->thread_before], sample);
}

static bool are_frequent(const struct walk *walk)
{
    /* However well they mix, the busiest thread hands over only as often as the others appear. */
    uint64_t exposed = 0, most = 0;
    for (size_t at = 0; at < walk->thread_count; at++) {
        exposed += walk->exposed[at];
        most = HL_MAX(most, walk->exposed[at]);
    }
    return walk->concurrent * MOST_HANDOVERS_PER_CONCURRENT >= walk->all &&
           walk->concurrent * MOST_SAMPLES_PER_HANDOVER >= exposed - most;
}

void hl_count_handovers(const struct hl_timeline *timeline, struct hl_memory_identity line,
                        const uint32_t *tids, size_t thread_count, struct hl_handovers *handovers)
{
    struct walk walk = {timeline, tids, thread_count, .thread_before = thread_count};
    size_t count;
    const struct hl_timed_sample *samples = hl_timeline_of_line(timeline, line, &count);
    *handovers = (struct hl_handovers){0};
    for (size_t at = 0; at < count; at++) {
        size_t thread = number_of(&walk, samples[at].tid);
        if (thread == thread_count)
            continue;
        handovers->samples[thread]++;
        if (is_lone_hit(samples, count, at))
            continue;
        if (walk.last && thread != walk.last_thread)
            take_handover(&walk, &samples[at], thread, handovers);
        else
            take_repeat(&walk, &samples[at], thread);
        walk.last = &samples[at];
        walk.last_thread = thread;
    }
    handovers->are_frequent = are_frequent(&walk);
}
