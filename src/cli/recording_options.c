#include "cli/recording_options.h"

#include <malloc.h>

#include "analysis/keys/keys.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/messages.h"
#include "cli/progress_bar.h"

bool hl_parse_jobs(const char *value, void *workers, struct hl_error *error)
{
    uint64_t count;
    if (!hl_parse_unsigned(hl_span_of(value), 10, &count) || count < 1 || count > HL_MOST_WORKERS)
        return hl_fail(error, HL_ERROR_USAGE, "'%s' is not a number of threads from 1 to %d", value,
                       HL_MOST_WORKERS);
    *(unsigned *)workers = (unsigned)count;
    return true;
}

bool hl_parse_keys(const char *value, void *keys, struct hl_error *error)
{
    return hl_keys_parse(keys, value, error);
}

bool hl_parse_event_filter(const char *value, void *filter, struct hl_error *error)
{
    return hl_filter_add_names(filter, &((struct hl_filter *)filter)->events, value, error);
}

bool hl_parse_type_filter(const char *value, void *filter, struct hl_error *error)
{
    return hl_filter_add_directions(filter, value, error);
}

bool hl_parse_comm_filter(const char *value, void *filter, struct hl_error *error)
{
    return hl_filter_add_names(filter, &((struct hl_filter *)filter)->comms, value, error);
}

bool hl_parse_dso_filter(const char *value, void *filter, struct hl_error *error)
{
    return hl_filter_add_names(filter, &((struct hl_filter *)filter)->dsos, value, error);
}

bool hl_parse_symbol_filter(const char *value, void *filter, struct hl_error *error)
{
    return hl_filter_add_names(filter, &((struct hl_filter *)filter)->symbols, value, error);
}

bool hl_parse_time_filter(const char *value, void *filter, struct hl_error *error)
{
    return hl_filter_add_times(filter, value, error);
}

bool hl_parse_condition(const char *value, void *target, struct hl_error *error)
{
    struct hl_filter *filter = target;
    return hl_conditions_add(&filter->conditions, value, &filter->arena, error);
}

bool hl_parse_time_quantum(const char *value, void *quantum, struct hl_error *error)
{
    return (hl_parse_duration(hl_span_of(value), quantum) && *(uint64_t *)quantum > 0) ||
           hl_fail(error, HL_ERROR_USAGE, "'%s' is not a length of time, such as 100ms or 2s",
                   value);
}

bool hl_parse_number_filter(const char *value, void *ranges, struct hl_error *error)
{
    return hl_filter_add_numbers(ranges, value, error);
}

bool hl_check_output(const char *recording, const char *output, struct hl_error *error)
{
    return !hl_is_same_file(recording ? recording : "perf.data", output) ||
           hl_fail(error, HL_ERROR_USAGE,
                   "the output would overwrite the recording %s; name another file", output);
}

struct hl_session *hl_open_recording(const struct hl_recording_options *options, const char *output,
                                     struct hl_error *error)
{
    struct hl_session_options session = options->session;
    if (!hl_check_output(session.path, output, error))
        return NULL;
    session.progress = hl_progress_bar();
    /* Left to adapt, malloc comes to keep large arrays in its heap, where growing leaves holes. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    return hl_session_open(&session, error);
}

int hl_with_scan(const struct hl_recording_options *options, const char *output,
                 int (*show)(struct hl_scan *scan, void *request), void *request)
{
    struct hl_error error;
    struct hl_session *session = hl_open_recording(options, output, &error);
    if (!session)
        return hl_say_error(&error);
    struct hl_scan *scan = hl_scan_new(session, &options->filter);
    int status = show(scan, request);
    hl_scan_free(scan);
    hl_session_close(session);
    return status;
}

void hl_recording_options_free(struct hl_recording_options *options)
{
    hl_filter_free(&options->filter);
}
