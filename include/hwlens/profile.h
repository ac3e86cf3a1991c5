/* libhwlens-profile: sampling this process, and reading recordings. The rules of hwlens.h apply. */
#ifndef HWLENS_PROFILE_H
#define HWLENS_PROFILE_H

#include <hwlens/hwlens.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Samples the memory accesses of every thread of this process into a file, as `hwlens record`
 * would. It runs one thread of its own, which takes no signals. Allocations are not tracked.
 */
struct hwlens_sampler;

struct hwlens_sampler_options {
    size_t size;
    const char *path;   /* perf.data by default; an earlier file is kept as PATH.old */
    const char *source; /* "hardware", "timer" or "page-faults"; by default the first that works */
    uint64_t frequency; /* samples a second; 0 for the default of -F */
    uint64_t flags;
};

#define HWLENS_SAMPLE_CALLERS UINT64_C(1)
#define HWLENS_SAMPLE_PHYSICAL_ADDRESSES UINT64_C(2)

HWLENS_API struct hwlens_sampler *hwlens_sampler_start(const struct hwlens_sampler_options *options,
                                                       struct hwlens_error *error);
/* The source that is in use. The text is static. */
HWLENS_API const char *hwlens_sampler_source(const struct hwlens_sampler *sampler);
/* Completes the file, and frees the sampler even if that fails. */
HWLENS_API int hwlens_sampler_stop(struct hwlens_sampler *sampler, struct hwlens_error *error);

/* A recording of hwlens or of perf. */
struct hwlens_recording;

struct hwlens_recording_options {
    size_t size;
    const char *symfs;    /* as --symfs */
    const char *kallsyms; /* as --kallsyms */
    size_t threads;       /* for the tables; 0 to choose */
};

HWLENS_API struct hwlens_recording *
hwlens_recording_open(const char *path, const struct hwlens_recording_options *options,
                      struct hwlens_error *error);
HWLENS_API void hwlens_recording_close(struct hwlens_recording *recording);

enum hwlens_ibs_register {
    HWLENS_IBS_OP_CTL,
    HWLENS_IBS_OP_RIP,
    HWLENS_IBS_OP_DATA,
    HWLENS_IBS_OP_DATA2,
    HWLENS_IBS_OP_DATA3,
    HWLENS_IBS_DC_LINADDR,
    HWLENS_IBS_DC_PHYSADDR,
    HWLENS_IBS_BR_TARGET,
    HWLENS_IBS_FETCH_CTL,
    HWLENS_IBS_FETCH_LINADDR,
    HWLENS_IBS_FETCH_PHYSADDR,
    HWLENS_IBS_FETCH_EXTENDED
};

/*
 * What is not known is 0 or NULL, and -1 for the three IDs. The words are those of `hwlens export`.
 * Texts last until the recording is closed.
 */
struct hwlens_sample {
    size_t size; /* of the library's struct: later releases add members at the end */
    const char *event;
    uint64_t time; /* in nanoseconds */
    int64_t pid, tid, cpu;
    const char *comm;
    uint64_t ip;
    const char *symbol, *binary;
    uint64_t address, physical_address;
    const char *data;
    uint64_t data_source; /* the kernel's perf_mem_data_src */
    const char *op, *level, *locality;
    uint64_t latency; /* in cycles */
    uint64_t weight;
    uint64_t ibs_present;          /* a bit for each enum hwlens_ibs_register that was recorded */
    const uint64_t *ibs_registers; /* by the same numbers; lasts only for the call */
};

/* Return 0 to go on, or a positive number to stop. */
typedef int hwlens_sample_visitor(const struct hwlens_sample *sample, void *context);

/* On the calling thread, in the order of the file. Returns what stopped it, or HWLENS_OK. */
HWLENS_API int hwlens_each_sample(struct hwlens_recording *recording, hwlens_sample_visitor *visit,
                                  void *context, struct hwlens_error *error);

/*
 * As `hwlens report -s KEYS`, or without -s for NULL: then the fact "verdict" is a detail. `top` is
 * 0 for all rows.
 */
HWLENS_API struct hwlens_table *hwlens_report(struct hwlens_recording *recording, const char *keys,
                                              size_t top, struct hwlens_error *error);
/* As `hwlens sharing`. */
HWLENS_API struct hwlens_table *hwlens_sharing(struct hwlens_recording *recording, size_t top,
                                               struct hwlens_error *error);
/* As `hwlens annotate FUNCTION`, or the costliest function for NULL. */
HWLENS_API struct hwlens_table *hwlens_annotate(struct hwlens_recording *recording,
                                                const char *function, struct hwlens_error *error);
/* As `hwlens layout TYPE`, or for NULL the `top` costliest types. */
HWLENS_API struct hwlens_table *hwlens_layout(struct hwlens_recording *recording, const char *type,
                                              size_t top, struct hwlens_error *error);
/* As `hwlens diff -s KEYS`, or without -s for NULL. */
HWLENS_API struct hwlens_table *hwlens_diff(struct hwlens_recording *before,
                                            struct hwlens_recording *after, const char *keys,
                                            size_t top, struct hwlens_error *error);

#ifdef __cplusplus
}
#endif

#endif
