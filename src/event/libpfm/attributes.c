#include "event/libpfm/attributes.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

// clang-format off
#define FLAG(name, description) {{name, sizeof(name) - 1}, true, 0, 1, description}
#define NUMBER(name, smallest, largest, description) \
    {{name, sizeof(name) - 1}, false, smallest, largest, description}
// clang-format on

const struct hl_modifier_rule hl_modifier_rules[HL_MODIFIER_COUNT] = {
    [HL_MODIFIER_PMU_KERNEL] = FLAG("k", "count in the kernel"),
    [HL_MODIFIER_PMU_USER] = FLAG("u", "count in user code"),
    [HL_MODIFIER_EDGE] = FLAG("e", "count the times that the condition starts, not its cycles"),
    [HL_MODIFIER_INVERT] = FLAG("i", "count the cycles that stay below the threshold"),
    [HL_MODIFIER_CMASK] = NUMBER("c", 0, 255, "count the cycles with this many events or more"),
    [HL_MODIFIER_ANY_THREAD] = FLAG("t", "count for every thread of the core"),
    [HL_MODIFIER_LDLAT] = NUMBER("ldlat", 1, 65535, "keep the loads slower than this many cycles"),
    [HL_MODIFIER_IN_TX] = FLAG("intx", "count only inside transactions"),
    [HL_MODIFIER_IN_TX_CP] = FLAG("intxcp", "leave out the transactions that abort"),
    [HL_MODIFIER_FE_THRES] = NUMBER("fe_thres", 1, 4095, "the shortest front-end stall, in cycles"),
    [HL_MODIFIER_THRESHOLD] = NUMBER("t", 0, 255, "count the cycles with this many events or more"),
    [HL_MODIFIER_USER] = FLAG("u", "count in user code"),
    [HL_MODIFIER_KERNEL] = FLAG("k", "count in the kernel"),
    [HL_MODIFIER_HYPERVISOR] = FLAG("h", "count in the hypervisor"),
    [HL_MODIFIER_PERIOD] = NUMBER("period", 1, UINT64_MAX, "events between samples"),
    [HL_MODIFIER_FREQUENCY] = NUMBER("freq", 1, UINT64_MAX, "samples in a second"),
    [HL_MODIFIER_PRECISE] = NUMBER("precise", 0, 3, "how little a sample may skid, from 0 to 3"),
    [HL_MODIFIER_EXCLUSIVE] = FLAG("excl", "share the PMU with no other group"),
    [HL_MODIFIER_GUEST] = FLAG("mg", "count in guests"),
    [HL_MODIFIER_HOST] = FLAG("mh", "count in the host"),
    [HL_MODIFIER_CPU] = NUMBER("cpu", 0, INT_MAX - 1, "the CPU to count on"),
    [HL_MODIFIER_PINNED] = FLAG("pinned", "never take turns with other events"),
    [HL_MODIFIER_HARDWARE_SAMPLING] = FLAG("hw_smpl", "let the hardware store the samples"),
};

uint64_t hl_modifiers_of_layer(enum hl_layer layer)
{
    /* perf_events sets the privilege bits itself, so its u and k replace the PMU's. */
    uint64_t own = HL_PMU_MODIFIERS & ~(HL_WITH(PMU_KERNEL) | HL_WITH(PMU_USER));
    switch (layer) {
    case HL_LAYER_PMU:
        return HL_PMU_MODIFIERS;
    case HL_LAYER_PERF:
        return own | HL_LEVEL_MODIFIERS | HL_GUEST_MODIFIERS;
    default:
        return own | HL_PERF_MODIFIERS;
    }
}

void hl_attributes_begin(struct hl_attributes *attributes, uint64_t accepted)
{
    memset(attributes, 0, offsetof(struct hl_attributes, fault_place));
    attributes->fault_place = (struct hl_span){0};
    attributes->own_rules = hl_modifier_rules;
    attributes->accepted = accepted;
}

bool hl_attributes_fail(struct hl_attributes *attributes, enum hl_stage stage, enum hl_fault fault,
                        struct hl_span place, const char *reason)
{
    if (attributes->fault == HL_FAULT_NONE || stage < attributes->fault_stage) {
        attributes->fault = fault;
        attributes->fault_stage = stage;
        attributes->fault_place = place;
        attributes->fault_reason = reason;
    }
    return false;
}

static bool count_one(struct hl_attributes *attributes, struct hl_span place)
{
    return ++attributes->count <= HL_MOST_ATTRIBUTES ||
           hl_attributes_fail(attributes, HL_STAGE_WORDS, HL_FAULT_TOO_MANY, place,
                              "is past the limit of 64 masks and modifiers");
}

bool hl_attributes_add_mask(struct hl_attributes *attributes, const char *name,
                            struct hl_span place)
{
    if (attributes->has_raw_mask)
        return hl_attributes_fail(attributes, HL_STAGE_WORDS, HL_FAULT_MISPLACED, place,
                                  "cannot be combined with a mask that is given as a number");
    if (!count_one(attributes, place))
        return false;
    for (unsigned i = 0; i < attributes->mask_count; i++)
        if (strcmp(attributes->masks[i], name) == 0)
            return false;
    attributes->masks[attributes->mask_count++] = name;
    return true;
}

bool hl_parse_c_number(struct hl_span text, uint64_t *number)
{
    if (text.length == 0)
        return false;
    enum { DIGITS_THAT_FIT = 19 };
    uint64_t decimal = 0;
    size_t length = 0;
    for (; length < text.length && hl_is_digit(text.text[length]); length++)
        decimal = decimal * 10 + (uint64_t)(text.text[length] - '0');
    *number = decimal;
    if (length == text.length && length <= DIGITS_THAT_FIT && text.text[0] != '0')
        return true;
    /* The span ends at a colon, dot, comma, brace, space or NUL, and so does any number. */
    char *end;
    *number = strtoull(text.text, &end, 0);
    return end == text.text + text.length;
}

bool hl_attributes_add_raw_mask(struct hl_attributes *attributes, struct hl_attribute attribute,
                                bool is_taken, unsigned width)
{
    if (!is_taken || attributes->has_raw_mask || attributes->mask_count > 0 ||
        !hl_parse_c_number(attribute.name, &attributes->raw_mask))
        return hl_attributes_fail(attributes, HL_STAGE_WORDS, HL_FAULT_MISPLACED, attribute.text,
                                  "must be a number, and the only mask of an event that takes one");
    if (attribute.value.text)
        return hl_attributes_fail(attributes, HL_STAGE_WORDS, HL_FAULT_RANGE, attribute.text,
                                  "is a mask, and takes no value");
    attributes->has_raw_mask = true;
    return attributes->raw_mask >> width == 0 ||
           hl_attributes_fail(attributes, HL_STAGE_BITS, HL_FAULT_MISPLACED, attribute.text,
                              "is too wide for a mask");
}

static bool parse_flag(struct hl_span text, uint64_t *value)
{
    *value = 1;
    if (!text.text)
        return true;
    char letter = text.length == 1 ? hl_lower(text.text[0]) : '?';
    *value = letter == '1' || letter == 'y' || letter == 't';
    return *value || letter == '0' || letter == 'n' || letter == 'f';
}

static inline bool find_among(const struct hl_modifier_rule *rules, uint64_t among,
                              struct hl_span name, enum hl_modifier *modifier)
{
    char initial = hl_lower(name.text[0]);
    for (; among != 0; among &= among - 1) {
        *modifier = (enum hl_modifier)__builtin_ctzll(among);
        const struct hl_span *known = &rules[*modifier].name;
        if (known->length == name.length && known->text[0] == initial &&
            (name.length == 1 || memcmp(name.text, known->text, name.length) == 0 ||
             hl_span_is_ignoring_case(name, known->text)))
            return true;
    }
    return false;
}

/* The PMU's u, k and h come first. No other name is in both lists. */
static bool find_modifier(const struct hl_attributes *attributes, struct hl_span name,
                          enum hl_modifier *modifier)
{
    uint64_t accepted = attributes->accepted;
    uint64_t early = name.length == 1 ? accepted & attributes->own_levels : 0;
    uint64_t of_perf =
        name.length == 1 ? HL_LEVEL_MODIFIERS : HL_PERF_MODIFIERS & ~HL_LEVEL_MODIFIERS;
    return find_among(attributes->own_rules, early, name, modifier) ||
           find_among(hl_modifier_rules, accepted & of_perf, name, modifier) ||
           find_among(attributes->own_rules, accepted & HL_PMU_MODIFIERS & ~early, name, modifier);
}

static void fail_range(struct hl_attributes *attributes, enum hl_stage stage,
                       enum hl_modifier modifier, struct hl_span place)
{
    hl_attributes_fail(attributes, stage, HL_FAULT_RANGE, place, NULL);
    if (attributes->fault_place.text == place.text)
        attributes->fault_modifier = modifier;
}

void hl_attributes_add_modifier(struct hl_attributes *attributes,
                                const struct hl_attribute *attribute)
{
    enum hl_modifier modifier;
    if (!find_modifier(attributes, attribute->name, &modifier)) {
        hl_attributes_fail(attributes, HL_STAGE_WORDS, HL_FAULT_UNKNOWN_ATTRIBUTE, attribute->name,
                           "is no mask or modifier of this event");
        return;
    }
    const struct hl_modifier_rule *rule = hl_modifier_rule(attributes->own_rules, modifier);
    uint64_t value;
    if (!(rule->is_flag ? parse_flag : hl_parse_c_number)(attribute->value, &value)) {
        fail_range(attributes, HL_STAGE_WORDS, modifier, attribute->text);
        return;
    }
    if (!count_one(attributes, attribute->text) ||
        (value < rule->smallest && modifier < HL_MODIFIER_USER && attributes->zero_is_absent))
        return;
    if (hl_attributes_have(attributes, modifier) && attributes->values[modifier] != value)
        hl_attributes_fail(attributes, HL_STAGE_REPEATS, HL_FAULT_ALREADY_SET, attribute->text,
                           "contradicts an earlier value");
    if (value < rule->smallest || value > rule->largest)
        fail_range(attributes, modifier < HL_MODIFIER_USER ? HL_STAGE_BITS : HL_STAGE_PERF,
                   modifier, attribute->text);
    attributes->given |= UINT64_C(1) << modifier;
    attributes->values[modifier] = value;
    /* Member by member: one wide load of two fresh stores would stall. */
    attributes->places[modifier].text = attribute->name.text;
    attributes->places[modifier].length = attribute->text.length;
}

bool hl_attributes_lack_mask(const struct hl_attributes *attributes)
{
    struct hl_span word = attributes->fault_place;
    if (attributes->fault != HL_FAULT_UNKNOWN_ATTRIBUTE || *hl_span_end(word) == '=')
        return false;
    for (size_t i = 0; i < HL_MODIFIER_COUNT; i++)
        if (hl_modifier_rules[i].name.text &&
            hl_span_is_ignoring_case(word, hl_modifier_rules[i].name.text))
            return false;
    return true;
}

unsigned hl_attributes_levels(const struct hl_attributes *attributes, unsigned otherwise)
{
    if (!(attributes->given & HL_LEVEL_MODIFIERS))
        return otherwise;
    return (hl_attributes_value(attributes, HL_MODIFIER_USER) ? HL_LEVEL_USER : 0) |
           (hl_attributes_value(attributes, HL_MODIFIER_KERNEL) ? HL_LEVEL_KERNEL : 0) |
           (hl_attributes_value(attributes, HL_MODIFIER_HYPERVISOR) ? HL_LEVEL_HYPERVISOR : 0);
}

static bool apply_rate(struct hl_attributes *attributes, enum hl_modifier modifier,
                       struct hl_perf_attr *attr)
{
    bool frequency = modifier == HL_MODIFIER_FREQUENCY;
    if (!hl_attributes_have(attributes, modifier))
        return true;
    if (frequency ? attr->sample_period != 0 : attr->freq)
        return hl_attributes_fail(attributes, HL_STAGE_PERF, HL_FAULT_RANGE,
                                  attributes->places[modifier],
                                  "cannot be set: an event has a period or a frequency, not both");
    attr->sample_period = attributes->values[modifier];
    attr->freq = frequency;
    return true;
}

bool hl_attributes_apply(struct hl_attributes *attributes, unsigned default_levels,
                         unsigned pmu_levels, struct hl_perf_attr *attr)
{
    if (!apply_rate(attributes, HL_MODIFIER_PERIOD, attr) ||
        !apply_rate(attributes, HL_MODIFIER_FREQUENCY, attr))
        return false;

    unsigned excluded = pmu_levels & ~hl_attributes_levels(attributes, default_levels);
    attr->exclude_user = (excluded & HL_LEVEL_USER) != 0;
    attr->exclude_kernel = (excluded & HL_LEVEL_KERNEL) != 0;
    attr->exclude_hv = (excluded & HL_LEVEL_HYPERVISOR) != 0;
    /* libpfm4 looks only at whether these two are named, and not at their values. */
    if ((attributes->given & HL_GUEST_MODIFIERS) && pmu_levels != 0) {
        attr->exclude_guest = !hl_attributes_have(attributes, HL_MODIFIER_GUEST);
        attr->exclude_host = !hl_attributes_have(attributes, HL_MODIFIER_HOST);
    }
    if (hl_attributes_have(attributes, HL_MODIFIER_PRECISE))
        attr->precise_ip = attributes->values[HL_MODIFIER_PRECISE] & 3;
    if (hl_attributes_have(attributes, HL_MODIFIER_HARDWARE_SAMPLING))
        attr->precise_ip = attributes->values[HL_MODIFIER_HARDWARE_SAMPLING] & 1;
    attr->exclusive |= hl_attributes_value(attributes, HL_MODIFIER_EXCLUSIVE) & 1;
    attr->pinned = hl_attributes_value(attributes, HL_MODIFIER_PINNED) & 1;
    return true;
}
