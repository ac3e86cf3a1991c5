#include "import/metric_file.h"

#include <jansson.h>
#include <string.h>

#include "import/lines.h"
#include "metric/selection.h"

struct file {
    const char *path;
    struct hl_metric_library *library;
    struct hl_warnings *warnings;
    struct hl_error *error;
};

/* Checks the metric that was just added. It stays, so that asking for it says what is wrong. */
static bool check_last(const struct file *file, bool added, const char *item, size_t number)
{
    uint32_t last = (uint32_t)file->library->entries.count - 1;
    if (added && hl_metric_library_parse(file->library, last, file->error))
        return true;
    hl_warn(file->warnings, "%s: %s %zu is rejected: %s", file->path, item, number,
            file->error->message);
    return file->error->kind != HL_ERROR_MEMORY;
}

static bool read_assignments(const struct file *file, char *text)
{
    size_t number = 0, count = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        number++;
        line += strspn(line, " \t");
        if (!*line || *line == '#')
            continue;
        bool is_assignment = hl_metric_is_assignment(line);
        if (!is_assignment)
            hl_error_set(file->error, HL_ERROR_INPUT, HL_NO_POSITION, "it is not NAME = FORMULA");
        count += is_assignment;
        if (!check_last(file,
                        is_assignment && hl_metric_add_assignment(file->library, line, file->error),
                        "line", number))
            return false;
    }
    return count > 0 || hl_fail(file->error, HL_ERROR_INPUT,
                                "%s holds no metrics: neither a JSON array in perf's format nor "
                                "lines of NAME = FORMULA",
                                file->path);
}

static const char *member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool add_object(const struct file *file, const json_t *object)
{
    struct hl_metric_definition definition = {
        .name = member(object, "MetricName"),
        .expression = member(object, "MetricExpr"),
        .groups = member(object, "MetricGroup"),
        .scale_unit = member(object, "ScaleUnit"),
        .threshold = member(object, "MetricThreshold"),
        .constraint = member(object, "MetricConstraint"),
        .pmu = member(object, "Unit"),
        .description = member(object, "BriefDescription"),
        .from_user = true,
    };
    if (!definition.name)
        return hl_fail(file->error, HL_ERROR_INPUT, "it has no \"MetricName\" string");
    if (!definition.expression || !*definition.expression)
        return hl_fail(file->error, HL_ERROR_INPUT, "%s has no \"MetricExpr\" string",
                       definition.name);
    if (definition.pmu && strcmp(definition.pmu, "cpu") == 0)
        definition.pmu = NULL;
    return hl_metric_library_add(file->library, &definition, file->error);
}

static bool read_json(const struct file *file, const char *text)
{
    json_error_t problem;
    json_t *root = json_loads(text, 0, &problem);
    if (!root)
        return hl_fail(file->error, HL_ERROR_INPUT, "%s: line %d, column %d: %s", file->path,
                       problem.line, problem.column, problem.text);
    bool is_list = json_is_array(root), done = true;
    for (size_t at = 0; done && at < (is_list ? json_array_size(root) : 1); at++) {
        const json_t *object = is_list ? json_array_get(root, at) : root;
        /* perf's files may mix events and metrics. */
        if (!member(object, "EventName") || member(object, "MetricName"))
            done = check_last(file, add_object(file, object), "entry", at + 1);
    }
    json_decref(root);
    return done;
}

static bool read_text(const char *path, struct hl_buffer *text, struct hl_error *error)
{
    struct hl_lines lines;
    if (!hl_lines_open(&lines, path, error))
        return false;
    lines.longest = HL_MAX_METRIC_FILE_SIZE;
    struct hl_span line;
    bool done;
    while ((done = hl_lines_next(&lines, &line, error)) && line.text &&
           text->size <= HL_MAX_METRIC_FILE_SIZE) {
        hl_buffer_add(text, line.text, line.length);
        hl_buffer_add_char(text, '\n');
    }
    hl_lines_close(&lines);
    hl_buffer_add_char(text, '\0');
    if (text->size > HL_MAX_METRIC_FILE_SIZE)
        return hl_fail(error, HL_ERROR_LIMIT, "%s is larger than %zu bytes", path,
                       HL_MAX_METRIC_FILE_SIZE);
    return done && (!text->failed || hl_fail_memory(error));
}

bool hl_metric_file_read(const char *path, struct hl_metric_library *library,
                         struct hl_warnings *warnings, struct hl_error *error)
{
    const struct file file = {path, library, warnings, error};
    struct hl_buffer text = {0};
    bool done = read_text(path, &text, error);
    if (done) {
        char first = text.data[strspn(text.data, " \t\n")];
        done = first == '[' || first == '{' ? read_json(&file, text.data)
                                            : read_assignments(&file, text.data);
    }
    hl_buffer_free(&text);
    return done;
}
