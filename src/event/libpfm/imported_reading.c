#include "event/libpfm/imported_reading.h"

#include "event/libpfm/hardware.h"
#include "event/libpfm/imported.h"
#include "event/libpfm/outcome.h"
#include "event/suggest.h"

bool hl_suggest_imported(const struct hl_libpfm_pmu *pmu, struct hl_span name,
                         struct hl_error *error)
{
    struct hl_string_list names = {0};
    struct hl_libpfm_event event;
    for (size_t i = 0; hl_libpfm_event(pmu, i, &event); i++)
        if (*event.name && !hl_array_push(&names, event.name))
            break;
    bool has_some = hl_suggest_among(&names, name, error);
    hl_array_free(&names);
    return has_some;
}

static bool refuse(struct hl_request *request, struct hl_span name,
                   const struct hl_imported_encoding *encoding)
{
    const struct hl_attributes *attributes = &encoding->attributes;
    struct hl_string_list masks = {0};
    struct hl_libpfm_mask mask;
    bool lacks_kind = attributes->mask_count > 0 && attributes->fault != HL_FAULT_UNKNOWN_ATTRIBUTE;
    for (size_t i = 0; hl_libpfm_mask(encoding->pmu, &encoding->event, i, &mask); i++)
        if (!(lacks_kind && (encoding->groups >> mask.is.group & 1)) &&
            !hl_array_push(&masks, mask.name))
            break;
    hl_refuse_attributes(request, name, attributes, &masks);
    if (attributes->fault == HL_FAULT_MISPLACED && !attributes->fault_place.text)
        hl_list_modifiers(attributes, encoding->needed_modifiers & attributes->accepted,
                          ": give a value to ", request->scanner.error);
    hl_array_free(&masks);
    return false;
}

static void give(struct hl_attributes *attributes, enum hl_modifier modifier, uint64_t value)
{
    attributes->given |= UINT64_C(1) << modifier;
    attributes->values[modifier] = value;
}

/* The kernel sets the PMU's bits for levels and guests itself, from those of the attribute. */
static void hand_over_to_perf(struct hl_imported_encoding *encoding)
{
    struct hl_attributes *attributes = &encoding->attributes;
    const struct hl_scheme *scheme = hl_scheme_of(encoding->pmu);
    for (uint64_t left = attributes->given & scheme->level_modifiers; left != 0; left &= left - 1) {
        unsigned modifier = (unsigned)__builtin_ctzll(left);
        unsigned level = scheme->modifiers[modifier].level;
        give(attributes,
             level == HL_LEVEL_USER     ? HL_MODIFIER_USER
             : level == HL_LEVEL_KERNEL ? HL_MODIFIER_KERNEL
                                        : HL_MODIFIER_HYPERVISOR,
             attributes->values[modifier]);
    }
    if (hl_asks_for_guests(encoding))
        give(attributes, HL_MODIFIER_GUEST, 1);
}

static enum hl_extra_register extra_register_of(const struct hl_imported_encoding *encoding)
{
    enum { LOAD_LATENCY_SELECT = 0xcd };
    if (encoding->pmu->is.scheme != HL_SCHEME_INTEL_CORE || !encoding->has_config1)
        return HL_EXTRA_NONE;
    if ((encoding->typed_flags & HL_ROW_TAKES_LDLAT) ||
        (encoding->config & 0xff) == LOAD_LATENCY_SELECT)
        return HL_EXTRA_LOAD_LATENCY;
    return encoding->event.is.flags & HL_ROW_OFFCORE ? HL_EXTRA_OFFCORE : HL_EXTRA_FRONTEND;
}

static bool add_on_targets(struct hl_request *request, struct hl_targets targets,
                           struct hl_span name, struct hl_imported_encoding *encoding)
{
    const uint64_t words[HL_CONFIG_WORDS] = {encoding->config, encoding->config1};
    size_t first = request->list->events.count;
    /* Only the vendor's entry tells which counters can hold the event, and its unit. */
    struct hl_catalog_event namesake;
    bool has_namesake =
        !request->list->needs_only_attrs &&
        hl_find_namesake(targets.items[0], encoding->event.name,
                         encoding->attributes.mask_count > 0 ? encoding->attributes.masks[0] : "",
                         &namesake);
    for (size_t i = 0; i < targets.count; i++) {
        struct hl_event *event = hl_request_add(request, targets.items[i]);
        if (!event)
            return false;
        if (has_namesake)
            hl_event_describe(event, &namesake);
        event->extra_register = extra_register_of(encoding);
        hl_event_configure(event, targets.items[i], words);
    }
    hand_over_to_perf(encoding);
    unsigned levels = encoding->pmu->is.levels & HL_ALL_LEVELS;
    /* Arm's older cores are not marked, and the kernel refuses what they cannot do. */
    if (levels == 0 && !(encoding->pmu->is.flags & HL_PMU_IS_UNCORE))
        levels = HL_ALL_LEVELS;
    return hl_apply_attributes(request, name, &encoding->attributes, levels, first);
}

/* Core types share names but not masks, so it is enough that the string suits one of them. */
enum hl_read_verdict hl_read_imported(struct hl_request *request, struct hl_units units,
                                      struct hl_span name, struct hl_span rest, bool *lacks_mask)
{
    enum hl_read_verdict reading = HL_READ_DECLINED;
    struct hl_imported_encoding encoding;
    encoding.layer = HL_LAYER_ANY;
    encoding.default_levels = HL_ALL_LEVELS;
    uint32_t uncore_flag = 0;
    for (size_t i = 0; i < units.count; i++) {
        encoding.pmu = &units.items[i].pmu;
        if (reading != HL_READ_DECLINED &&
            (encoding.pmu->is.flags & HL_PMU_IS_UNCORE) != uncore_flag)
            break;
        if (!hl_libpfm_find_event(encoding.pmu, name, &encoding.event))
            continue;
        uncore_flag = encoding.pmu->is.flags & HL_PMU_IS_UNCORE;
        if (hl_encode_imported(&encoding, rest)) {
            if (!add_on_targets(request, units.items[i].targets, name, &encoding))
                return HL_READ_FAILED;
            reading = HL_READ_DONE;
        } else if (reading != HL_READ_DONE) {
            *lacks_mask = hl_attributes_lack_mask(&encoding.attributes) ||
                          (encoding.attributes.fault == HL_FAULT_MASK && encoding.groups == 0);
            reading = hl_read_if(refuse(request, name, &encoding));
        }
    }
    return reading;
}
