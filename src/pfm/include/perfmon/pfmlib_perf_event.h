/* Encoding events for perf_event_open, with the interface of libpfm4 4.13. */
#ifndef HWLENS_PFMLIB_PERF_EVENT_H
#define HWLENS_PFMLIB_PERF_EVENT_H

#include "perf_event.h"
#include "pfmlib.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct {
    struct perf_event_attr *attr; /* only the fields that the event decides are changed */
    char **fstr; /* unless NULL, gets the event with every modifier; the caller frees it */
    size_t size;
    int idx;
    int cpu; /* the cpu= modifier, or -1 */
    int flags;
    int pad0;
} pfm_perf_encode_arg_t;

#if UINTPTR_MAX > UINT32_MAX
#define PFM_PERF_ENCODE_ABI0 40
#else
#define PFM_PERF_ENCODE_ABI0 28
#endif

/* pfm_get_os_event_encoding for PFM_OS_PERF_EVENT_EXT, with the struct's members as parameters. */
pfm_err_t pfm_get_perf_event_encoding(const char *event, int default_levels,
                                      struct perf_event_attr *attr, char **full_name, int *index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
