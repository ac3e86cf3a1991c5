#include "event/libpfm/reading.h"

#include "event/libpfm/compare.h"
#include "event/libpfm/generic.h"
#include "event/libpfm/hardware.h"
#include "event/libpfm/imported_reading.h"
#include "event/libpfm/outcome.h"
#include "event/libpfm/prefixes.h"
#include "event/libpfm/settle.h"
#include "event/names.h"
#include "event/probes.h"
#include "event/suggest.h"
#include "event/terms.h"

static const struct hl_terms no_terms;

static bool refuse_masks(struct hl_request *request, struct hl_span name,
                         const struct hl_attributes *attributes,
                         const struct hl_catalog_event *event)
{
    struct hl_string_list masks = {0};
    struct hl_catalog_event mask;
    for (size_t i = 0; hl_catalog_event_mask(event, i, &mask) && hl_array_push(&masks, mask.mask);)
        i++;
    hl_refuse_attributes(request, name, attributes, &masks);
    hl_array_free(&masks);
    return false;
}

static bool add_hardware(struct hl_request *request, const struct hl_event_target *target,
                         const struct hl_catalog_event *event, struct hl_span name,
                         struct hl_span rest)
{
    struct hl_hardware_encoding encoding;
    encoding.target = target;
    encoding.event = event;
    encoding.layer = HL_LAYER_PERF_EXTENDED;
    encoding.ignores_default_mask = false;
    if (!hl_encode_hardware(&encoding, rest)) {
        if (request->is_trial)
            return false;
        return encoding.attributes.fault == HL_FAULT_NO_FIELD
                   ? hl_refuse_entry(request, name.text, target, event->name, &encoding.misfit)
                   : refuse_masks(request, name, &encoding.attributes, event);
    }

    struct hl_event *added = hl_request_add(request, target);
    if (!added)
        return false;
    hl_event_describe(added, &encoding.chosen);
    hl_event_configure(added, target, encoding.words);
    size_t last = request->list->events.count - 1;
    return hl_note_missing_bits(request, &encoding.chosen, last) &&
           hl_apply_attributes(request, name, &encoding.attributes, hl_hardware_levels(target),
                               last);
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

static enum hl_read_verdict add_on_any_target(struct hl_request *request, struct hl_span name,
                                              struct hl_span text)
{
    struct hl_view *view = &request->encoder->view;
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
    return reading;
}

/* From the built-in and vendors' tables. `targets` is NULL for any PMU of the encoder's model. */
static enum hl_read_verdict read_catalogs(struct hl_request *request,
                                          const struct hl_targets *targets, struct hl_span name,
                                          struct hl_span rest)
{
    return targets ? add_on_targets(request, *targets, name, rest)
                   : add_on_any_target(request, name, rest);
}

/* Spares the work of explaining a refusal, and leaves the request's error as it is. */
static bool try_catalogs(const struct hl_request *request, const struct hl_targets *targets,
                         struct hl_span name, struct hl_span rest)
{
    struct hl_error ignored;
    struct hl_request trial = *request;
    ignored.kind = HL_ERROR_INPUT;
    trial.scanner.error = &ignored;
    trial.is_trial = true;
    return read_catalogs(&trial, targets, name, rest) == HL_READ_DONE;
}

/* For a string that the built-in or vendor's table has taken, as the events from `first` on. */
static bool read_imported_too(struct hl_request *request, struct hl_units units, bool has_prefix,
                              struct hl_span name, struct hl_span rest, size_t first)
{
    struct hl_event_list *list = request->list;
    size_t middle = list->events.count;
    bool is_bare_core = !has_prefix && list->events.items[first].kind == HL_EVENT_CORE;
    if (is_bare_core && middle - first >= request->encoder->view.cores.count)
        return true;

    bool lacks_mask = false;
    enum hl_read_verdict reading = hl_read_imported(request, units, name, rest, &lacks_mask);
    if (reading == HL_READ_DONE)
        return hl_settle_readings(request, first, middle, has_prefix);
    list->events.count = middle;
    return reading == HL_READ_DECLINED || lacks_mask || is_bare_core ||
           (rest.text && rest.text[-1] == '.');
}

/*
 * Each kind of table supplies what the other lacks, and settle.h decides between them. A dot after
 * the name is the vendor's spelling, which gives the vendor's value, except on an uncore PMU of
 * libpfm4's.
 */
static enum hl_read_verdict read_either(struct hl_request *request, struct hl_units units,
                                        const struct hl_targets *targets, struct hl_span name,
                                        struct hl_span rest)
{
    if (units.count == 0)
        return read_catalogs(request, targets, name, rest);
    size_t first = request->list->events.count;
    bool has_dot = rest.text && rest.text[-1] == '.';
    bool vendors_first = has_dot && !(targets && (units.items->pmu.is.flags & HL_PMU_IS_UNCORE));
    enum hl_read_verdict vendors =
        vendors_first ? read_catalogs(request, targets, name, rest) : HL_READ_DECLINED;
    if (vendors == HL_READ_DONE)
        return vendors;
    /* After a prefix, the vendor's value serves only for a caveat. */
    if (!vendors_first && !(targets && request->list->needs_only_attrs) &&
        try_catalogs(request, targets, name, rest))
        return hl_read_if(read_imported_too(request, units, targets, name, rest, first));

    bool lacks_mask = false;
    enum hl_read_verdict reading = hl_read_imported(request, units, name, rest, &lacks_mask);
    if (reading == HL_READ_DECLINED)
        return vendors_first ? vendors : read_catalogs(request, targets, name, rest);
    if (reading == HL_READ_DONE || vendors_first || !(lacks_mask || has_dot))
        return reading;
    return hl_read_if(try_catalogs(request, targets, name, rest));
}

static bool add_generic(struct hl_request *request, const struct hl_generic_event *event,
                        uint64_t accepted, struct hl_span name, struct hl_span rest)
{
    struct hl_generic_encoding encoding;
    if (!hl_encode_generic(&encoding, event, accepted, rest))
        return hl_refuse_attributes(request, name, &encoding.attributes, NULL);

    size_t first = request->list->events.count;
    bool added = event->type == HL_TYPE_HARDWARE || event->type == HL_TYPE_HW_CACHE
                     ? hl_add_generic(request, event->type, encoding.config, &no_terms)
                     : hl_add_numbers(request, event->type, encoding.config, &no_terms);
    return added && hl_apply_attributes(request, name, &encoding.attributes, HL_ALL_LEVELS, first);
}

static enum hl_read_verdict read_generic(struct hl_request *request, struct hl_span name,
                                         struct hl_span rest)
{
    const struct hl_generic_event *event = hl_find_generic_event(name);
    if (!event)
        return HL_READ_DECLINED;
    uint64_t accepted = hl_generic_modifiers(event, HL_ALL_LEVELS, HL_LAYER_PERF_EXTENDED);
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
        return hl_refuse_attributes(request, name, &encoding.attributes, NULL);
    return hl_add_tracepoints(request, system, name, &no_terms) &&
           hl_apply_attributes(request, name, &encoding.attributes, HL_ALL_LEVELS, first);
}

static bool refuse_name(struct hl_request *request, struct hl_span prefix,
                        const struct hl_view *view, const struct hl_event_target *target,
                        const struct hl_libpfm_pmu *imported, struct hl_span name)
{
    struct hl_error *error = request->scanner.error;
    struct hl_catalog_origin origin;
    (void)hl_refuse(request, name.text, HL_ERROR_NOT_FOUND, "%.*s has no event '%.*s'",
                    HL_QUOTED(prefix), HL_QUOTED(name));
    bool has_suggested = (imported && hl_suggest_imported(imported, name, error)) ||
                         hl_suggest_events(view, target, name, error);
    if (target && !hl_libpfm_origin(view->model.catalog, &origin, NULL))
        hl_error_append(error, "%s `hwlens catalog import` adds %s", has_suggested ? "" : ";",
                        hl_catalog_origin(view->model.catalog, &origin)
                            ? "libpfm4's names from its sources"
                            : "the vendors' events and libpfm4's");
    else if (target && !has_suggested)
        hl_error_append(error, "; `hwlens list` shows the events");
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
    return refuse_name(request, prefix, &request->encoder->view, NULL, NULL, name);
}

bool hl_read_prefixed(struct hl_request *request, struct hl_span prefix_name, struct hl_span text)
{
    struct hl_span name = hl_take_word(&text);
    bool may_be_perf = hl_lower(prefix_name.text[0]) == 'p';
    if (may_be_perf && hl_span_is_ignoring_case(prefix_name, "perf"))
        return read_kernel_event(request, prefix_name, name, text);

    enum hl_read_verdict reading;
    if (may_be_perf && hl_span_is_ignoring_case(prefix_name, "perf_raw")) {
        reading = read_raw(request, name, text);
        return reading != HL_READ_DECLINED
                   ? reading == HL_READ_DONE
                   : hl_refuse(request, name.text, HL_ERROR_NOT_FOUND,
                               "perf_raw takes r and a hexadecimal number, as in r01d1");
    }
    const struct hl_prefix *prefix = hl_find_prefix(request, prefix_name);
    if (!prefix)
        return false;
    const struct hl_unit unit = prefix->unit;
    const struct hl_view *view = prefix->view;
    reading = read_either(request, (struct hl_units){&unit, prefix->is_imported}, &unit.targets,
                          name, text);
    if (reading != HL_READ_DECLINED)
        return reading == HL_READ_DONE;
    return refuse_name(request, prefix_name, view, unit.targets.items[0],
                       prefix->is_imported ? &unit.pmu : NULL, name);
}

enum hl_read_verdict hl_read_unprefixed(struct hl_request *request, struct hl_span text)
{
    struct hl_span name = hl_take_word(&text);
    size_t first = request->list->events.count;
    struct hl_units units;
    if (!hl_units_of_encoder(request->encoder, &units))
        return hl_read_if(hl_fail_memory(request->scanner.error));
    enum hl_read_verdict reading = read_either(request, units, NULL, name, text);
    if (reading == HL_READ_DONE)
        hl_choose_expansions(request, first);
    if (reading == HL_READ_DECLINED)
        reading = read_generic(request, name, text);
    return reading == HL_READ_DECLINED ? read_raw(request, name, text) : reading;
}
