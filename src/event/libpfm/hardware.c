#include "event/libpfm/hardware.h"

#include <string.h>

/* Where MSR_PEBS_FRONTEND keeps the length of a stall. */
static const struct hl_format_field stall_length = {.word = 1, .mask = 0xfff00, .largest = 0xfff};

enum { RAW_MASK_BITS = 8, RAW_OFFCORE_BITS = 38 };

/* Modifiers that are nothing but a field of the PMU. */
#define FIELD_MODIFIERS                                                                        \
    (HL_WITH(EDGE) | HL_WITH(INVERT) | HL_WITH(CMASK) | HL_WITH(ANY_THREAD) | HL_WITH(IN_TX) | \
     HL_WITH(IN_TX_CP) | HL_WITH(THRESHOLD))

/* What the masks that were typed have said so far. */
struct masks {
    unsigned flags;
    uint64_t fixed_modifiers;
};

const struct hl_format_field *hl_field_of_modifier(const struct hl_event_target *target,
                                                   enum hl_modifier modifier)
{
    static const enum hl_field_role roles[] = {
        [HL_MODIFIER_EDGE] = HL_FIELD_EDGE,
        [HL_MODIFIER_INVERT] = HL_FIELD_INVERT,
        [HL_MODIFIER_CMASK] = HL_FIELD_CMASK,
        [HL_MODIFIER_ANY_THREAD] = HL_FIELD_ANY_THREAD,
        [HL_MODIFIER_LDLAT] = HL_FIELD_LOAD_LATENCY,
        [HL_MODIFIER_IN_TX] = HL_FIELD_IN_TX,
        [HL_MODIFIER_IN_TX_CP] = HL_FIELD_IN_TX_CP,
        [HL_MODIFIER_FE_THRES] = HL_FIELD_FRONTEND,
        [HL_MODIFIER_THRESHOLD] = HL_FIELD_THRESHOLD,
    };
    if (modifier < HL_MODIFIER_EDGE || modifier >= HL_COUNT(roles))
        return NULL;
    return target->roles[roles[modifier]];
}

static bool is_intel_core(const struct hl_event_target *target)
{
    return target->roles[HL_FIELD_OFFCORE] || target->roles[HL_FIELD_ANY_THREAD];
}

unsigned hl_hardware_levels(const struct hl_event_target *target)
{
    if (target->kind != HL_EVENT_CORE)
        return 0;
    return is_intel_core(target) ? HL_LEVEL_KERNEL | HL_LEVEL_USER : HL_ALL_LEVELS;
}

/* A vendor's table does not list modifiers, so the PMU's fields decide. */
static uint64_t modifiers_of_fields(const struct hl_event_target *target)
{
    uint64_t modifiers = 0;
    for (enum hl_modifier modifier = 0; modifier <= HL_MODIFIER_THRESHOLD; modifier++)
        if ((FIELD_MODIFIERS >> modifier & 1) && hl_field_of_modifier(target, modifier))
            modifiers |= UINT64_C(1) << modifier;
    if (target->kind == HL_EVENT_CORE)
        modifiers |= HL_WITH(PMU_KERNEL) | HL_WITH(PMU_USER);
    return modifiers;
}

uint64_t hl_hardware_modifiers(const struct hl_event_target *target,
                               const struct hl_catalog_event *event, enum hl_layer layer)
{
    uint64_t modifiers =
        HL_WITH(PERIOD) | HL_WITH(FREQUENCY) | HL_WITH(EXCLUSIVE) | HL_WITH(CPU) | HL_WITH(PINNED);
    bool listed = event->modifiers != 0;
    modifiers |= listed ? event->modifiers : modifiers_of_fields(target);
    if (!listed && target->roles[HL_FIELD_LOAD_LATENCY] && event->name[0] == 'M' &&
        hl_starts_with(event->name, "MEM_") && strstr(event->name, "_TRANS_"))
        modifiers |= HL_WITH(LDLAT);
    if (target->kind == HL_EVENT_CORE) {
        bool precise = !listed || (event->flags & HL_CATALOG_PRECISE);
        modifiers |= HL_WITH(USER) | HL_WITH(KERNEL) | HL_GUEST_MODIFIERS |
                     (is_intel_core(target) ? 0 : HL_WITH(HYPERVISOR)) |
                     (precise ? HL_WITH(PRECISE) : HL_WITH(HARDWARE_SAMPLING));
    }
    return modifiers & hl_modifiers_of_layer(layer);
}

static bool search(const struct hl_event_target *target, struct hl_span name, struct hl_span mask,
                   enum hl_spelling spelling, struct hl_catalog_event *found)
{
    struct hl_event_search state;
    hl_search_events(&state, target->model, name, mask, spelling);
    while (hl_search_next_event(&state, found))
        if (hl_target_counts(target, found) && !(found->flags & HL_CATALOG_KERNEL_ALIAS))
            return true;
    return false;
}

bool hl_find_hardware_event(const struct hl_event_target *target, struct hl_span name,
                            struct hl_catalog_event *event)
{
    const struct hl_span none = {"", 0};
    if (!search(target, name, none, HL_SPELLING_LIBPFM, event))
        return false;
    return *event->same_as == '\0' ||
           search(target, hl_span_of(event->same_as), none, HL_SPELLING_LIBPFM, event);
}

bool hl_find_namesake(const struct hl_event_target *target, const char *event, const char *mask,
                      struct hl_catalog_event *entry)
{
    return target->model &&
           search(target, hl_span_of(event), hl_span_of(mask), HL_SPELLING_LIBPFM, entry) &&
           !(entry->flags & HL_CATALOG_NEEDS_MASK);
}

bool hl_hardware_default_mask(const struct hl_catalog_event *event, struct hl_catalog_event *mask)
{
    /* libpfm4's tables make an only mask the default, and the vendors' have no such mark. */
    return hl_catalog_event_default_mask(event, mask) ||
           (event->imported && event->mask_count == 1 && hl_catalog_event_mask(event, 0, mask));
}

static bool fail(struct hl_hardware_encoding *encoding, enum hl_fault fault, struct hl_span place,
                 const char *reason)
{
    return hl_attributes_fail(&encoding->attributes, HL_STAGE_BITS, fault, place, reason);
}

static bool place_terms(struct hl_hardware_encoding *encoding, const struct hl_catalog_event *entry,
                        struct hl_span place, uint64_t words[HL_CONFIG_WORDS])
{
    uint64_t fields[HL_CONFIG_WORDS] = {0};
    memset(words, 0, sizeof(fields));
    const struct hl_catalog_term *misfit =
        hl_target_place_terms(encoding->target, entry, words, fields);
    if (misfit) {
        encoding->misfit = *misfit;
        return fail(encoding, HL_FAULT_NO_FIELD, place, NULL);
    }
    for (size_t word = 0; word < HL_CONFIG_WORDS; word++)
        words[word] |= fields[word];
    return true;
}

/* Masks can be OR-ed only when nothing but their unit masks differs. */
static bool combine(struct hl_hardware_encoding *encoding, const uint64_t words[HL_CONFIG_WORDS])
{
    const struct hl_format_field *umask = encoding->target->roles[HL_FIELD_UMASK];
    for (unsigned word = 0; word < HL_CONFIG_WORDS; word++) {
        uint64_t free_bits = umask && umask->word == word ? umask->mask : 0;
        if ((encoding->words[word] ^ words[word]) & ~free_bits)
            return false;
        encoding->words[word] |= words[word];
    }
    return true;
}

/* In a vendor's table, a mask that sets one of these fields means that value and no other. */
static uint64_t modifiers_set_in(const struct hl_event_target *target,
                                 const uint64_t words[HL_CONFIG_WORDS])
{
    uint64_t set = 0;
    for (enum hl_modifier modifier = 0; modifier <= HL_MODIFIER_THRESHOLD; modifier++) {
        const struct hl_format_field *field = hl_field_of_modifier(target, modifier);
        if ((FIELD_MODIFIERS >> modifier & 1) && field && (words[field->word] & field->mask))
            set |= UINT64_C(1) << modifier;
    }
    return set;
}

/* The first mask is in `chosen` already, which saves copying it. */
static void add_mask(struct hl_hardware_encoding *encoding, const struct hl_catalog_event *mask,
                     struct hl_span place, struct masks *masks)
{
    struct hl_attributes *attributes = &encoding->attributes;
    if (!hl_attributes_add_mask(attributes, mask->mask, place))
        return;
    bool first = attributes->mask_count == 1;
    uint64_t words[HL_CONFIG_WORDS];
    if (!place_terms(encoding, mask, place, first ? encoding->words : words))
        return;
    masks->flags |= mask->flags;
    masks->fixed_modifiers |= mask->fixed_modifiers;
    if (!first && ((masks->flags & HL_CATALOG_ALONE) || !combine(encoding, words)))
        fail(encoding, HL_FAULT_COMBINATION, place, "cannot be combined with the mask before it");
    if (!first && mask->counters != 0)
        encoding->chosen.counters &= mask->counters;
}

static bool find_mask(const struct hl_hardware_encoding *encoding, struct hl_span name,
                      struct hl_catalog_event *mask)
{
    const struct hl_catalog_event *event = encoding->event;
    bool built_in = hl_catalog_event_find_mask(event, name, mask);
    if (built_in && *mask->same_as != '\0' && !(event->flags & HL_CATALOG_ALIAS))
        built_in = hl_catalog_event_find_mask(event, hl_span_of(mask->same_as), mask);
    if (event->imported && !built_in)
        return search(encoding->target, hl_span_of(event->name), name, HL_SPELLING_LIBPFM, mask);
    if (event->imported)
        return built_in;

    /* A dot is the vendor's spelling, which gives the vendor's value. */
    struct hl_catalog_event vendors;
    if ((built_in && name.text[-1] != '.') ||
        !search(encoding->target, hl_span_of(event->name), name, HL_SPELLING_VENDOR, &vendors))
        return built_in;
    if (!built_in) {
        *mask = vendors;
        return true;
    }
    mask->term_count = vendors.term_count;
    memcpy(mask->terms, vendors.terms, sizeof(mask->terms));
    return true;
}

/* A vendor's mask can hold dots, so the longest run of words that names one is taken. */
static bool take_mask(const struct hl_hardware_encoding *encoding, struct hl_attribute *attribute,
                      struct hl_span *rest, struct hl_catalog_event *mask)
{
    struct hl_span run = attribute->text;
    if (rest->text && rest->text[-1] == '.') {
        const char *end = rest->text + rest->length;
        const char *colon = memchr(rest->text, ':', rest->length);
        run.length = (size_t)((colon ? colon : end) - run.text);
        for (unsigned tries = 0; run.length > attribute->text.length && tries < HL_MOST_ATTRIBUTES;
             tries++) {
            if (find_mask(encoding, run, mask)) {
                const char *next = run.text + run.length;
                *rest = next == end ? (struct hl_span){0}
                                    : (struct hl_span){next + 1, (size_t)(end - next - 1)};
                attribute->text = run;
                return true;
            }
            run.length = (size_t)((const char *)memrchr(run.text, '.', run.length) - run.text);
        }
    }
    return find_mask(encoding, attribute->text, mask);
}

/* The field that this event's masks differ in: a register of its own, or the unit mask. */
static const struct hl_format_field *field_of_masks(const struct hl_hardware_encoding *encoding,
                                                    const struct hl_catalog_event *first)
{
    const struct hl_format_field *const *roles = encoding->target->roles;
    const struct hl_format_field *const extra[] = {roles[HL_FIELD_OFFCORE],
                                                   roles[HL_FIELD_FRONTEND]};
    for (unsigned i = 0; i < first->term_count; i++)
        for (size_t j = 0; j < HL_COUNT(extra); j++)
            if (extra[j] && strcmp(first->terms[i].name, extra[j]->name.text) == 0)
                return extra[j];
    return roles[HL_FIELD_UMASK];
}

static void add_raw_mask(struct hl_hardware_encoding *encoding, struct hl_attribute attribute)
{
    struct hl_attributes *attributes = &encoding->attributes;
    const struct hl_catalog_event *event = encoding->event;
    struct hl_catalog_event first;
    bool has_masks = hl_catalog_event_mask(event, 0, &first);
    const struct hl_format_field *field = field_of_masks(encoding, has_masks ? &first : event);
    bool offcore = field == encoding->target->roles[HL_FIELD_OFFCORE];
    if (!hl_attributes_add_raw_mask(attributes, attribute, field != NULL,
                                    offcore ? RAW_OFFCORE_BITS : RAW_MASK_BITS) ||
        !field)
        return;

    /* A mask has what its event lacks: all the terms, or the unit mask beside an extra register. */
    bool borrows = has_masks && (event->term_count == 0 || field->word != 0);
    place_terms(encoding, borrows ? &first : event, attribute.text, encoding->words);
    if (borrows)
        encoding->words[field->word] &= ~field->mask;
    encoding->words[field->word] |= hl_field_place(field, attributes->raw_mask);
    encoding->has_extra_register = field->word != 0;
}

static void read_attributes(struct hl_hardware_encoding *encoding, struct hl_span rest,
                            struct masks *masks)
{
    struct hl_attributes *attributes = &encoding->attributes;
    struct hl_catalog_event later;
    while (rest.text && hl_attributes_go_on(attributes)) {
        struct hl_attribute attribute = hl_take_attribute(&rest);
        struct hl_catalog_event *mask = attributes->mask_count == 0 ? &encoding->chosen : &later;
        if (hl_is_raw_mask(attribute.name))
            add_raw_mask(encoding, attribute);
        else if (!attribute.value.text && attribute.text.length > 0 &&
                 take_mask(encoding, &attribute, &rest, mask))
            add_mask(encoding, mask, attribute.text, masks);
        else
            hl_attributes_add_modifier(attributes, &attribute);
    }
}

static bool check_fixed_modifiers(struct hl_hardware_encoding *encoding, uint64_t fixed)
{
    const struct hl_attributes *attributes = &encoding->attributes;
    for (fixed &= attributes->given & FIELD_MODIFIERS; fixed != 0; fixed &= fixed - 1) {
        enum hl_modifier modifier = (enum hl_modifier)__builtin_ctzll(fixed);
        const struct hl_format_field *field = hl_field_of_modifier(encoding->target, modifier);
        if (field && hl_field_value(field, encoding->words) != attributes->values[modifier])
            return fail(encoding, HL_FAULT_ALREADY_SET, attributes->places[modifier],
                        "contradicts the value that the mask sets");
    }
    return true;
}

static bool take_default(struct hl_hardware_encoding *encoding, struct hl_span name)
{
    const struct hl_catalog_event *event = encoding->event;
    struct hl_attributes *attributes = &encoding->attributes;
    if (attributes->has_raw_mask || !(event->flags & HL_CATALOG_NEEDS_MASK))
        encoding->chosen = *event;
    else if (!encoding->ignores_default_mask && hl_hardware_default_mask(event, &encoding->chosen))
        attributes->masks[attributes->mask_count++] = encoding->chosen.mask;
    else
        return fail(encoding, HL_FAULT_MASK, name, "needs a unit mask");
    return attributes->has_raw_mask ||
           place_terms(encoding, &encoding->chosen, name, encoding->words);
}

static bool apply_frontend_threshold(struct hl_hardware_encoding *encoding, unsigned flags)
{
    const struct hl_attributes *attributes = &encoding->attributes;
    encoding->frontend_threshold = hl_attributes_value(attributes, HL_MODIFIER_FE_THRES);
    if (!(flags & HL_CATALOG_TAKES_FE_THRES))
        return true;
    uint64_t own = hl_field_value(&stall_length, encoding->words);
    if (encoding->frontend_threshold != 0 && encoding->frontend_threshold != own)
        return fail(encoding, HL_FAULT_ALREADY_SET, attributes->places[HL_MODIFIER_FE_THRES],
                    "contradicts the value that the mask sets");
    encoding->frontend_threshold = own;
    return true;
}

static bool apply_load_latency(struct hl_hardware_encoding *encoding, unsigned flags)
{
    const struct hl_attributes *attributes = &encoding->attributes;
    const struct hl_format_field *field = encoding->target->roles[HL_FIELD_LOAD_LATENCY];
    bool given = hl_attributes_have(attributes, HL_MODIFIER_LDLAT);
    bool takes = field && ((flags & HL_CATALOG_TAKES_LDLAT) ||
                           (encoding->chosen.imported && (attributes->accepted & HL_WITH(LDLAT)) &&
                            (encoding->words[field->word] & field->mask)));
    if (!takes)
        return !given || fail(encoding, HL_FAULT_MISPLACED, attributes->places[HL_MODIFIER_LDLAT],
                              "works only with a mask that measures load latency");
    if (given) {
        encoding->words[field->word] &= ~field->mask;
        encoding->words[field->word] |=
            hl_field_place(field, attributes->values[HL_MODIFIER_LDLAT]);
    }
    encoding->load_latency = hl_field_value(field, encoding->words);
    return true;
}

/*
 * A power control unit tests the number of cores in a state with bits of their own. Some kernels
 * publish a wrong place for one of them.
 */
static const struct hl_format_field *field_in_event(const struct hl_hardware_encoding *encoding,
                                                    enum hl_modifier modifier)
{
    static const struct hl_format_field invert = {.mask = UINT64_C(1) << 30, .largest = 1};
    static const struct hl_format_field edge = {.mask = UINT64_C(1) << 31, .largest = 1};
    const uint64_t uses_occupancy_counter = 0x80;
    if ((modifier == HL_MODIFIER_EDGE || modifier == HL_MODIFIER_INVERT) &&
        encoding->target->kind == HL_EVENT_UNCORE &&
        (encoding->words[0] & uses_occupancy_counter) &&
        hl_target_field(encoding->target, hl_span_of("occ_invert")))
        return modifier == HL_MODIFIER_EDGE ? &edge : &invert;
    return hl_field_of_modifier(encoding->target, modifier);
}

static bool apply_field_modifiers(struct hl_hardware_encoding *encoding)
{
    const struct hl_attributes *attributes = &encoding->attributes;
    for (uint64_t given = attributes->given & FIELD_MODIFIERS; given != 0; given &= given - 1) {
        enum hl_modifier modifier = (enum hl_modifier)__builtin_ctzll(given);
        const struct hl_format_field *field = field_in_event(encoding, modifier);
        uint64_t value = attributes->values[modifier];
        if (value == 0)
            continue;
        if (!field || value > field->largest)
            return fail(encoding, field ? HL_FAULT_RANGE : HL_FAULT_MISPLACED,
                        attributes->places[modifier], "is more than this PMU has room for");
        encoding->words[field->word] |= hl_field_place(field, value);
    }
    return true;
}

/* Intel's cores count no edges of a threshold of zero. */
static bool check_edge(struct hl_hardware_encoding *encoding)
{
    const struct hl_attributes *attributes = &encoding->attributes;
    const struct hl_format_field *const *roles = encoding->target->roles;
    if (!hl_attributes_value(attributes, HL_MODIFIER_EDGE) || !is_intel_core(encoding->target) ||
        !roles[HL_FIELD_CMASK] || hl_field_value(roles[HL_FIELD_CMASK], encoding->words) != 0)
        return true;
    return fail(encoding, HL_FAULT_MISPLACED, attributes->places[HL_MODIFIER_EDGE],
                "needs a threshold, such as c=1");
}

bool hl_encode_hardware(struct hl_hardware_encoding *encoding, struct hl_span rest)
{
    struct hl_attributes *attributes = &encoding->attributes;
    struct masks masks = {0};
    hl_attributes_begin(attributes,
                        hl_hardware_modifiers(encoding->target, encoding->event, encoding->layer));
    encoding->has_extra_register = false;
    encoding->load_latency = 0;
    read_attributes(encoding, rest, &masks);
    if (attributes->fault != HL_FAULT_NONE && attributes->fault_stage != HL_STAGE_PERF)
        return false;

    if (attributes->mask_count > 0 && encoding->chosen.imported &&
        (attributes->given & FIELD_MODIFIERS))
        masks.fixed_modifiers |= modifiers_set_in(encoding->target, encoding->words);
    /* As in libpfm4, a mask that is taken by default fixes nothing. */
    bool encoded = check_fixed_modifiers(encoding, masks.fixed_modifiers) &&
                   (attributes->mask_count > 0 || take_default(encoding, (struct hl_span){0})) &&
                   apply_frontend_threshold(encoding, masks.flags) &&
                   apply_load_latency(encoding, masks.flags) && apply_field_modifiers(encoding) &&
                   check_edge(encoding);
    encoding->has_extra_register |= encoded && encoding->words[1] != 0;
    return attributes->fault == HL_FAULT_NONE;
}
