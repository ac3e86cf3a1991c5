#include "pfm/state.h"

#include "catalog/pmus.h"

bool hl_pfm_meaning(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                    struct hl_model *model, struct hl_libpfm_name *meaning)
{
    if (pmu->family != &library->newer_core)
        return hl_model_of_libpfm_name(library->catalog, pmu->name, model, meaning);
    struct hl_catalog_pmu core;
    if (!hl_model_find_pmu(&library->host, hl_span_of(""), &core))
        return false;
    *model = library->host;
    *meaning = (struct hl_libpfm_name){.name = pmu->name.text, .pmu = core.name, .instance = -1};
    return true;
}
