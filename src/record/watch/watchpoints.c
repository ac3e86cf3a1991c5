#include "record/watch/watchpoints.h"

#include <errno.h>
#include <linux/perf_event.h>

enum {
    PAUSE_PER_ROUND = 50,
    PAUSE_AFTER_REFUSAL_NS = 500000000,
    USUAL_LINE_SIZE = 64,
};

struct hl_watchpoints *hl_watchpoints_new(const struct hl_streams *streams,
                                          struct hl_recorded_events *events,
                                          struct hl_timer_decoder *decoder, uint32_t line_size,
                                          struct hl_error *error)
{
    struct hl_watchpoints *watchpoints = calloc(1, sizeof(*watchpoints));
    if (!watchpoints) {
        hl_error_set_memory(error);
        return NULL;
    }
    watchpoints->streams = streams;
    hl_suspect_lines_init(&watchpoints->suspects, HL_MAX(line_size, USUAL_LINE_SIZE));
    if (hl_watch_hits_prepare(&watchpoints->hits, events, decoder, error))
        return watchpoints;
    hl_watchpoints_free(watchpoints);
    return NULL;
}

static int ring_of_cpu(const struct hl_streams *streams, uint32_t cpu)
{
    for (size_t at = 0; at < streams->rings.count; at++) {
        if (streams->rings.items[at].cpu == (int)cpu)
            return streams->rings.items[at].descriptor;
    }
    return -1;
}

/* It is bound to the CPU that the thread last ran on, since that lets it use the CPU's ring. */
static bool arm(struct hl_watchpoints *watchpoints, const struct hl_perf_attr *attr,
                struct hl_attachment attachment)
{
    struct hl_machine *machine = watchpoints->streams->machine;
    int descriptor = hl_machine_open_event(machine, attr, attachment, -1);
    if (descriptor < 0)
        return false;
    watchpoints->armed[watchpoints->armed_count++] = descriptor;
    int ring = ring_of_cpu(watchpoints->streams, (uint32_t)attachment.cpu);
    return hl_machine_ioctl(machine, descriptor, PERF_EVENT_IOC_SET_OUTPUT, (uintptr_t)ring) == 0 &&
           hl_machine_ioctl(machine, descriptor, PERF_EVENT_IOC_REFRESH, HL_HITS_PER_WATCHPOINT) ==
               0;
}

static void warn_of_refusal(struct hl_watchpoints *watchpoints, const struct hl_perf_attr *attr,
                            struct hl_attachment attachment, struct hl_warnings *notices)
{
    struct hl_refusal refusal;
    hl_explain_refusal(watchpoints->streams->machine, attr, attachment, errno, &refusal);
    if (refusal.cause == HL_REFUSAL_NO_SUCH_TASK || watchpoints->has_warned)
        return;
    watchpoints->has_warned = true;
    hl_warn(notices, "suspect lines are not watched, so sharing rests on the samples alone: %s",
            refusal.error_number == ENOSPC
                ? "no debug register is free; a debugger or another profiler may hold them"
                : refusal.reason);
}

/* Returns how many words it watches, which is fewer where some registers are taken. */
static size_t watch_thread(struct hl_watchpoints *watchpoints,
                           const struct hl_suspect_line *suspect,
                           const struct hl_recent_sample *thread, struct hl_warnings *notices)
{
    struct hl_perf_attr attr = watchpoints->hits.attr;
    struct hl_attachment attachment = {(pid_t)thread->tid, (int)thread->cpu};
    size_t words = 0;
    for (; words < HL_WATCHPOINTS_PER_THREAD; words++) {
        attr.bp_addr = thread->line + (*suspect->words_watched + words) * HL_WATCHED_BYTES %
                                          watchpoints->suspects.line_size;
        if (!arm(watchpoints, &attr, attachment))
            break;
    }
    if (words == 0)
        warn_of_refusal(watchpoints, &attr, attachment, notices);
    return words;
}

static void disarm(struct hl_watchpoints *watchpoints)
{
    while (watchpoints->armed_count > 0)
        hl_machine_close_event(watchpoints->streams->machine,
                               watchpoints->armed[--watchpoints->armed_count]);
}

bool hl_watchpoints_start_round(struct hl_watchpoints *watchpoints, struct hl_warnings *notices)
{
    uint64_t now = hl_machine_now(watchpoints->streams->machine);
    if (now < watchpoints->next_round || watchpoints->samples_seen == watchpoints->suspects.count)
        return false;
    watchpoints->samples_seen = watchpoints->suspects.count;
    struct hl_suspect_line suspect;
    if (!hl_suspect_lines_pick(&watchpoints->suspects, &suspect))
        return false;

    size_t fewest = HL_WATCHPOINTS_PER_THREAD;
    for (size_t at = 0; at < suspect.thread_count; at++) {
        size_t words = watch_thread(watchpoints, &suspect, &suspect.threads[at], notices);
        fewest = words > 0 ? HL_MIN(fewest, words) : fewest;
    }
    *suspect.words_watched += fewest;
    watchpoints->round_start = now;
    watchpoints->next_round = now + PAUSE_AFTER_REFUSAL_NS;
    return watchpoints->armed_count > 0;
}

void hl_watchpoints_end_round(struct hl_watchpoints *watchpoints)
{
    disarm(watchpoints);
    uint64_t now = hl_machine_now(watchpoints->streams->machine);
    watchpoints->next_round = now + (now - watchpoints->round_start) * PAUSE_PER_ROUND;
}

void hl_watchpoints_free(struct hl_watchpoints *watchpoints)
{
    if (!watchpoints)
        return;
    disarm(watchpoints);
    hl_suspect_lines_free(&watchpoints->suspects);
    free(watchpoints);
}
