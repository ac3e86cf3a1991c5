#include "pfm/pmus.h"

#include <string.h>

#include "catalog/pmus.h"
#include "event/libpfm/attributes.h"
#include "event/libpfm/homes.h"
#include "machine/identity.h"
#include "machine/pmu.h"

#define NAME_LIMIT 64

/*
 * PAPI counts nothing without a core PMU, and programs look for PMUs only among the numbers that
 * they were built with. So the cores in use that came after 4.13 take numbers that are obsolete.
 */
static const uint16_t spare_numbers[] = {PFM_PMU_AMD64, PFM_PMU_GEN_IA64};

static bool has_core(const struct hl_pfm_library *library, const char *kernel_names)
{
    struct hl_libpfm_pmu other;
    for (size_t i = 0; i < library->pmus.count; i++) {
        const struct hl_pfm_pmu *pmu = &library->pmus.items[i];
        if (!pmu->is_hosts || pmu->is_standby || pmu->type != PFM_PMU_TYPE_CORE ||
            pmu->number == PFM_PMU_INTEL_X86_ARCH)
            continue;
        /* A hybrid CPU has two, which the kernel names differently. */
        if (!*kernel_names || !hl_pfm_imported(library, pmu, &other) ||
            hl_span_is(hl_libpfm_kernel_names(&other), kernel_names) || !other.is.kernel_names)
            return true;
    }
    return false;
}

/* As in libpfm4, a core is present even where a hypervisor hides its counters. */
static bool add_pmu(struct hl_pfm_library *library, struct hl_home *home, struct hl_pfm_pmu pmu,
                    const struct hl_libpfm_pmu *imported)
{
    const char *cpus = imported ? hl_libpfm_text(imported, imported->is.cpus) : "";
    pmu.is_hosts = pmu.type == PFM_PMU_TYPE_OS_GENERIC || pmu.family == &library->newer_core ||
                   hl_home_has(home, pmu.name, cpus);
    if (pmu.is_hosts && pmu.type == PFM_PMU_TYPE_CORE)
        pmu.is_standby =
            pmu.number == PFM_PMU_INTEL_X86_ARCH
                ? !imported || hl_machine_core_pmus(library->machine)->count == 0
                : pmu.number == PFM_PMU_AMD64_FAM17H ||
                      has_core(library, imported ? hl_libpfm_kernel_names(imported).text : "");
    if (!hl_array_push(&library->pmus, pmu))
        return false;
    library->by_number[pmu.number] = (uint16_t)library->pmus.count;
    return true;
}

static bool add_imported(struct hl_pfm_library *library, struct hl_home *home)
{
    struct hl_libpfm_pmu imported;
    for (size_t i = 0; i < HL_LIBPFM_NUMBER_LIMIT && hl_libpfm_pmu(library->catalog, i, &imported);
         i++) {
        struct hl_pfm_pmu pmu = {
            .name = imported.name,
            .architecture = hl_libpfm_text(&imported, imported.is.architecture),
            .number = (uint16_t)imported.is.number,
            .table_number = (uint16_t)imported.is.number,
            .type = imported.is.flags & HL_PMU_IS_UNCORE ? PFM_PMU_TYPE_UNCORE : PFM_PMU_TYPE_CORE,
        };
        if (!add_pmu(library, home, pmu, &imported))
            return false;
    }
    library->imported_count = library->pmus.count;
    return true;
}

static bool add_family(struct hl_pfm_library *library, struct hl_home *home,
                       const struct hl_family *family)
{
    for (unsigned instance = 0; instance == 0 || instance < family->instances; instance++) {
        char name[NAME_LIMIT];
        snprintf(name, sizeof(name), family->instances > 0 ? "%s%u" : "%s", family->name, instance);
        uint32_t place = hl_names_add(&library->names, name, strlen(name));
        if (place == HL_NO_NAME)
            return false;
        struct hl_pfm_pmu pmu = {
            .family = family,
            .name = hl_names_text(&library->names, place),
            .architecture = family->architecture,
            .number = (uint16_t)(family->first + instance),
            .table_number = (uint16_t)family->first,
            .type = (uint8_t)family->type,
        };
        if (!add_pmu(library, home, pmu, NULL))
            return false;
    }
    return true;
}

/* For a CPU that no table of libpfm4's knows. It is last, and so hides no name. */
static bool add_newer_core(struct hl_pfm_library *library, struct hl_home *home)
{
    struct hl_libpfm_name later;
    const char *name =
        hl_model_libpfm_name(&library->host, 0, &later) ? later.name : library->host.name;
    struct hl_catalog_pmu core;
    if (has_core(library, "") || !hl_model_find_pmu(&library->host, hl_span_of(""), &core) ||
        hl_pfm_find_pmu(library, hl_span_of(name)))
        return true;
    library->newer_core = (struct hl_family){spare_numbers[0],
                                             name,
                                             .type = PFM_PMU_TYPE_CORE,
                                             .counters = (unsigned char)core.counters,
                                             .most_codes = 2,
                                             .architecture = library->host.architecture,
                                             .description = library->host.description};
    return add_family(library, home, &library->newer_core);
}

bool hl_pfm_list_pmus(struct hl_pfm_library *library)
{
    const char *cpuid = hl_machine_identity(library->machine)->cpuid;
    struct hl_catalog_origin origin;
    struct hl_home home;
    hl_model_of_cpu(library->catalog, cpuid ? cpuid : "", &library->host);
    hl_home_open(&home, &library->host, cpuid);
    hl_libpfm_origin(library->catalog, &origin, &library->number_limit);
    library->number_limit = HL_MAX(library->number_limit, PFM_PMU_MAX);

    if (!hl_array_reserve(&library->pmus, library->number_limit) || !add_imported(library, &home))
        return false;
    for (const struct hl_family *family = hl_families; family < hl_families + hl_family_count;
         family++)
        if ((family->type == PFM_PMU_TYPE_OS_GENERIC || library->by_number[family->first] == 0) &&
            !add_family(library, &home, family))
            return false;
    return add_newer_core(library, &home) &&
           hl_array_reserve(&library->active, library->pmus.count);
}

const struct hl_pfm_pmu *hl_pfm_find_pmu(const struct hl_pfm_library *library, struct hl_span name)
{
    struct hl_libpfm_pmu imported;
    if (hl_libpfm_find_pmu(library->catalog, name, &imported) &&
        imported.index < library->imported_count)
        return &library->pmus.items[imported.index];
    char folded[NAME_LIMIT];
    if (name.length > sizeof(folded))
        return NULL;
    for (size_t i = 0; i < name.length; i++)
        folded[i] = hl_lower(name.text[i]);
    uint32_t place = hl_names_find(&library->names, folded, name.length);
    return place == HL_NO_NAME ? NULL : &library->pmus.items[library->imported_count + place];
}

/* LIBPFM_DISABLED_PMUS holds parts of names, separated by commas. */
static bool is_disabled(const char *disabled, const struct hl_pfm_pmu *pmu)
{
    struct hl_span rest = hl_span_of(disabled);
    for (struct hl_span part; hl_span_split(&rest, ',', &part);)
        if (part.length > 0 && memmem(pmu->name, strlen(pmu->name), part.text, part.length))
            return true;
    return false;
}

/* LIBPFM_FORCE_PMU holds a name, or else the start of one. */
static const struct hl_pfm_pmu *find_forced(const struct hl_pfm_library *library,
                                            const char *forced, const char *disabled)
{
    struct hl_span start = {forced, strcspn(forced, ",")};
    const struct hl_pfm_pmu *pmu = hl_pfm_find_pmu(library, start);
    if (pmu && !(disabled && is_disabled(disabled, pmu)))
        return pmu;
    for (pmu = library->pmus.items; pmu < library->pmus.items + library->pmus.count; pmu++)
        if (strncasecmp(pmu->name, forced, start.length) == 0 &&
            !(disabled && is_disabled(disabled, pmu)))
            return pmu;
    return NULL;
}

static bool is_present(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu)
{
    return pmu->is_hosts && !pmu->is_standby &&
           (pmu->type != PFM_PMU_TYPE_UNCORE || hl_pfm_kernel_pmu(library, pmu));
}

static void number_pmus(struct hl_pfm_library *library)
{
    size_t spares_taken = 0;
    memset(library->by_number, 0, sizeof(library->by_number));
    for (size_t i = 0; i < library->pmus.count; i++) {
        struct hl_pfm_pmu *pmu = &library->pmus.items[i];
        if (!pmu->family && pmu->table_number >= PFM_PMU_MAX)
            pmu->number = pmu->active && pmu->type == PFM_PMU_TYPE_CORE &&
                                  spares_taken < HL_COUNT(spare_numbers)
                              ? spare_numbers[spares_taken++]
                              : pmu->table_number;
        if (pmu->listed && (pmu->active || library->by_number[pmu->number] == 0))
            library->by_number[pmu->number] = (uint16_t)(i + 1);
    }
}

static unsigned levels_of_core(const struct hl_pfm_library *library)
{
    const struct hl_pfm_pmu *perf = hl_pfm_find_pmu(library, hl_span_of("perf"));
    struct hl_libpfm_pmu imported;
    for (size_t i = 0; perf->active && i < library->active.count; i++) {
        const struct hl_pfm_pmu *pmu = library->active.items[i];
        if (pmu->type != PFM_PMU_TYPE_CORE || pmu->family == &library->newer_core)
            continue;
        if (hl_pfm_imported(library, pmu, &imported) && imported.is.levels != 0)
            return imported.is.levels & HL_ALL_LEVELS;
        return strcmp(pmu->architecture, "x86") == 0 && !hl_starts_with(pmu->name, "amd")
                   ? HL_LEVEL_KERNEL | HL_LEVEL_USER
                   : HL_ALL_LEVELS;
    }
    return HL_ALL_LEVELS;
}

void hl_pfm_choose_pmus(struct hl_pfm_library *library)
{
    const char *forcing = getenv("LIBPFM_FORCE_PMU");
    const char *disabled = getenv("LIBPFM_DISABLED_PMUS");
    const char *inactive = getenv("LIBPFM_ENCODE_INACTIVE");
    bool encodes_inactive = inactive && *inactive != '0';
    const struct hl_pfm_pmu *forced = forcing ? find_forced(library, forcing, disabled) : NULL;

    library->active.count = 0;
    for (size_t i = 0; i < library->pmus.count; i++) {
        struct hl_pfm_pmu *pmu = &library->pmus.items[i];
        /* libpfm4 stops at the PMU that is forced. */
        bool considered = !(disabled && is_disabled(disabled, pmu)) && !(forced && pmu > forced);
        pmu->active = considered && (forcing ? pmu == forced : is_present(library, pmu));
        pmu->answers =
            pmu->active || (considered && (encodes_inactive || (!forcing && pmu->is_standby)));
        /* libpfm4 knows only the architecture that it was built for. Others come on request. */
        pmu->listed = pmu->answers ||
                      (considered && (!*pmu->architecture ||
                                      strcmp(pmu->architecture, library->host.architecture) == 0));
        if (pmu->active)
            library->active.items[library->active.count++] = pmu;
    }
    number_pmus(library);
    library->core_levels = levels_of_core(library);
}
