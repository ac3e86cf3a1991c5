#include "event/libpfm/imported.h"

#include <string.h>

#include "base/compiler.h"

enum { RAW_MASK_BITS = 8, RAW_OFFCORE_BITS = 38, RAW_NARROW_OFFCORE_BITS = 16 };
enum { EVENT_SELECT = 0xff, ALIAS_LIMIT = HL_MOST_ATTRIBUTES };

#define FOR_EACH_IN(set, member)                                                  \
    for (uint64_t left_ = (set), member; /* NOLINT(bugprone-macro-parentheses) */ \
         left_ != 0 && ((member) = (uint64_t)__builtin_ctzll(left_), true); left_ &= left_ - 1)

static uint64_t modifiers_of_perf(const struct hl_libpfm_pmu *pmu,
                                  const struct hl_libpfm_event *event)
{
    uint32_t flags = pmu->is.flags;
    uint64_t modifiers = HL_WITH(EXCLUSIVE) | HL_WITH(CPU) | HL_WITH(PINNED);
    if (flags & HL_PMU_TAKES_NO_PERF_MODIFIERS)
        return 0;
    if (pmu->is.levels != 0 || (flags & HL_PMU_TAKES_HYPERVISOR) || pmu->is.scheme == HL_SCHEME_AMD)
        modifiers |= HL_WITH(USER) | HL_WITH(KERNEL) | HL_GUEST_MODIFIERS;
    if (flags & HL_PMU_TAKES_HYPERVISOR)
        modifiers |= HL_WITH(HYPERVISOR);
    if (flags & HL_PMU_CANNOT_SAMPLE)
        return modifiers;
    if (event->is.flags & (HL_ROW_PRECISE | HL_ROW_HAS_PRECISE_MASK))
        modifiers |= HL_WITH(PRECISE);
    else if (flags & HL_PMU_SAMPLES_ALL_IN_HARDWARE)
        modifiers |= HL_WITH(HARDWARE_SAMPLING);
    return modifiers | HL_WITH(PERIOD) | HL_WITH(FREQUENCY);
}

uint64_t hl_imported_modifiers(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                               enum hl_layer layer)
{
    const struct hl_scheme *scheme = hl_scheme_of(pmu);
    uint64_t own = event->is.modifiers & ((UINT64_C(1) << scheme->modifier_count) - 1);
    if (layer == HL_LAYER_PMU)
        return own;
    if (layer != HL_LAYER_ANY)
        own &= ~(uint64_t)scheme->level_modifiers;
    return own | (modifiers_of_perf(pmu, event) & hl_modifiers_of_layer(layer));
}

static bool fail(struct hl_imported_encoding *encoding, enum hl_fault fault, const char *reason)
{
    return hl_imported_fail(encoding, fault, (struct hl_span){0}, reason);
}

/* The mask is the latest of the attributes'. */
static void add_bits(struct hl_imported_encoding *encoding, const struct hl_libpfm_mask *mask)
{
    uint64_t *registers = encoding->registers;
    uint64_t code = hl_wide_value(mask->is.code);
    encoding->mask_places[encoding->attributes.mask_count - 1] = mask->place;
    encoding->mask_bits |= code >> hl_scheme_of(encoding->pmu)->mask_shift;
    if (mask->is.flags & HL_ROW_WHOLE_CODE) {
        encoding->has_whole_code = true;
        hl_bits_set((struct hl_bits){HL_REGISTER_SELECT, 0, 16}, registers, code & EVENT_SELECT);
        registers[HL_REGISTER_FILTER_0] = hl_wide_value(mask->is.filters[0]);
        return;
    }
    for (unsigned i = 0; i < HL_COUNT(mask->is.filters); i++) {
        registers[HL_REGISTER_FILTER_0 + i] |= mask->is.filters[i].low;
        registers[HL_REGISTER_FILTER_0 + i] &= ~(uint64_t)mask->is.filters[i].high;
    }
}

static bool can_join(const struct hl_imported_encoding *encoding, const struct hl_libpfm_mask *mask)
{
    uint32_t group = UINT32_C(1) << mask->is.group;
    if ((encoding->event.is.flags & HL_ROW_ONE_GROUP) && (encoding->groups & ~group))
        return false;
    if ((encoding->groups & group) &&
        ((encoding->groups_of_one & group) || (mask->is.flags & HL_ROW_ALONE)))
        return false;
    return !(mask->is.flags & encoding->typed_flags & HL_ROW_SETS_SELECT) ||
           ((mask->is.code.low ^ encoding->registers[HL_REGISTER_SELECT]) & EVENT_SELECT) == 0;
}

static void add_typed_mask(struct hl_imported_encoding *encoding, const struct hl_libpfm_mask *mask,
                           struct hl_span place)
{
    if (!hl_attributes_add_mask(&encoding->attributes, mask->name, place))
        return;
    if (!can_join(encoding, mask))
        hl_imported_fail(encoding, HL_FAULT_COMBINATION, place,
                         "cannot be combined with a mask before it");
    uint32_t flags = mask->is.flags;
    encoding->typed_flags |= flags;
    encoding->fixed_modifiers |= mask->is.fixed_modifiers;
    encoding->needed_modifiers |= mask->is.needed_modifiers;
    encoding->groups |= UINT32_C(1) << mask->is.group;
    if (flags & HL_ROW_ALONE)
        encoding->groups_of_one |= UINT32_C(1) << mask->is.group;
    if (flags & HL_ROW_NEEDS_GROUP)
        encoding->needed_groups |= UINT32_C(1) << mask->is.needed_group;
    if (flags & HL_ROW_LAST_GROUP)
        encoding->last_group = mask->is.group;
    if (flags & HL_ROW_ONLY_WITH_GROUP_0)
        encoding->only_group = mask->is.group;
    if (flags & HL_ROW_SETS_SELECT)
        hl_bits_set((struct hl_bits){HL_REGISTER_SELECT, 0, 8}, encoding->registers,
                    mask->is.code.low);
    add_bits(encoding, mask);
}

static void add_raw_mask(struct hl_imported_encoding *encoding, struct hl_attribute attribute)
{
    uint32_t flags = encoding->pmu->is.flags;
    unsigned width = !(encoding->event.is.flags & HL_ROW_OFFCORE) ? RAW_MASK_BITS
                     : flags & HL_PMU_NARROW_OFFCORE              ? RAW_NARROW_OFFCORE_BITS
                                                                  : RAW_OFFCORE_BITS;
    if (hl_attributes_add_raw_mask(&encoding->attributes, attribute, flags & HL_PMU_TAKES_RAW_MASKS,
                                   width))
        encoding->mask_bits = encoding->attributes.raw_mask;
}

static bool may_be_mask(const struct hl_libpfm_event_record *event,
                        const struct hl_attribute *attribute)
{
    return !attribute->value.text && event->masks.count > 0 &&
           (attribute->text.length > 1 || !(event->flags & HL_ROW_NO_LETTER_MASK));
}

/* `aliases` counts the masks that have stood for others, since a table could go in a circle. */
static void read_attributes(struct hl_imported_encoding *encoding, struct hl_span rest,
                            unsigned *aliases)
{
    struct hl_attributes *attributes = &encoding->attributes;
    while (rest.text && hl_attributes_go_on(attributes)) {
        struct hl_attribute attribute = hl_take_attribute(&rest);
        struct hl_libpfm_mask mask;
        if (hl_is_raw_mask(attribute.name))
            add_raw_mask(encoding, attribute);
        else if (!may_be_mask(&encoding->event.is, &attribute) ||
                 !hl_libpfm_find_mask(encoding->pmu, &encoding->event, attribute.text, &mask))
            hl_attributes_add_modifier(attributes, &attribute);
        else if (mask.is.same_as == 0 || ++*aliases > ALIAS_LIMIT)
            add_typed_mask(encoding, &mask, attribute.text);
        else
            read_attributes(encoding, hl_span_of(hl_libpfm_text(encoding->pmu, mask.is.same_as)),
                            aliases);
    }
}

static bool apply_modifiers(struct hl_imported_encoding *encoding)
{
    const struct hl_scheme *scheme = hl_scheme_of(encoding->pmu);
    const struct hl_attributes *attributes = &encoding->attributes;
    const uint64_t set_by_masks[HL_REGISTER_COUNT] = {encoding->mask_bits << scheme->mask_shift};
    FOR_EACH_IN(attributes->given & HL_PMU_MODIFIERS & ~scheme->level_modifiers, modifier)
    {
        struct hl_bits bits = hl_bits_of_modifier(encoding, (unsigned)modifier);
        uint64_t value = attributes->values[modifier];
        if ((encoding->fixed_modifiers >> modifier & 1) && bits.in == HL_REGISTER_SELECT &&
            hl_bits_value(bits, set_by_masks) != value)
            return hl_imported_fail(encoding, HL_FAULT_ALREADY_SET, attributes->places[modifier],
                                    "contradicts the value that the mask sets");
        hl_bits_set(bits, encoding->registers, value);
        hl_bits_set(scheme->modifiers[modifier].enables, encoding->registers, 1);
    }
    return true;
}

static void apply_levels(struct hl_imported_encoding *encoding)
{
    const struct hl_scheme *scheme = hl_scheme_of(encoding->pmu);
    const struct hl_attributes *attributes = &encoding->attributes;
    if (scheme->levels_exclude && encoding->event.is.modifiers == 0)
        return;
    unsigned by_default = encoding->default_levels;
    if (encoding->pmu->is.scheme == HL_SCHEME_INTEL_CORE)
        by_default &= encoding->pmu->is.levels;
    FOR_EACH_IN(scheme->level_modifiers, modifier)
    {
        const struct hl_modifier_rule *rule = &scheme->modifiers[modifier];
        bool counts = attributes->given & scheme->level_modifiers
                          ? hl_attributes_value(attributes, (unsigned)modifier)
                          : by_default & rule->level;
        encoding->registers[HL_REGISTER_SELECT] |= (uint64_t)(counts != scheme->levels_exclude)
                                                   << rule->bits.shift;
    }
}

enum group_state { GROUP_LACKS_MASK, GROUP_IS_SETTLED, EVENT_IS_SETTLED };

static enum group_state add_defaults_of_group(struct hl_imported_encoding *encoding, unsigned group,
                                              unsigned *last_group)
{
    bool is_excluded = group > *last_group || (encoding->only_group != HL_NO_GROUP && group != 0 &&
                                               group != encoding->only_group);
    bool is_empty = true;
    bool is_settled = is_excluded;
    struct hl_libpfm_mask mask;
    for (size_t i = 0; !is_excluded && hl_libpfm_mask(encoding->pmu, &encoding->event, i, &mask);
         i++) {
        if (mask.is.group != group)
            continue;
        uint32_t flags = mask.is.flags;
        is_empty = false;
        is_settled |= (flags & (HL_ROW_OPTIONAL_GROUP | HL_ROW_DEFAULT)) != 0;
        if ((flags & (HL_ROW_OPTIONAL_GROUP | HL_ROW_DEFAULT)) != HL_ROW_DEFAULT ||
            !hl_attributes_add_mask(&encoding->attributes, mask.name, (struct hl_span){0}))
            continue;
        add_bits(encoding, &mask);
        if (encoding->event.is.flags & HL_ROW_ONE_GROUP)
            return EVENT_IS_SETTLED;
        if (flags & HL_ROW_LAST_GROUP)
            *last_group = group;
    }
    return is_settled || is_empty ? GROUP_IS_SETTLED : GROUP_LACKS_MASK;
}

/* As in libpfm4, a mask that is taken by default fixes no modifier and needs none. */
static bool add_defaults(struct hl_imported_encoding *encoding)
{
    const struct hl_libpfm_event_record *event = &encoding->event.is;
    if (encoding->attributes.has_raw_mask ||
        (encoding->groups != 0 && (event->flags & HL_ROW_ONE_GROUP) &&
         !hl_scheme_of(encoding->pmu)->completes_every_group))
        return true;
    unsigned last_group = encoding->last_group;
    FOR_EACH_IN(((UINT32_C(1) << event->group_count) - 1) & ~encoding->groups, group)
    {
        enum group_state state = add_defaults_of_group(encoding, (unsigned)group, &last_group);
        if (state == GROUP_LACKS_MASK)
            return fail(encoding, HL_FAULT_MASK,
                        encoding->groups ? "needs a mask of another kind too"
                                         : "needs a unit mask");
        if (state == EVENT_IS_SETTLED)
            break;
    }
    return true;
}

static bool check_needs(struct hl_imported_encoding *encoding)
{
    const struct hl_modifier_rule *rules = hl_scheme_of(encoding->pmu)->modifiers;
    const struct hl_attributes *attributes = &encoding->attributes;
    if (encoding->only_group != HL_NO_GROUP &&
        (encoding->groups & ~(1U | 1U << encoding->only_group)))
        return fail(encoding, HL_FAULT_COMBINATION, "has a mask that excludes one of the others");
    FOR_EACH_IN(attributes->given & HL_PMU_MODIFIERS & ~encoding->needed_modifiers, modifier)
    if (rules[modifier].only_if_needed)
        return hl_imported_fail(encoding, HL_FAULT_MISPLACED, attributes->places[modifier],
                                "works only with a mask that needs it");
    return encoding->needed_modifiers == 0 || (attributes->given & encoding->needed_modifiers) ||
           fail(encoding, HL_FAULT_MISPLACED, "needs a filter");
}

/* Gives the masks and modifiers that the other name adds. */
static struct hl_span follow_other_name(struct hl_imported_encoding *encoding)
{
    if (encoding->event.is.same_as == 0)
        return (struct hl_span){0};
    struct hl_span rest = hl_span_of(hl_libpfm_text(encoding->pmu, encoding->event.is.same_as));
    struct hl_libpfm_event meant;
    if (!hl_libpfm_find_event(encoding->pmu, hl_take_word(&rest), &meant))
        return (struct hl_span){0};
    encoding->event = meant;
    return rest;
}

static void begin(struct hl_imported_encoding *encoding)
{
    const struct hl_scheme *scheme = hl_scheme_of(encoding->pmu);
    const struct hl_libpfm_event *event = &encoding->event;
    const size_t start = offsetof(struct hl_imported_encoding, mask_bits);
    memset((char *)encoding + start, 0, offsetof(struct hl_imported_encoding, attributes) - start);
    memset(encoding->registers, 0, sizeof(encoding->registers));
    encoding->registers[HL_REGISTER_SELECT] =
        scheme->select ? scheme->select(event) : hl_wide_value(event->is.code);
    encoding->needed_modifiers = event->is.needed_modifiers;
    encoding->last_group = encoding->only_group = HL_NO_GROUP;
    encoding->code_count = 1;
    encoding->config1 = 0;
    encoding->has_config1 = false;

    struct hl_attributes *attributes = &encoding->attributes;
    hl_attributes_begin(attributes, hl_imported_modifiers(encoding->pmu, event, encoding->layer));
    attributes->own_rules = scheme->modifiers;
    attributes->own_levels = scheme->level_modifiers;
    attributes->zero_is_absent = encoding->layer == HL_LAYER_ANY;
}

/* Such masks are whole events of the kernel's, which only `pinned` can adjust. */
static void refuse_modifiers_of_perf(struct hl_attributes *attributes)
{
    FOR_EACH_IN(attributes->given & HL_PERF_MODIFIERS & ~HL_WITH(PINNED), modifier)
    if (attributes->values[modifier] != 0)
        hl_attributes_fail(attributes, HL_STAGE_PERF, HL_FAULT_RANGE, attributes->places[modifier],
                           "does not work with this mask");
}

bool hl_encode_imported(struct hl_imported_encoding *encoding, struct hl_span rest)
{
    struct hl_attributes *attributes = &encoding->attributes;
    struct hl_span implied = follow_other_name(encoding);
    unsigned aliases = 0;
    begin(encoding);
    read_attributes(encoding, implied, &aliases);
    read_attributes(encoding, rest, &aliases);
    if (attributes->fault != HL_FAULT_NONE && attributes->fault_stage != HL_STAGE_PERF)
        return false;
    if (encoding->needed_groups & ~encoding->groups)
        return fail(encoding, HL_FAULT_COMBINATION, "needs a mask of another kind too");
    if (encoding->typed_flags & HL_ROW_TAKES_NO_MODIFIERS)
        refuse_modifiers_of_perf(attributes);

    apply_levels(encoding);
    return apply_modifiers(encoding) && add_defaults(encoding) && check_needs(encoding) &&
           hl_scheme_of(encoding->pmu)->finish(encoding) && attributes->fault == HL_FAULT_NONE;
}

bool hl_encode_imported_name(struct hl_imported_encoding *encoding, const char *name)
{
    struct hl_span rest = hl_span_of(name);
    encoding->layer = HL_LAYER_ANY;
    encoding->default_levels = HL_ALL_LEVELS;
    return hl_libpfm_find_event(encoding->pmu, hl_take_word(&rest), &encoding->event) &&
           hl_encode_imported(encoding, rest);
}

bool hl_imported_modifier_value(const struct hl_imported_encoding *encoding, unsigned modifier,
                                uint64_t *value)
{
    const struct hl_scheme *scheme = hl_scheme_of(encoding->pmu);
    const struct hl_modifier_rule *rule = &scheme->modifiers[modifier];
    *value =
        hl_bits_value(rule->shown.width ? rule->shown : hl_bits_of_modifier(encoding, modifier),
                      encoding->registers);
    if (rule->level != 0 && scheme->levels_exclude)
        *value = !*value;
    return !rule->only_if_needed || (encoding->needed_modifiers >> modifier & 1);
}
