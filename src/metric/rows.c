#include "metric/rows.h"

#include <math.h>
#include <string.h>

#define MANY_INSTRUCTIONS 1e9

enum {
    TIME,
    RUN,
    SCOPE,
    CGROUP,
    KIND,
    NAME,
    VALUE,
    UNIT,
    COVERAGE,
    SPREAD,
    NOTE,
    FLAGGED,
    PMU,
    GROUP,
    SOURCES,
    COLUMN_COUNT,
};

static const struct {
    const char *key;
    unsigned only_with; /* 0 for always */
} layout[COLUMN_COUNT] = {
    [TIME] = {"time", HL_RESULT_TIME},
    [RUN] = {"run", HL_RESULT_RUN},
    [SCOPE] = {"scope", HL_RESULT_SCOPE},
    [CGROUP] = {"cgroup", HL_RESULT_CGROUP},
    [KIND] = {"kind", 0},
    [NAME] = {"name", 0},
    [VALUE] = {"value", 0},
    [UNIT] = {"unit", 0},
    [COVERAGE] = {"coverage", 0},
    [SPREAD] = {"spread", HL_RESULT_SPREAD},
    [NOTE] = {"note", 0},
    [FLAGGED] = {"flagged", 0},
    [PMU] = {"pmu", 0},
    [GROUP] = {"group", 0},
    [SOURCES] = {"sources", 0},
};

static bool has_column(unsigned columns, size_t column)
{
    return !layout[column].only_with || (columns & layout[column].only_with);
}

struct hl_table *hl_result_table_new(unsigned columns)
{
    struct hl_column chosen[COLUMN_COUNT];
    size_t count = 0;
    for (size_t at = 0; at < COLUMN_COUNT; at++) {
        if (has_column(columns, at))
            chosen[count++] = (struct hl_column){.key = layout[at].key};
    }
    return hl_table_new(chosen, count);
}

static struct hl_value unless_zero(uint64_t number)
{
    return number ? hl_unsigned(number) : HL_NULL;
}

static struct hl_value value_of(const struct hl_reading *reading)
{
    if (reading->state != HL_READING_COUNTED)
        return HL_NULL;
    return reading->is_whole ? hl_unsigned(reading->whole) : hl_real(reading->value);
}

void hl_result_table_add(struct hl_table *table, unsigned columns, const struct hl_results *results,
                         const struct hl_occasion *occasion)
{
    for (size_t row = 0; row < results->count; row++) {
        const struct hl_result *result = &results->items[row];
        const struct hl_reading *reading = &result->reading;
        struct hl_value values[COLUMN_COUNT] = {
            [TIME] = hl_real(occasion->time),
            [RUN] = unless_zero(occasion->run),
            [SCOPE] = hl_text(occasion->scope),
            [CGROUP] = hl_text(occasion->cgroup),
            [KIND] = hl_text(result->metric ? "metric" : "event"),
            [NAME] = hl_text(result->name),
            [VALUE] = value_of(reading),
            [UNIT] = hl_text(result->unit ? result->unit : ""),
            [COVERAGE] = hl_real(reading->coverage),
            [SPREAD] = reading->has_spread ? hl_real(reading->spread) : HL_NULL,
            [NOTE] = hl_text(reading->note),
            [FLAGGED] = result->flagged == HL_ANSWER_UNKNOWN
                            ? HL_NULL
                            : hl_boolean(result->flagged == HL_ANSWER_YES),
            [PMU] = hl_text(result->pmu),
            [GROUP] = unless_zero(result->group),
            [SOURCES] = unless_zero(reading->sources),
        };
        size_t count = 0;
        for (size_t at = 0; at < COLUMN_COUNT; at++) {
            if (has_column(columns, at))
                values[count++] = values[at];
        }
        hl_table_add_row(table, values, count);
    }
}

/* Whether it is that generic event, on any PMU and in any mode. */
static bool is_counted_event(const struct hl_result *result, const char *event)
{
    const char *slash = strchr(result->name, '/'), *name = slash ? slash + 1 : result->name;
    return !result->metric && result->reading.state == HL_READING_COUNTED &&
           hl_span_is_ignoring_case((struct hl_span){name, strcspn(name, ":/")}, event);
}

static bool has_many_instructions(const struct hl_results *results, const char *pmu)
{
    for (size_t at = 0; at < results->count; at++) {
        const struct hl_result *result = &results->items[at];
        if (result->reading.value >= MANY_INSTRUCTIONS &&
            is_counted_event(result, "instructions") &&
            strcmp(pmu ? pmu : "", result->pmu ? result->pmu : "") == 0)
            return true;
    }
    return false;
}

/* Hypervisors let a guest open events that they then filter out. */
static void warn_of_silent_counters(const struct hl_results *results, struct hl_warnings *warnings)
{
    static const char *const never_zero[] = {"cache-references", "L1-dcache-loads", "LLC-loads",
                                             "dTLB-loads",       "cycles",          "branches"};
    for (size_t nth = 0; nth < HL_COUNT(never_zero); nth++) {
        for (size_t at = 0; at < results->count; at++) {
            const struct hl_result *result = &results->items[at];
            if (result->reading.value != 0 || !is_counted_event(result, never_zero[nth]))
                continue;
            if (has_many_instructions(results, result->pmu))
                hl_warn(warnings,
                        "%s is 0 beside over a billion instructions, so it and events like it are "
                        "probably not counted here, as in many virtual machines",
                        never_zero[nth]);
            break;
        }
    }
}

void hl_results_warn(const struct hl_results *results, struct hl_warnings *warnings)
{
    warn_of_silent_counters(results, warnings);
    for (size_t at = 0; at < results->count; at++) {
        const struct hl_reading *reading = &results->items[at].reading;
        if (reading->state != HL_READING_COUNTED || reading->coverage >= 1)
            continue;
        bool one_core_type = reading->note && strstr(reading->note, HL_NOTE_ONE_CORE_TYPE);
        hl_warn(warnings, "some values are %s",
                one_core_type ? HL_NOTE_ONE_CORE_TYPE : HL_NOTE_MULTIPLEXED);
        return;
    }
}

static void add_fact(struct hl_table *table, const char *key, struct hl_value value)
{
    hl_table_add_fact(table, (struct hl_column){.key = key, .style = HL_COLUMN_DATA_ONLY}, value);
}

static struct hl_table *literal_table(const struct hl_metric_context *context)
{
    static const struct hl_column columns[] = {{.key = "name"}, {.key = "value"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (unsigned at = 0; at < HL_LITERAL_COUNT; at++) {
        if (!isnan(context->literals[at]))
            hl_table_add(table, hl_text(hl_literal_name((enum hl_literal)at)),
                         hl_real(context->literals[at]));
    }
    return table;
}

void hl_result_table_add_facts(struct hl_table *table, const char *model,
                               const struct hl_metric_context *context,
                               const struct hl_occasion *whole_run)
{
    add_fact(table, "model", hl_text(model));
    add_fact(table, "cpuid", hl_text(context->cpuid));
    add_fact(table, "literals", hl_detail(literal_table(context)));
    if (whole_run) {
        add_fact(table, "elapsed", hl_real(whole_run->elapsed));
        add_fact(table, "user", hl_real(whole_run->user));
        add_fact(table, "system", hl_real(whole_run->system));
    }
}
