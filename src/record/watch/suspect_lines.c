#include "record/watch/suspect_lines.h"

enum {
    LEAST_SAMPLES = 3,     /* of the recent ones, which is 1% */
    RUNNING_NS = 20000000, /* since a thread's last sample */
    QUICK_ROUNDS = 8,
    BACK_OFF_NS = 20000000, /* more for each later round */
    MOST_BACK_OFFS = 50,
    MOST_HISTORIES = 4096,
};

struct history {
    uint64_t rounds, due_time, words_watched;
};

void hl_suspect_lines_init(struct hl_suspect_lines *suspects, uint32_t line_size)
{
    *suspects =
        (struct hl_suspect_lines){line_size, .histories = hl_map_make(2, sizeof(struct history)),
                                  .shared = hl_shared_memory_make()};
}

void hl_suspect_lines_free(struct hl_suspect_lines *suspects)
{
    hl_map_free(&suspects->histories);
    hl_shared_memory_free(&suspects->shared);
}

void hl_suspect_lines_note(struct hl_suspect_lines *suspects, const struct hl_sample *sample)
{
    bool is_user = hl_cpu_mode_of(sample->misc) == HL_MODE_USER;
    suspects->recent[suspects->count++ % HL_RECENT_SAMPLES] = (struct hl_recent_sample){
        sample->time, is_user ? sample->addr & ~(uint64_t)(suspects->line_size - 1) : 0,
        sample->pid, sample->tid, sample->cpu};
}

static size_t recent_count(const struct hl_suspect_lines *suspects)
{
    return (size_t)HL_MIN(suspects->count, HL_RECENT_SAMPLES);
}

static const struct hl_recent_sample *latest(const struct hl_suspect_lines *suspects, size_t age)
{
    return &suspects->recent[(suspects->count - 1 - age) % HL_RECENT_SAMPLES];
}

static bool is_fresh(const struct hl_suspect_lines *suspects, size_t age)
{
    return age < recent_count(suspects) &&
           latest(suspects, age)->time + RUNNING_NS >= latest(suspects, 0)->time;
}

static bool has_thread_elsewhere(const struct hl_suspect_lines *suspects,
                                 const struct hl_recent_sample *sample)
{
    for (size_t age = 0; is_fresh(suspects, age); age++) {
        const struct hl_recent_sample *other = latest(suspects, age);
        if (other->tid != sample->tid && other->cpu != sample->cpu &&
            hl_shared_address(&suspects->shared, sample->pid, sample->line, other->pid))
            return true;
    }
    return false;
}

static size_t samples_on_line(const struct hl_suspect_lines *suspects,
                              const struct hl_recent_sample *sample)
{
    size_t count = 0;
    for (size_t at = 0; at < recent_count(suspects); at++)
        count +=
            suspects->recent[at].line == sample->line && suspects->recent[at].pid == sample->pid;
    return count;
}

static const struct hl_recent_sample *find_busiest_due(const struct hl_suspect_lines *suspects)
{
    const struct hl_recent_sample *busiest = NULL;
    size_t most = LEAST_SAMPLES - 1;
    for (size_t age = 0; is_fresh(suspects, age); age++) {
        const struct hl_recent_sample *sample = latest(suspects, age);
        if (sample->line == 0 || !has_thread_elsewhere(suspects, sample))
            continue;
        const struct history *history =
            hl_map_find(&suspects->histories, (uint64_t[]){sample->pid, sample->line});
        if (history && history->due_time > latest(suspects, 0)->time)
            continue;
        size_t count = samples_on_line(suspects, sample);
        busiest = count > most ? sample : busiest;
        most = HL_MAX(most, count);
    }
    return busiest;
}

static void list_threads(const struct hl_suspect_lines *suspects,
                         const struct hl_recent_sample *chosen, struct hl_suspect_line *suspect)
{
    for (size_t age = 0; is_fresh(suspects, age) && suspect->thread_count < HL_MOST_WATCHED_THREADS;
         age++) {
        struct hl_recent_sample sample = *latest(suspects, age);
        sample.line = hl_shared_address(&suspects->shared, chosen->pid, chosen->line, sample.pid);
        size_t known = 0;
        while (known < suspect->thread_count && suspect->threads[known].tid != sample.tid)
            known++;
        if (sample.line != 0 && known == suspect->thread_count)
            suspect->threads[suspect->thread_count++] = sample;
    }
}

bool hl_suspect_lines_pick(struct hl_suspect_lines *suspects, struct hl_suspect_line *suspect)
{
    if (suspects->histories.count == MOST_HISTORIES)
        hl_map_clear(&suspects->histories);
    const struct hl_recent_sample *sample = find_busiest_due(suspects);
    struct history *history =
        sample ? hl_map_insert(&suspects->histories, (uint64_t[]){sample->pid, sample->line}, NULL)
               : NULL;
    if (!history)
        return false;
    if (++history->rounds > QUICK_ROUNDS)
        history->due_time = latest(suspects, 0)->time +
                            BACK_OFF_NS * HL_MIN(history->rounds - QUICK_ROUNDS, MOST_BACK_OFFS);
    *suspect = (struct hl_suspect_line){&history->words_watched};
    list_threads(suspects, sample, suspect);
    return true;
}
