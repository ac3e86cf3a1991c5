/* A struct hwlens_recording is a struct hl_session under a name that hides it. */
#include <hwlens/profile.h>

#include "analysis/annotate/table.h"
#include "analysis/diff/diff.h"
#include "analysis/keys/keys.h"
#include "analysis/keys/words.h"
#include "analysis/layout/table.h"
#include "analysis/open.h"
#include "analysis/results/overview.h"
#include "analysis/results/report.h"
#include "analysis/sharing/table.h"
#include "analysis/source/ibs.h"
#include "api/boundary.h"
#include "sample/ibs_read.h"

_Static_assert((int)HWLENS_IBS_FETCH_EXTENDED == (int)HL_IBS_FETCH_EXTENDED &&
                   (int)HWLENS_IBS_BR_TARGET == (int)HL_IBS_OP_BRANCH_TARGET,
               "the registers are numbered alike");

struct visit {
    struct hl_collector collector;
    hwlens_sample_visitor *callback;
    void *context;
    int *result;
};

static struct hl_session *inside(struct hwlens_recording *recording)
{
    return (struct hl_session *)recording;
}

struct hwlens_recording *hwlens_recording_open(const char *path,
                                               const struct hwlens_recording_options *options,
                                               struct hwlens_error *error)
{
    struct hl_error cause;
    struct hwlens_recording_options given;
    if (!hl_api_require(path, "path", &cause) || !hl_api_check_text(path, "path", &cause) ||
        !hl_api_options(&given, sizeof(given), options, &cause))
        return hl_api_null(error, &cause);
    struct hl_session *session = hl_session_open(
        &(struct hl_session_options){path, given.symfs, given.kallsyms,
                                     (unsigned)HL_MIN(given.threads, HL_MOST_WORKERS)},
        &cause);
    return session ? (struct hwlens_recording *)session : hl_api_null(error, &cause);
}

void hwlens_recording_close(struct hwlens_recording *recording)
{
    hl_session_close(inside(recording));
}

static int64_t id_of(uint32_t id)
{
    return id == HL_NO_TASK ? -1 : (int64_t)id;
}

static int show(const struct visit *visit, struct hl_resolver *resolver,
                const struct hl_access *access)
{
    const struct hl_session *session = resolver->session;
    struct hl_ibs_sample ibs;
    bool has_ibs = hl_ibs_registers_of(&session->measures[access->event], access,
                                       session->recording->swapped, &ibs);
    struct hl_access_words words = hl_access_words(resolver, access);
    struct hwlens_sample sample = {
        .size = sizeof(sample),
        .event = hl_session_event_name(session, access->event),
        .time = access->time == HL_NO_TIME ? 0 : access->time,
        .pid = id_of(access->pid),
        .tid = id_of(access->tid),
        .cpu = id_of(access->cpu),
        .comm = access->comm,
        .ip = access->flags & HL_ACCESS_NO_IP ? 0 : access->ip,
        .symbol = access->code.name,
        .binary = words.binary,
        .address = hl_access_exact_address(access),
        .physical_address = access->physical_address,
        .data = words.data,
        .data_source = access->source,
        .op = words.op,
        .level = words.level,
        .locality = words.locality,
        .latency = access->latency,
        .weight = access->weight,
        .ibs_present = has_ibs ? ibs.present : 0,
        .ibs_registers = has_ibs ? ibs.registers : NULL,
    };
    return visit->callback(&sample, visit->context);
}

static bool show_batch(const struct hl_collector *collector, void *state,
                       const struct hl_batch *batch)
{
    (void)state;
    const struct visit *visit = (const struct visit *)collector;
    for (size_t at = 0; *visit->result == 0 && at < batch->count; at++)
        *visit->result = show(visit, batch->resolver, &batch->accesses[at]);
    return true;
}

static bool stop_if_asked(struct hl_collector *collector, const struct hl_buffer *bytes, bool *stop)
{
    (void)bytes;
    *stop = *((const struct visit *)collector)->result != 0;
    return true;
}

int hwlens_each_sample(struct hwlens_recording *recording, hwlens_sample_visitor *visit,
                       void *context, struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(recording, "recording", &cause) ||
        !(visit || hl_fail(&cause, HL_ERROR_USAGE, "visit is NULL")))
        return hl_api_fail(error, &cause);
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct visit), .add = show_batch, .take_in_order = stop_if_asked};
    int result = 0;
    struct hl_scan *scan = hl_scan_new(inside(recording), NULL);
    struct visit *collector = hl_scan_add(scan, &ops, HL_NEED_IDENTITY);
    if (collector) {
        *collector = (struct visit){collector->collector, visit, context, &result};
        scan->workers = 1; /* the caller's own thread */
    }
    bool done = hl_scan_run(scan, &cause);
    hl_scan_free(scan);
    return done ? result : hl_api_fail(error, &cause);
}

struct hwlens_table *hwlens_report(struct hwlens_recording *recording, const char *keys, size_t top,
                                   struct hwlens_error *error)
{
    struct hl_error cause;
    struct hl_report_options options = {.top = top};
    if (!hl_api_require(recording, "recording", &cause) ||
        !hl_api_check_text(keys, "keys", &cause) ||
        (keys && !hl_keys_parse(&options.keys, keys, &cause)))
        return hl_api_null(error, &cause);
    struct hl_scan *scan = hl_scan_new(inside(recording), NULL);
    const struct hl_report *report = keys ? hl_collect_report(scan, &options) : NULL;
    const struct hl_overview *overview = keys ? NULL : hl_collect_overview(scan, top);
    struct hl_table *table = NULL;
    if (hl_scan_run(scan, &cause))
        table = keys ? hl_report_table(report, &cause) : hl_overview_table(overview, &cause);
    hl_scan_free(scan);
    return hl_api_table(table, error, &cause);
}

struct hwlens_table *hwlens_sharing(struct hwlens_recording *recording, size_t top,
                                    struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(recording, "recording", &cause))
        return hl_api_null(error, &cause);
    struct hl_scan *scan = hl_scan_new(inside(recording), NULL);
    hl_scan_scale(scan);
    const struct hl_sharing *sharing = hl_collect_sharing(scan, &(struct hl_sharing_options){top});
    struct hl_table *table = hl_scan_run(scan, &cause) ? hl_sharing_table(sharing, &cause) : NULL;
    hl_scan_free(scan);
    return hl_api_table(table, error, &cause);
}

struct hwlens_table *hwlens_annotate(struct hwlens_recording *recording, const char *function,
                                     struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(recording, "recording", &cause) ||
        !hl_api_check_text(function, "function", &cause))
        return hl_api_null(error, &cause);
    struct hl_scan *scan = hl_scan_new(inside(recording), NULL);
    const struct hl_sampled_functions *functions = hl_collect_sampled_functions(scan, 1);
    struct hl_annotation *annotation =
        hl_scan_run(scan, &cause)
            ? hl_annotate(functions, &(struct hl_annotation_options){function}, &cause)
            : NULL;
    struct hl_table *table = annotation ? hl_annotation_table(annotation, 0, &cause) : NULL;
    hl_annotation_free(annotation);
    hl_scan_free(scan);
    return hl_api_table(table, error, &cause);
}

struct hwlens_table *hwlens_layout(struct hwlens_recording *recording, const char *type, size_t top,
                                   struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(recording, "recording", &cause) || !hl_api_check_text(type, "type", &cause))
        return hl_api_null(error, &cause);
    struct hl_scan *scan = hl_scan_new(inside(recording), NULL);
    const struct hl_layouts *layouts =
        hl_collect_layouts(scan, &(struct hl_layout_options){type, top});
    struct hl_table *table = hl_scan_run(scan, &cause) ? hl_layouts_table(layouts, &cause) : NULL;
    hl_scan_free(scan);
    return hl_api_table(table, error, &cause);
}

struct hwlens_table *hwlens_diff(struct hwlens_recording *before, struct hwlens_recording *after,
                                 const char *keys, size_t top, struct hwlens_error *error)
{
    struct hl_error cause;
    struct hl_diff_options options = {.top = top};
    if (!hl_api_require(before, "before", &cause) || !hl_api_require(after, "after", &cause) ||
        !hl_api_check_text(keys, "keys", &cause) ||
        (keys && !hl_keys_parse(&options.keys, keys, &cause)))
        return hl_api_null(error, &cause);
    struct hl_diff diff = {0};
    struct hl_table *table =
        hl_compare_recordings(&diff, inside(before), inside(after), &options, &cause);
    hl_diff_free(&diff);
    return hl_api_table(table, error, &cause);
}
