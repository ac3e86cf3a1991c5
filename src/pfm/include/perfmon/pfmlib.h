/*
 * The interface of libpfm4 4.13, as hwlens provides it. Names, numbers and layouts are the same,
 * so a program that was built with either set of headers runs with either library.
 *
 * Every struct that has a `size` must be zeroed before use, and `size` left 0 or set to its sizeof.
 * Between pfm_initialize and pfm_terminate, any number of threads may call any function.
 */
#ifndef HWLENS_PFMLIB_H
#define HWLENS_PFMLIB_H

#include <inttypes.h>
#include <stdio.h>
#include <sys/types.h>
#include <unistd.h>

#include "pfmlib_pmus.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define LIBPFM_VERSION (4 << 16 | 0)
#define LIBPFM_ABI_VERSION 0
#define PFM_MAJ_VERSION(version) ((version) >> 16)
#define PFM_MIN_VERSION(version) (0xffff & (version))

/* Results. */
typedef int pfm_err_t;
typedef int os_err_t;
#define PFM_SUCCESS 0
#define PFM_ERR_NOTSUPP (-1)   /* this PMU or layer is not available here */
#define PFM_ERR_INVAL (-2)     /* a bad pointer, index, size or string */
#define PFM_ERR_NOINIT (-3)    /* pfm_initialize has not been called */
#define PFM_ERR_NOTFOUND (-4)  /* no such event on the PMUs that are in use */
#define PFM_ERR_FEATCOMB (-5)  /* masks that cannot be combined */
#define PFM_ERR_UMASK (-6)     /* a mask is needed */
#define PFM_ERR_NOMEM (-7)     /* memory ran out */
#define PFM_ERR_ATTR (-8)      /* a mask or modifier that the event does not take */
#define PFM_ERR_ATTR_VAL (-9)  /* a modifier's value is missing, malformed or out of range */
#define PFM_ERR_ATTR_SET (-10) /* a modifier has another value already */
#define PFM_ERR_TOOMANY (-11)  /* over 64 masks and modifiers */
#define PFM_ERR_TOOSMALL (-12) /* the caller's array is too short */

/* Privilege levels: where to count when the string has none of the modifiers u, k and h. */
#define PFM_PLM0 0x01 /* the kernel */
#define PFM_PLM1 0x02
#define PFM_PLM2 0x04
#define PFM_PLM3 0x08 /* user code */
#define PFM_PLMH 0x10 /* the hypervisor */

/* Whom an encoding is for. This decides the modifiers, and the type of the argument. */
typedef enum {
    PFM_OS_NONE,           /* the hardware's registers: pfm_pmu_encode_arg_t */
    PFM_OS_PERF_EVENT,     /* perf_event_open: pfm_perf_encode_arg_t */
    PFM_OS_PERF_EVENT_EXT, /* the same, with modifiers such as period= and precise= */
    PFM_OS_MAX
} pfm_os_t;

typedef enum {
    PFM_PMU_TYPE_UNKNOWN,
    PFM_PMU_TYPE_CORE,
    PFM_PMU_TYPE_UNCORE,
    PFM_PMU_TYPE_OS_GENERIC,
    PFM_PMU_TYPE_MAX
} pfm_pmu_type_t;

typedef enum {
    PFM_ATTR_NONE,
    PFM_ATTR_UMASK,
    PFM_ATTR_MOD_BOOL,
    PFM_ATTR_MOD_INTEGER,
    PFM_ATTR_RAW_UMASK,
    PFM_ATTR_MAX
} pfm_attr_t;

/* Who acts on an attribute. */
typedef enum {
    PFM_ATTR_CTRL_UNKNOWN,
    PFM_ATTR_CTRL_PMU,
    PFM_ATTR_CTRL_PERF_EVENT,
    PFM_ATTR_CTRL_MAX
} pfm_attr_ctrl_t;

/* Every count is PFM_DTYPE_UINT64. */
typedef enum {
    PFM_DTYPE_UNKNOWN,
    PFM_DTYPE_UINT64,
    PFM_DTYPE_INT64,
    PFM_DTYPE_DOUBLE,
    PFM_DTYPE_FIXED,
    PFM_DTYPE_RATIO,
    PFM_DTYPE_CHAR8,
    PFM_DTYPE_MAX
} pfm_dtype_t;

/* Whether an event counts work that is later thrown away. NA: the table does not say. */
typedef enum {
    PFM_EVENT_INFO_SPEC_NA,
    PFM_EVENT_INFO_SPEC_TRUE,
    PFM_EVENT_INFO_SPEC_FALSE
} pfm_event_info_spec_t;

typedef struct {
    const char *name; /* the prefix before "::" */
    const char *desc;
    size_t size;
    pfm_pmu_t pmu;
    pfm_pmu_type_t type;
    int nevents;
    int first_event;  /* -1 when it has none */
    int max_encoding; /* the most codes that PFM_OS_NONE gives */
    int num_cntrs;
    int num_fixed_cntrs;
    struct {
        unsigned int is_present : 1;
        unsigned int is_dfl : 1;
        unsigned int reserved_bits : 30;
    };
} pfm_pmu_info_t;

typedef struct {
    const char *name;
    const char *desc;
    const char *equiv; /* what this is another name for, or NULL */
    size_t size;
    uint64_t code;
    pfm_pmu_t pmu;
    pfm_dtype_t dtype;
    int idx;
    int nattrs; /* its masks, then its modifiers */
    int reserved;
    struct {
        unsigned int is_precise : 1;
        unsigned int is_speculative : 2; /* a pfm_event_info_spec_t */
        unsigned int support_hw_smpl : 1;
        unsigned int reserved_bits : 28;
    };
} pfm_event_info_t;

typedef struct {
    const char *name;
    const char *desc;
    const char *equiv; /* the mask that this is another name for, or NULL */
    size_t size;
    uint64_t code;
    pfm_attr_t type;
    int idx;
    pfm_attr_ctrl_t ctrl;
    struct {
        unsigned int is_dfl : 1; /* the mask that is taken when none is given */
        unsigned int is_precise : 1;
        unsigned int is_speculative : 2;
        unsigned int support_hw_smpl : 1;
        unsigned int support_no_mods : 1; /* a mask that takes no modifiers */
        unsigned int reserved_bits : 26;
    };
    union {
        uint64_t dfl_val64;
        const char *dfl_str;
        int dfl_bool;
        int dfl_int;
    };
} pfm_event_attr_info_t;

typedef struct {
    uint64_t *codes; /* room for `count`, or NULL to get an array that the caller frees */
    char **fstr;     /* unless NULL, gets the event with every modifier; the caller frees it */
    size_t size;
    int count;
    int idx;
} pfm_pmu_encode_arg_t;

/* The smallest `size` of each struct. */
#if UINTPTR_MAX > UINT32_MAX
#define PFM_PMU_INFO_ABI0 56
#define PFM_EVENT_INFO_ABI0 64
#define PFM_ATTR_INFO_ABI0 64
#define PFM_RAW_ENCODE_ABI0 32
#else
#define PFM_PMU_INFO_ABI0 44
#define PFM_EVENT_INFO_ABI0 48
#define PFM_ATTR_INFO_ABI0 48
#define PFM_RAW_ENCODE_ABI0 20
#endif

/* Reads LIBPFM_FORCE_PMU, LIBPFM_DISABLED_PMUS and LIBPFM_ENCODE_INACTIVE, and finds the PMUs. */
pfm_err_t pfm_initialize(void);
void pfm_terminate(void);

int pfm_get_version(void);
const char *pfm_strerror(int code);

pfm_err_t pfm_get_pmu_info(pfm_pmu_t number, pfm_pmu_info_t *info);

/* An event's index, or a negative error. */
int pfm_find_event(const char *event);

/* The next event of the same PMU, or -1. */
int pfm_get_event_next(int index);

pfm_err_t pfm_get_event_info(int index, pfm_os_t os, pfm_event_info_t *info);
pfm_err_t pfm_get_event_attr_info(int index, int attribute, pfm_os_t os,
                                  pfm_event_attr_info_t *info);

pfm_err_t pfm_get_os_event_encoding(const char *event, int default_levels, pfm_os_t os,
                                    void *argument);

/* The same for PFM_OS_NONE, with the struct's members as parameters. */
pfm_err_t pfm_get_event_encoding(const char *event, int default_levels, char **full_name,
                                 int *index, uint64_t **codes, int *count);

/* Encodes every event and mask of a PMU, and writes a line to `out` for each that fails. */
pfm_err_t pfm_pmu_validate(pfm_pmu_t pmu, FILE *out);

#define pfm_for_all_pmus(pmu) for ((pmu) = PFM_PMU_NONE; (pmu) < PFM_PMU_MAX; (pmu)++)
#define pfm_for_each_event_attr(attribute, info) \
    for ((attribute) = 0; (attribute) < (info)->nattrs; (attribute)++)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
