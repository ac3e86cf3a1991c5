#include "render/prometheus.h"

#include "print/escape.h"

static const struct {
    const char *name;
    const char *type;
    const char *help;
} families[HL_PROMETHEUS_FAMILY_COUNT] = {
    {"hwlens_event_total", "counter",
     "Events since counting began, extrapolated over the time that they did not run."},
    {"hwlens_event_coverage_ratio", "gauge",
     "The share of the latest interval in which the event was counted."},
    {"hwlens_metric", "gauge", "A metric over the latest interval, in its unit."},
    {"hwlens_metric_coverage_ratio", "gauge",
     "The share of the latest interval in which the metric's events were counted."},
};

/* A label must be valid UTF-8, with a backslash before each backslash and quote. */
static void add_label(struct hl_buffer *out, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    struct hl_buffer printable = {0};
    hl_escape_terminal(&printable, value);
    hl_buffer_format(out, "%s%s=\"", out->size > 0 ? "," : "", name);
    for (size_t i = 0; i < printable.size; i++) {
        if (printable.data[i] == '\\' || printable.data[i] == '"')
            hl_buffer_add_char(out, '\\');
        hl_buffer_add_char(out, printable.data[i]);
    }
    hl_buffer_add_char(out, '"');
    out->failed |= printable.failed;
    hl_buffer_free(&printable);
}

static const char *labels_of(struct hl_buffer *out, const struct hl_result *result,
                             const struct hl_occasion *occasion)
{
    out->size = 0;
    add_label(out, result->metric ? "metric" : "event", result->name);
    add_label(out, "pmu", result->pmu);
    add_label(out, "unit", result->unit);
    add_label(out, "scope", occasion->scope);
    add_label(out, "cgroup", occasion->cgroup);
    return hl_buffer_string(out);
}

static struct hl_prometheus_series *find_series(struct hl_prometheus *exposition,
                                                const char *labels)
{
    uint32_t number = hl_names_add(&exposition->labels, labels, strlen(labels));
    if (number == HL_NO_NAME ||
        (number == exposition->series.count &&
         !hl_array_push(&exposition->series, (struct hl_prometheus_series){0})))
        return NULL;
    return &exposition->series.items[number];
}

static void add_sample(struct hl_prometheus *exposition, enum hl_prometheus_family family,
                       const char *labels, double value)
{
    struct hl_buffer *out = &exposition->families[family];
    hl_buffer_format(out, "%s{%s} ", families[family].name, labels);
    hl_buffer_add_real(out, value);
    hl_buffer_add_char(out, '\n');
}

static bool add_result(struct hl_prometheus *exposition, const struct hl_result *result,
                       const struct hl_occasion *occasion)
{
    const char *labels = labels_of(&exposition->scratch, result, occasion);
    struct hl_prometheus_series *series = find_series(exposition, labels);
    if (!series || exposition->scratch.failed)
        return false;
    /* An event that is in several groups has one series, which follows the first. */
    if (series->last_interval > exposition->finished_intervals)
        return true;
    series->last_interval = exposition->finished_intervals + 1;

    const struct hl_reading *reading = &result->reading;
    bool has_value = reading->state == HL_READING_COUNTED && !result->invalid;
    if (result->metric && has_value) {
        add_sample(exposition, HL_PROMETHEUS_METRIC, labels, reading->value);
        add_sample(exposition, HL_PROMETHEUS_METRIC_COVERAGE, labels, reading->coverage);
    } else if (!result->metric) {
        series->total += has_value ? reading->value : 0;
        series->has_total |= has_value;
        if (series->has_total)
            add_sample(exposition, HL_PROMETHEUS_EVENT, labels, series->total);
        add_sample(exposition, HL_PROMETHEUS_EVENT_COVERAGE, labels,
                   has_value ? reading->coverage : 0);
    }
    return true;
}

bool hl_prometheus_add(struct hl_prometheus *exposition, const struct hl_results *results,
                       const struct hl_occasion *occasion)
{
    for (size_t i = 0; i < results->count; i++) {
        if (!add_result(exposition, &results->items[i], occasion))
            return false;
    }
    return true;
}

bool hl_prometheus_end_interval(struct hl_prometheus *exposition, struct hl_buffer *out)
{
    for (size_t i = 0; i < HL_PROMETHEUS_FAMILY_COUNT; i++) {
        struct hl_buffer *samples = &exposition->families[i];
        if (samples->size > 0)
            hl_buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", families[i].name,
                             families[i].help, families[i].name, families[i].type);
        hl_buffer_add(out, samples->data, samples->size);
        out->failed |= samples->failed;
        samples->size = 0;
    }
    exposition->finished_intervals++;
    return !out->failed;
}

void hl_prometheus_free(struct hl_prometheus *exposition)
{
    hl_names_free(&exposition->labels);
    hl_array_free(&exposition->series);
    for (size_t i = 0; i < HL_PROMETHEUS_FAMILY_COUNT; i++)
        hl_buffer_free(&exposition->families[i]);
    hl_buffer_free(&exposition->scratch);
}
