#include "event/libpfm/reading.h"

#include <inttypes.h>

#include "event/libpfm/generic.h"
#include "event/libpfm/hardware.h"
#include "event/libpfm/prefixes.h"
#include "event/modifiers.h"
#include "event/names.h"
#include "event/probes.h"
#include "event/suggest.h"
#include "event/terms.h"

static const struct hl_terms no_terms;

static void list_modifiers(uint32_t modifiers, struct hl_error *error)
{
    const char *before = "; its modifiers are ";
    for (; modifiers != 0; modifiers &= modifiers - 1, before = ", ")
        hl_error_append(error, "%s%s", before,
                        hl_modifier_rules[__builtin_ctz(modifiers)].name.text);
}

static bool refuse_value(struct hl_request *request, const struct hl_attributes *attributes)
{
    const struct hl_modifier_rule *rule = &hl_modifier_rules[attributes->fault_modifier];
    const char *place = attributes->fault_place.text;
    if (rule->is_flag)
        return hl_refuse(request, place, HL_ERROR_INPUT, "%s takes 0 or 1", rule->name.text);
    return hl_refuse(request, place, HL_ERROR_INPUT,
                     "%s takes a number from %" PRIu64 " to %" PRIu64, rule->name.text,
                     rule->smallest, rule->largest);
}

/* `event` is NULL for the kernel's own. */
static bool refuse(struct hl_request *request, struct hl_span name,
                   const struct hl_attributes *attributes, const struct hl_catalog_event *event)
{
    struct hl_error *error = request->scanner.error;
    struct hl_span place = attributes->fault_place.text ? attributes->fault_place : name;
    bool unknown = attributes->fault == HL_FAULT_UNKNOWN_ATTRIBUTE;
    if (!attributes->fault_reason)
        return refuse_value(request, attributes);
    (void)hl_refuse(request, place.text, unknown ? HL_ERROR_NOT_FOUND : HL_ERROR_INPUT, "'%.*s' %s",
                    HL_QUOTED(place), attributes->fault_reason);

    bool may_be_mask = event && !hl_are_modifiers(place);
    if (unknown && may_be_mask && hl_suggest_masks(event, place, error))
        return false;
    if (may_be_mask && (unknown || attributes->fault == HL_FAULT_MASK))
        hl_list_masks(event, error);
    if (unknown)
        list_modifiers(attributes->accepted, error);
    return false;
}

static bool apply_modifiers(struct hl_request *request, struct hl_span name,
                            struct hl_attributes *attributes, unsigned levels, size_t first)
{
    uint32_t given = attributes->given;
    if (!(given & HL_PERF_MODIFIERS))
        return true;
    const char *cpus = NULL;
    if (given & HL_WITH(CPU)) {
        cpus =
            hl_arena_format(&request->list->arena, "%" PRIu64, attributes->values[HL_MODIFIER_CPU]);
        if (!cpus)
            return hl_fail_memory(request->scanner.error);
    }
    for (size_t i = first; i < request->list->events.count; i++) {
        struct hl_event *event = &request->list->events.items[i];
        if (!hl_attributes_apply(attributes, HL_ALL_LEVELS, levels, &event->attr))
            return refuse(request, name, attributes, NULL);
        event->cpus = cpus ? cpus : event->cpus;
        event->requests |= (given & HL_LEVEL_MODIFIERS ? HL_REQUEST_PRIVILEGE : 0) |
                           (given & HL_GUEST_MODIFIERS ? HL_REQUEST_GUEST_OR_HOST : 0) |
                           (given & (HL_WITH(PERIOD) | HL_WITH(FREQUENCY)) ? HL_REQUEST_PERIOD : 0);
    }
    return true;
}

static bool add_hardware(struct hl_request *request, const struct hl_event_target *target,
                         const struct hl_catalog_event *event, struct hl_span name,
                         struct hl_span rest)
{
    struct hl_hardware_encoding encoding;
    encoding.target = target;
    encoding.event = event;
    encoding.layer = HL_LAYER_PERF_EXTENDED;
    encoding.only_libpfm_names = encoding.ignores_default_mask = false;
    if (!hl_encode_hardware(&encoding, rest))
        return encoding.attributes.fault == HL_FAULT_NO_FIELD
                   ? hl_refuse_entry(request, name.text, target, event->name, &encoding.misfit)
                   : refuse(request, name, &encoding.attributes, event);

    struct hl_event *added = hl_request_add(request, target);
    if (!added)
        return false;
    hl_event_describe(added, &encoding.chosen);
    hl_event_configure(added, target, encoding.words);
    return apply_modifiers(request, name, &encoding.attributes, hl_hardware_levels(target),
                           request->list->events.count - 1);
}

/* Core types share names but not masks, so it is enough that the string suits one of them. */
static enum hl_read_verdict add_on_targets(struct hl_request *request, struct hl_targets targets,
                                           struct hl_span name, struct hl_span rest)
{
    enum hl_read_verdict reading = HL_READ_DECLINED;
    for (size_t i = 0; i < targets.count; i++) {
        struct hl_catalog_event event;
        size_t count = request->list->events.count;
        if (!hl_find_hardware_event(targets.items[i], name, &event))
            continue;
        if (add_hardware(request, targets.items[i], &event, name, rest)) {
            reading = HL_READ_DONE;
            continue;
        }
        request->list->events.count = count;
        enum hl_error_kind kind = request->scanner.error->kind;
        if (kind == HL_ERROR_MEMORY || kind == HL_ERROR_LIMIT)
            return HL_READ_FAILED;
        reading = reading == HL_READ_DONE ? HL_READ_DONE : HL_READ_FAILED;
    }
    return reading;
}

static bool add_generic(struct hl_request *request, const struct hl_generic_event *event,
                        uint32_t accepted, struct hl_span name, struct hl_span rest)
{
    struct hl_generic_encoding encoding;
    if (!hl_encode_generic(&encoding, event, accepted, rest))
        return refuse(request, name, &encoding.attributes, NULL);

    size_t first = request->list->events.count;
    bool added = event->type == HL_TYPE_HARDWARE || event->type == HL_TYPE_HW_CACHE
                     ? hl_add_generic(request, event->type, encoding.config, &no_terms)
                     : hl_add_numbers(request, event->type, encoding.config, &no_terms);
    return added && apply_modifiers(request, name, &encoding.attributes, HL_ALL_LEVELS, first);
}

static enum hl_read_verdict read_generic(struct hl_request *request, struct hl_span name,
                                         struct hl_span rest)
{
    const struct hl_generic_event *event = hl_find_generic_event(name);
    if (!event)
        return HL_READ_DECLINED;
    uint32_t accepted = hl_generic_modifiers(event, HL_ALL_LEVELS, HL_LAYER_PERF_EXTENDED);
    return hl_read_if(add_generic(request, event, accepted, name, rest));
}

static enum hl_read_verdict read_raw(struct hl_request *request, struct hl_span name,
                                     struct hl_span rest)
{
    struct hl_generic_event event;
    if (!hl_make_raw_event(name, &event))
        return HL_READ_DECLINED;
    return hl_read_if(add_generic(request, &event, HL_PERF_MODIFIERS, name, rest));
}

/* perf::SYSTEM:NAME:MODIFIER */
static bool add_tracepoint(struct hl_request *request, struct hl_span system, struct hl_span rest)
{
    const struct hl_generic_event event = {.type = HL_TYPE_TRACEPOINT};
    struct hl_span name = hl_take_word(&rest);
    size_t first = request->list->events.count;
    struct hl_generic_encoding encoding;
    if (!hl_encode_generic(&encoding, &event,
                           hl_generic_modifiers(&event, 0, HL_LAYER_PERF_EXTENDED), rest))
        return refuse(request, name, &encoding.attributes, NULL);
    return hl_add_tracepoints(request, system, name, &no_terms) &&
           apply_modifiers(request, name, &encoding.attributes, HL_ALL_LEVELS, first);
}

static bool refuse_name(struct hl_request *request, struct hl_span prefix,
                        const struct hl_view *view, const struct hl_event_target *target,
                        struct hl_span name)
{
    struct hl_error *error = request->scanner.error;
    struct hl_catalog_origin origin;
    (void)hl_refuse(request, name.text, HL_ERROR_NOT_FOUND, "%.*s has no event '%.*s'",
                    HL_QUOTED(prefix), HL_QUOTED(name));
    if (hl_suggest_events(view, target, name, error) || !target)
        return false;
    hl_error_append(error, "; %s",
                    hl_catalog_origin(view->model.catalog, &origin)
                        ? "most events go by the vendor's name, which `hwlens list` shows"
                        : "`hwlens catalog import` adds the vendors' events");
    return false;
}

static bool read_kernel_event(struct hl_request *request, struct hl_span prefix,
                              struct hl_span name, struct hl_span rest)
{
    enum hl_read_verdict reading = read_generic(request, name, rest);
    if (reading != HL_READ_DECLINED)
        return reading == HL_READ_DONE;
    if (rest.length > 1 && name.length > 0 && name.text[0] == hl_lower(name.text[0]))
        return add_tracepoint(request, name, rest);
    return refuse_name(request, prefix, &request->encoder->view, NULL, name);
}

bool hl_read_prefixed(struct hl_request *request, struct hl_span prefix_name, struct hl_span text)
{
    struct hl_span name = hl_take_word(&text);
    if (hl_span_is_ignoring_case(prefix_name, "perf"))
        return read_kernel_event(request, prefix_name, name, text);

    enum hl_read_verdict reading;
    if (hl_span_is_ignoring_case(prefix_name, "perf_raw")) {
        reading = read_raw(request, name, text);
        return reading != HL_READ_DECLINED
                   ? reading == HL_READ_DONE
                   : hl_refuse(request, name.text, HL_ERROR_NOT_FOUND,
                               "perf_raw takes r and a hexadecimal number, as in r01d1");
    }
    const struct hl_prefix *prefix = hl_find_prefix(request, prefix_name);
    if (!prefix)
        return false;
    reading = add_on_targets(request, prefix->targets, name, text);
    if (reading == HL_READ_DECLINED)
        return refuse_name(request, prefix_name, prefix->view, prefix->targets.items[0], name);
    return reading == HL_READ_DONE;
}

enum hl_read_verdict hl_read_unprefixed(struct hl_request *request, struct hl_span text)
{
    struct hl_view *view = &request->encoder->view;
    struct hl_span name = hl_take_word(&text);
    size_t first = request->list->events.count;
    enum hl_read_verdict reading = HL_READ_DECLINED;
    struct hl_event_search search;
    struct hl_catalog_event event;
    hl_search_events(&search, &view->model, name, (struct hl_span){"", 0}, HL_SPELLING_LIBPFM);
    while (hl_search_next_event(&search, &event)) {
        enum hl_attr_type type;
        struct hl_targets targets;
        if (hl_entry_is_generic(&event, &type))
            continue;
        if (!hl_view_targets_of(view, event.pmu, &targets))
            return hl_read_if(hl_fail_memory(request->scanner.error));
        if (!targets.items[0]->model)
            continue;
        enum hl_read_verdict next = add_on_targets(request, targets, name, text);
        reading = reading == HL_READ_DONE || next == HL_READ_DECLINED ? reading : next;
    }
    if (reading == HL_READ_DONE)
        hl_choose_expansions(request, first);
    if (reading == HL_READ_DECLINED)
        reading = read_generic(request, name, text);
    return reading == HL_READ_DECLINED ? read_raw(request, name, text) : reading;
}
