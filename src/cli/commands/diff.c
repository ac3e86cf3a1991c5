#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/diff/diff.h"
#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/hardware.h"
#include "analysis/page/page.h"
#include "base/file.h"
#include "cli/gate.h"
#include "cli/messages.h"
#include "cli/metric_options.h"
#include "cli/present.h"
#include "cli/recording_options.h"
#include "import/counts/compare.h"
#include "perfdata/format.h"
#include "render/diff.h"
#include "render/html/page.h"

enum { BEFORE, AFTER, SIDES, TEXT_ROWS = 30 };

struct request {
    struct hl_recording_options recording;
    struct hl_diff_options diff;
    struct hl_metric_options metrics;
    const char *model;
    struct hl_presentation presentation;
    double limit;
    char **paths;
    double largest_change;
};

enum contents { UNKNOWN, SAMPLES, COUNTS };

static bool starts_as_recording(const char *path)
{
    char start[8];
    FILE *file = fopen(path, "rb");
    bool found = file && hl_has_file_magic(start, fread(start, 1, sizeof(start), file));
    if (file)
        fclose(file);
    return found;
}

/* A pipe can be read only once, so it is taken to be like the other file. */
static enum contents contents_of(const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return UNKNOWN;
    struct hl_error ignored;
    struct hl_recording *recording = hl_recording_open(path, &ignored);
    if (!recording)
        return S_ISDIR(status.st_mode) || starts_as_recording(path) || access(path, R_OK) != 0
                   ? UNKNOWN
                   : COUNTS;
    bool is_stat = recording->features.is_stat ||
                   (recording->layout == HL_LAYOUT_PIPE &&
                    hl_recording_scan(recording, &(struct hl_scan_options){0}, &ignored) &&
                    recording->totals.records[HL_RECORD_STAT] > 0);
    hl_recording_close(recording);
    return is_stat ? COUNTS : SAMPLES;
}

static int present_page(const struct request *request, struct hl_table *table,
                        struct hl_error *error)
{
    struct hl_output output;
    int status;
    if (!hl_begin_screen(&request->presentation, &output, table, error, &status))
        return status;
    hl_page_add_selection(table, &request->recording.filter);
    hl_render_comparison_page(&output, table, request->paths[BEFORE], request->paths[AFTER]);
    return hl_end_screen(&output, table);
}

static int present_recordings(const struct hl_presentation *presentation,
                              const struct hl_diff *diff, struct hl_table *table,
                              struct hl_error *error)
{
    if (presentation->format != HL_FORMAT_TEXT)
        return hl_present(presentation, table, error);
    struct hl_output output;
    int status;
    if (!hl_begin_screen(presentation, &output, table, error, &status))
        return status;
    hl_render_diff(&output, diff, presentation->top ? (size_t)presentation->top : TEXT_ROWS);
    return hl_end_screen(&output, table);
}

static int compare_recordings(struct request *request)
{
    struct hl_error error;
    struct hl_session *sessions[SIDES] = {0};
    for (size_t side = 0; side < SIDES && (side == BEFORE || sessions[BEFORE]); side++) {
        request->recording.session.path = request->paths[side];
        sessions[side] = hl_open_recording(&request->recording, NULL, &error);
    }
    request->diff.filter = &request->recording.filter;
    if (request->presentation.as_page && request->diff.keys.count == 0)
        request->diff.keys = HL_KEYS(&hl_level_key, &hl_data_key, &hl_field_key, &hl_symbol_key);
    struct hl_diff diff = {0};
    struct hl_table *table = sessions[AFTER]
                                 ? hl_compare_recordings(&diff, sessions[BEFORE], sessions[AFTER],
                                                         &request->diff, &error)
                                 : NULL;
    int status = request->presentation.as_page
                     ? present_page(request, table, &error)
                     : present_recordings(&request->presentation, &diff, table, &error);
    request->largest_change = diff.largest_change;
    hl_diff_free(&diff);
    hl_session_close(sessions[BEFORE]);
    hl_session_close(sessions[AFTER]);
    return status;
}

static struct hl_table *compare_counts(struct request *request, struct hl_error *error)
{
    /* Each file may be another CPU's, so each gets a library of its own. */
    struct hl_metric_options metrics[SIDES] = {request->metrics, request->metrics};
    struct hl_saved_job jobs[SIDES] = {0};
    struct hl_catalog *catalog = hl_catalog_open(&jobs[BEFORE].warnings, error);
    bool done = catalog != NULL;
    for (size_t side = 0; done && side < SIDES; side++) {
        struct hl_saved_job *job = &jobs[side];
        done = hl_metric_options_load(&metrics[side], &job->warnings, error);
        *job = (struct hl_saved_job){request->paths[side],     catalog,
                                     request->model,           &metrics[side].library,
                                     metrics[side].names,      metrics[side].literals,
                                     .warnings = job->warnings};
    }
    struct hl_table *table = done
                                 ? hl_compare_counts(&jobs[BEFORE], &jobs[AFTER], request->diff.top,
                                                     &request->largest_change, error)
                                 : NULL;
    for (size_t side = 0; side < SIDES; side++) {
        hl_saved_job_free(&jobs[side]);
        hl_array_free(&metrics[side].names);
        hl_metric_library_free(&metrics[side].library);
    }
    if (catalog)
        hl_catalog_close(catalog);
    return table;
}

static int compare(const struct hl_command *command, struct request *request)
{
    struct hl_presentation *presentation = &request->presentation;
    if (hl_is_same_file(request->paths[BEFORE], presentation->path) ||
        hl_is_same_file(request->paths[AFTER], presentation->path))
        return hl_say_usage(command, "the output would overwrite an input; name another file");
    struct hl_error error;
    enum contents before = contents_of(request->paths[BEFORE]),
                  after = contents_of(request->paths[AFTER]);
    if (before != UNKNOWN && after != UNKNOWN && before != after) {
        hl_say(
            "%s is a recording of samples and %s is not; give two recordings, or two saved counts",
            request->paths[before != SAMPLES], request->paths[before == SAMPLES]);
        return HL_EXIT_FAILED;
    }
    presentation->default_text_top = TEXT_ROWS;
    bool selects_samples =
        request->diff.keys.count > 0 || !hl_filter_is_empty(&request->recording.filter);
    bool are_samples = before == UNKNOWN && after == UNKNOWN
                           ? selects_samples || presentation->as_page
                           : before == SAMPLES || after == SAMPLES;
    const struct hl_metric_options *metrics = &request->metrics;
    if (are_samples &&
        (request->model ||
         metrics->selections.count + metrics->files.count + metrics->literals.count > 0))
        return hl_say_usage(command,
                            "metrics and --model are for saved counts, and these are recordings");
    if (!are_samples && selects_samples)
        return hl_say_usage(command,
                            "-s and the filters are for recordings, and these are saved counts");
    if (!are_samples && presentation->as_page)
        return hl_say_usage(command, "the page compares recordings, and these are not");
    int status = are_samples ? compare_recordings(request)
                             : hl_present(presentation, compare_counts(request, &error), &error);
    return hl_apply_gate(status, request->limit, request->largest_change,
                         "the largest change beyond the noise is");
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct request request = {.limit = NAN};
    const struct hl_option options[] = {
        {0, "fail-over", "PERCENT", "exit with 1 if a share or a count grew by more than this",
         .parse = hl_parse_percent, .target = &request.limit},
        {'s', "sort", "KEYS", "compare recordings by each of these (default level,data,sym)",
         .parse = hl_parse_keys, .target = &request.diff.keys},
        HL_FILTER_OPTIONS(&request.recording),
        HL_SESSION_OPTIONS(&request.recording),
        HL_METRIC_OPTIONS(&request.metrics),
        {0, "model", "MODEL", "the CPU that was counted", .text = &request.model},
        HL_PAGE_FORMAT_OPTION(&request.presentation),
        HL_OUTPUT_OPTIONS(&request.presentation),
    };
    struct hl_arguments arguments = {argc, argv, .fewest_operands = SIDES, .most_operands = SIDES};
    bool parsed = hl_parse_options(command, options, HL_COUNT(options), &arguments);
    request.paths = arguments.values;
    int status = parsed ? compare(command, &request) : arguments.exit_status;
    hl_recording_options_free(&request.recording);
    hl_metric_options_free(&request.metrics);
    return status;
}

const struct hl_command hl_command_diff = {
    .name = "diff",
    .arguments = "[OPTIONS] BEFORE AFTER",
    .summary = "show what changed between two recordings or two sets of counts",
    .details =
        "Recordings are compared by each name's time or cost, and by its share, which is what\n"
        "--fail-over tests, in points. Counts are compared in percent of the first.\n\n"
        "Examples:\n"
        "  hwlens diff perf.data.old perf.data\n"
        "  hwlens diff -s field perf.data.old perf.data\n"
        "  hwlens diff --format html -o changes.html perf.data.old perf.data\n"
        "  hwlens diff --fail-over 3 before.json after.json\n",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
