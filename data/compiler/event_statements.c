#include "base/text.h"
#include "tables.h"
#include "words.h"

/* The flags that a mask takes from its event. */
#define INHERITED_FLAGS \
    (HL_CATALOG_SPECULATIVE | HL_CATALOG_PER_PACKAGE | HL_CATALOG_KERNEL_ALIAS | HL_CATALOG_ALIAS)

static const struct {
    const char *word;
    unsigned flag;
} flag_words[] = {
    {"default", HL_CATALOG_DEFAULT_MASK},
    {"alone", HL_CATALOG_ALONE},
    {"precise", HL_CATALOG_PRECISE},
    {"address", HL_CATALOG_DATA_ADDRESS},
    {"speculative", HL_CATALOG_SPECULATIVE},
    {"fixed-only", HL_CATALOG_FIXED_ONLY},
    {"overrides-code", HL_CATALOG_OVERRIDES_CODE},
    {"takes-ldlat", HL_CATALOG_TAKES_LDLAT},
    {"takes-fe_thres", HL_CATALOG_TAKES_FE_THRES},
    {"per-package", HL_CATALOG_PER_PACKAGE},
    {"adds-masks", HL_CATALOG_ADDS_MASKS},
    {"beside-vendors", HL_CATALOG_BESIDE_VENDORS},
    {"kernel-alias", HL_CATALOG_KERNEL_ALIAS},
};

/* In the order of enum hl_libpfm_modifier. */
static const char *const modifier_words[] = {
    "k", "u", "e", "i", "c", "any", "ldlat", "intx", "intxcp", "fe_thres", "threshold",
};

static bool read_modifiers(const char *list, unsigned *modifiers, struct hl_error *error)
{
    *modifiers = 0;
    struct hl_span rest = hl_span_of(list);
    for (struct hl_span item; hl_span_split(&rest, ',', &item);) {
        size_t bit = 0;
        while (bit < HL_COUNT(modifier_words) && !hl_span_is(item, modifier_words[bit]))
            bit++;
        if (bit == HL_COUNT(modifier_words))
            return hl_fail(error, HL_ERROR_INPUT, "unknown modifier '%.*s'",
                           HL_SPAN_ARGUMENTS(item));
        *modifiers |= 1U << bit;
    }
    return true;
}

/* "0-3,fixed1" */
static bool read_counters(const char *list, uint64_t *counters, struct hl_error *error)
{
    *counters = 0;
    struct hl_span rest = hl_span_of(list);
    for (struct hl_span item; hl_span_split(&rest, ',', &item);) {
        size_t prefix = hl_starts_with(item.text, "fixed") ? strlen("fixed") : 0;
        struct hl_span range = {item.text + prefix, item.length - prefix};
        struct hl_span low_text = range;
        hl_span_split(&range, '-', &low_text);
        uint64_t low;
        uint64_t high;
        if (!hl_parse_unsigned(low_text, 10, &low) ||
            !hl_parse_unsigned(range.length > 0 ? range : low_text, 10, &high) || low > high ||
            high >= HL_CATALOG_FIRST_FIXED_COUNTER)
            return hl_fail(error, HL_ERROR_INPUT, "counters are written as in 0-3,fixed1");
        for (uint64_t i = low; i <= high; i++)
            *counters |= UINT64_C(1) << (i + (prefix ? HL_CATALOG_FIRST_FIXED_COUNTER : 0));
    }
    return true;
}

static bool set_term(struct hl_catalog_event *event, const struct hl_word *word,
                     struct hl_error *error)
{
    struct hl_catalog_term term = {word->key};
    if (!hl_parse_unsigned(hl_span_of(word->value), 0, &term.value))
        return hl_fail(error, HL_ERROR_INPUT, "the term '%s' needs a number", word->key);
    unsigned at = 0;
    while (at < event->term_count && strcmp(event->terms[at].name, term.name) != 0)
        at++;
    if (at == HL_CATALOG_MOST_TERMS)
        return hl_fail(error, HL_ERROR_LIMIT, "more than %d terms", HL_CATALOG_MOST_TERMS);
    event->terms[at] = term;
    event->term_count += at == event->term_count;
    return true;
}

static bool read_other_word(const struct hl_word *word, void *context, struct hl_error *error)
{
    struct hl_catalog_event *event = context;
    if (!word->value) {
        for (size_t i = 0; i < HL_COUNT(flag_words); i++) {
            if (strcmp(word->key, flag_words[i].word) == 0) {
                event->flags |= flag_words[i].flag;
                return true;
            }
        }
        return hl_fail(error, HL_ERROR_INPUT, "unknown word '%s'", word->key);
    }
    if (strcmp(word->key, "counters") == 0)
        return read_counters(word->value, &event->counters, error);
    if (strcmp(word->key, "modifiers") == 0)
        return read_modifiers(word->value, &event->modifiers, error);
    if (strcmp(word->key, "sets") == 0)
        return read_modifiers(word->value, &event->fixed_modifiers, error);
    return set_term(event, word, error);
}

static bool read_words(const struct hl_statement *statement, struct hl_catalog_event *event,
                       const char **also, struct hl_error *error)
{
    unsigned extra_register = event->extra_register;
    const struct hl_word_rule rules[] = {
        {"pmu", &event->pmu},
        {"unit", &event->unit},
        {"also", also},
        {"register", .number = &extra_register},
        {"same-as", &event->same_as},
    };
    struct hl_word_rules all = {rules, HL_COUNT(rules), read_other_word, event};
    if (!hl_apply_words(statement, all, error))
        return false;
    event->extra_register = extra_register;
    event->flags |= event->same_as ? HL_CATALOG_ALIAS : 0;
    event->description = statement->description;
    return true;
}

static bool is_part_of(const struct hl_catalog_event *entry, const char *event_name)
{
    size_t length = strlen(event_name);
    return strncmp(entry->name, event_name, length) == 0 &&
           (entry->name[length] == '\0' || entry->name[length] == '.');
}

/* Repeats an earlier event, with its masks, under another name. */
static bool add_alias(struct hl_data *data, struct hl_data_table *table, struct hl_span name,
                      const char *original, const char *description, struct hl_error *error)
{
    size_t count = table->events.count;
    for (size_t i = 0; i < count; i++) {
        struct hl_catalog_event copy = table->events.items[i];
        if (!is_part_of(&copy, original))
            continue;
        const char *mask = copy.name + strlen(original);
        if (!*mask) {
            copy.same_as = original;
            copy.description = *description ? description : copy.description;
        }
        copy.flags |= HL_CATALOG_ALIAS;
        copy.name = hl_arena_format(&data->arena, "%.*s%s", HL_SPAN_ARGUMENTS(name), mask);
        if (!copy.name || !hl_array_push(&table->events, copy))
            return hl_fail_memory(error);
    }
    return table->events.count > count ||
           hl_fail(error, HL_ERROR_INPUT, "no event named '%s' comes before this", original);
}

bool hl_read_defaults(struct hl_data *data, struct hl_data_table *table,
                      const struct hl_statement *statement, struct hl_error *error)
{
    (void)table;
    const char *also = NULL;
    data->defaults = (struct hl_catalog_event){.topic = statement->words[0].key};
    return read_words(statement, &data->defaults, &also, error);
}

bool hl_read_event(struct hl_data *data, struct hl_data_table *table,
                   const struct hl_statement *statement, struct hl_error *error)
{
    struct hl_catalog_event event = data->defaults;
    event.name = statement->words[0].key;
    const char *also = "";
    data->latest_event = 0;
    if (!read_words(statement, &event, &also, error))
        return false;
    if (event.same_as)
        return add_alias(data, table, hl_span_of(event.name), event.same_as, event.description,
                         error);
    if (!*event.description)
        return hl_fail(error, HL_ERROR_INPUT, "%s needs a description", event.name);
    if (!hl_array_push(&table->events, event))
        return hl_fail_memory(error);
    if (!*also)
        data->latest_event = table->events.count;

    struct hl_span names = hl_span_of(also);
    for (struct hl_span name; *also && hl_span_split(&names, ',', &name);) {
        if (!add_alias(data, table, name, event.name, "", error))
            return false;
    }
    return true;
}

bool hl_read_mask(struct hl_data *data, struct hl_data_table *table,
                  const struct hl_statement *statement, struct hl_error *error)
{
    if (data->latest_event == 0)
        return hl_fail(error, HL_ERROR_INPUT, "'mask' must follow an 'event' with no other names");
    struct hl_catalog_event *event = &table->events.items[data->latest_event - 1];
    event->flags |= HL_CATALOG_NEEDS_MASK;

    struct hl_catalog_event mask = *event;
    mask.flags &= INHERITED_FLAGS;
    mask.name = hl_arena_format(&data->arena, "%s.%s", event->name, statement->words[0].key);
    const char *also = NULL;
    if (!read_words(statement, &mask, &also, error))
        return false;
    if (also)
        return hl_fail(error, HL_ERROR_INPUT, "another name for a mask is written with same-as");
    if (!*mask.description)
        mask.description = event->description;
    return (mask.name && hl_array_push(&table->events, mask)) || hl_fail_memory(error);
}

bool hl_read_use(struct hl_data *data, struct hl_data_table *table,
                 const struct hl_statement *statement, struct hl_error *error)
{
    const char *pmu = NULL;
    const struct hl_word_rule rules[] = {{"pmu", &pmu}};
    if (!hl_apply_words(statement, (struct hl_word_rules){rules, HL_COUNT(rules)}, error))
        return false;

    const char *name = statement->words[0].key;
    const struct hl_data_table *source = data->tables.items;
    while (source < table && strcmp(source->statement->words[0].key, name) != 0)
        source++;
    if (source == table)
        return hl_fail(error, HL_ERROR_INPUT, "no table named '%s' comes before this", name);
    for (size_t i = 0; i < source->events.count; i++) {
        struct hl_catalog_event copy = source->events.items[i];
        copy.pmu = pmu ? pmu : copy.pmu;
        if (!hl_array_push(&table->events, copy))
            return hl_fail_memory(error);
    }
    for (size_t i = 0; i < source->metrics.count; i++) {
        struct hl_catalog_metric copy = source->metrics.items[i];
        copy.pmu = pmu ? pmu : copy.pmu;
        if (!hl_array_push(&table->metrics, copy))
            return hl_fail_memory(error);
    }
    return true;
}
