#include "analysis/page/latencies.h"

/* Two buckets for each power of two. */
static uint64_t bucket_of(uint64_t latency)
{
    unsigned dropped = latency < 4 ? 0 : 62 - (unsigned)__builtin_clzll(latency);
    return latency >> dropped << dropped;
}

struct hl_table *hl_latency_table(const struct hl_session *session, const struct hl_levels *levels)
{
    static const struct hl_column columns[] = {{"event"}, {"level"}, {"latency"}, {"samples"}};
    enum { EVENT, LEVEL, BUCKET, KEY_WORDS };
    struct hl_map buckets = hl_map_make(KEY_WORDS, sizeof(uint64_t));
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t at = 0; table && levels && at < levels->bins.count; at++) {
        const struct hl_latency_bin *bin = &levels->bins.items[at];
        if (bin->latency == 0)
            continue;
        uint64_t *samples = hl_map_insert(
            &buckets, (uint64_t[]){bin->event, bin->level, bucket_of(bin->latency)}, NULL);
        table->failed |= !samples;
        if (samples)
            *samples += bin->samples;
    }
    for (size_t at = 0; at < buckets.count; at++) {
        const uint64_t *key = hl_map_key_at(&buckets, at);
        hl_table_add(table, hl_text(hl_session_event_name(session, key[EVENT])),
                     hl_text(hl_level_name((enum hl_level)key[LEVEL])), hl_unsigned(key[BUCKET]),
                     hl_unsigned(*(const uint64_t *)hl_map_value_at(&buckets, at)));
    }
    hl_map_free(&buckets);
    return table;
}
