#include "api/cpu.h"

#include <stdlib.h>
#include <string.h>

#include "api/boundary.h"
#include "browse/events.h"
#include "browse/metrics.h"
#include "browse/models.h"
#include "event/decode.h"
#include "event/rows.h"

enum { FIRST_ATTR_SIZE = 64, LARGEST_ATTR_SIZE = 4096 };

struct hwlens_cpu *hwlens_cpu_open(const struct hwlens_cpu_options *options,
                                   struct hwlens_error *error)
{
    struct hl_error cause;
    struct hwlens_cpu_options given;
    if (!hl_api_options(&given, sizeof(given), options, &cause) ||
        !hl_api_check_text(given.model, "model", &cause))
        return hl_api_null(error, &cause);
    struct hwlens_cpu *cpu = calloc(1, sizeof(*cpu));
    if (cpu ? hl_cpu_load(&(struct hl_cpu_choice){given.model, given.sysfs, given.catalog},
                          &cpu->parts, &cpu->warnings, &cause)
            : hl_fail_memory(&cause))
        return cpu;
    hwlens_cpu_close(cpu);
    return hl_api_null(error, &cause);
}

void hwlens_cpu_close(struct hwlens_cpu *cpu)
{
    if (!cpu)
        return;
    hl_event_list_free(&cpu->events);
    hl_cpu_close(&cpu->parts);
    hl_warnings_free(&cpu->warnings);
    free(cpu);
}

const char *hwlens_cpu_model(const struct hwlens_cpu *cpu)
{
    return cpu ? cpu->parts.model->name : NULL;
}

static struct hwlens_table *finish(struct hwlens_cpu *cpu, struct hl_table *table,
                                   struct hwlens_error *error, struct hl_error *cause)
{
    hl_table_add_warnings(table, &cpu->warnings);
    hl_table_copy_text(table);
    table = table ? hl_table_finish(table, cause) : NULL;
    return hl_api_table(hl_cpu_check(&cpu->parts, table, cause), error, cause);
}

static struct hwlens_table *
list(struct hwlens_cpu *cpu, struct hl_table *(*lister)(const struct hl_query *, struct hl_error *),
     const char *pattern, struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(cpu, "cpu", &cause) || !hl_api_check_text(pattern, "pattern", &cause))
        return hl_api_null(error, &cause);
    return finish(
        cpu, lister(&(struct hl_query){cpu->parts.encoder, cpu->parts.machine, pattern}, &cause),
        error, &cause);
}

struct hwlens_table *hwlens_list_events(struct hwlens_cpu *cpu, const char *pattern,
                                        struct hwlens_error *error)
{
    return list(cpu, hl_list_events, pattern, error);
}

struct hwlens_table *hwlens_list_metrics(struct hwlens_cpu *cpu, const char *pattern,
                                         struct hwlens_error *error)
{
    return list(cpu, hl_list_metrics, pattern, error);
}

struct hwlens_table *hwlens_list_models(struct hwlens_cpu *cpu, const char *pattern,
                                        struct hwlens_error *error)
{
    return list(cpu, hl_list_models, pattern, error);
}

static bool encode(struct hwlens_cpu *cpu, const char *events, bool only_attrs,
                   struct hl_error *cause)
{
    if (!hl_api_require(cpu, "cpu", cause) || !hl_api_require(events, "events", cause))
        return false;
    hl_event_list_clear(&cpu->events);
    cpu->events.needs_only_attrs = only_attrs;
    return hl_encode(cpu->parts.encoder, events, &cpu->events, cause);
}

struct hwlens_table *hwlens_encode(struct hwlens_cpu *cpu, const char *events,
                                   struct hwlens_error *error)
{
    struct hl_error cause;
    if (!encode(cpu, events, false, &cause))
        return hl_api_null(error, &cause);
    struct hl_table *table = hl_encoding_table_new();
    hl_encoding_table_add(table, events, &cpu->events);
    return finish(cpu, hl_table_finish(table, &cause), error, &cause);
}

static bool copy_attr(const struct hl_event_list *list, size_t row, void *attr, size_t size,
                      struct hl_error *cause)
{
    if (size < FIRST_ATTR_SIZE || size > LARGEST_ATTR_SIZE)
        return hl_fail(cause, HL_ERROR_USAGE,
                       "attr_size is %zu; give the sizeof of a perf_event_attr", size);
    if (row >= list->events.count)
        return hl_fail(cause, HL_ERROR_USAGE, "there is no row %zu: the text makes %zu", row,
                       list->events.count);
    const struct hl_event *event = &list->events.items[row];
    if (event->kind == HL_EVENT_TOOL)
        return hl_fail(cause, HL_ERROR_UNSUPPORTED, "%s is not an event of the kernel",
                       event->name);
    if (!event->type_known || !event->config_known)
        return hl_fail(
            cause, HL_ERROR_UNSUPPORTED,
            "only a machine that has the PMU %s can tell its type; hwlens_encode gives the rest",
            event->pmu);

    static const struct hl_perf_attr zero;
    size_t shared = HL_MIN(size, sizeof(zero));
    if (memcmp((const char *)&event->attr + shared, &zero, sizeof(zero) - shared) != 0)
        return hl_fail(cause, HL_ERROR_UNSUPPORTED, "%s needs a newer, larger perf_event_attr",
                       event->name);
    memmove(attr, &event->attr, shared); /* GCC would make a slow `rep movs` of memcpy */
    memset((char *)attr + shared, 0, size - shared);
    memcpy((char *)attr + offsetof(struct hl_perf_attr, size), &(uint32_t){(uint32_t)size},
           sizeof(uint32_t));
    return true;
}

int hwlens_encode_attr(struct hwlens_cpu *cpu, const char *events, size_t row,
                       struct perf_event_attr *attr, size_t attr_size, struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(attr, "attr", &cause) || !encode(cpu, events, true, &cause) ||
        !copy_attr(&cpu->events, row, attr, attr_size, &cause))
        return hl_api_fail(error, &cause);
    return (int)cpu->events.events.count;
}

struct hwlens_table *hwlens_decode(struct hwlens_cpu *cpu, uint64_t config, uint64_t config1,
                                   struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(cpu, "cpu", &cause))
        return hl_api_null(error, &cause);
    return finish(cpu,
                  hl_decode_event(cpu->parts.encoder,
                                  (struct hl_raw_event){config, config1, config1 != 0}, &cause),
                  error, &cause);
}
