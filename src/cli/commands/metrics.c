#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/messages.h"
#include "cli/metric_options.h"
#include "cli/present.h"
#include "cli/topdown_report.h"
#include "import/counts/job.h"
#include "metric/rows.h"
#include "render/counts.h"
#include "render/shell.h"

#define EVERY_COLUMN \
    (HL_RESULT_TIME | HL_RESULT_SCOPE | HL_RESULT_CGROUP | HL_RESULT_RUN | HL_RESULT_SPREAD)

struct printer {
    const struct hl_presentation *presentation;
    struct hl_output output;
    struct hl_table_stream stream;
    bool is_open;
    unsigned columns;
    uint64_t rows;
    struct hl_occasion last;
    struct hl_topdown_report report;
};

static unsigned columns_for(const struct hl_results *results, const struct hl_occasion *occasion)
{
    bool has_spread = false;
    for (size_t at = 0; at < results->count; at++)
        has_spread |= results->items[at].reading.has_spread;
    return (isnan(occasion->time) ? 0 : HL_RESULT_TIME) | (occasion->scope ? HL_RESULT_SCOPE : 0) |
           (occasion->cgroup ? HL_RESULT_CGROUP : 0) | (occasion->run ? HL_RESULT_RUN : 0) |
           (has_spread ? HL_RESULT_SPREAD : 0);
}

static bool print_results(void *context, const struct hl_results *results,
                          const struct hl_occasion *occasion, struct hl_error *error)
{
    struct printer *printer = context;
    const struct hl_presentation *presentation = printer->presentation;
    /* Not before there is a result, so that bad input leaves an earlier output as it was. */
    if (!printer->is_open &&
        !hl_output_open(&printer->output, presentation->path, STDOUT_FILENO, error))
        return false;
    printer->is_open = true;
    printer->last = *occasion;

    bool is_text = presentation->format == HL_FORMAT_TEXT;
    struct hl_results shown;
    if (!hl_topdown_report_add(&printer->report, results, occasion, is_text, &shown, error))
        return false;
    if (presentation->top > 0)
        shown.count = (size_t)HL_MIN(shown.count, presentation->top - printer->rows);
    printer->rows += shown.count;

    /* A CSV header is written once, before it is known what later runs hold. */
    printer->columns |=
        presentation->format == HL_FORMAT_CSV ? EVERY_COLUMN : columns_for(results, occasion);
    if (is_text) {
        hl_text_counts(&printer->output, printer->columns, &shown, occasion);
        hl_topdown_report_place(&printer->report, occasion, &printer->output);
    } else {
        struct hl_table *table = hl_result_table_new(printer->columns);
        hl_result_table_add(table, printer->columns, &shown, occasion);
        if (!hl_table_finish(table, error))
            return false;
        hl_table_stream_add(&printer->stream, table);
        hl_table_free(table);
    }
    return hl_output_drain(&printer->output) ||
           hl_fail(error, HL_ERROR_SYSTEM, "cannot write to %s", printer->output.name);
}

static bool add_words(struct hl_string_list *words, const char *text, struct hl_arena *arena)
{
    struct hl_span rest = hl_span_of(text), word;
    while (hl_span_split(&rest, ' ', &word)) {
        const char *copy = hl_arena_substring(arena, word.text, word.length);
        if (!copy || !hl_array_push(words, copy))
            return false;
    }
    return true;
}

/* A heading joins the command's words without quotes, so only a plain one can be taken apart. */
static bool is_plain_command(const char *command)
{
    return command && *command && !command[strspn(command, HL_NEEDS_NO_QUOTES " ")] &&
           !strstr(command, " -c ") && !strstr(command, "  ");
}

static bool describe_repetition(struct hl_topdown_report *report, const struct hl_saved_job *job,
                                const struct hl_metric_options *metrics)
{
    struct hl_string_list *options = &report->repetition.for_stat;
    struct hl_string_list *target = &report->repetition.for_both;
    if (job->is_model_certain &&
        !(hl_array_push(options, "--model") && hl_array_push(options, job->model.name)))
        return false;
    for (size_t at = 0; at < metrics->files.count; at++) {
        if (!hl_array_push(options, "--metric-file") ||
            !hl_array_push(options, metrics->files.items[at]))
            return false;
    }
    if (is_plain_command(job->command))
        return hl_array_push(target, "--") && add_words(target, job->command, &report->arena);
    report->remark = "The counts do not give their command, so the next step watches all CPUs "
                     "while the program runs.";
    return add_words(target, "-a -- sleep 5", &report->arena);
}

static bool finish(struct printer *printer, struct hl_saved_job *job,
                   const struct hl_metric_options *metrics, struct hl_error *error)
{
    bool done = describe_repetition(&printer->report, job, metrics) || hl_fail_memory(error);
    if (printer->presentation->format == HL_FORMAT_JSON)
        printer->stream.json_member = hl_topdown_report_json(&printer->report, &job->warnings);
    if (printer->presentation->format == HL_FORMAT_TEXT) {
        hl_topdown_report_end(&printer->report, &printer->output);
    } else if (done) {
        struct hl_table *summary = hl_result_table_new(printer->columns);
        bool is_one_run = isnan(printer->last.time) && printer->last.run == 0;
        hl_result_table_add_facts(summary, job->model.name, &job->metrics.context,
                                  is_one_run ? &printer->last : NULL);
        hl_table_add_warnings(summary, &job->warnings);
        done = hl_table_finish(summary, error) != NULL;
        if (done) {
            hl_table_stream_end(&printer->stream, summary);
            hl_table_free(summary);
        }
    }
    return hl_output_close(&printer->output, error) && done;
}

static int compute(struct hl_saved_job *job, struct hl_metric_options *metrics,
                   struct hl_row_choice rows, const struct hl_presentation *presentation)
{
    struct hl_error error;
    struct hl_catalog *catalog = hl_catalog_open(&job->warnings, &error);
    if (!catalog)
        return hl_say_error(&error);
    struct printer printer = {.presentation = presentation,
                              .stream = {&printer.output, presentation->format},
                              .report = {&metrics->library, &job->metrics, &job->model, rows}};
    printer.report.has_no_verdict = presentation->format == HL_FORMAT_CSV;
    printer.report.rows.tree_suffices = metrics->selections.count == 0;
    bool done = hl_metric_options_load(metrics, &job->warnings, &error);
    job->catalog = catalog;
    job->library = &metrics->library;
    job->names = metrics->names;
    job->literals = metrics->literals;
    job->sink = (struct hl_result_sink){.add = print_results, .context = &printer};
    done = done && hl_saved_job_run(job, &error);
    if (printer.is_open)
        done = finish(&printer, job, metrics, &error) && done;
    hl_say_warnings(&job->warnings);
    hl_topdown_report_free(&printer.report);
    hl_saved_job_free(job);
    hl_catalog_close(catalog);
    return done ? HL_EXIT_DONE : hl_say_error(&error);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct hl_saved_job job = {0};
    struct hl_metric_options metrics = {0};
    struct hl_presentation presentation = {0};
    struct hl_row_choice rows = {0};
    const struct hl_option options[] = {
        HL_METRIC_OPTIONS(&metrics),
        {0, "model", "MODEL", "the CPU that was counted, unless the file or its events tell",
         .text = &job.model_name},
        HL_ROW_OPTIONS(&rows),
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv, .fewest_operands = 1, .most_operands = 1};
    int status;
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments)) {
        status = arguments.exit_status;
    } else if (hl_is_same_file(arguments.values[0], presentation.path)) {
        status = hl_say_usage(command, "the output would overwrite the counts; name another file");
    } else {
        job.path = arguments.values[0];
        status = compute(&job, &metrics, rows, &presentation);
    }
    hl_metric_options_free(&metrics);
    return status;
}

const struct hl_command hl_command_metrics = {
    .name = "metrics",
    .arguments = "[OPTIONS] FILE",
    .summary = "compute metrics from counts saved on any machine",
    .details =
        "FILE is the output of `hwlens stat` or `perf stat` in any format, or - for standard\n"
        "input. Without -M, every metric that the counts allow is shown; in text, top-down\n"
        "metrics are shown as a tree that names the bottleneck.\n\n"
        "Examples:\n"
        "  hwlens metrics counts.txt\n"
        "  hwlens metrics --model power10 -M datasource counts.csv\n"
        "  hwlens metrics -M 'ipc=instructions / cycles' counts.json\n",
    .group = HL_GROUP_COUNT,
    .run = run,
};
