#include "analysis/sharing/coverage.h"

#include <inttypes.h>
#include <stdarg.h>

#include "analysis/scan/summary.h"
#include "perfdata/losses.h"

enum { LEAST_USABLE_SAMPLES = 30, LEAST_GAP_PERCENT = 5 };

HL_PRINTF(3, 4)
static struct hl_coverage_gap gap(const struct hl_scan *scan, double percent, const char *format,
                                  ...)
{
    struct hl_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    hl_buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return (struct hl_coverage_gap){hl_label_take(&scan->resolver->labeler, &text), percent};
}

static uint64_t selected_samples(const struct hl_scan *scan)
{
    uint64_t samples = 0;
    for (size_t at = 0; at < scan->totals.event_count; at++) {
        enum hl_measure_kind kind = scan->session->measures[at].kind;
        if (kind == HL_MEASURE_ACCESSES || kind == HL_MEASURE_TIME)
            samples += scan->totals.events[at].samples;
    }
    return samples;
}

struct hl_coverage_gap hl_find_coverage_gap(const struct hl_line_uses *found, double undersampled)
{
    const struct hl_scan *scan = found->collector.scan;
    const struct hl_sharing_counts *counts = &found->counts;
    uint64_t usable = counts->selected_usable, unusable = counts->selected_unusable;
    uint64_t samples = selected_samples(scan), lost = hl_recording_lost(scan->session->recording);
    uint64_t taken = hl_recording_samples(scan->session->recording);
    double undecoded = hl_percent(counts->selected_undecoded, samples);
    double unknown = hl_percent(unusable + counts->selected_unknown, samples);

    if (scan->filter->conditions.count > 0 && hl_sampled_events(scan) == 0)
        return gap(scan, 100, "No line was selected: --where matches none of the samples.");
    if (found->has_only_watchpoints)
        return gap(scan, 100,
                   "Watchpoints show only their own bytes, and not what an access costs. For the "
                   "rest, use `hwlens record --watch`.");
    if (undecoded >= LEAST_GAP_PERCENT)
        return gap(scan, undecoded + unknown,
                   "%.0f%% of the samples are in code that could not be decoded with certainty. A "
                   "JIT compiler "
                   "must list its code in /tmp/perf-PID.map while it runs: use node "
                   "--perf-basic-prof, or jcmd PID Compiler.perfmap.",
                   undecoded);
    if (usable > 0 && usable < LEAST_USABLE_SAMPLES && unusable == 0)
        return gap(scan, unknown,
                   "Too few samples of loads and stores: %" PRIu64
                   ", and it takes %d to compare threads. Record for longer.",
                   usable, LEAST_USABLE_SAMPLES);
    if (usable < LEAST_USABLE_SAMPLES || usable < unusable)
        return gap(scan, unknown,
                   "Too few usable samples: %" PRIu64 " of %" PRIu64
                   " loads and stores have an exact address.%s",
                   usable, usable + unusable,
                   samples > 0 && usable >= unusable ? " Record for longer." : "");
    if (unknown > 50)
        return gap(scan, unknown, "For %.0f%% of the samples the access is not known.", unknown);
    if (lost > taken)
        return gap(scan, hl_percent(lost, lost + taken),
                   hl_recording_dropped(scan->session->recording) > lost / 2
                       ? "The kernel's driver dropped most of the samples."
                       : "Most of the samples were lost. Lower -F, or raise -m.");
    if (undersampled >= LEAST_GAP_PERCENT)
        return gap(scan, undersampled,
                   "Too few samples on any one line, among shared lines that take %.1f%% in all. "
                   "Record for longer, or raise -F.",
                   undersampled);
    return (struct hl_coverage_gap){0};
}
