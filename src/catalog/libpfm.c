#include "catalog/libpfm.h"

#include "catalog/hash.h"
#include "catalog/layers.h"

static const char *text_in(const struct hl_catalog_image *image, uint32_t offset)
{
    const struct hl_image_section *strings = &image->sections[HL_SECTION_LIBPFM_STRINGS];
    return offset < strings->count ? (const char *)strings->start + offset : "";
}

const char *hl_libpfm_text(const struct hl_libpfm_pmu *pmu, uint32_t text)
{
    return text_in(pmu->image, text);
}

bool hl_libpfm_origin(const struct hl_catalog *catalog, struct hl_catalog_origin *origin,
                      unsigned *number_limit)
{
    struct hl_libpfm_origin_record record;
    if (!hl_image_read(&catalog->imported, HL_SECTION_LIBPFM_ORIGIN, 0, &record))
        return false;
    *origin = (struct hl_catalog_origin){
        .path = catalog->path,
        .source = text_in(&catalog->imported, record.source),
        .licence = text_in(&catalog->imported, record.licence),
    };
    if (number_limit)
        *number_limit = HL_MIN(record.number_limit, HL_LIBPFM_NUMBER_LIMIT);
    return true;
}

bool hl_libpfm_pmu(const struct hl_catalog *catalog, size_t index, struct hl_libpfm_pmu *pmu)
{
    const struct hl_catalog_image *image = pmu->image = &catalog->imported;
    if (!hl_image_read(image, HL_SECTION_LIBPFM_PMUS, index, &pmu->is))
        return false;
    pmu->name = text_in(image, pmu->is.name);
    pmu->index = (uint32_t)index;
    if (pmu->is.scheme >= HL_SCHEME_COUNT || pmu->is.number >= HL_LIBPFM_NUMBER_LIMIT)
        pmu->is = (struct hl_libpfm_pmu_record){0};
    return true;
}

bool hl_libpfm_event(const struct hl_libpfm_pmu *pmu, size_t place, struct hl_libpfm_event *event)
{
    if (!hl_image_read_in(pmu->image, HL_SECTION_LIBPFM_EVENTS, pmu->is.events, place, &event->is))
        return false;
    event->name = text_in(pmu->image, event->is.name);
    event->place = (uint32_t)place;
    event->is.group_count = HL_MIN(event->is.group_count, HL_LIBPFM_GROUP_LIMIT);
    event->is.masks.count =
        HL_MIN(event->is.masks.count, pmu->image->sections[HL_SECTION_LIBPFM_MASKS].count);
    return true;
}

bool hl_libpfm_mask(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                    size_t place, struct hl_libpfm_mask *mask)
{
    if (!hl_image_read_in(pmu->image, HL_SECTION_LIBPFM_MASKS, event->is.masks, place, &mask->is))
        return false;
    mask->name = text_in(pmu->image, mask->is.name);
    mask->place = (uint32_t)place;
    mask->is.group %= HL_LIBPFM_GROUP_LIMIT;
    mask->is.needed_group %= HL_LIBPFM_GROUP_LIMIT;
    return true;
}

/* The place within `range` of the record with this name, or UINT32_MAX. */
static uint32_t find(const struct hl_catalog_image *image, enum hl_section section,
                     struct hl_range range, struct hl_span name)
{
    uint32_t key = hl_slot_key(hl_name_hash(name), section, range.first);
    uint32_t index;
    uint32_t text;
    for (uint32_t probes = 0;
         hl_image_probe_in(image, HL_SECTION_LIBPFM_SLOTS, key, &probes, &index);) {
        if (index - range.first >= range.count || !hl_image_read(image, section, index, &text))
            continue;
        const char *known = text_in(image, text);
        /* Most programs spell names as the tables do. */
        if (((size_t)text + name.length < image->sections[HL_SECTION_LIBPFM_STRINGS].count &&
             known[name.length] == '\0' && memcmp(known, name.text, name.length) == 0) ||
            hl_span_is_ignoring_case(name, known))
            return index - range.first;
    }
    return UINT32_MAX;
}

bool hl_libpfm_find_pmu(const struct hl_catalog *catalog, struct hl_span name,
                        struct hl_libpfm_pmu *pmu)
{
    const struct hl_range all = {0, UINT32_MAX};
    return hl_libpfm_pmu(catalog, find(&catalog->imported, HL_SECTION_LIBPFM_PMUS, all, name), pmu);
}

bool hl_libpfm_find_event(const struct hl_libpfm_pmu *pmu, struct hl_span name,
                          struct hl_libpfm_event *event)
{
    return hl_libpfm_event(pmu, find(pmu->image, HL_SECTION_LIBPFM_EVENTS, pmu->is.events, name),
                           event);
}

bool hl_libpfm_find_mask(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                         struct hl_span name, struct hl_libpfm_mask *mask)
{
    return hl_libpfm_mask(pmu, event,
                          find(pmu->image, HL_SECTION_LIBPFM_MASKS, event->is.masks, name), mask);
}
