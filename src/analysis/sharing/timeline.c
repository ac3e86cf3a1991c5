#include "analysis/sharing/timeline.h"

enum {
    SAMPLES_KEPT = 1 << 16,
    MOST_SAMPLES_KEPT = 4 * SAMPLES_KEPT,
    PERIODS_PER_SLICE = 32,
    SHORTEST_SLICE_SHIFT = 23, /* 8 ms */
    LONGEST_SLICE_SHIFT = 40,
    MOST_PROBES = 256,
    /* A running thread's samples are at most this many usual gaps apart, within these bounds. */
    GAPS_WHILE_RUNNING = 4,
    SHORTEST_PAUSE_NS = 200000,
    SURE_PAUSE_NS = 10000000,
};

struct state {
    struct hl_timed_samples samples;
    uint64_t slice; /* of the last sample, plus one */
    bool keeps_slice;
    unsigned halvings;
};

static bool is_in_kept_part(const struct hl_timeline *timeline, unsigned halvings, uint64_t time)
{
    uint64_t length = UINT64_C(1) << timeline->slice_shift;
    return (time & (length - 1)) < length >> halvings;
}

/* With very many CPUs, even one slice can hold too much. The order of samples plays no part. */
static void shorten_slices(const struct hl_timeline *timeline, struct hl_timed_samples *samples,
                           unsigned *halvings)
{
    for (;; ++*halvings) {
        size_t kept = 0;
        for (size_t at = 0; at < samples->count; at++) {
            if (is_in_kept_part(timeline, *halvings, samples->items[at].time))
                samples->items[kept++] = samples->items[at];
        }
        samples->count = kept;
        if (kept <= MOST_SAMPLES_KEPT)
            return;
    }
}

static bool samples_memory(enum hl_measure_kind kind)
{
    return kind == HL_MEASURE_ACCESSES || kind == HL_MEASURE_TIME || kind == HL_MEASURE_WATCH_HITS;
}

static bool keep(const struct hl_timeline *timeline, struct state *state,
                 const struct hl_access *access)
{
    enum hl_measure_kind kind = timeline->collector.scan->session->measures[access->event].kind;
    if (access->time == HL_NO_TIME || !samples_memory(kind) ||
        !is_in_kept_part(timeline, state->halvings, access->time))
        return true;
    struct hl_timed_sample sample = {
        .time = access->time,
        .tid = access->tid,
        .cpu = (uint16_t)HL_MIN(access->cpu, HL_TIMELINE_NO_CPU),
        .has_line = hl_access_exact_address(access) &&
                    !(access->flags & (HL_ACCESS_IN_TRACKER | HL_ACCESS_IN_FAULT)),
        .is_watch_hit = kind == HL_MEASURE_WATCH_HITS,
    };
    if (sample.has_line) {
        sample.line = hl_access_memory(access);
        sample.line.position &= ~(uint64_t)(timeline->line_size - 1);
    }
    return hl_array_push(&state->samples, sample);
}

static bool add(const struct hl_collector *collector, void *own, const struct hl_batch *batch)
{
    const struct hl_timeline *timeline = (const struct hl_timeline *)collector;
    struct state *state = own;
    for (size_t at = 0; at < batch->count + batch->unmatched; at++) {
        uint64_t slice = batch->accesses[at].time >> timeline->slice_shift;
        if (HL_UNLIKELY(slice + 1 != state->slice)) {
            state->slice = slice + 1;
            state->keeps_slice = slice % timeline->stride == 0;
        }
        if (state->keeps_slice && !keep(timeline, state, &batch->accesses[at]))
            return false;
    }
    if (state->samples.count > MOST_SAMPLES_KEPT)
        shorten_slices(timeline, &state->samples, &state->halvings);
    return true;
}

static bool merge(struct hl_collector *collector, void *own)
{
    struct hl_timeline *timeline = (struct hl_timeline *)collector;
    const struct state *state = own;
    for (size_t at = 0; at < state->samples.count; at++) {
        if (!hl_array_push(&timeline->by_thread, state->samples.items[at]))
            return false;
    }
    timeline->halvings = HL_MAX(timeline->halvings, state->halvings);
    shorten_slices(timeline, &timeline->by_thread, &timeline->halvings);
    return true;
}

static void free_state(void *own)
{
    hl_array_free(&((struct state *)own)->samples);
}

static int compare_by_thread(const void *left, const void *right)
{
    const struct hl_timed_sample *one = left, *other = right;
    if (one->tid != other->tid)
        return HL_COMPARE(one->tid, other->tid);
    if (one->time != other->time)
        return HL_COMPARE(one->time, other->time);
    return one->cpu != other->cpu ? HL_COMPARE(one->cpu, other->cpu)
                                  : HL_COMPARE(one->is_watch_hit, other->is_watch_hit);
}

static int compare_lines(struct hl_memory_identity one, struct hl_memory_identity other)
{
    return one.owner != other.owner ? HL_COMPARE(one.owner, other.owner)
                                    : HL_COMPARE(one.position, other.position);
}

static int compare_by_line(const void *left, const void *right)
{
    const struct hl_timed_sample *one = left, *other = right;
    int order = compare_lines(one->line, other->line);
    if (order != 0)
        return order;
    return one->time != other->time ? HL_COMPARE(one->time, other->time)
                                    : compare_by_thread(one, other);
}

/* The median, rounded down to a power of two. Hits come in bursts, so they are left out. */
static uint64_t usual_gap(const struct hl_timed_samples *samples)
{
    size_t counts[64] = {0}, total = 0;
    const struct hl_timed_sample *last = NULL;
    for (size_t at = 0; at < samples->count; at++) {
        const struct hl_timed_sample *sample = &samples->items[at];
        if (sample->is_watch_hit)
            continue;
        if (last && last->tid == sample->tid && last->time != sample->time) {
            counts[63 - __builtin_clzll(sample->time - last->time)]++;
            total++;
        }
        last = sample;
    }
    unsigned bits = 0;
    for (size_t below = counts[0]; 2 * below < total; below += counts[bits])
        bits++;
    return UINT64_C(1) << HL_MIN(bits, LONGEST_SLICE_SHIFT);
}

static bool sort_samples(struct hl_collector *collector)
{
    struct hl_timeline *timeline = (struct hl_timeline *)collector;
    hl_array_sort(&timeline->by_thread, compare_by_thread);
    for (size_t at = 0; at < timeline->by_thread.count; at++) {
        const struct hl_timed_sample *sample = &timeline->by_thread.items[at];
        timeline->has_cpus |= sample->cpu != HL_TIMELINE_NO_CPU;
        if (sample->has_line && !hl_array_push(&timeline->by_line, *sample))
            return false;
    }
    hl_array_sort(&timeline->by_line, compare_by_line);

    uint64_t gap = timeline->usual_gap = usual_gap(&timeline->by_thread);
    uint64_t sure_pause = HL_MAX(SURE_PAUSE_NS, GAPS_WHILE_RUNNING * timeline->period);
    timeline->most_gap = HL_MIN(HL_MAX(GAPS_WHILE_RUNNING * gap, SHORTEST_PAUSE_NS), sure_pause);
    timeline->is_too_sparse = timeline->period == 0 && 2 * gap > sure_pause;
    return true;
}

static void free_timeline(struct hl_collector *collector)
{
    hl_array_free(&((struct hl_timeline *)collector)->by_thread);
    hl_array_free(&((struct hl_timeline *)collector)->by_line);
}

static uint64_t longest_period(const struct hl_session *session)
{
    uint64_t longest = 0;
    for (size_t at = 0; at < hl_session_event_count(session); at++) {
        const struct hl_perf_attr *attr = &session->recording->events.items[at].attr;
        if (attr->freq && attr->sample_freq > 0 && samples_memory(session->measures[at].kind))
            longest = HL_MAX(longest, 1000000000 / attr->sample_freq);
        else if (session->measures[at].kind == HL_MEASURE_TIME)
            longest = HL_MAX(longest, attr->sample_period);
    }
    return HL_MIN(longest, UINT64_C(1) << LONGEST_SLICE_SHIFT);
}

struct hl_timeline *hl_collect_timeline(struct hl_scan *scan, uint32_t line_size)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_timeline),
        .state_size = sizeof(struct state),
        .add = add,
        .merge = merge,
        .free_state = free_state,
        .end_first_pass = sort_samples,
        .free = free_timeline,
    };
    struct hl_timeline *timeline = hl_scan_add(scan, &ops, HL_NEED_DATA_MAPPING);
    if (!timeline)
        return NULL;
    timeline->line_size = line_size;
    timeline->period = longest_period(scan->session);
    timeline->stride = hl_recording_samples(scan->session->recording) / SAMPLES_KEPT + 1;
    timeline->slice_shift = SHORTEST_SLICE_SHIFT;
    while (UINT64_C(1) << timeline->slice_shift < PERIODS_PER_SLICE * timeline->period)
        timeline->slice_shift++;
    return timeline;
}

const struct hl_timed_sample *hl_timeline_of_line(const struct hl_timeline *timeline,
                                                  struct hl_memory_identity line, size_t *count)
{
    const struct hl_timed_sample *all = timeline->by_line.items;
    size_t total = timeline->by_line.count;
    size_t first = hl_partition_point(at, total, compare_lines(all[at].line, line) < 0);
    *count = hl_partition_point(at, total, compare_lines(all[at].line, line) <= 0) - first;
    return *count ? all + first : NULL;
}

/* The index of the thread's first sample from `time` on, or where it would be. */
static size_t find(const struct hl_timeline *timeline, uint32_t tid, uint64_t time)
{
    const struct hl_timed_sample *all = timeline->by_thread.items;
    return hl_partition_point(at, timeline->by_thread.count,
                              all[at].tid != tid ? all[at].tid < tid : all[at].time < time);
}

bool hl_was_running_during(const struct hl_timeline *timeline, uint32_t tid,
                           const struct hl_timed_sample *sample)
{
    size_t at = find(timeline, tid, sample->time);
    if (at == timeline->by_thread.count)
        return false;
    const struct hl_timed_sample *after = &timeline->by_thread.items[at];
    const struct hl_timed_sample *before = after - (at > 0 && after->time != sample->time);
    return before->tid == tid && after->tid == tid && before->time <= sample->time &&
           after->time - before->time <= timeline->most_gap &&
           (sample->cpu == HL_TIMELINE_NO_CPU ||
            (before->cpu != sample->cpu && after->cpu != sample->cpu));
}

bool hl_ever_ran_together(const struct hl_timeline *timeline, uint32_t one, uint32_t other)
{
    size_t first = find(timeline, one, 0), end = find(timeline, one, HL_NO_TIME);
    size_t step = (end - first) / MOST_PROBES + 1, probes = 0, together = 0;
    for (size_t at = first; at < end && together <= MOST_PROBES / 32; at += step, probes++)
        together += hl_was_running_during(timeline, other, &timeline->by_thread.items[at]);
    /* The odd overlap is one thread waking the other. */
    return together > probes / 32;
}
