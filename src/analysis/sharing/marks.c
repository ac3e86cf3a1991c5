#include "analysis/sharing/marks.h"

#include <stdatomic.h>

#include "base/pages.h"

/* At most, chance gives a slot an eighth of the samples that a line needs to be looked at. */
enum { FEWEST_BITS = 12, MOST_BITS = 19, SLOTS_PER_SAMPLE = 2 };

enum { MOST_UNSIFTED = 1 << 13 };

enum { THREAD_MASK = (1 << 29) - 1, MANY_THREADS = 1 << 29, WRITTEN = 1 << 30 };
#define SNOOPED (UINT32_C(1) << 31)

struct hl_line_mark {
    uint32_t samples; /* saturates */
    uint32_t seen;    /* the first thread plus one, and the flags above */
};

/* Beside an enum hl_line_status. */
enum { MAY_BE_SNOOPED = 0x80 };

bool hl_line_marks_init(struct hl_line_marks *marks, uint64_t most_samples)
{
    *marks =
        (struct hl_line_marks){FEWEST_BITS, .snooped = hl_map_make(2, sizeof(_Atomic uint32_t))};
    while (marks->bits < MOST_BITS && UINT64_C(1) << marks->bits < SLOTS_PER_SAMPLE * most_samples)
        marks->bits++;
    marks->marks = hl_allocate_table((size_t)1 << marks->bits, sizeof(*marks->marks));
    return marks->marks != NULL;
}

void hl_line_marks_free(struct hl_line_marks *marks)
{
    free(marks->marks);
    free(marks->statuses);
    hl_map_free(&marks->snooped);
    *marks = (struct hl_line_marks){0};
}

static uint32_t slot_of(const struct hl_line_marks *marks, struct hl_memory_identity line)
{
    return (uint32_t)hl_hash_slot(hl_hash_mix(line.owner << 40, line.position), marks->bits);
}

static uint32_t thread_of(const struct hl_line_sample *sample)
{
    return sample->access->tid % THREAD_MASK + 1;
}

static void combine(struct hl_line_mark *mark, struct hl_line_mark more)
{
    uint32_t thread = mark->seen & THREAD_MASK, other = more.seen & THREAD_MASK;
    mark->samples += HL_MIN(more.samples, UINT32_MAX - mark->samples);
    mark->seen |= (more.seen & ~(uint32_t)THREAD_MASK) | (thread ? 0 : other) |
                  (thread && other && thread != other ? MANY_THREADS : 0);
}

bool hl_line_marks_add(struct hl_line_marks *marks, struct hl_line_sample *samples, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        samples[at].slot = slot_of(marks, samples[at].line);
        __builtin_prefetch(&marks->marks[samples[at].slot], 1);
    }
    for (const struct hl_line_sample *sample = samples; sample < samples + count; sample++) {
        bool is_snooped = sample->classes & HL_CLASSES_SNOOPED;
        combine(&marks->marks[sample->slot],
                (struct hl_line_mark){1, thread_of(sample) |
                                             (sample->classes & HL_CLASSES_WRITING ? WRITTEN : 0) |
                                             (is_snooped ? SNOOPED : 0)});
        if (is_snooped && !hl_map_insert(&marks->snooped, &sample->line.owner, NULL))
            return false;
    }
    return true;
}

bool hl_line_marks_merge(struct hl_line_marks *into, struct hl_line_marks *from)
{
    if (!into->marks) {
        *into = *from;
        *from = (struct hl_line_marks){0};
        return true;
    }
    for (size_t slot = 0; slot < (size_t)1 << into->bits; slot++)
        combine(&into->marks[slot], from->marks[slot]);
    for (size_t at = 0; at < from->snooped.count; at++) {
        if (!hl_map_insert(&into->snooped, hl_map_key_at(&from->snooped, at), NULL))
            return false;
    }
    return true;
}

bool hl_line_marks_finish(struct hl_line_marks *marks, uint64_t undersampled, uint64_t suspect)
{
    marks->statuses = hl_allocate_table((size_t)1 << marks->bits, sizeof(*marks->statuses));
    for (size_t slot = 0; marks->statuses && slot < (size_t)1 << marks->bits; slot++) {
        struct hl_line_mark mark = marks->marks[slot];
        if (!(mark.seen & MANY_THREADS))
            continue;
        if (mark.seen & WRITTEN && mark.samples >= undersampled)
            marks->statuses[slot] =
                mark.samples >= suspect ? HL_LINE_SUSPECT : HL_LINE_UNDERSAMPLED;
        if (mark.seen & SNOOPED)
            marks->statuses[slot] |= MAY_BE_SNOOPED;
    }
    free(marks->marks);
    marks->marks = NULL;
    marks->is_sifting = marks->snooped.count > MOST_UNSIFTED;
    return marks->statuses != NULL;
}

/* 0 unless the lines were sifted; then the line's only thread, or MANY_THREADS. */
static _Atomic uint32_t *threads_if_snooped(const struct hl_line_marks *marks,
                                            const struct hl_line_sample *sample, unsigned status)
{
    return status & MAY_BE_SNOOPED ? hl_map_find(&marks->snooped, &sample->line.owner) : NULL;
}

void hl_line_marks_sift(const struct hl_line_marks *marks, const struct hl_line_sample *samples,
                        size_t count)
{
    for (const struct hl_line_sample *sample = samples; sample < samples + count; sample++) {
        _Atomic uint32_t *threads =
            threads_if_snooped(marks, sample, marks->statuses[slot_of(marks, sample->line)]);
        uint32_t seen = threads ? *threads : MANY_THREADS;
        if (seen == 0 && atomic_compare_exchange_strong(threads, &seen, thread_of(sample)))
            continue;
        if (seen != MANY_THREADS && seen != thread_of(sample))
            *threads = MANY_THREADS;
    }
}

void hl_line_marks_test(const struct hl_line_marks *marks, struct hl_line_sample *samples,
                        size_t count, enum hl_line_status *statuses)
{
    for (size_t at = 0; at < count; at++) {
        samples[at].slot = slot_of(marks, samples[at].line);
        __builtin_prefetch(&marks->statuses[samples[at].slot]);
    }
    for (size_t at = 0; at < count; at++) {
        unsigned status = marks->statuses[samples[at].slot];
        statuses[at] = (enum hl_line_status)(status & ~(unsigned)MAY_BE_SNOOPED);
        const _Atomic uint32_t *threads = threads_if_snooped(marks, &samples[at], status);
        if (threads)
            statuses[at] = *threads & THREAD_MASK ? HL_LINE_QUIET : HL_LINE_SUSPECT;
    }
}
