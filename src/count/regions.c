#include "count/regions.h"

#include <string.h>

#include "count/state.h"

static bool check_name(const char *name, struct hl_error *error)
{
    return strnlen(name, HL_LONGEST_REGION_NAME + 1) <= HL_LONGEST_REGION_NAME ||
           hl_fail(error, HL_ERROR_LIMIT, "the region's name is longer than the limit of %d bytes",
                   HL_LONGEST_REGION_NAME);
}

struct hl_counted_region *hl_regions_find(const struct hl_regions *regions, const char *name)
{
    uint32_t number = hl_names_find(&regions->names, name, strlen(name));
    return number == HL_NO_NAME ? NULL : &regions->list.items[number];
}

static struct hl_counted_region *add_region(struct hl_regions *regions, const char *name,
                                            struct hl_error *error)
{
    if (regions->list.count == HL_MOST_REGIONS) {
        hl_error_set(error, HL_ERROR_LIMIT, HL_NO_POSITION, "a counter has at most %d regions",
                     HL_MOST_REGIONS);
        return NULL;
    }
    size_t width = regions->counters->open.count;
    struct hl_raw_count *room = hl_arena_alloc(&regions->arena, 2 * width + 1, sizeof(*room));
    if (!room || !hl_array_reserve(&regions->list, 1) ||
        hl_names_add(&regions->names, name, strlen(name)) == HL_NO_NAME) {
        hl_error_set_memory(error);
        return NULL;
    }
    struct hl_counted_region *region = &regions->list.items[regions->list.count++];
    *region = (struct hl_counted_region){.at_start = room, .totals = room + width};
    return region;
}

/* The counters are read last here and first at the end, to count as little of this as can be. */
bool hl_region_begin(struct hl_regions *regions, const char *name, struct hl_error *error)
{
    if (!check_name(name, error))
        return false;
    struct hl_counted_region *region = hl_regions_find(regions, name);
    if (!region && !(region = add_region(regions, name, error)))
        return false;
    if (region->depth == 0) {
        region->start_time = hl_counters_time(regions->counters);
        const struct hl_raw_counts *now = hl_counters_read(regions->counters, error);
        if (!now)
            return false;
        for (size_t at = 0; at < now->count; at++)
            region->at_start[at] = now->items[at];
    }
    region->depth++;
    return true;
}

bool hl_region_end(struct hl_regions *regions, const char *name, struct hl_error *error)
{
    const struct hl_raw_counts *now = hl_counters_read(regions->counters, error);
    if (!now || !check_name(name, error))
        return false;
    struct hl_counted_region *region = hl_regions_find(regions, name);
    if (!region || region->depth == 0)
        return hl_fail(error, HL_ERROR_USAGE, "the region '%.200s' has not begun", name);
    region->ends++;
    if (--region->depth > 0)
        return true;
    region->outermost_ends++;
    region->elapsed += hl_counters_time(regions->counters) - region->start_time;
    hl_counters_add_growth(regions->counters, region->at_start, now->items, region->totals);
    return true;
}

void hl_regions_warn_of_open(const struct hl_regions *regions, struct hl_warnings *warnings)
{
    for (uint32_t number = 0; number < regions->list.count; number++) {
        if (regions->list.items[number].depth > 0)
            hl_warn(warnings,
                    "the region '%.200s' is left open; what followed its last begin is "
                    "not in its counts",
                    hl_names_text(&regions->names, number));
    }
}

void hl_regions_free(struct hl_regions *regions)
{
    hl_names_free(&regions->names);
    hl_array_free(&regions->list);
    hl_arena_free(&regions->arena);
}
