#include "pfm/describe_imported.h"

#include "event/libpfm/schemes.h"

int hl_pfm_next_index(const struct hl_pfm_pmu *pmu, const struct hl_libpfm_pmu *imported,
                      uint32_t place)
{
    for (struct hl_libpfm_event event;
         place < HL_BESIDE_IMPORTED && hl_libpfm_event(imported, place, &event); place++)
        if (*event.name)
            return (int)((unsigned)pmu->number << HL_INDEX_SHIFT | place);
    return -1;
}

pfm_pmu_info_t hl_pfm_describe_pmu(const struct hl_pfm_pmu *pmu,
                                   const struct hl_libpfm_pmu *imported)
{
    int count = 0;
    struct hl_libpfm_event event;
    for (size_t place = 0; hl_libpfm_event(imported, place, &event); place++)
        count += event.is.name != 0;
    return (pfm_pmu_info_t){
        .name = pmu->name,
        .desc = hl_libpfm_text(imported, imported->is.description),
        .size = sizeof(pfm_pmu_info_t),
        .pmu = (pfm_pmu_t)pmu->number,
        .type = (pfm_pmu_type_t)pmu->type,
        .nevents = count,
        .first_event = hl_pfm_next_index(pmu, imported, 0),
        .max_encoding = (int)imported->is.most_codes,
        .num_cntrs = (int)imported->is.counters,
        .num_fixed_cntrs = (int)imported->is.fixed_counters,
        .is_present = pmu->active,
        .is_dfl = (imported->is.flags & HL_PMU_IS_DEFAULT) != 0,
    };
}

static unsigned speculation(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event)
{
    if (!(pmu->is.flags & HL_PMU_MARKS_SPECULATION))
        return PFM_EVENT_INFO_SPEC_NA;
    return event->is.flags & HL_ROW_SPECULATIVE ? PFM_EVENT_INFO_SPEC_TRUE
                                                : PFM_EVENT_INFO_SPEC_FALSE;
}

static const char *text_or_null(const struct hl_libpfm_pmu *pmu, uint32_t text)
{
    return text != 0 ? hl_libpfm_text(pmu, text) : NULL;
}

void hl_pfm_describe_event(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                           pfm_event_info_t *info)
{
    info->name = event->name;
    info->desc = hl_libpfm_text(pmu, event->is.description);
    info->equiv = text_or_null(pmu, event->is.same_as);
    info->code = hl_wide_value(event->is.code);
    info->is_precise = (event->is.flags & HL_ROW_PRECISE) != 0;
    info->is_speculative = speculation(pmu, event) & 3;
    info->support_hw_smpl = info->is_precise || (pmu->is.flags & HL_PMU_SAMPLES_ALL_IN_HARDWARE);
}

void hl_pfm_describe_mask(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                          size_t place, pfm_event_attr_info_t *info)
{
    struct hl_libpfm_mask mask = {.name = ""};
    hl_libpfm_mask(pmu, event, place, &mask);
    uint32_t flags = mask.is.flags;
    info->name = mask.name;
    info->desc = hl_libpfm_text(pmu, mask.is.description);
    info->equiv = text_or_null(pmu, mask.is.same_as);
    info->code = hl_wide_value(mask.is.code) >>
                 (flags & HL_ROW_SETS_SELECT ? 0 : hl_scheme_of(pmu)->mask_shift);
    info->is_dfl = (flags & HL_ROW_DEFAULT) != 0;
    info->is_speculative = speculation(pmu, event) & 3;
    info->support_no_mods = (flags & HL_ROW_TAKES_NO_MODIFIERS) != 0;
    if (info->support_no_mods)
        return;
    info->is_precise = (flags & HL_ROW_PRECISE) != 0;
    info->support_hw_smpl = info->is_precise || (pmu->is.flags & HL_PMU_SAMPLES_ALL_IN_HARDWARE);
}
