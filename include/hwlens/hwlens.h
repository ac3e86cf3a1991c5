/*
 * libhwlens: the event catalog, encoding, metrics and counting. It needs only libc and libm.
 *
 * Errors   A function that fails returns NULL or a negative enum hwlens_status, and fills in the
 *          error that is its last argument, unless that is NULL. Only hwlens_table_print prints.
 * Options  Zero the struct, set `size` to its sizeof, then set what you need. NULL takes every
 *          default. Later releases only add members at the end.
 * Threads  A handle serves one thread at a time, and different handles are independent. Any number
 *          of threads may read one table. Marks and names of memory belong to the whole process,
 *          and any thread may set them.
 */
#ifndef HWLENS_HWLENS_H
#define HWLENS_HWLENS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HWLENS_API __attribute__((visibility("default")))

enum hwlens_status {
    HWLENS_OK = 0,
    HWLENS_ERROR_MEMORY = -1,
    HWLENS_ERROR_SYSTEM = -2,      /* see error_number */
    HWLENS_ERROR_USAGE = -3,       /* a bad argument, or a call out of turn */
    HWLENS_ERROR_INPUT = -4,       /* a malformed string or file */
    HWLENS_ERROR_NOT_FOUND = -5,   /* nothing has that name */
    HWLENS_ERROR_UNSUPPORTED = -6, /* this machine or user cannot do it */
    HWLENS_ERROR_LIMIT = -7        /* larger than a documented limit */
};

struct hwlens_error {
    int status;
    int error_number; /* errno, or 0 */
    int64_t position; /* the offset of the fault in a string or file, or -1 */
    char message[1024];
};

/* "0.2.0" */
HWLENS_API const char *hwlens_version(void);

/*
 * Tables are what most functions return. Their rows and keys are those that the command prints
 * with --format json. Everything read from a table lasts until it is freed.
 */
struct hwlens_table;

/* In place of a row: the keys beside "rows" in the JSON. */
#define HWLENS_FACTS ((size_t)-1)

HWLENS_API size_t hwlens_table_rows(const struct hwlens_table *table);
/* These count from 0, and give NULL past the last. */
HWLENS_API const char *hwlens_table_key(const struct hwlens_table *table, size_t index);
HWLENS_API const char *hwlens_table_warning(const struct hwlens_table *table, size_t index);

/* NULL when the value is missing or of another kind. */
HWLENS_API const char *hwlens_table_text(const struct hwlens_table *table, size_t row,
                                         const char *key);
HWLENS_API const struct hwlens_table *hwlens_table_detail(const struct hwlens_table *table,
                                                          size_t row, const char *key);
/* NaN when the value is missing or no number; the row's "note" then says why. True is 1. */
HWLENS_API double hwlens_table_number(const struct hwlens_table *table, size_t row,
                                      const char *key);
/* All 64 bits of a count, an address or a config. HWLENS_ERROR_NOT_FOUND for anything else. */
HWLENS_API int hwlens_table_integer(const struct hwlens_table *table, size_t row, const char *key,
                                    uint64_t *value);

/* `format` is "text", "json" or "csv", and NULL is text, which ends with the warnings. */
HWLENS_API int hwlens_table_print(const struct hwlens_table *table, FILE *stream,
                                  const char *format, struct hwlens_error *error);

/* Not for a detail, which belongs to its table. Like every free and close here, it takes NULL. */
HWLENS_API void hwlens_table_free(struct hwlens_table *table);

/* The events and metrics of one CPU: by default, this machine's. */
struct hwlens_cpu;

struct hwlens_cpu_options {
    size_t size;
    const char *model;   /* as --model takes it */
    const char *sysfs;   /* another machine's sysfs tree */
    const char *catalog; /* a compiled catalog, instead of the installed one */
};

HWLENS_API struct hwlens_cpu *hwlens_cpu_open(const struct hwlens_cpu_options *options,
                                              struct hwlens_error *error);
HWLENS_API void hwlens_cpu_close(struct hwlens_cpu *cpu);
HWLENS_API const char *hwlens_cpu_model(const struct hwlens_cpu *cpu);

/* As `hwlens list`. `pattern` may be NULL. */
HWLENS_API struct hwlens_table *hwlens_list_events(struct hwlens_cpu *cpu, const char *pattern,
                                                   struct hwlens_error *error);
HWLENS_API struct hwlens_table *hwlens_list_metrics(struct hwlens_cpu *cpu, const char *pattern,
                                                    struct hwlens_error *error);
HWLENS_API struct hwlens_table *hwlens_list_models(struct hwlens_cpu *cpu, const char *pattern,
                                                   struct hwlens_error *error);

/* As `hwlens encode`, in perf's syntax or libpfm4's: a row for each event that the text makes. */
HWLENS_API struct hwlens_table *hwlens_encode(struct hwlens_cpu *cpu, const char *events,
                                              struct hwlens_error *error);

/*
 * Fills in the attribute of one of those rows, for perf_event_open; `attr_size` is its sizeof.
 * Returns how many rows there are: more than one for a list, a hybrid CPU or an uncore unit.
 */
struct perf_event_attr;
HWLENS_API int hwlens_encode_attr(struct hwlens_cpu *cpu, const char *events, size_t row,
                                  struct perf_event_attr *attr, size_t attr_size,
                                  struct hwlens_error *error);

/* As `hwlens decode event`. `config1` is 0 when there is none. */
HWLENS_API struct hwlens_table *hwlens_decode(struct hwlens_cpu *cpu, uint64_t config,
                                              uint64_t config1, struct hwlens_error *error);

/*
 * As `hwlens metrics`, on counts that you have: `counts[i]` is that of `events[i]`. `metrics` is as
 * -M takes it, or NULL for all that the counts allow. `seconds` is 0 when it is not known. An
 * "event" that starts with #, such as "#smt_on", gives a fact of the machine, as --literal does.
 */
HWLENS_API struct hwlens_table *hwlens_evaluate(struct hwlens_cpu *cpu, const char *metrics,
                                                const char *const *events, const double *counts,
                                                size_t count, double seconds,
                                                struct hwlens_error *error);

/*
 * Counts regions: by default of the thread that opened it and no other, so that each thread needs
 * its own. Regions may nest and overlap, and one that is entered again adds to its totals. An event
 * that this machine cannot count does not stop the others: its row has no value, and a note.
 */
struct hwlens_counter;

struct hwlens_counter_options {
    size_t size;
    const char *events;  /* as -e takes them; with neither, the usual ones */
    const char *metrics; /* as -M takes them */
    uint64_t flags;
};

/*
 * Counts every thread of the process, and the threads and processes that they start later. Any of
 * its threads may then use the counter at once, and a region lasts while one of them is inside it.
 */
#define HWLENS_COUNT_ALL_THREADS UINT64_C(1)

HWLENS_API struct hwlens_counter *hwlens_counter_open(const struct hwlens_counter_options *options,
                                                      struct hwlens_error *error);
HWLENS_API int hwlens_region_begin(struct hwlens_counter *counter, const char *name,
                                   struct hwlens_error *error);
HWLENS_API int hwlens_region_end(struct hwlens_counter *counter, const char *name,
                                 struct hwlens_error *error);
/*
 * The rows of `hwlens stat` for each region that has ended, with its "region" and "calls". The fact
 * "threads" is "one" or "all". It warns of open regions, and of threads that ran uncounted.
 */
HWLENS_API struct hwlens_table *hwlens_counter_results(struct hwlens_counter *counter,
                                                       struct hwlens_error *error);
HWLENS_API void hwlens_counter_close(struct hwlens_counter *counter);

/*
 * Marks a region for `hwlens stat --regions`, which chooses the events, counts every thread while
 * any is inside the region, and reports. With --per-thread too, a mark is for its own thread alone.
 * Without `stat --regions`, these do nothing.
 */
HWLENS_API void hwlens_mark_begin(const char *name);
HWLENS_API void hwlens_mark_end(const char *name);

/*
 * Names a range of memory for `hwlens record`, `top` and hwlens_sampler_start, whenever they start.
 * The name, of up to 200 bytes, holds until the range gets another. NULL clears it: do so before
 * freeing. A call makes a few system calls, and a name takes one of the process's mappings.
 */
#if defined(__GNUC__) && __GNUC__ >= 11
__attribute__((access(none, 1)))
#endif
HWLENS_API int
hwlens_name_memory(const volatile void *start, size_t size, const char *name,
                   struct hwlens_error *error);

#ifdef __cplusplus
}
#endif

#endif
