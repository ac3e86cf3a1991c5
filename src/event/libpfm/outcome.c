#include "event/libpfm/outcome.h"

#include <inttypes.h>
#include <string.h>

#include "event/modifiers.h"
#include "event/suggest.h"

void hl_list_modifiers(const struct hl_attributes *attributes, uint64_t modifiers,
                       const char *before, struct hl_error *error)
{
    for (; modifiers != 0; modifiers &= modifiers - 1) {
        unsigned modifier = (unsigned)__builtin_ctzll(modifiers);
        const struct hl_modifier_rule *rule = hl_modifier_rule(attributes->own_rules, modifier);
        /* perf_events has the PMU's levels again. */
        if (rule->level != 0 && rule->name.length == 1 && (modifiers & HL_LEVEL_MODIFIERS))
            continue;
        hl_error_append(error, "%s%s", before, rule->name.text);
        before = ", ";
    }
}

static bool refuse_value(struct hl_request *request, const char *place,
                         const struct hl_attributes *attributes)
{
    const struct hl_modifier_rule *rule =
        hl_modifier_rule(attributes->own_rules, attributes->fault_modifier);
    if (rule->is_flag)
        return hl_refuse(request, place, HL_ERROR_INPUT, "%s takes 0 or 1", rule->name.text);
    return hl_refuse(request, place, HL_ERROR_INPUT,
                     "%s takes a number from %" PRIu64 " to %" PRIu64, rule->name.text,
                     rule->smallest, rule->largest);
}

bool hl_refuse_attributes(struct hl_request *request, struct hl_span name,
                          const struct hl_attributes *attributes,
                          const struct hl_string_list *masks)
{
    struct hl_error *error = request->scanner.error;
    struct hl_span place = attributes->fault_place.text ? attributes->fault_place : name;
    /* What another name stands for is in the tables, and not in the string. */
    const char *start = request->scanner.start;
    const char *at =
        (uintptr_t)place.text - (uintptr_t)start <= strlen(start) ? place.text : name.text;
    bool unknown = attributes->fault == HL_FAULT_UNKNOWN_ATTRIBUTE;
    if (!attributes->fault_reason)
        return refuse_value(request, at, attributes);
    (void)hl_refuse(request, at, unknown ? HL_ERROR_NOT_FOUND : HL_ERROR_INPUT, "'%.*s' %s",
                    HL_QUOTED(place), attributes->fault_reason);

    bool may_be_mask = masks && !hl_are_modifiers(place);
    if (unknown && may_be_mask && hl_suggest_among(masks, place, error))
        return false;
    if (may_be_mask && (unknown || attributes->fault == HL_FAULT_MASK))
        hl_list_masks(masks, error);
    if (unknown)
        hl_list_modifiers(attributes, attributes->accepted, "; its modifiers are ", error);
    return false;
}

bool hl_apply_attributes(struct hl_request *request, struct hl_span name,
                         struct hl_attributes *attributes, unsigned levels, size_t first)
{
    uint64_t given = attributes->given;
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
            return hl_refuse_attributes(request, name, attributes, NULL);
        event->cpus = cpus ? cpus : event->cpus;
        event->requests |= (given & HL_LEVEL_MODIFIERS ? HL_REQUEST_PRIVILEGE : 0) |
                           (given & HL_GUEST_MODIFIERS ? HL_REQUEST_GUEST_OR_HOST : 0) |
                           (given & (HL_WITH(PERIOD) | HL_WITH(FREQUENCY)) ? HL_REQUEST_PERIOD : 0);
    }
    return true;
}
