#include "analysis/page/levels.h"

/* Four buckets for each power of two. */
static uint64_t bucket_width(uint64_t latency)
{
    return latency < 8 ? 1 : UINT64_C(1) << (61 - __builtin_clzll(latency));
}

static struct hl_table *latencies_table(const struct hl_levels *levels,
                                        const struct hl_level_totals *level)
{
    static const struct hl_column columns[] = {{"from"}, {"to"}, {"samples"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    uint64_t from = 0, samples = 0;
    for (size_t at = 0; at <= levels->bins.count; at++) {
        const struct hl_latency_bin *bin = at < levels->bins.count ? &levels->bins.items[at] : NULL;
        if (bin && (bin->event != level->event || bin->op != level->op ||
                    bin->level != level->level || bin->latency == 0))
            continue;
        if (samples > 0 && (!bin || bin->latency - from >= bucket_width(from))) {
            hl_table_add(table, hl_unsigned(from),
                         hl_real((double)from + (double)bucket_width(from)), hl_unsigned(samples));
            samples = 0;
        }
        if (bin) {
            from = bin->latency & ~(bucket_width(bin->latency) - 1);
            samples += bin->samples;
        }
    }
    return table;
}

struct hl_table *hl_page_levels_table(const struct hl_levels *levels, size_t event)
{
    static const struct hl_column columns[] = {{"name"},   {"op"},  {"percent"},  {"samples"},
                                               {"median"}, {"p99"}, {"latencies"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    const struct hl_event_totals *totals =
        levels ? &levels->collector.scan->totals.events[event] : NULL;
    if (!totals || totals->source_bits == 0 ||
        levels->collector.scan->session->measures[event].kind != HL_MEASURE_ACCESSES)
        return table;
    for (size_t at = 0; at < levels->levels.count; at++) {
        const struct hl_level_totals *level = &levels->levels.items[at];
        bool is_access = level->op != 0 || level->level != HL_LEVEL_UNKNOWN;
        if (level->event == event)
            hl_table_add(
                table, hl_text(is_access ? hl_level_name(level->level) : "no memory access"),
                hl_text(hl_direction_name(level->op)),
                hl_real(hl_percent(level->weight, totals->weight)), hl_unsigned(level->samples),
                hl_unsigned_unless_zero(level->p50), hl_unsigned_unless_zero(level->p99),
                hl_detail(latencies_table(levels, level)));
    }
    return table;
}
