/* The functions of the interface that describe PMUs, events and their attributes. */
#include <string.h>

#include "pfm/describe_imported.h"
#include "pfm/encoding.h"
#include "pfm/library.h"

/* libpfm4 reports the size of a private struct here, and its callers hand that size back. */
#define REPORTED_ATTRIBUTE_SIZE (sizeof(pfm_event_attr_info_t) + sizeof(uint64_t))

enum { UMASK_SHIFT = 8, UNCORE_THRESHOLD_CODE = 2 };

/* An event, found by its index. */
struct indexed {
    const struct hl_pfm_pmu *pmu;
    const struct hl_pfm_table *table;
    const struct hl_pfm_event *event; /* NULL for an imported one */
    struct hl_libpfm_pmu imported_pmu;
    struct hl_libpfm_event imported;
    size_t mask_count;
    uint64_t modifiers;
};

static pfm_err_t find_imported(size_t place, pfm_os_t os, struct indexed *found)
{
    if (!hl_libpfm_event(&found->imported_pmu, place, &found->imported) || !*found->imported.name)
        return PFM_ERR_INVAL;
    found->event = NULL;
    found->mask_count = found->imported.is.masks.count;
    found->modifiers =
        hl_imported_modifiers(&found->imported_pmu, &found->imported, (enum hl_layer)os);
    return PFM_SUCCESS;
}

static pfm_err_t find_index(int index, pfm_os_t os, struct indexed *found)
{
    struct hl_pfm_library *library = hl_pfm_library();
    if (!library)
        return PFM_ERR_NOINIT;
    found->pmu = index < 0 ? NULL : hl_pfm_listed_pmu(library, (unsigned)index >> HL_INDEX_SHIFT);
    if (!found->pmu || (unsigned)os >= PFM_OS_MAX)
        return PFM_ERR_INVAL;
    size_t place = (unsigned)index & ((1U << HL_INDEX_SHIFT) - 1);
    if (hl_pfm_imported(library, found->pmu, &found->imported_pmu)) {
        if (place < HL_BESIDE_IMPORTED)
            return find_imported(place, os, found);
        place -= HL_BESIDE_IMPORTED;
    }
    found->table = hl_pfm_table(library, found->pmu);
    if (!found->table)
        return PFM_ERR_NOMEM;
    if (place >= found->table->events.count)
        return PFM_ERR_INVAL;

    const struct hl_pfm_event *event = found->event =
        hl_pfm_whole_event(library, found->pmu, place);
    if (!event)
        return PFM_ERR_NOMEM;
    found->mask_count = event->generic ? event->generic->mask_count : event->entry->mask_count;
    found->mask_count += event->more_masks ? event->more_masks->mask_count : 0;
    found->modifiers = hl_pfm_modifiers(library, found->pmu, event, (enum hl_layer)os);
    return PFM_SUCCESS;
}

pfm_err_t pfm_get_pmu_info(pfm_pmu_t number, pfm_pmu_info_t *info)
{
    struct hl_pfm_library *library = hl_pfm_library();
    if (!library)
        return PFM_ERR_NOINIT;
    if ((unsigned)number >= library->number_limit || !info ||
        !hl_pfm_size_is_valid(info, info->size, PFM_PMU_INFO_ABI0, sizeof(*info)))
        return PFM_ERR_INVAL;
    const struct hl_pfm_pmu *pmu = hl_pfm_listed_pmu(library, number);
    if (!pmu)
        return PFM_ERR_NOTSUPP;
    struct hl_libpfm_pmu imported;
    if (hl_pfm_imported(library, pmu, &imported)) {
        *info = hl_pfm_describe_pmu(pmu, &imported);
        return PFM_SUCCESS;
    }
    const struct hl_pfm_table *table = hl_pfm_table(library, pmu);
    if (!table)
        return PFM_ERR_NOMEM;

    *info = (pfm_pmu_info_t){
        .name = pmu->name,
        .desc = pmu->family->description,
        .size = sizeof(*info),
        .pmu = number,
        .type = pmu->family->type,
        .nevents = (int)table->listed_count,
        .first_event = table->listed_count > 0 ? (int)number << HL_INDEX_SHIFT : -1,
        .max_encoding = pmu->family->most_codes,
        .num_cntrs = pmu->family->counters,
        .num_fixed_cntrs = pmu->family->fixed_counters,
        .is_present = pmu->active,
        .is_dfl = number == PFM_PMU_INTEL_X86_ARCH,
    };
    return PFM_SUCCESS;
}

int pfm_get_event_next(int index)
{
    struct indexed found;
    if (find_index(index, PFM_OS_NONE, &found) != PFM_SUCCESS)
        return -1;
    if (!found.event)
        return hl_pfm_next_index(found.pmu, &found.imported_pmu, found.imported.place + 1);
    return (size_t)(found.event - found.table->events.items) + 1 < found.table->listed_count
               ? index + 1
               : -1;
}

static void place_terms(const struct indexed *found, const struct hl_catalog_event *entry,
                        uint64_t words[HL_CONFIG_WORDS])
{
    memset(words, 0, HL_CONFIG_WORDS * sizeof(*words));
    hl_target_place_terms(found->event->target, entry, words, words);
}

static uint64_t code_of_event(const struct indexed *found)
{
    const struct hl_catalog_event *entry = found->event->entry;
    const struct hl_format_field *code = hl_target_field(found->event->target, hl_span_of("event"));
    struct hl_catalog_event first;
    uint64_t words[HL_CONFIG_WORDS];
    /* An event that only gathers a vendor's masks has no terms, so its first mask tells. */
    bool borrows = code && entry->term_count == 0 && hl_catalog_event_mask(entry, 0, &first);
    /* Where masks go to an extra register, libpfm4 counts the unit mask as part of the code. */
    if (found->event->target->kind == HL_EVENT_CORE && hl_catalog_event_mask(entry, 0, &first)) {
        place_terms(found, &first, words);
        if (words[1] != 0)
            return words[0];
    }
    place_terms(found, borrows ? &first : entry, words);
    return borrows ? hl_field_value(code, words) : words[0];
}

/* Only a table that marks some events as speculative tells that the others are not. */
static bool is_exact_core(const struct indexed *found)
{
    const struct hl_family *family = found->pmu->family;
    return family && (family->flags & HL_FAMILY_EXACT) && family->type == PFM_PMU_TYPE_CORE &&
           !found->event->entry->imported;
}

static unsigned speculation(const struct indexed *found)
{
    if (!is_exact_core(found))
        return PFM_EVENT_INFO_SPEC_NA;
    return found->event->entry->flags & HL_CATALOG_SPECULATIVE ? PFM_EVENT_INFO_SPEC_TRUE
                                                               : PFM_EVENT_INFO_SPEC_FALSE;
}

static void describe_event(const struct indexed *found, pfm_event_info_t *info)
{
    const struct hl_pfm_event *event = found->event;
    info->name = event->name;
    info->desc = event->description;
    info->equiv = event->same_as;
    info->code = event->generic ? event->generic->code : code_of_event(found);
    info->is_precise =
        event->generic ? event->generic->precise : (event->entry->flags & HL_CATALOG_PRECISE) != 0;
    info->is_speculative = speculation(found) & 3;
    info->support_hw_smpl = info->is_precise || is_exact_core(found);
}

pfm_err_t pfm_get_event_info(int index, pfm_os_t os, pfm_event_info_t *info)
{
    struct indexed found;
    pfm_err_t result = find_index(index, os, &found);
    if (result != PFM_SUCCESS)
        return result;
    if (!info || !hl_pfm_size_is_valid(info, info->size, PFM_EVENT_INFO_ABI0, sizeof(*info)))
        return PFM_ERR_INVAL;

    *info = (pfm_event_info_t){
        .size = sizeof(*info),
        .pmu = found.pmu->number,
        .dtype = PFM_DTYPE_UINT64,
        .idx = index,
        .nattrs = (int)found.mask_count + __builtin_popcountll(found.modifiers),
    };
    if (found.event)
        describe_event(&found, info);
    else
        hl_pfm_describe_event(&found.imported_pmu, &found.imported, info);
    return PFM_SUCCESS;
}

/* What a mask adds to its event: an extra register, or the bits from the unit mask up. */
static uint64_t code_of_mask(const struct indexed *found, const struct hl_catalog_event *mask)
{
    uint64_t words[HL_CONFIG_WORDS];
    place_terms(found, mask, words);
    if (mask->flags & HL_CATALOG_OVERRIDES_CODE)
        return words[0];
    bool in_extra_register = words[1] != 0 && !(mask->flags & HL_CATALOG_TAKES_LDLAT) &&
                             found->event->target->kind == HL_EVENT_CORE;
    return in_extra_register ? words[1] : words[0] >> UMASK_SHIFT;
}

static void describe_mask(const struct indexed *found, size_t place, pfm_event_attr_info_t *info)
{
    const struct hl_pfm_event *event = found->event;
    info->type = PFM_ATTR_UMASK;
    if (!event) {
        hl_pfm_describe_mask(&found->imported_pmu, &found->imported, place, info);
        return;
    }
    if (event->generic) {
        const struct hl_generic_mask *mask = &event->generic->masks[place];
        info->name = mask->name;
        info->desc = mask->description ? mask->description : mask->name;
        info->code = mask->code;
        return;
    }
    struct hl_catalog_event mask;
    struct hl_catalog_event by_default;
    hl_pfm_event_mask(event, place, &mask);
    info->name = event->mask_names && place < event->entry->mask_count && event->mask_names[place]
                     ? event->mask_names[place]
                     : mask.mask;
    info->desc = mask.description;
    info->equiv = *mask.same_as && !event->same_as ? mask.same_as : NULL;
    info->code = code_of_mask(found, &mask);
    info->is_dfl = !event->ignores_default_mask &&
                   hl_hardware_default_mask(event->entry, &by_default) &&
                   by_default.mask == mask.mask;
    info->is_precise = (mask.flags & HL_CATALOG_PRECISE) != 0;
    info->is_speculative = speculation(found) & 3;
    info->support_hw_smpl = info->is_precise || is_exact_core(found);
}

static void describe_modifier(const struct indexed *found, size_t place,
                              pfm_event_attr_info_t *info)
{
    uint64_t modifiers = found->modifiers;
    while (place-- > 0)
        modifiers &= modifiers - 1;
    enum hl_modifier modifier = (enum hl_modifier)__builtin_ctzll(modifiers);
    const struct hl_modifier_rule *rule = hl_modifier_rule(
        found->event ? hl_modifier_rules : hl_scheme_of(&found->imported_pmu)->modifiers, modifier);
    info->name = rule->name.text;
    info->desc = rule->description;
    info->type = rule->is_flag ? PFM_ATTR_MOD_BOOL : PFM_ATTR_MOD_INTEGER;

    /* The code is a place in one of three lists: of perf_events, of a core, or of the uncore. */
    info->code = modifier;
    if (modifier >= HL_MODIFIER_USER) {
        info->ctrl = PFM_ATTR_CTRL_PERF_EVENT;
        info->code = modifier - HL_MODIFIER_USER;
    } else if (found->event && found->event->target->kind == HL_EVENT_UNCORE) {
        info->code =
            modifier == HL_MODIFIER_THRESHOLD ? UNCORE_THRESHOLD_CODE : modifier - HL_MODIFIER_EDGE;
    }
}

pfm_err_t pfm_get_event_attr_info(int index, int attribute, pfm_os_t os,
                                  pfm_event_attr_info_t *info)
{
    struct indexed found;
    pfm_err_t result = find_index(index, os, &found);
    if (result != PFM_SUCCESS)
        return result;
    size_t place = (size_t)attribute;
    if (attribute < 0 ||
        place >= found.mask_count + (size_t)__builtin_popcountll(found.modifiers) || !info ||
        !hl_pfm_size_is_valid(info, info->size, PFM_ATTR_INFO_ABI0, REPORTED_ATTRIBUTE_SIZE))
        return PFM_ERR_INVAL;

    *info = (pfm_event_attr_info_t){
        .size = REPORTED_ATTRIBUTE_SIZE, .idx = attribute, .ctrl = PFM_ATTR_CTRL_PMU};
    if (place < found.mask_count)
        describe_mask(&found, place, info);
    else
        describe_modifier(&found, place - found.mask_count, info);
    return PFM_SUCCESS;
}
