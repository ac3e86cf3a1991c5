#include "analysis/footprint/caches.h"

#include "machine/cpu_list.h"

enum { MOST_CACHES = 8192 };

static bool serves(const struct hl_recorded_cache *cache, uint32_t cpu)
{
    struct hl_span rest = hl_span_of(cache->cpus), item;
    uint64_t first, last;
    while (hl_span_split(&rest, ',', &item)) {
        if (hl_parse_range(hl_span_trim(item), &first, &last) && first <= cpu && cpu <= last)
            return true;
    }
    return false;
}

/* For a CPU that is not known, the first of its level. NULL when the level has none. */
static const struct hl_recorded_cache *find_cache(const struct hl_features *features,
                                                  unsigned level, uint32_t cpu)
{
    const struct hl_recorded_cache *first = NULL;
    for (size_t at = 0; at < HL_MIN(features->caches.count, MOST_CACHES); at++) {
        const struct hl_recorded_cache *cache = &features->caches.items[at];
        if (cache->level != level || hl_starts_with(cache->type, "Instruction"))
            continue;
        if (serves(cache, cpu))
            return cache;
        first = first ? first : cache;
    }
    return first;
}

/* The kernel writes "32K". 0 for anything else. */
static uint64_t bytes_of(const struct hl_recorded_cache *cache)
{
    struct hl_span size = hl_span_trim(hl_span_of(cache->size));
    uint64_t kibibytes;
    if (size.length == 0 || size.text[--size.length] != 'K' ||
        !hl_parse_unsigned(size, 10, &kibibytes) || kibibytes > UINT32_MAX)
        return 0;
    return kibibytes * 1024;
}

struct hl_cache_sizes hl_cache_sizes_of(const struct hl_session *session, uint32_t cpu)
{
    const struct hl_features *features = &session->recording->features;
    struct hl_cache_sizes sizes = {(unsigned)__builtin_ctz(session->line_size),
                                   session->pages.base};
    sizes.page_shift = HL_MAX(sizes.page_shift, sizes.line_shift);
    for (; sizes.count < HL_COUNT(sizes.bytes); sizes.count++) {
        const struct hl_recorded_cache *cache = find_cache(features, sizes.count + 1, cpu);
        if (!cache || !(sizes.bytes[sizes.count] = bytes_of(cache)))
            break;
    }
    return sizes;
}

uint32_t hl_cache_number(const struct hl_features *features, unsigned level, uint32_t cpu)
{
    const struct hl_recorded_cache *cache = find_cache(features, level, cpu);
    return cache ? (uint32_t)(cache - features->caches.items) : 0;
}
