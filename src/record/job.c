#include "record/job.h"

#include <string.h>

#include "count/watch.h"
#include "perfdata/writer.h"

#define NEVER UINT64_MAX

struct run {
    struct hl_record_job *job;
    struct hl_recorder recorder;
    struct hl_watch watch;
    size_t notices_told;
    bool time_is_up;
    struct hl_error heap_error;
};

static void tell_notices(struct run *run)
{
    const struct hl_warnings *notices = &run->recorder.choice.notices;
    for (; run->notices_told < hl_warnings_count(notices); run->notices_told++)
        run->job->tell(hl_warnings_at(notices, run->notices_told));
}

static void start_heap_tracking(struct run *run)
{
    struct hl_record_job *job = run->job;
    bool launches = job->command && job->request.processes.count + job->request.threads.count == 0;
    if (job->tracks_heap)
        hl_recorder_track_heap(&job->output, launches ? job->command[0] : NULL, &run->heap_error);
}

static void note_fatal_signal(struct run *run)
{
    const struct hl_workload *workload = run->watch.workload;
    if (workload && workload->signal_number != 0)
        hl_warn(&run->recorder.choice.notices, HL_ENDED_BY_SIGNAL, workload->name,
                workload->signal_number, strsignal(workload->signal_number));
}

static bool follow(struct run *run, struct hl_error *error)
{
    const struct hl_record_job *job = run->job;
    uint64_t start = hl_machine_now(job->request.machine) + job->delay;
    uint64_t end = job->duration > 0 ? start + job->duration : NEVER;
    bool is_sampling = job->delay == 0;
    while (!hl_watch_has_ended(&run->watch) && !run->time_is_up) {
        hl_recorder_wait(&run->recorder, job->interrupts->descriptor);
        if (!hl_recorder_drain(&run->recorder, error))
            return false;
        uint64_t now = hl_machine_now(job->request.machine);
        if (!is_sampling && now >= start)
            hl_streams_set_sampling(&run->recorder.streams, is_sampling = true);
        run->time_is_up = now >= end;
    }
    note_fatal_signal(run);
    return true;
}

/* The user's program is worth more than its profile, so it is left to finish. */
static void let_command_finish(struct run *run, const struct hl_error *error)
{
    hl_streams_close(&run->recorder.streams);
    hl_heap_tracking_free(run->job->output.heap);
    run->job->output.heap = NULL;
    if (!run->watch.workload || run->time_is_up || hl_watch_has_ended(&run->watch))
        return;
    struct hl_error said = *error;
    hl_error_append(&said, "; recording has stopped, and the command runs on");
    run->job->tell(said.message);
    hl_watch_until(&run->watch, NEVER);
}

static bool record(struct run *run, struct hl_workload *workload, struct hl_error *error)
{
    struct hl_record_job *job = run->job;
    struct hl_sampling_request *request = &job->request;
    request->command_pid = workload && !job->samples_all_tasks ? workload->pid : 0;
    request->takes_any_clock = !job->output.heap;
    request->starts_later = job->delay > 0;
    run->watch = (struct hl_watch){request->machine, job->interrupts, &request->processes,
                                   &request->threads, workload};
    if (!hl_recorder_open(&run->recorder, request, &job->output, error) ||
        !hl_recorder_start(&run->recorder, error))
        return false;
    tell_notices(run);
    if (workload && !hl_workload_release(workload, error))
        return false;

    bool done = hl_destination_commit(&run->recorder.destination, error) && follow(run, error) &&
                hl_recorder_finish(&run->recorder, error);
    tell_notices(run);
    if (!done)
        let_command_finish(run, error);
    return done;
}

bool hl_record(struct hl_record_job *job, struct hl_record_outcome *outcome, struct hl_error *error)
{
    struct run run = {.job = job};
    struct hl_workload workload = {0};
    start_heap_tracking(&run);
    struct hl_workload_options launch = {
        .arguments = job->command,
        .environment = job->output.heap ? hl_heap_tracking_environment(job->output.heap) : NULL,
        .interrupts = job->interrupts,
        .output_to_standard_error = strcmp(job->output.path, "-") == 0,
        .hands_over_pipes = true,
        .has_time_limit = job->duration > 0,
    };
    bool done = (!job->command || hl_workload_prepare(&workload, &launch, error)) &&
                record(&run, job->command ? &workload : NULL, error);
    *outcome = (struct hl_record_outcome){
        .source = run.recorder.choice.source,
        .totals = run.recorder.transcript.totals,
        .bytes = run.recorder.writer ? hl_writer_size(run.recorder.writer) : 0,
        .exit_status = workload.finished ? workload.exit_status : 0,
    };
    hl_recorder_close(&run.recorder);
    if (job->command)
        hl_workload_end(&workload);
    hl_heap_tracking_free(job->output.heap);
    job->output.heap = NULL;
    job->output.heap_notice = NULL;
    return done;
}
