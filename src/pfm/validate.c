/* pfm_pmu_validate, which uses the interface as any program would. */
#include "pfm/library.h"
#include "pfm/table.h"

/* libpfm4's tables mark what cannot stand alone, such as an event that needs a filter. */
static bool is_incomplete(int index, int place)
{
    const struct hl_pfm_library *library = hl_pfm_library();
    const struct hl_pfm_pmu *pmu = hl_pfm_listed_pmu(library, (unsigned)index >> HL_INDEX_SHIFT);
    struct hl_libpfm_pmu imported;
    struct hl_libpfm_event event;
    struct hl_libpfm_mask mask;
    return hl_pfm_imported(library, pmu, &imported) &&
           hl_libpfm_event(&imported, (unsigned)index % (1U << HL_INDEX_SHIFT), &event) &&
           ((event.is.flags & HL_ROW_INCOMPLETE) ||
            (hl_libpfm_mask(&imported, &event, (size_t)place, &mask) &&
             (mask.is.flags & HL_ROW_INCOMPLETE)));
}

static pfm_err_t check_encoding(const char *pmu, const char *event, const char *mask, FILE *out)
{
    char text[3 * HL_PFM_NAME_LIMIT];
    snprintf(text, sizeof(text), "%s::%s%s%s", pmu, event, mask ? ":" : "", mask ? mask : "");
    uint64_t codes[HL_CONFIG_WORDS];
    pfm_pmu_encode_arg_t argument = {.codes = codes, .count = HL_CONFIG_WORDS};
    pfm_err_t result = pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &argument);
    if (result == PFM_SUCCESS || result == PFM_ERR_NOTSUPP)
        return PFM_SUCCESS;
    fprintf(out, "cannot encode event %s : %s\n", text, pfm_strerror(result));
    return result;
}

static pfm_err_t check_event(const char *pmu, int index, FILE *out)
{
    pfm_event_info_t event = {0};
    pfm_err_t worst = pfm_get_event_info(index, PFM_OS_NONE, &event);
    if (worst != PFM_SUCCESS)
        return worst;
    pfm_event_attr_info_t mask = {0};
    int masks = 0;
    for (; pfm_get_event_attr_info(index, masks, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
           mask.type == PFM_ATTR_UMASK;
         masks++) {
        pfm_err_t result = is_incomplete(index, masks)
                               ? PFM_SUCCESS
                               : check_encoding(pmu, event.name, mask.name, out);
        worst = result != PFM_SUCCESS ? result : worst;
    }
    return masks > 0 || is_incomplete(index, 0) ? worst
                                                : check_encoding(pmu, event.name, NULL, out);
}

pfm_err_t pfm_pmu_validate(pfm_pmu_t pmu, FILE *out)
{
    pfm_pmu_info_t info = {0};
    pfm_err_t worst = pfm_get_pmu_info(pmu, &info);
    if (!out || worst != PFM_SUCCESS)
        return worst == PFM_ERR_NOMEM ? worst : PFM_ERR_INVAL;
    if (info.is_present && info.nevents == 0) {
        fprintf(out, "pmu: %s :: no events\n", info.name);
        return PFM_ERR_INVAL;
    }
    for (int index = info.first_event; index != -1; index = pfm_get_event_next(index)) {
        pfm_err_t result = check_event(info.name, index, out);
        worst = result != PFM_SUCCESS ? result : worst;
    }
    return worst;
}
