#include "pfm/library.h"

#include <string.h>

#include "catalog/pmus.h"
#include "event/libpfm/hardware.h"
#include "machine/identity.h"
#include "machine/pmu.h"
#include "pfm/table.h"

#define STRUCT_SIZE_LIMIT 4096

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* libpfm4's strings are static, so the tables outlive pfm_terminate and serve the next start. */
static struct hl_pfm_library *kept;
static struct hl_pfm_library *_Atomic initialized;

struct hl_pfm_library *hl_pfm_library(void)
{
    return atomic_load_explicit(&initialized, memory_order_acquire);
}

static void free_library(struct hl_pfm_library *library)
{
    for (size_t i = 0; library->tables && i < PFM_PMU_MAX; i++)
        hl_pfm_table_free(library->tables[i]);
    free((void *)library->tables);
    hl_array_free(&library->active);
    hl_array_free(&library->pmus);
    hl_names_free(&library->names);
    if (library->machine)
        hl_machine_close(library->machine);
    if (library->catalog)
        hl_catalog_close(library->catalog);
    pthread_mutex_destroy(&library->table_lock);
    free(library);
}

static bool add_pmu(struct hl_pfm_library *library, const struct hl_family *family,
                    unsigned instance)
{
    char name[HL_PFM_NAME_LIMIT];
    int length = family->instances > 0
                     ? snprintf(name, sizeof(name), "%s%u", family->name, instance)
                     : snprintf(name, sizeof(name), "%s", family->name);
    uint32_t number = hl_names_add(&library->names, name, (size_t)length);
    return number != HL_NO_NAME &&
           hl_array_push(&library->pmus,
                         (struct hl_pfm_pmu){
                             .family = family,
                             .number = (pfm_pmu_t)(family->first + instance),
                             .name = hl_span_of(hl_names_text(&library->names, number)),
                         });
}

const struct hl_pmu *hl_pfm_kernel_pmu(const struct hl_pfm_library *library,
                                       const struct hl_pfm_pmu *pmu)
{
    struct hl_model model;
    struct hl_libpfm_name meaning;
    if (!hl_pfm_meaning(library, pmu, &model, &meaning))
        return NULL;
    char numbered[HL_PFM_NAME_LIMIT];
    snprintf(numbered, sizeof(numbered), "%s_%d", meaning.pmu, HL_MAX(meaning.instance, 0));
    const struct hl_pmu *found = hl_machine_pmu(library->machine, hl_span_of(numbered));
    /* The kernel leaves the number off a unit that a chip has only once. */
    return found || meaning.instance > 0
               ? found
               : hl_machine_pmu(library->machine, hl_span_of(meaning.pmu));
}

static bool is_present(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu)
{
    const struct hl_family *family = pmu->family;
    struct hl_model model;
    struct hl_libpfm_name meaning;
    if (family->type == PFM_PMU_TYPE_OS_GENERIC)
        return true;
    if ((family->flags & HL_FAMILY_SUPERSEDED) || !hl_pfm_meaning(library, pmu, &model, &meaning) ||
        (strcmp(model.name, library->host.name) != 0 &&
         !hl_family_also_serves(family, library->host.name)))
        return false;
    /* As in libpfm4, a core is present even where a hypervisor hides its counters. */
    return family->type == PFM_PMU_TYPE_CORE || hl_pfm_kernel_pmu(library, pmu);
}

/*
 * PAPI counts nothing without a core PMU, and programs look for PMUs only among the numbers of
 * 4.13. So a CPU that came later takes one that is obsolete. It is last, and so hides no name.
 */
static bool add_newer_core(struct hl_pfm_library *library)
{
    for (size_t i = 0; i < library->pmus.count; i++) {
        const struct hl_pfm_pmu *pmu = &library->pmus.items[i];
        if (pmu->family->type == PFM_PMU_TYPE_CORE && is_present(library, pmu))
            return true;
    }
    struct hl_libpfm_name later;
    const char *name =
        hl_model_libpfm_name(&library->host, 0, &later) ? later.name : library->host.name;
    struct hl_catalog_pmu core;
    if (!hl_model_find_pmu(&library->host, hl_span_of(""), &core) ||
        hl_names_find(&library->names, name, strlen(name)) != HL_NO_NAME)
        return true;
    library->newer_core = (struct hl_family){PFM_PMU_AMD64,
                                             name,
                                             .type = PFM_PMU_TYPE_CORE,
                                             .counters = (unsigned char)core.counters,
                                             .most_codes = 2,
                                             .architecture = library->host.architecture,
                                             .description = library->host.description};
    return add_pmu(library, &library->newer_core, 0);
}

static bool fill_library(struct hl_pfm_library *library)
{
    struct hl_error error;
    library->catalog = hl_catalog_open(NULL, &error);
    library->machine = hl_machine_open(NULL, &error);
    library->tables = calloc(PFM_PMU_MAX, sizeof(*library->tables));
    if (!library->catalog || !library->machine || !library->tables)
        return false;
    for (const struct hl_family *family = hl_families; family < hl_families + hl_family_count;
         family++)
        for (unsigned instance = 0; instance == 0 || instance < family->instances; instance++)
            if (!add_pmu(library, family, instance))
                return false;
    const char *cpuid = hl_machine_identity(library->machine)->cpuid;
    hl_model_of_cpu(library->catalog, cpuid ? cpuid : "", &library->host);
    if (!add_newer_core(library))
        return false;
    for (size_t i = 0; i < library->pmus.count; i++)
        library->by_number[library->pmus.items[i].number] = &library->pmus.items[i];
    return hl_array_reserve(&library->active, library->pmus.count);
}

static struct hl_pfm_library *make_library(void)
{
    struct hl_pfm_library *library = calloc(1, sizeof(*library));
    if (!library)
        return NULL;
    pthread_mutex_init(&library->table_lock, NULL);
    if (fill_library(library))
        return library;
    free_library(library);
    return NULL;
}

/* LIBPFM_DISABLED_PMUS holds parts of names, separated by commas. */
static bool is_disabled(const char *disabled, const struct hl_pfm_pmu *pmu)
{
    struct hl_span rest = hl_span_of(disabled ? disabled : "");
    for (struct hl_span part; hl_span_split(&rest, ',', &part);)
        if (part.length > 0 && memmem(pmu->name.text, pmu->name.length, part.text, part.length))
            return true;
    return false;
}

/* LIBPFM_FORCE_PMU holds the start of a name. The first that matches ends the search. */
static void choose_pmus(struct hl_pfm_library *library)
{
    const char *forced = getenv("LIBPFM_FORCE_PMU");
    const char *disabled = getenv("LIBPFM_DISABLED_PMUS");
    library->encodes_inactive = getenv("LIBPFM_ENCODE_INACTIVE") != NULL;

    library->active.count = 0;
    for (size_t i = 0; i < library->pmus.count; i++) {
        struct hl_pfm_pmu *pmu = &library->pmus.items[i];
        const char *architecture = pmu->family->architecture;
        bool considered = !is_disabled(disabled, pmu) && !(forced && library->active.count > 0);
        pmu->active =
            considered && (forced ? strncasecmp(pmu->name.text, forced, strcspn(forced, ",")) == 0
                                  : is_present(library, pmu));
        /* libpfm4 knows only the architecture that it was built for. Others come on request. */
        pmu->listed = considered && (pmu->active || library->encodes_inactive || !*architecture ||
                                     strcmp(architecture, library->host.architecture) == 0);
        if (pmu->active)
            library->active.items[library->active.count++] = pmu;
    }
}

static unsigned levels_of_core(const struct hl_pfm_library *library)
{
    const struct hl_pfm_pmu *perf = library->by_number[PFM_PMU_PERF_EVENT];
    for (size_t i = 0; perf->active && i < library->active.count; i++) {
        const struct hl_family *family = library->active.items[i]->family;
        if (family->type == PFM_PMU_TYPE_CORE && family != &library->newer_core)
            return strcmp(family->architecture, "x86") == 0 && !hl_starts_with(family->name, "amd")
                       ? HL_LEVEL_KERNEL | HL_LEVEL_USER
                       : HL_ALL_LEVELS;
    }
    return HL_ALL_LEVELS;
}

pfm_err_t pfm_initialize(void)
{
    pthread_mutex_lock(&lock);
    if (!kept)
        kept = make_library();
    struct hl_pfm_library *library = kept;
    if (library && !hl_pfm_library()) {
        choose_pmus(library);
        library->core_levels = levels_of_core(library);
        atomic_store_explicit(&initialized, library, memory_order_release);
    }
    pthread_mutex_unlock(&lock);
    return library ? PFM_SUCCESS : PFM_ERR_NOMEM;
}

void pfm_terminate(void)
{
    pthread_mutex_lock(&lock);
    atomic_store_explicit(&initialized, NULL, memory_order_release);
    pthread_mutex_unlock(&lock);
}

/* A program that exits without pfm_terminate may still have threads in here. */
__attribute__((destructor)) static void unload(void)
{
    if (kept && !hl_pfm_library()) {
        free_library(kept);
        kept = NULL;
    }
}

const struct hl_pfm_pmu *hl_pfm_listed_pmu(const struct hl_pfm_library *library, unsigned number)
{
    const struct hl_pfm_pmu *pmu = number < PFM_PMU_MAX ? library->by_number[number] : NULL;
    return pmu && pmu->listed ? pmu : NULL;
}

bool hl_pfm_size_is_valid(const void *caller, size_t size, size_t smallest, size_t known)
{
    if (size != 0 && (size < smallest || size > STRUCT_SIZE_LIMIT))
        return false;
    for (size_t at = known; at < size; at++)
        if (((const char *)caller)[at] != 0)
            return false;
    return true;
}

int pfm_get_version(void)
{
    return LIBPFM_VERSION;
}

const char *pfm_strerror(int code)
{
    /* Programs print these and scripts match them, so they are part of the interface. */
    static const char *const labels[] = {
        [-PFM_SUCCESS] = "success",
        [-PFM_ERR_NOTSUPP] = "not supported",
        [-PFM_ERR_INVAL] = "invalid parameters",
        [-PFM_ERR_NOINIT] = "pfmlib not initialized",
        [-PFM_ERR_NOTFOUND] = "event not found",
        [-PFM_ERR_FEATCOMB] = "invalid combination of model specific features",
        [-PFM_ERR_UMASK] = "invalid or missing unit mask",
        [-PFM_ERR_NOMEM] = "out of memory",
        [-PFM_ERR_ATTR] = "invalid event attribute",
        [-PFM_ERR_ATTR_VAL] = "invalid event attribute value",
        [-PFM_ERR_ATTR_SET] = "attribute value already set",
        [-PFM_ERR_TOOMANY] = "too many parameters",
        [-PFM_ERR_TOOSMALL] = "parameter is too small",
    };
    return code <= 0 && code >= PFM_ERR_TOOSMALL ? labels[-code] : "unknown error code";
}
