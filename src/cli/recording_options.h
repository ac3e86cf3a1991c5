/* The options that all commands that analyse a recording share, in perf's spellings. */
#pragma once

#include "analysis/open.h"
#include "analysis/scan/scan.h"
#include "cli/options.h"

/* Start zeroed, and free with hl_recording_options_free. */
struct hl_recording_options {
    struct hl_session_options session;
    struct hl_filter filter;
};

bool hl_parse_jobs(const char *value, void *workers, struct hl_error *error);
/* The target is a struct hl_key_list. */
bool hl_parse_keys(const char *value, void *keys, struct hl_error *error);

/* The target of each is a struct hl_filter. */
bool hl_parse_event_filter(const char *value, void *filter, struct hl_error *error);
bool hl_parse_type_filter(const char *value, void *filter, struct hl_error *error);
bool hl_parse_comm_filter(const char *value, void *filter, struct hl_error *error);
bool hl_parse_dso_filter(const char *value, void *filter, struct hl_error *error);
bool hl_parse_symbol_filter(const char *value, void *filter, struct hl_error *error);
bool hl_parse_time_filter(const char *value, void *filter, struct hl_error *error);
bool hl_parse_condition(const char *value, void *filter, struct hl_error *error);

/* The target is a uint64_t, in nanoseconds. */
bool hl_parse_time_quantum(const char *value, void *quantum, struct hl_error *error);

/* Its target is one of a filter's lists of ranges. */
bool hl_parse_number_filter(const char *value, void *ranges, struct hl_error *error);

// clang-format off
#define HL_INPUT_OPTION(options) \
    {'i', "input", "FILE", "the recording (default perf.data; - for standard input)", \
     .text = &(options)->session.path}

/* perf's -f lets it read another user's file, which needs no permission here. */
#define HL_SESSION_OPTIONS(options) \
    {'j', "jobs", "N", "threads to use", .parse = hl_parse_jobs, \
     .target = &(options)->session.workers}, \
    {0, "symfs", "DIR", "look for binaries under DIR", .text = &(options)->session.symfs}, \
    {0, "kallsyms", "FILE", "a copy of the recorded machine's /proc/kallsyms", \
     .text = &(options)->session.kallsyms}, \
    {0, "debuginfod", NULL, "fetch missing debug files from $DEBUGINFOD_URLS", \
     .flag = &(options)->session.debuginfod}, \
    {'f', "force"}

#define HL_INLINE_OPTIONS(options) \
    {0, "no-inline", NULL, "leave inlined functions out of call stacks", \
     .flag = &(options)->session.hides_inlined}, \
    {.name = "inline"}

#define HL_FILTER_OPTION(letter, name, value_name, help, function, options) \
    {letter, name, value_name, help, .parse = (function), .target = &(options)->filter}
#define HL_NUMBER_FILTER_OPTION(letter, name, help, ranges) \
    {letter, name, "LIST", help, .parse = hl_parse_number_filter, .target = (ranges)}

#define HL_FILTER_OPTIONS(options) \
    HL_FILTER_OPTION('e', "event", "NAMES", "only these events; part of a name will do", \
                     hl_parse_event_filter, options), \
    HL_FILTER_OPTION('t', "type", "TYPE", "only load, or only store", hl_parse_type_filter, \
                     options), \
    HL_FILTER_OPTION('c', "comms", "NAMES", "only threads with these names", \
                     hl_parse_comm_filter, options), \
    HL_NUMBER_FILTER_OPTION(0, "pid", "only these processes", &(options)->filter.pids), \
    HL_NUMBER_FILTER_OPTION(0, "tid", "only these threads", &(options)->filter.tids), \
    HL_NUMBER_FILTER_OPTION('C', "cpu", "only these CPUs, such as 0,4-7", \
                            &(options)->filter.cpus), \
    HL_FILTER_OPTION('d', "dsos", "NAMES", "only code in these binaries", hl_parse_dso_filter, \
                     options), \
    HL_FILTER_OPTION('S', "symbols", "NAMES", "only these functions", hl_parse_symbol_filter, \
                     options), \
    HL_FILTER_OPTION(0, "time", "RANGE", "only START,STOP in seconds, or a share: 20%-50%", \
                     hl_parse_time_filter, options), \
    HL_FILTER_OPTION(0, "where", "KEY=VALUE", "only where a key has this value; KEY~TEXT for a part", \
                     hl_parse_condition, options), \
    {0, "time-quantum", "TIME", "the step of the key time (default 100ms)", \
     .parse = hl_parse_time_quantum, .target = &(options)->session.time_quantum}

#define HL_RECORDING_OPTIONS(options) \
    HL_INPUT_OPTION(options), HL_FILTER_OPTIONS(options), HL_SESSION_OPTIONS(options)
// clang-format on

/* Refuses an output that would overwrite the recording. Either may be NULL, for its default. */
bool hl_check_output(const char *recording, const char *output, struct hl_error *error);

/* With that check, and a progress bar. */
struct hl_session *hl_open_recording(const struct hl_recording_options *options, const char *output,
                                     struct hl_error *error);

/* Opens the recording, and returns the exit status that `show` gives for a new scan of it. */
int hl_with_scan(const struct hl_recording_options *options, const char *output,
                 int (*show)(struct hl_scan *scan, void *request), void *request);

void hl_recording_options_free(struct hl_recording_options *options);
