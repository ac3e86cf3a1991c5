#include "event/terms.h"

#include <inttypes.h>
#include <string.h>

#include "event/cache_names.h"
#include "event/settings.h"
#include "event/suggest.h"
#include "machine/refusal.h"

/*
 * As in perf, config= sets a whole word and fields add their bits to it. But a field that is typed
 * replaces the value that a name gave it, where perf would mix the two.
 */
struct build {
    struct hl_request *request;
    const struct hl_event_target *target;
    const struct hl_terms *terms;
    struct hl_event *event;
    uint64_t whole[HL_CONFIG_WORDS];
    uint64_t defined[HL_CONFIG_WORDS];
    uint64_t typed[HL_CONFIG_WORDS];
    uint64_t replaced[HL_CONFIG_WORDS];
    bool has_definition;
    bool generic;
    enum hl_attr_type generic_type;
};

bool hl_entry_is_generic(const struct hl_catalog_event *entry, enum hl_attr_type *type)
{
    if (entry->pmu[0] != 'h')
        return false;
    *type = strcmp(entry->pmu, "hw_cache") == 0 ? HL_TYPE_HW_CACHE : HL_TYPE_HARDWARE;
    return *type == HL_TYPE_HW_CACHE || strcmp(entry->pmu, "hardware") == 0;
}

static bool find_entry(const struct hl_event_target *target, const struct hl_model *model,
                       struct hl_span name, struct hl_catalog_event *entry,
                       struct hl_definition *generic)
{
    struct hl_event_search search;
    hl_search_events(&search, model, name, (struct hl_span){"", 0}, HL_SPELLING_VENDOR);
    while (hl_search_next_event(&search, entry)) {
        if (entry->flags & HL_CATALOG_NEEDS_MASK)
            continue;
        if (hl_entry_is_generic(entry, &generic->generic_type)) {
            generic->generic = true;
            generic->config = entry->term_count > 0 ? entry->terms[0].value : 0;
        } else if (hl_target_counts(target, entry) &&
                   !(target->real && (entry->flags & HL_CATALOG_KERNEL_ALIAS))) {
            return true;
        }
    }
    return false;
}

static bool find_definition(const struct hl_event_target *target, const struct hl_model *model,
                            struct hl_span name, struct hl_catalog_event *entry,
                            struct hl_definition *definition)
{
    struct hl_definition generic = {.place = name.text};
    *definition = generic;
    if (find_entry(target, model, name, entry, &generic))
        definition->entry = entry;
    else if (target->real)
        definition->alias = hl_pmu_alias(target->real, name);
    if (definition->entry || definition->alias)
        return true;

    if (!generic.generic && hl_parse_cache_event(name, &generic.config)) {
        generic.generic = true;
        generic.generic_type = HL_TYPE_HW_CACHE;
    }
    *definition = generic;
    return generic.generic && target->kind == HL_EVENT_CORE;
}

bool hl_find_definition(const struct hl_event_target *target, struct hl_span name,
                        struct hl_catalog_event *entry, struct hl_definition *definition)
{
    return find_definition(target, target->model, name, entry, definition);
}

/* For a PMU that is neither on the machine nor described by the catalog. */
static bool refuse_undescribed(struct hl_request *request, const char *place,
                               const struct hl_event_target *target)
{
    struct hl_machine *machine = request->encoder->view.machine;
    struct hl_refusal refusal;
    if (target->kind == HL_EVENT_CORE && machine && hl_explain_missing_pmu(machine, &refusal))
        return hl_refuse(request, place, HL_ERROR_UNSUPPORTED, "%s", refusal.reason);
    return hl_refuse(request, place, HL_ERROR_UNSUPPORTED,
                     "the terms of the PMU %s are not built in; "
                     "use a machine that has it, or its sysfs tree with --sysfs",
                     target->name);
}

static bool is_undescribed(const struct hl_event_target *target)
{
    return !target->present && target->field_count == 0;
}

bool hl_refuse_entry(struct hl_request *request, const char *place,
                     const struct hl_event_target *target, const char *event,
                     const struct hl_catalog_term *term)
{
    if (is_undescribed(target))
        return refuse_undescribed(request, place, target);
    bool has_field = hl_target_field(target, hl_span_of(term->name)) != NULL;
    return hl_refuse(request, place, HL_ERROR_UNSUPPORTED, "%s needs %s=%#" PRIx64 ", %s %s %s",
                     event, term->name, term->value,
                     has_field ? "which is more than" : "a term that", target->name,
                     has_field ? "has room for" : "does not have");
}

static bool is_typed(const struct hl_terms *terms, struct hl_span name)
{
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i].name.length == name.length &&
            memcmp(terms->items[i].name.text, name.text, name.length) == 0)
            return true;
    return false;
}

static bool apply_alias_term(struct build *build, const struct hl_definition *definition,
                             const struct hl_term *term)
{
    const char *alias = definition->alias->name;
    const struct hl_format_field *field = hl_target_field(build->target, term->name);
    int word = hl_config_word(term->name);
    if (term->value.text && hl_span_is(term->value, "?"))
        return is_typed(build->terms, term->name) ||
               hl_refuse(build->request, definition->place, HL_ERROR_INPUT,
                         "%s needs a value for %.*s, as in %s/%s,%.*s=0/", alias,
                         HL_QUOTED(term->name), build->target->name, alias, HL_QUOTED(term->name));

    if (term->numeric && word >= 0)
        build->whole[word] = term->number;
    else if (term->numeric && field && term->number <= field->largest)
        build->defined[field->word] |= hl_field_place(field, term->number);
    else if (term->numeric && hl_span_is(term->name, "period"))
        build->event->suggested_period = term->number;
    else
        return hl_refuse(build->request, definition->place, HL_ERROR_UNSUPPORTED,
                         "sysfs defines %s as '%s', but %s has no room for %.*s", alias,
                         definition->alias->terms, build->target->name, HL_QUOTED(term->name));
    return true;
}

static bool apply_alias(struct build *build, const struct hl_definition *definition)
{
    const struct hl_pmu_alias *alias = definition->alias;
    struct hl_scanner scanner = {alias->terms, alias->terms, build->request->scanner.error};
    struct hl_terms terms;
    if (!hl_scan_terms(&scanner, '\0', &terms))
        return hl_refuse(build->request, definition->place, HL_ERROR_UNSUPPORTED,
                         "sysfs defines %s as '%s', which is not a list of terms", alias->name,
                         alias->terms);
    for (size_t i = 0; i < terms.count; i++)
        if (!apply_alias_term(build, definition, &terms.items[i]))
            return false;

    build->event->scale = alias->scale;
    build->event->unit = alias->unit ? alias->unit : "";
    build->event->per_package = alias->per_package;
    build->event->snapshot = alias->snapshot;
    return true;
}

static bool apply_definition(struct build *build, const struct hl_definition *definition)
{
    if (build->has_definition)
        return hl_refuse(build->request, definition->place, HL_ERROR_INPUT,
                         "this is a second event's name; give each event its own %s/.../",
                         build->target->name);
    build->has_definition = true;
    build->generic = definition->generic;
    build->generic_type = definition->generic_type;
    if (definition->alias)
        return apply_alias(build, definition);
    if (!definition->entry) {
        build->whole[0] = definition->config;
        return true;
    }
    const struct hl_catalog_term *misfit =
        hl_target_place_terms(build->target, definition->entry, build->whole, build->defined);
    if (misfit)
        return hl_refuse_entry(build->request, definition->place, build->target,
                               definition->entry->name, misfit);
    hl_event_describe(build->event, definition->entry);
    return true;
}

static enum hl_read_verdict apply_name(struct build *build, struct hl_span name)
{
    const struct hl_event_target *target = build->target;
    const struct hl_model *model =
        target->model ? target->model : &build->request->encoder->view.model;
    struct hl_catalog_event entry;
    struct hl_definition definition;
    if (find_definition(target, model, name, &entry, &definition))
        return hl_read_if(apply_definition(build, &definition));
    return hl_parse_raw_code(name, &build->whole[0]) ? HL_READ_DONE : HL_READ_DECLINED;
}

static bool check_number(struct build *build, const struct hl_term *term, uint64_t largest)
{
    if (!term->value.text && largest > 1)
        return hl_refuse(build->request, term->name.text, HL_ERROR_INPUT, "%.*s needs a value",
                         HL_QUOTED(term->name));
    if (!term->numeric || term->number > largest)
        return hl_refuse(build->request, term->value.text, HL_ERROR_INPUT,
                         "%.*s takes a number from 0 to %#" PRIx64 " on %s", HL_QUOTED(term->name),
                         largest, build->target->name);
    return true;
}

static bool apply_field(struct build *build, const struct hl_format_field *field,
                        const struct hl_term *term)
{
    if (!term->numeric && hl_span_is(term->name, "event")) {
        enum hl_read_verdict reading = apply_name(build, term->value);
        if (reading != HL_READ_DECLINED)
            return reading == HL_READ_DONE;
    }
    if (build->generic)
        return hl_refuse(build->request, term->name.text, HL_ERROR_INPUT,
                         "a generic event has no bits for %s; use the CPU's own name for the event",
                         field->name.text);
    if (!check_number(build, term, field->largest))
        return false;
    build->typed[field->word] |= hl_field_place(field, term->number);
    build->replaced[field->word] |= field->mask;
    return true;
}

static bool refuse_term(struct build *build, const struct hl_term *term)
{
    const struct hl_event_target *target = build->target;
    struct hl_error *error = build->request->scanner.error;
    if (is_undescribed(target))
        return refuse_undescribed(build->request, term->name.text, target);

    bool may_be_event = !term->value.text;
    (void)hl_refuse(build->request, term->name.text,
                    may_be_event ? HL_ERROR_NOT_FOUND : HL_ERROR_INPUT, "%s has no %s '%.*s'",
                    target->name, may_be_event ? "event or term" : "term", HL_QUOTED(term->name));
    if (may_be_event &&
        hl_suggest_events(&build->request->encoder->view, target, term->name, error))
        return false;
    hl_error_append(error, "; its terms are ");
    for (size_t i = 0; i < target->field_count; i++)
        hl_error_append(error, "%s, ", target->fields[i].name.text);
    hl_error_append(error, "config, config1, config2, name and period");
    return false;
}

static bool apply_term(struct build *build, const struct hl_term *term)
{
    const struct hl_format_field *field = hl_target_field(build->target, term->name);
    if (field)
        return apply_field(build, field, term);

    int word = hl_config_word(term->name);
    if (word >= 0) {
        build->whole[word] = term->number;
        return check_number(build, term, UINT64_MAX);
    }
    enum hl_read_verdict reading = hl_apply_setting(build->request, term, build->event);
    if (reading == HL_READ_DECLINED && !term->value.text)
        reading = apply_name(build, term->name);
    return reading == HL_READ_DECLINED ? refuse_term(build, term) : reading == HL_READ_DONE;
}

bool hl_build_event(struct hl_request *request, const struct hl_event_target *target,
                    const struct hl_definition *definition, const struct hl_terms *terms)
{
    struct build build = {.request = request, .target = target, .terms = terms};
    build.event = hl_request_add(request, target);
    if (!build.event || (definition && !apply_definition(&build, definition)))
        return false;
    for (size_t i = 0; i < terms->count; i++)
        if (!apply_term(&build, &terms->items[i]))
            return false;

    for (size_t word = 0; word < HL_CONFIG_WORDS; word++)
        build.whole[word] |= (build.defined[word] & ~build.replaced[word]) | build.typed[word];
    hl_event_configure(build.event, target, build.whole);
    /* A CPU stays hybrid when only one kind of its cores is online. */
    bool is_hybrid = request->encoder->view.cores.count > 1 || hl_starts_with(target->name, "cpu_");
    if (build.generic)
        hl_event_make_generic(build.event, build.generic_type, is_hybrid);
    return true;
}
