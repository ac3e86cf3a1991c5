#include "event/settings.h"

#include <inttypes.h>

enum setting {
    NAME,
    PERIOD,
    FREQUENCY,
    CPUS,
    PER_CORE,
    INHERIT,
    NO_INHERIT,
    OVERWRITE,
    NO_OVERWRITE,
    TIME,
    CALL_GRAPH,
    STACK_SIZE,
    MOST_FRAMES,
    BRANCH_TYPE,
    AUX_OUTPUT,
    AUX_ACTION,
    AUX_SAMPLE_SIZE,
    METRIC_ID, /* perf's note to itself, which turns up in the names of saved counts */
};

#define TEXT 0

static const struct {
    const char *name;
    uint64_t largest; /* or TEXT */
} settings[] = {
    [NAME] = {"name", TEXT},
    [PERIOD] = {"period", INT64_MAX},
    [FREQUENCY] = {"freq", INT64_MAX},
    [CPUS] = {"cpu", TEXT},
    [PER_CORE] = {"percore", 1},
    [INHERIT] = {"inherit", 1},
    [NO_INHERIT] = {"no-inherit", 1},
    [OVERWRITE] = {"overwrite", 1},
    [NO_OVERWRITE] = {"no-overwrite", 1},
    [TIME] = {"time", 1},
    [CALL_GRAPH] = {"call-graph", TEXT},
    [STACK_SIZE] = {"stack-size", UINT16_MAX},
    [MOST_FRAMES] = {"max-stack", UINT16_MAX},
    [BRANCH_TYPE] = {"branch_type", TEXT},
    [AUX_OUTPUT] = {"aux-output", 1},
    [AUX_ACTION] = {"aux-action", TEXT},
    [AUX_SAMPLE_SIZE] = {"aux-sample-size", UINT32_MAX},
    [METRIC_ID] = {"metric-id", TEXT},
};

/* A word's place is its bit. */
static const char *const branch_types[] = {
    "u",        "k",         "hv",        "any",      "any_call", "any_ret", "ind_call",
    "abort_tx", "in_tx",     "no_tx",     "cond",     "stack",    "ind_jmp", "call",
    "no_flags", "no_cycles", "save_type", "hw_index", "priv",     "counter", NULL,
};
static const char *const aux_actions[] = {"start-paused", "pause", "resume", NULL};

enum { BRANCH_LEVELS = 0x7, BRANCH_ANY = 1 << 3 };

static bool parse_words(struct hl_request *request, const struct hl_term *term,
                        const char *const *words, uint64_t *bits)
{
    struct hl_span rest = term->value;
    struct hl_span word;
    for (*bits = 0; hl_span_split(&rest, ',', &word);) {
        size_t bit = 0;
        while (words[bit] && !hl_span_is_ignoring_case(word, words[bit]))
            bit++;
        if (!words[bit])
            return hl_refuse(request, word.text, HL_ERROR_INPUT, "'%.*s' is no value for %.*s",
                             HL_QUOTED(word), HL_QUOTED(term->name));
        *bits |= UINT64_C(1) << bit;
    }
    return true;
}

static bool set_branch_type(struct hl_request *request, const struct hl_term *term,
                            struct hl_perf_attr *attr)
{
    attr->branch_sample_type = 0;
    if (hl_span_is(term->value, "no"))
        return true;
    if (!parse_words(request, term, branch_types, &attr->branch_sample_type))
        return false;
    if ((attr->branch_sample_type & ~(uint64_t)BRANCH_LEVELS) == 0)
        attr->branch_sample_type |= BRANCH_ANY;
    return true;
}

static bool copy_value(struct hl_request *request, const struct hl_term *term, const char **copy)
{
    *copy = hl_arena_substring(&request->list->arena, term->value.text, term->value.length);
    return *copy || hl_fail_memory(request->scanner.error);
}

/* Numbers, or the name of a PMU whose CPUs are meant. */
static bool set_cpus(struct hl_request *request, const struct hl_term *term, struct hl_event *event)
{
    struct hl_targets pmus;
    if (!hl_view_find(&request->encoder->view, term->value, &pmus))
        return hl_fail_memory(request->scanner.error);
    if (pmus.count == 1) {
        event->cpus = pmus.items[0]->cpus;
        return true;
    }
    struct hl_cpu_list cpus = {0};
    bool valid = hl_cpu_list_parse(&cpus, term->value, request->scanner.error) && cpus.count > 0;
    hl_array_free(&cpus);
    if (!valid)
        return hl_refuse(request, term->value.text, HL_ERROR_INPUT,
                         "cpu= takes a number, a range such as 0-3, or the name of a PMU");
    return copy_value(request, term, &event->cpus);
}

static bool set_text(struct hl_request *request, enum setting setting, const struct hl_term *term,
                     struct hl_event *event)
{
    uint64_t bits;
    switch (setting) {
    case NAME:
        event->requests |= HL_REQUEST_NAME;
        return copy_value(request, term, &event->name);
    case CPUS:
        return set_cpus(request, term, event);
    case CALL_GRAPH:
        return copy_value(request, term, &event->call_graph);
    case BRANCH_TYPE:
        return set_branch_type(request, term, &event->attr);
    case AUX_ACTION:
        if (!parse_words(request, term, aux_actions, &bits))
            return false;
        event->attr.aux_action = (uint32_t)bits;
        return true;
    default:
        return true;
    }
}

static void set_number(enum setting setting, uint64_t number, struct hl_event *event)
{
    struct hl_perf_attr *attr = &event->attr;
    bool on = number != 0;
    switch (setting) {
    case PERIOD:
    case FREQUENCY:
        attr->sample_period = number;
        attr->freq = setting == FREQUENCY;
        event->requests |= HL_REQUEST_PERIOD;
        break;
    case PER_CORE:
        event->requests |= on ? HL_REQUEST_PER_CORE : 0;
        break;
    case INHERIT:
    case NO_INHERIT:
        attr->inherit = on == (setting == INHERIT);
        event->requests |= HL_REQUEST_INHERIT;
        break;
    case OVERWRITE:
    case NO_OVERWRITE:
        attr->write_backward = on == (setting == OVERWRITE);
        break;
    case TIME: /* recordings always have times */
        break;
    case STACK_SIZE:
        attr->sample_stack_user = (uint32_t)number;
        break;
    case MOST_FRAMES:
        attr->sample_max_stack = (uint16_t)number;
        break;
    case AUX_OUTPUT:
        attr->aux_output = on;
        break;
    case AUX_SAMPLE_SIZE:
        attr->aux_sample_size = (uint32_t)number;
        break;
    default:
        break;
    }
}

static bool apply(struct hl_request *request, enum setting setting, const struct hl_term *term,
                  struct hl_event *event)
{
    const char *name = settings[setting].name;
    uint64_t largest = settings[setting].largest;
    if (!term->value.text && largest != 1)
        return hl_refuse(request, term->name.text, HL_ERROR_INPUT, "%s needs a value", name);
    if (largest == TEXT)
        return set_text(request, setting, term, event);
    if (!term->numeric || term->number > largest)
        return hl_refuse(request, term->value.text, HL_ERROR_INPUT,
                         "%s takes a number from 0 to %" PRIu64, name, largest);
    set_number(setting, term->number, event);
    return true;
}

enum hl_read_verdict hl_apply_setting(struct hl_request *request, const struct hl_term *term,
                                      struct hl_event *event)
{
    for (size_t i = 0; i < HL_COUNT(settings); i++)
        if (settings[i].name[0] == term->name.text[0] && hl_span_is(term->name, settings[i].name))
            return hl_read_if(apply(request, (enum setting)i, term, event));
    return HL_READ_DECLINED;
}
