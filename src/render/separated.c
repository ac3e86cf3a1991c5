#include "render/separated.h"

#include <math.h>

#include "print/escape.h"

struct line {
    struct hl_buffer *out;
    const char *separator;
};

static void end_field(const struct line *line)
{
    hl_buffer_add_text(line->out, line->separator);
}

/* As in perf, nothing is quoted. Only control characters and a formula's first are disarmed. */
static void add_text(const struct line *line, const char *text)
{
    if (text && *text && strchr("=+-@", *text))
        hl_buffer_add_char(line->out, '\'');
    hl_escape_terminal(line->out, text ? text : "");
}

static void add_text_field(const struct line *line, const char *text)
{
    add_text(line, text);
    end_field(line);
}

/* A scope can hold a thread's name, which its program chose. */
static void add_scope_field(const struct line *line, const char *scope)
{
    size_t start = line->out->size;
    add_text(line, scope);
    for (size_t i = start; i < line->out->size; i++) {
        if (strchr(line->separator, line->out->data[i]) && line->out->data[i] != '-')
            line->out->data[i] = '_';
    }
    end_field(line);
}

/* With a point in every locale. */
static void add_fixed(struct hl_buffer *out, double value, unsigned decimals)
{
    uint64_t unit = 1;
    for (unsigned i = 0; i < decimals; i++)
        unit *= 10;
    if (!(value >= 0 && value * (double)unit < 0x1p63)) {
        hl_buffer_add_real(out, value);
        return;
    }
    uint64_t digits = (uint64_t)llround(value * (double)unit);
    hl_buffer_format(out, "%llu.%0*llu", (unsigned long long)(digits / unit), (int)decimals,
                     (unsigned long long)(digits % unit));
}

static void add_count(struct hl_buffer *out, const struct hl_reading *reading)
{
    if (reading->state == HL_READING_NOT_COUNTED)
        hl_buffer_add_text(out, "<not counted>");
    else if (reading->state != HL_READING_COUNTED)
        hl_buffer_add_text(out, "<not supported>");
    else if (reading->is_whole)
        hl_buffer_add_decimal(out, reading->whole, 0);
    else
        add_fixed(out, reading->value, 2);
}

static void add_place(const struct line *line, const struct hl_separated_layout *layout,
                      const struct hl_reading *reading, const struct hl_occasion *occasion)
{
    if (!isnan(occasion->time)) {
        add_fixed(line->out, occasion->time, 9);
        end_field(line);
    }
    if (occasion->scope)
        add_scope_field(line, occasion->scope);
    if (layout->with_cpu_count) {
        hl_buffer_add_decimal(line->out, reading->cpus, 0);
        end_field(line);
    }
}

/* The rows of one event on the cores of a hybrid CPU differ only in their PMU. */
static void add_event_name(const struct line *line, const struct hl_results *results,
                           const struct hl_result *event)
{
    bool is_ambiguous = false;
    for (size_t i = 0; event->pmu && !strchr(event->name, '/') && i < results->count; i++) {
        const struct hl_result *other = &results->items[i];
        is_ambiguous |= other->pmu && strcmp(other->pmu, event->pmu) != 0 &&
                        strcmp(other->name, event->name) == 0;
    }
    if (is_ambiguous) {
        size_t length = strcspn(event->name, ":");
        const char *modifiers = event->name + length + (event->name[length] == ':');
        hl_buffer_format(line->out, "%s/%.*s/%s", event->pmu, (int)length, event->name, modifiers);
        end_field(line);
    } else {
        add_text_field(line, event->name);
    }
}

static void add_event(const struct line *line, const struct hl_separated_layout *layout,
                      const struct hl_results *results, const struct hl_result *event,
                      const struct hl_occasion *occasion)
{
    const struct hl_reading *reading = &event->reading;
    add_count(line->out, reading);
    end_field(line);
    add_text_field(line, event->unit);
    add_event_name(line, results, event);
    if (occasion->cgroup)
        add_text_field(line, occasion->cgroup);
    if (layout->with_spread) {
        if (reading->has_spread) {
            add_fixed(line->out, reading->spread, 2);
            hl_buffer_add_char(line->out, '%');
        }
        end_field(line);
    }
    hl_buffer_add_decimal(line->out, (uint64_t)reading->running, 0);
    end_field(line);
    add_fixed(line->out, 100 * reading->coverage, 2);
    end_field(line);
    end_field(line);
}

static void add_metric(const struct line *line, const struct hl_separated_layout *layout,
                       const struct hl_result *metric, const struct hl_occasion *occasion)
{
    for (int empty = 4 + (occasion->cgroup != NULL) + layout->with_spread; empty > 0; empty--)
        end_field(line);
    bool has_value = metric->reading.state == HL_READING_COUNTED;
    if (has_value)
        add_fixed(line->out, 100 * metric->reading.coverage, 2);
    end_field(line);
    if (has_value)
        hl_buffer_add_real(line->out, metric->reading.value);
    end_field(line);
    if (metric->unit && *metric->unit) {
        add_text(line, metric->unit);
        hl_buffer_add_text(line->out, "  ");
    }
    add_text(line, metric->name);
    hl_buffer_add_text(line->out, metric->invalid ? " (invalid)" : "");
}

void hl_separated_counts(struct hl_buffer *out, const struct hl_separated_layout *layout,
                         const struct hl_results *results, const struct hl_occasion *occasion)
{
    const struct line line = {out, layout->separator};
    for (size_t i = 0; i < results->count; i++) {
        const struct hl_result *result = &results->items[i];
        add_place(&line, layout, &result->reading, occasion);
        if (result->metric)
            add_metric(&line, layout, result, occasion);
        else
            add_event(&line, layout, results, result, occasion);
        hl_buffer_add_char(out, '\n');
    }
}
