#include "event/reading.h"

#include <string.h>

#include "event/libpfm/reading.h"
#include "event/modifiers.h"
#include "event/names.h"
#include "event/probes.h"
#include "event/suggest.h"

/* The head of an event, cut at its first two colons. */
struct parts {
    struct hl_span first;
    struct hl_span rest; /* all after the first colon */
    struct hl_span second;
    struct hl_span third; /* all after the second colon */
};

static bool refuse_name(struct hl_request *request, const struct hl_event_syntax *event,
                        struct hl_span name)
{
    const struct hl_view *view = &request->encoder->view;
    struct hl_error *error = request->scanner.error;
    struct hl_catalog_origin origin;
    (void)hl_refuse(request, name.text, HL_ERROR_NOT_FOUND, "%s has no %s '%.*s'",
                    request->encoder->model_unknown ? "this machine" : view->model.name,
                    event->has_terms ? "PMU or event" : "event", HL_QUOTED(name));
    if (event->has_terms && hl_suggest_pmus(view, name, error))
        return false;
    bool is_another_models = hl_suggest_model(view, name, error);
    if (hl_suggest_events(view, NULL, name, error) || is_another_models)
        return false;
    if (hl_catalog_origin(view->model.catalog, &origin))
        hl_error_append(error, "; `hwlens list` shows the events");
    else
        hl_error_append(error, "; `hwlens catalog import` adds the vendors' events");
    return false;
}

/* TYPE:CONFIG */
static enum hl_read_verdict read_numbers(struct hl_request *request, const struct parts *parts,
                                         const struct hl_terms *terms)
{
    uint64_t type;
    uint64_t config;
    if (!parts->rest.text || !hl_is_digit(parts->first.text[0]) ||
        !hl_parse_unsigned(parts->first, 0, &type) || type > UINT32_MAX ||
        !hl_parse_unsigned(parts->second, 0, &config))
        return HL_READ_DECLINED;
    return hl_read_if(hl_add_numbers(request, (uint32_t)type, config, terms));
}

/* Systems of tracepoints are in lower case, which tells a mistyped event from one of them. */
static bool may_be_tracepoint(const struct parts *parts)
{
    for (size_t i = 0; i < parts->first.length; i++)
        if (parts->first.text[i] == '.' || parts->first.text[i] != hl_lower(parts->first.text[i]))
            return false;
    return parts->first.length > 0 && !hl_are_modifiers(parts->second);
}

/* These PMUs have no events to choose from, so people leave the slashes out. */
static bool is_its_own_event(struct hl_span pmu)
{
    return hl_span_is_ignoring_case(pmu, "ibs_op") || hl_span_is_ignoring_case(pmu, "ibs_fetch");
}

/* The forms whose first colon may bring perf's modifiers: PMU/TERMS/, NAME/TERMS/, NAME:u */
static enum hl_read_verdict read_named(struct hl_request *request,
                                       const struct hl_event_syntax *event,
                                       const struct parts *parts)
{
    enum hl_read_verdict reading = HL_READ_DECLINED;
    if ((event->has_terms && !parts->rest.text) || is_its_own_event(parts->first))
        reading = hl_read_pmu(request, parts->first, &event->terms);
    if (reading == HL_READ_DECLINED && parts->first.length > 0)
        reading = hl_read_name(request, parts->first, &event->terms);
    return reading;
}

/* cycles:uz is nearer to perf's syntax than to libpfm4's, so perf's should explain the fault. */
static bool has_mistyped_modifiers(struct hl_request *request, const struct hl_event_syntax *event,
                                   const struct parts *parts)
{
    for (size_t i = 0; i < parts->rest.length; i++)
        if (!hl_is_letter(parts->rest.text[i]))
            return false;
    return request->scanner.error->kind == HL_ERROR_NOT_FOUND && !hl_are_modifiers(parts->rest) &&
           read_named(request, event, parts) == HL_READ_DONE;
}

/* Reads the head, and says which of its letters are perf's modifiers. */
static bool read_head(struct hl_request *request, const struct hl_event_syntax *event,
                      struct hl_span *modifiers)
{
    if (event->head.text[0] == 'm' && hl_is_breakpoint(event->head.text))
        return hl_add_breakpoint(request, event->head, &event->terms, modifiers);

    const char *colon = memchr(event->head.text, ':', event->head.length);
    const char *end = hl_span_end(event->head);
    if (colon && colon + 1 < end && colon[1] == ':' && !event->has_terms)
        return hl_read_prefixed(
            request, (struct hl_span){event->head.text, (size_t)(colon - event->head.text)},
            (struct hl_span){colon + 2, (size_t)(end - colon - 2)});

    struct parts parts = {0};
    hl_span_cut(event->head, ':', &parts.first, &parts.rest);
    if (parts.rest.text)
        hl_span_cut(parts.rest, ':', &parts.second, &parts.third);

    bool perf_shaped = hl_are_modifiers(parts.rest);
    enum hl_read_verdict reading =
        perf_shaped ? read_named(request, event, &parts) : HL_READ_DECLINED;
    if (reading != HL_READ_DECLINED) {
        *modifiers = parts.rest;
        return reading == HL_READ_DONE;
    }
    reading = event->has_terms ? HL_READ_DECLINED : hl_read_unprefixed(request, event->head);
    if (reading == HL_READ_FAILED && has_mistyped_modifiers(request, event, &parts)) {
        *modifiers = parts.rest;
        return true;
    }
    if (reading != HL_READ_DECLINED)
        return reading == HL_READ_DONE;

    *modifiers = parts.third;
    reading = read_numbers(request, &parts, &event->terms);
    if (reading == HL_READ_DECLINED && !perf_shaped) {
        /* If the name is known after all, the fault is in the modifiers, which will say so. */
        reading = read_named(request, event, &parts);
        *modifiers = reading == HL_READ_DECLINED ? parts.third : parts.rest;
    }
    if (reading != HL_READ_DECLINED)
        return reading == HL_READ_DONE;
    if (may_be_tracepoint(&parts))
        return hl_add_tracepoints(request, parts.first, parts.second, &event->terms);
    return refuse_name(request, event, parts.first);
}

bool hl_read_event(struct hl_request *request, const struct hl_event_syntax *event)
{
    struct hl_event_list *list = request->list;
    size_t first = list->events.count;
    struct hl_span modifiers = {0};
    request->text = list->needs_only_attrs && *hl_span_end(event->text) == '\0'
                        ? event->text.text
                        : hl_arena_substring(&list->arena, event->text.text, event->text.length);
    if (!request->text)
        return hl_fail_memory(request->scanner.error);
    if (!read_head(request, event, &modifiers))
        return false;
    list->origin_count++;
    if (modifiers.length + event->modifiers.length == 0)
        return true;

    struct hl_event *added = list->events.items + first;
    size_t count = list->events.count - first;
    return hl_apply_modifiers(&request->scanner, modifiers, false, added, count) &&
           hl_apply_modifiers(&request->scanner, event->modifiers, false, added, count);
}
