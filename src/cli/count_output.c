#include "cli/count_output.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/messages.h"
#include "metric/rows.h"
#include "print/escape.h"
#include "render/counts.h"

static bool is_table(const struct hl_count_output *output, enum hl_format format)
{
    return !output->format.separator && !output->format.prometheus &&
           output->format.table_format == format;
}

static void add_tasks(struct hl_buffer *out, const char *kind, const struct hl_task_list *tasks)
{
    for (size_t i = 0; i < tasks->count; i++)
        hl_buffer_format(out, "%s%d%s", i == 0 ? kind : ",", (int)tasks->items[i],
                         i + 1 == tasks->count ? "'" : "");
}

/* The frame of the text is in perf's words, so that what reads perf's reads it. */
static void add_heading(struct hl_buffer *out, const struct hl_count_job *job, uint64_t runs)
{
    hl_buffer_add_text(out, "\n Performance counter stats for");
    add_tasks(out, " process id '", &job->processes);
    add_tasks(out, " thread id '", &job->threads);
    if (job->cpus.count > 0) {
        hl_buffer_add_text(out, " 'CPU(s) ");
        hl_cpu_list_format(out, &job->cpus);
        hl_buffer_add_char(out, '\'');
    } else if (job->processes.count + job->threads.count == 0) {
        for (char *const *word = job->command; *word; word++) {
            hl_buffer_add_text(out, word == job->command ? " '" : " ");
            hl_escape_terminal(out, *word);
        }
        hl_buffer_add_char(out, '\'');
    }
    if (runs > 1)
        hl_buffer_format(out, " (%llu runs)", (unsigned long long)runs);
    hl_buffer_add_text(out, ":\n\n");
}

static void add_times(struct hl_buffer *out, const struct hl_count_outcome *outcome)
{
    hl_buffer_format(out, "\n%18.9f seconds time elapsed", outcome->whole.elapsed);
    if (outcome->runs > 1)
        hl_buffer_format(out, "  ( +- %5.2f%% )", outcome->elapsed_spread);
    if (!isnan(outcome->whole.user))
        hl_buffer_format(out, "\n%18.9f seconds user\n%18.9f seconds sys", outcome->whole.user,
                         outcome->whole.system);
    hl_buffer_add_text(out, "\n\n");
}

static bool add_table(struct hl_count_output *output, const struct hl_results *results,
                      const struct hl_occasion *occasion, struct hl_error *error)
{
    struct hl_table *table = hl_result_table_new(output->columns);
    hl_result_table_add(table, output->columns, results, occasion);
    table = hl_table_finish(table, error);
    if (!table)
        return false;
    hl_table_stream_add(&output->stream, table);
    hl_table_free(table);
    return true;
}

static bool has_cpu_count(const struct hl_count_job *job)
{
    return job->breakdown >= HL_BREAKDOWN_CORE && job->breakdown <= HL_BREAKDOWN_NODE;
}

/* In text, a single place keeps a line for each metric, which has room for its note. */
static bool has_metric_columns(const struct hl_count_output *output)
{
    bool has_places = output->columns & (HL_RESULT_TIME | HL_RESULT_SCOPE | HL_RESULT_CGROUP);
    return output->report->rows.only_metrics && !output->format.prometheus &&
           (output->format.separator || (is_table(output, HL_FORMAT_TEXT) && has_places));
}

static bool add_rows(struct hl_count_output *output, const struct hl_results *results,
                     const struct hl_occasion *occasion, struct hl_error *error)
{
    if (output->format.prometheus)
        return hl_prometheus_add(&output->exposition, results, occasion) || hl_fail_memory(error);
    if (is_table(output, HL_FORMAT_TEXT)) {
        hl_text_counts(&output->output, output->columns, results, occasion);
        return true;
    }
    if (!output->format.separator)
        return add_table(output, results, occasion, error);
    struct hl_separated_layout layout = {
        .separator = output->format.separator,
        .with_cpu_count = has_cpu_count(output->job),
        .with_spread = output->job->runs > 1,
    };
    hl_separated_counts(&output->output.text, &layout, results, occasion);
    return true;
}

static bool add_results(void *context, const struct hl_results *results,
                        const struct hl_occasion *counted, struct hl_error *error)
{
    struct hl_count_output *output = context;
    const struct hl_count_job *job = output->job;
    if (!output->has_begun && is_table(output, HL_FORMAT_TEXT) && job->interval == 0)
        add_heading(&output->output.text, job, output->outcome->runs);
    output->has_begun = true;
    hl_results_warn(results, &output->outcome->warnings);

    struct hl_occasion occasion = *counted;
    occasion.run = output->step;
    bool has_trees = is_table(output, HL_FORMAT_TEXT) && !has_metric_columns(output);
    struct hl_results shown;
    if (!hl_topdown_report_add(output->report, results, &occasion, has_trees, &shown, error))
        return false;
    if (has_metric_columns(output))
        hl_metric_columns_add(&output->output.text, &output->metric_columns, &shown, &occasion,
                              results->count > 0 ? results->items[0].reading.cpus : 0);
    else if (!add_rows(output, &shown, &occasion, error))
        return false;
    if (has_trees)
        hl_topdown_report_place(output->report, &occasion, &output->output);
    return true;
}

/* JSON holds its warnings. On the stream of a format for programs, the others are comments. */
static void say_new_warnings(struct hl_count_output *output)
{
    const struct hl_warnings *warnings = &output->outcome->warnings;
    bool shares_stream = !output->format.path && output->has_begun;
    for (; output->warnings_said < hl_warnings_count(warnings); output->warnings_said++) {
        const char *warning = hl_warnings_at(warnings, output->warnings_said);
        if (!shares_stream || is_table(output, HL_FORMAT_TEXT)) {
            hl_say("warning: %s", warning);
        } else if (!is_table(output, HL_FORMAT_JSON)) {
            hl_buffer_add_text(&output->output.text, "# warning: ");
            hl_escape_terminal(&output->output.text, warning);
            hl_buffer_add_char(&output->output.text, '\n');
        }
    }
}

static bool replace_file(struct hl_count_output *output, struct hl_error *error)
{
    struct hl_buffer *text = &output->output.text;
    /* Readable by all, since the collector runs as a user of its own. */
    bool replaced = hl_replace_file(output->format.path, text->data, text->size, 0644, error);
    text->size = 0;
    return replaced;
}

static bool end_interval(void *context, struct hl_error *error)
{
    struct hl_count_output *output = context;
    if (output->format.prometheus &&
        !hl_prometheus_end_interval(&output->exposition, &output->output.text))
        return hl_fail_memory(error);
    if (output->job->interval > 0)
        say_new_warnings(output);
    if (output->replaces_file)
        return replace_file(output, error);
    /* Closing the output tells why it failed. */
    return output->job->interval == 0 || hl_output_flush(&output->output) ||
           hl_fail(error, HL_ERROR_SYSTEM, "cannot write to %s", output->output.name);
}

bool hl_count_output_open(struct hl_count_output *output, const struct hl_count_format *format,
                          struct hl_count_job *job, struct hl_count_outcome *outcome,
                          struct hl_topdown_report *report, struct hl_error *error)
{
    *output = (struct hl_count_output){
        .format = *format,
        .job = job,
        .outcome = outcome,
        .report = report,
        .step = report->shows_only_whole,
        .passes = job->in_passes ? job->plan->pass_count : 1,
        .metric_columns = {format->separator, has_cpu_count(job)},
        .output = {.descriptor = -1},
        .replaces_file = format->prometheus && hl_is_replaceable(format->path),
        .columns =
            (job->interval > 0 ? HL_RESULT_TIME : 0) |
            (job->breakdown != HL_BREAKDOWN_NONE || job->counts_regions ? HL_RESULT_SCOPE : 0) |
            (job->cgroups.count > 0 ? HL_RESULT_CGROUP : 0) |
            (job->runs > 1 ? HL_RESULT_SPREAD : 0) | (report->shows_only_whole ? HL_RESULT_RUN : 0),
        .stream = {&output->output, format->table_format},
    };
    job->sink = (struct hl_result_sink){add_results, end_interval, output};
    /* An empty file shows at once whether it can be written, and retires an earlier run's values.
     */
    return output->replaces_file
               ? replace_file(output, error)
               : hl_output_open(&output->output, format->path, STDERR_FILENO, error);
}

static bool end_table(struct hl_count_output *output, const char *model, struct hl_error *error)
{
    struct hl_count_outcome *outcome = output->outcome;
    struct hl_table *summary = hl_result_table_new(output->columns);
    hl_result_table_add_facts(summary, model, &output->job->metrics->context, &outcome->whole);
    if (output->job->runs > 1) {
        hl_table_add_fact(summary, (struct hl_column){"runs"}, hl_unsigned(outcome->runs));
        hl_table_add_fact(summary, (struct hl_column){"elapsed_spread"},
                          hl_real(outcome->elapsed_spread));
    }
    if (output->job->in_passes || output->step > 0)
        hl_table_add_fact(summary, (struct hl_column){"passes"}, hl_unsigned(output->passes));
    if (is_table(output, HL_FORMAT_JSON))
        output->stream.json_member = hl_topdown_report_json(output->report, &outcome->warnings);
    hl_table_add_warnings(summary, &outcome->warnings);
    summary = hl_table_finish(summary, error);
    if (!summary)
        return false;
    hl_table_stream_end(&output->stream, summary);
    hl_table_free(summary);
    return true;
}

bool hl_count_output_close(struct hl_count_output *output, const char *model,
                           struct hl_error *error)
{
    bool ended = true;
    if (output->has_begun && (is_table(output, HL_FORMAT_JSON) || is_table(output, HL_FORMAT_CSV)))
        ended = end_table(output, model, error);
    if (is_table(output, HL_FORMAT_TEXT)) {
        output->report->shows_only_whole |= has_metric_columns(output);
        hl_topdown_report_end(output->report, &output->output);
    }
    if (output->step > 1 && is_table(output, HL_FORMAT_TEXT))
        hl_buffer_format(&output->output.text, "\n The times are the means of %u steps.\n",
                         output->step);
    if (output->has_begun && is_table(output, HL_FORMAT_TEXT) && output->job->interval == 0)
        add_times(&output->output.text, output->outcome);
    if (!output->replaces_file)
        hl_output_flush(&output->output);
    say_new_warnings(output);
    hl_buffer_free(&output->metric_columns.heading);
    hl_prometheus_free(&output->exposition);
    return hl_output_close(&output->output, error) && ended;
}
