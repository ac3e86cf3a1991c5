#include "pfm/library.h"

#include <string.h>

#include "pfm/pmus.h"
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
    for (size_t i = 0; library->tables && i < HL_LIBPFM_NUMBER_LIMIT; i++)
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

static bool fill_library(struct hl_pfm_library *library)
{
    struct hl_error error;
    library->catalog = hl_catalog_open(NULL, &error);
    library->machine = hl_machine_open(NULL, &error);
    library->tables = calloc(HL_LIBPFM_NUMBER_LIMIT, sizeof(*library->tables));
    return library->catalog && library->machine && library->tables && hl_pfm_list_pmus(library);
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

pfm_err_t pfm_initialize(void)
{
    pthread_mutex_lock(&lock);
    if (!kept)
        kept = make_library();
    struct hl_pfm_library *library = kept;
    if (library && !hl_pfm_library()) {
        hl_pfm_choose_pmus(library);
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
    unsigned place = number < HL_LIBPFM_NUMBER_LIMIT ? library->by_number[number] : 0;
    return place > 0 ? &library->pmus.items[place - 1] : NULL;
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
