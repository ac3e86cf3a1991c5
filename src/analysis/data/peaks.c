#include "analysis/data/peaks.h"

enum { SITE, PROCESS, FRAMES, KEY_WORDS };

struct prefix {
    uint64_t peak, start, end;
};

struct change {
    uint64_t site, time, bytes;
    bool is_end;
};

struct hl_peaks hl_peaks_make(void)
{
    return (struct hl_peaks){hl_map_make(KEY_WORDS, sizeof(struct prefix))};
}

void hl_peaks_free(struct hl_peaks *peaks)
{
    hl_map_free(&peaks->prefixes);
}

bool hl_peaks_add(struct hl_peaks *peaks, size_t site, const struct hl_site *recorded,
                  size_t last_frame)
{
    if (!recorded->has_peaks)
        return true;
    const uint64_t key[KEY_WORDS] = {
        [SITE] = site,
        [PROCESS] = recorded->pid,
        [FRAMES] = hl_hash_bytes(recorded->frames, (last_frame + 1) * sizeof(*recorded->frames)),
    };
    bool is_new;
    struct prefix *prefix = hl_map_insert(&peaks->prefixes, key, &is_new);
    if (!prefix)
        return false;
    bool has_end = recorded->emptied_time > recorded->time;
    prefix->peak = HL_MAX(prefix->peak, recorded->peaks[last_frame]);
    prefix->start = is_new ? recorded->time : HL_MIN(prefix->start, recorded->time);
    prefix->end = HL_MAX(prefix->end, has_end ? recorded->emptied_time : UINT64_MAX);
    return true;
}

static int compare_changes(const void *left_pointer, const void *right_pointer)
{
    const struct change *left = left_pointer, *right = right_pointer;
    if (left->site != right->site)
        return HL_COMPARE(left->site, right->site);
    return left->time != right->time ? HL_COMPARE(left->time, right->time)
                                     : HL_COMPARE(left->is_end, right->is_end);
}

static void raise_peak(struct hl_source_site *site, uint64_t live, bool is_sum)
{
    if (live <= site->peak_bytes)
        return;
    site->peak_bytes = HL_MIN(live, site->bytes);
    /* Peaks that are added need not have come at the same moment, unless nothing was freed. */
    if (site->accuracy != HL_SIZE_ESTIMATED)
        site->accuracy = is_sum && site->freed > 0 ? HL_SIZE_PEAK_IS_BOUND : HL_SIZE_EXACT;
}

bool hl_peaks_settle(const struct hl_peaks *peaks, const struct hl_map *sites)
{
    HL_ARRAY(struct change) changes = {0};
    if (!hl_array_reserve(&changes, 2 * peaks->prefixes.count))
        return false;
    for (size_t at = 0; at < peaks->prefixes.count; at++) {
        uint64_t site = hl_map_key_at(&peaks->prefixes, at)[SITE];
        const struct prefix *prefix = hl_map_value_at(&peaks->prefixes, at);
        changes.items[changes.count++] = (struct change){site, prefix->start, prefix->peak};
        changes.items[changes.count++] = (struct change){site, prefix->end, prefix->peak, true};
    }
    hl_array_sort(&changes, compare_changes);
    uint64_t live = 0;
    for (size_t at = 0; at < changes.count; at++) {
        const struct change *change = &changes.items[at];
        live += change->is_end ? -change->bytes : change->bytes;
        if (!change->is_end)
            raise_peak(hl_map_value_at(sites, change->site), live, live > change->bytes);
    }
    hl_array_free(&changes);

    /* Even a recording without peaks tells that of a single block. */
    for (size_t at = 0; at < sites->count; at++) {
        struct hl_source_site *site = hl_map_value_at(sites, at);
        if (site->count == 1)
            site->peak_bytes = site->bytes;
    }
    return true;
}
