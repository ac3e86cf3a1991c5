#include "sample/timer_stop.h"

#include <inttypes.h>

enum { VERSION = 1 };

const char *hl_timer_stop_name(enum hl_timer_stop stop)
{
    static const char *const names[] = {
        [HL_STOPS_AFTER] = "after", [HL_STOPS_ON] = "on", [HL_STOP_UNKNOWN] = "unknown"};
    return names[stop];
}

void hl_stop_finding_format(struct hl_buffer *out, const struct hl_stop_finding *finding)
{
    const struct hl_stop_counts *counts = &finding->counts;
    hl_buffer_format(out, "%d %s %.*s %" PRIu64 " %" PRIu64 " %" PRIu64 " %.*s", VERSION,
                     hl_timer_stop_name(finding->stop), (int)finding->core.length,
                     finding->core.text, counts->on, counts->after, counts->all,
                     (int)finding->cpus.length, finding->cpus.text);
}

static bool take_number(struct hl_span *rest, uint64_t *number)
{
    struct hl_span word;
    return hl_span_split(rest, ' ', &word) && hl_parse_unsigned(word, 10, number);
}

bool hl_stop_finding_parse(const char *text, struct hl_stop_finding *finding)
{
    struct hl_span rest = hl_span_of(text), name;
    uint64_t version;
    if (!take_number(&rest, &version) || version < VERSION || !hl_span_split(&rest, ' ', &name))
        return false;
    finding->stop = HL_STOPS_AFTER;
    while (finding->stop < HL_STOP_UNKNOWN && !hl_span_is(name, hl_timer_stop_name(finding->stop)))
        finding->stop++;
    return hl_span_split(&rest, ' ', &finding->core) && take_number(&rest, &finding->counts.on) &&
           take_number(&rest, &finding->counts.after) && take_number(&rest, &finding->counts.all) &&
           hl_span_split(&rest, ' ', &finding->cpus);
}
