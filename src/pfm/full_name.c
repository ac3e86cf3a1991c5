#include "pfm/full_name.h"

#include <string.h>

#include "base/buffer.h"

/* libpfm4 cuts what follows the PMU's name at this length. */
#define EVENT_TEXT_LIMIT 255

static void add_mask(struct hl_buffer *out, const char *name)
{
    hl_buffer_add_char(out, ':');
    size_t start = out->size;
    hl_buffer_add_text(out, name);
    for (char *dot; out->size > start && (dot = memchr(out->data + start, '.', out->size - start));)
        *dot = '_';
}

static bool has_mask(const struct hl_attributes *attributes, const char *name)
{
    for (unsigned i = 0; i < attributes->mask_count; i++)
        if (strcmp(attributes->masks[i], name) == 0)
            return true;
    return false;
}

static int compare_places(const void *left, const void *right)
{
    return HL_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void add_imported_masks(struct hl_buffer *out, const struct hl_imported_encoding *encoding)
{
    uint32_t places[HL_MOST_ATTRIBUTES];
    size_t count = encoding->attributes.mask_count;
    struct hl_libpfm_mask mask;
    memcpy(places, encoding->mask_places, count * sizeof(*places));
    hl_sort(places, count, sizeof(*places), compare_places);
    for (size_t i = 0; i < count; i++)
        if (hl_libpfm_mask(encoding->pmu, &encoding->event, places[i], &mask))
            add_mask(out, mask.name);
}

/* In the table's order, so that equal events have equal names. */
static void add_masks(struct hl_buffer *out, const struct hl_pfm_encoding *encoding)
{
    const struct hl_attributes *attributes = encoding->attributes;
    const struct hl_generic_event *generic = encoding->event ? encoding->event->generic : NULL;
    struct hl_catalog_event mask;
    if (attributes->has_raw_mask) {
        hl_buffer_add_text(out, ":0x");
        hl_buffer_add_hex(out, (uint32_t)attributes->raw_mask, 0);
    } else if (attributes->mask_count == 1) {
        add_mask(out, attributes->masks[0]);
    } else if (!encoding->event) {
        add_imported_masks(out, &encoding->imported);
    } else if (attributes->mask_count > 1 && generic) {
        for (size_t i = 0; i < generic->mask_count; i++)
            if (has_mask(attributes, generic->masks[i].name))
                add_mask(out, generic->masks[i].name);
    } else if (attributes->mask_count > 1) {
        for (size_t i = 0; hl_pfm_event_mask(encoding->event, i, &mask); i++)
            if (has_mask(attributes, mask.mask))
                add_mask(out, mask.mask);
    }
}

static uint64_t value_in_pmu(const struct hl_pfm_encoding *encoding, enum hl_modifier modifier)
{
    const struct hl_hardware_encoding *hardware = &encoding->hardware;
    const struct hl_format_field *field = hl_field_of_modifier(hardware->target, modifier);
    switch (modifier) {
    case HL_MODIFIER_PMU_KERNEL:
        return (encoding->levels & HL_LEVEL_KERNEL) != 0;
    case HL_MODIFIER_PMU_USER:
        return (encoding->levels & HL_LEVEL_USER) != 0;
    case HL_MODIFIER_LDLAT:
        return hardware->load_latency;
    case HL_MODIFIER_FE_THRES:
        return hardware->frontend_threshold;
    default:
        return hl_attributes_value(encoding->attributes, modifier) |
               (field ? hl_field_value(field, hardware->words) : 0);
    }
}

/* False for those that libpfm4 leaves out. */
static bool find_value_in_attr(const struct hl_perf_attr *attr, enum hl_modifier modifier,
                               uint64_t *value)
{
    switch (modifier) {
    case HL_MODIFIER_USER:
        *value = !attr->exclude_user;
        return true;
    case HL_MODIFIER_KERNEL:
        *value = !attr->exclude_kernel;
        return true;
    case HL_MODIFIER_HYPERVISOR:
        *value = !attr->exclude_hv;
        return true;
    case HL_MODIFIER_PERIOD:
    case HL_MODIFIER_FREQUENCY:
        *value = attr->sample_period;
        return *value != 0;
    case HL_MODIFIER_PRECISE:
    case HL_MODIFIER_HARDWARE_SAMPLING:
        *value = attr->precise_ip;
        return true;
    case HL_MODIFIER_EXCLUSIVE:
        *value = attr->exclusive;
        return true;
    case HL_MODIFIER_GUEST:
        *value = !attr->exclude_guest;
        return true;
    case HL_MODIFIER_HOST:
        *value = !attr->exclude_host;
        return true;
    default:
        return false;
    }
}

static bool find_value(const struct hl_pfm_encoding *encoding, const struct hl_perf_attr *attr,
                       enum hl_modifier modifier, uint64_t *value)
{
    if (!encoding->event && (encoding->imported.typed_flags & HL_ROW_TAKES_NO_MODIFIERS))
        return false;
    if (modifier >= HL_MODIFIER_USER)
        return attr && find_value_in_attr(attr, modifier, value);
    if (!encoding->event)
        return hl_imported_modifier_value(&encoding->imported, modifier, value);
    *value = value_in_pmu(encoding, modifier);
    return true;
}

static void add_modifier(struct hl_buffer *out, struct hl_span name, uint64_t value)
{
    char *at = hl_buffer_reserve(out, name.length + strlen(":=0"));
    if (!at)
        return;
    *at++ = ':';
    for (size_t i = 0; i < name.length; i++)
        *at++ = name.text[i];
    *at++ = '=';
    if (value <= 9)
        *at++ = (char)('0' + value);
    out->size = (size_t)(at - out->data);
    if (value > 9)
        hl_buffer_add_decimal(out, value, 0);
}

char *hl_pfm_full_name(const struct hl_pfm_encoding *encoding, const struct hl_perf_attr *attr)
{
    struct hl_buffer out = {0};
    hl_buffer_reserve(&out, EVENT_TEXT_LIMIT);
    hl_buffer_add_text(&out, encoding->pmu->name);
    hl_buffer_add_text(&out, "::");
    size_t start = out.size;

    /* For perf_events, libpfm4 gives a raw event's modifiers and no name. */
    if (!encoding->event) {
        hl_buffer_add_text(&out, encoding->imported.event.name);
    } else if (encoding->pmu->number != PFM_PMU_PERF_EVENT_RAW) {
        hl_buffer_add_text(&out, encoding->event->name);
    } else if (!attr) {
        hl_buffer_add_char(&out, 'r');
        hl_buffer_add_hex(&out, encoding->generic.config, 0);
    }
    add_masks(&out, encoding);
    for (uint64_t left = encoding->attributes->accepted; left != 0; left &= left - 1) {
        enum hl_modifier modifier = (enum hl_modifier)__builtin_ctzll(left);
        uint64_t value;
        if (find_value(encoding, attr, modifier, &value))
            add_modifier(&out, hl_modifier_rule(encoding->attributes->own_rules, modifier)->name,
                         value);
    }
    if (out.failed) {
        hl_buffer_free(&out);
        return NULL;
    }
    out.data[HL_MIN(out.size, start + EVENT_TEXT_LIMIT)] = '\0';
    return out.data;
}
