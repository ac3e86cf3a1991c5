/* A struct hwlens_recording is a struct hl_session under a name that hides it. */
#include <hwlens/profile.h>

#include "analysis/data/datum.h"
#include "analysis/key_values.h"
#include "analysis/overview.h"
#include "analysis/report.h"
#include "analysis/scan.h"
#include "analysis/sharing/sharing.h"
#include "analysis/words.h"
#include "api/boundary.h"

_Static_assert((int)HWLENS_IBS_FETCH_EXTENDED == (int)HL_IBS_FETCH_EXTENDED &&
                   (int)HWLENS_IBS_BR_TARGET == (int)HL_IBS_OP_BRANCH_TARGET,
               "the registers are numbered alike");

struct visit {
    hwlens_sample_visitor *callback;
    void *context;
    int result;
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
    const struct hl_measure *measure = &session->measures[access->event];
    struct hl_ibs_sample ibs;
    bool has_ibs =
        measure->has_ibs_registers &&
        hl_ibs_read(measure->ibs_unit,
                    hl_cursor_over(access->raw.data, access->raw.size, session->recording->swapped),
                    &ibs);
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

static bool show_batch(void *context, const struct hl_worker *worker,
                       const struct hl_access *accesses, size_t count, struct hl_error *error)
{
    (void)error;
    struct visit *visit = context;
    for (size_t at = 0; visit->result == 0 && at < count; at++)
        visit->result = show(visit, worker->resolver, &accesses[at]);
    return true;
}

static bool stop_if_asked(void *context, size_t slot, bool *stop, struct hl_error *error)
{
    (void)slot, (void)error;
    *stop = ((const struct visit *)context)->result != 0;
    return true;
}

int hwlens_each_sample(struct hwlens_recording *recording, hwlens_sample_visitor *visit,
                       void *context, struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(recording, "recording", &cause) ||
        !(visit || hl_fail(&cause, HL_ERROR_USAGE, "visit is NULL")))
        return hl_api_fail(error, &cause);
    struct hl_session on_this_thread = *inside(recording);
    on_this_thread.workers = 1;
    struct visit state = {visit, context};
    return hl_scan(&on_this_thread, NULL,
                   &(struct hl_visitor){HL_NEED_DATUM, &state, show_batch, stop_if_asked}, NULL,
                   &cause)
               ? state.result
               : hl_api_fail(error, &cause);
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
    return hl_api_table(keys ? hl_report(inside(recording), &options, &cause)
                             : hl_overview(inside(recording), NULL, top, &cause),
                        error, &cause);
}

struct hwlens_table *hwlens_sharing(struct hwlens_recording *recording, size_t top,
                                    struct hwlens_error *error)
{
    struct hl_error cause;
    if (!hl_api_require(recording, "recording", &cause))
        return hl_api_null(error, &cause);
    return hl_api_table(
        hl_sharing(inside(recording), &(struct hl_sharing_options){.top = top}, &cause), error,
        &cause);
}
