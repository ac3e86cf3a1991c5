#include "pfm/state.h"

#include "catalog/pmus.h"
#include "event/libpfm/homes.h"
#include "machine/pmu.h"

#define KERNEL_NAME_LIMIT 128

bool hl_pfm_meaning(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                    struct hl_model *model, struct hl_libpfm_name *meaning)
{
    struct hl_libpfm_pmu imported;
    bool is_core = pmu->type == PFM_PMU_TYPE_CORE;
    *meaning = (struct hl_libpfm_name){.name = pmu->name, .pmu = "", .instance = -1};
    if (pmu->is_hosts)
        *model = library->host;
    else if (!hl_model_of_home(library->catalog, pmu->name, model))
        return false;

    struct hl_model listing;
    struct hl_catalog_pmu known;
    if (hl_model_of_libpfm_name(library->catalog, hl_span_of(pmu->name), &listing, meaning))
        return true;
    bool has_name = !is_core && hl_pfm_imported(library, pmu, &imported);
    if (!hl_model_find_pmu(model, has_name ? hl_libpfm_kernel_names(&imported) : hl_span_of(""),
                           &known))
        return false;
    meaning->pmu = known.name;
    return is_core || has_name;
}

const struct hl_pmu *hl_pfm_kernel_unit(const struct hl_pfm_library *library, const char *name,
                                        int instance)
{
    char numbered[KERNEL_NAME_LIMIT];
    snprintf(numbered, sizeof(numbered), "%s_%d", name, instance);
    const struct hl_pmu *found = hl_machine_pmu(library->machine, hl_span_of(numbered));
    /* The kernel leaves the number off a unit that a chip has only once. */
    return found || instance > 0 ? found : hl_machine_pmu(library->machine, hl_span_of(name));
}

const struct hl_pmu *hl_pfm_kernel_pmu(const struct hl_pfm_library *library,
                                       const struct hl_pfm_pmu *pmu)
{
    struct hl_libpfm_pmu imported;
    if (hl_pfm_imported(library, pmu, &imported)) {
        struct hl_span rest = hl_libpfm_kernel_names(&imported);
        const struct hl_pmu *found = NULL;
        for (struct hl_span name; !found && rest.length > 0 && hl_span_split(&rest, ',', &name);)
            found = hl_machine_pmu(library->machine, name);
        if (found || pmu->type == PFM_PMU_TYPE_CORE)
            return found;
    }
    struct hl_model model;
    struct hl_libpfm_name meaning;
    if (pmu->type != PFM_PMU_TYPE_UNCORE ||
        !hl_model_of_libpfm_name(library->catalog, hl_span_of(pmu->name), &model, &meaning))
        return NULL;
    return hl_pfm_kernel_unit(library, meaning.pmu, HL_MAX(meaning.instance, 0));
}
