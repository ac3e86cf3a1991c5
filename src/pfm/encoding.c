#include "pfm/encoding.h"

#include <string.h>

#include "event/libpfm/compare.h"
#include "event/libpfm/homes.h"
#include "pfm/pmus.h"

uint64_t hl_pfm_modifiers(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                          const struct hl_pfm_event *event, enum hl_layer layer)
{
    if (event->generic && pmu->number == PFM_PMU_PERF_EVENT_RAW)
        return HL_PERF_MODIFIERS & hl_modifiers_of_layer(layer);
    if (event->generic)
        return hl_generic_modifiers(event->generic, library->core_levels, layer);
    return hl_hardware_modifiers(event->target, event->entry, layer);
}

pfm_err_t hl_pfm_fault(const struct hl_attributes *attributes, enum hl_stage last)
{
    static const pfm_err_t codes[] = {
        [HL_FAULT_NONE] = PFM_SUCCESS,
        [HL_FAULT_UNKNOWN_ATTRIBUTE] = PFM_ERR_ATTR,
        [HL_FAULT_MISPLACED] = PFM_ERR_ATTR,
        [HL_FAULT_RANGE] = PFM_ERR_ATTR_VAL,
        [HL_FAULT_ALREADY_SET] = PFM_ERR_ATTR_SET,
        [HL_FAULT_COMBINATION] = PFM_ERR_FEATCOMB,
        [HL_FAULT_MASK] = PFM_ERR_UMASK,
        [HL_FAULT_TOO_MANY] = PFM_ERR_TOOMANY,
        [HL_FAULT_NO_FIELD] = PFM_ERR_NOTSUPP,
    };
    return attributes->fault_stage <= last ? codes[attributes->fault] : PFM_SUCCESS;
}

static int index_of(const struct hl_pfm_pmu *pmu, uint32_t place)
{
    return (int)((unsigned)pmu->number << HL_INDEX_SHIFT | place);
}

static bool is_raw(const struct hl_pfm_pmu *pmu)
{
    return pmu->family && pmu->number == PFM_PMU_PERF_EVENT_RAW;
}

static void encode_table_event(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                               const struct hl_pfm_table *table, uint32_t place,
                               struct hl_span rest, struct hl_pfm_encoding *encoding)
{
    const struct hl_pfm_event *named = &table->events.items[place];
    encoding->pmu = pmu;
    encoding->event = &table->events.items[named->meant];
    encoding->index = index_of(pmu, named->meant + (pmu->family ? 0 : HL_BESIDE_IMPORTED));
    if (named->generic) {
        encoding->attributes = &encoding->generic.attributes;
        encoding->pmu_levels = is_raw(pmu) ? HL_ALL_LEVELS : library->core_levels;
        hl_encode_generic(&encoding->generic, is_raw(pmu) ? &encoding->raw_event : named->generic,
                          hl_pfm_modifiers(library, pmu, named, encoding->layer), rest);
        return;
    }
    encoding->attributes = &encoding->hardware.attributes;
    encoding->pmu_levels = hl_hardware_levels(encoding->event->target);
    encoding->hardware.target = encoding->event->target;
    encoding->hardware.event = encoding->event->entry;
    encoding->hardware.layer = encoding->layer;
    encoding->hardware.ignores_default_mask = encoding->event->ignores_default_mask;
    hl_encode_hardware(&encoding->hardware, rest);
}

/* For an uncore event of the vendor's. This interface cannot warn, so it takes libpfm4's bits. */
static void add_missing_bits(const struct hl_pfm_library *library, const struct hl_model *model,
                             struct hl_span name, struct hl_span rest,
                             struct hl_pfm_encoding *encoding)
{
    struct hl_home home;
    struct hl_libpfm_pmu unit;
    struct hl_imported_encoding theirs = {&unit, encoding->layer};
    uint64_t *words = encoding->hardware.words;
    hl_home_open(&home, model, NULL);
    for (size_t i = 0; hl_libpfm_pmu(library->catalog, i, &unit); i++) {
        if (!(unit.is.flags & HL_PMU_IS_UNCORE) || !hl_home_has(&home, unit.name, "") ||
            !hl_libpfm_find_event(&unit, name, &theirs.event))
            continue;
        if (hl_encode_imported(&theirs, rest) && hl_lacks_bits_of(words[0], words[1], &theirs)) {
            words[0] = theirs.config;
            words[1] = theirs.config1;
            encoding->hardware.has_extra_register |= words[1] != 0;
        }
        return;
    }
}

/* `hidden` admits the events that are not listed. */
static pfm_err_t encode_from_table(struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                                   struct hl_span text, bool hidden,
                                   struct hl_pfm_encoding *encoding)
{
    const struct hl_pfm_table *table = hl_pfm_table(library, pmu);
    if (!table)
        return PFM_ERR_NOMEM;
    struct hl_span rest = text;
    struct hl_span name = hl_take_word(&rest);
    bool raw = is_raw(pmu);
    uint32_t place = raw ? 0 : hl_pfm_table_find(table, name);
    if (place >= (hidden ? table->events.count : table->listed_count) ||
        (raw && !hl_make_raw_event(name, &encoding->raw_event)))
        return PFM_ERR_NOTFOUND;

    const struct hl_pfm_event *first = hl_pfm_whole_event(library, pmu, place);
    if (!first || (first->system && first->system->mask_count == 0))
        return first ? PFM_ERR_NOTFOUND : PFM_ERR_NOMEM;
    do {
        encode_table_event(library, pmu, table, place, rest, encoding);
        place = table->events.items[place].namesake;
    } while (place != 0 && hl_attributes_lack_mask(encoding->attributes));
    if (pmu->type == PFM_PMU_TYPE_CORE && encoding->hardware.target->kind == HL_EVENT_UNCORE &&
        encoding->attributes->fault == HL_FAULT_NONE)
        add_missing_bits(library, &table->view.model, name, rest, encoding);
    return PFM_SUCCESS;
}

/*
 * Whether the vendor's table has the last word: on a mask that only it knows, and on a core's name
 * in its own spelling. libpfm4 keeps the uncore, where it adds the filters that events need.
 */
static bool takes_vendors(struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                          struct hl_span text, bool has_dot, struct hl_pfm_encoding *encoding)
{
    const struct hl_imported_encoding *imported = &encoding->imported;
    bool has_failed = imported->attributes.fault != HL_FAULT_NONE;
    if (has_dot ? !has_failed && pmu->type != PFM_PMU_TYPE_CORE
                : !has_failed || !hl_attributes_lack_mask(&imported->attributes))
        return false;
    const uint64_t *words = encoding->hardware.words;
    return encode_from_table(library, pmu, text, true, encoding) == PFM_SUCCESS &&
           encoding->attributes->fault == HL_FAULT_NONE && encoding->attributes->mask_count > 0 &&
           (has_failed || words[0] != imported->config || words[1] != imported->config1);
}

/* Among the events that the PMU lists. */
static pfm_err_t encode_on(struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                           struct hl_span text, struct hl_pfm_encoding *encoding)
{
    struct hl_imported_encoding *imported = &encoding->imported;
    struct hl_span rest = text;
    if (!hl_pfm_imported(library, pmu, &encoding->imported_pmu))
        return encode_from_table(library, pmu, text, false, encoding);
    if (!hl_libpfm_find_event(&encoding->imported_pmu, hl_take_word(&rest), &imported->event))
        return PFM_ERR_NOTFOUND;

    imported->pmu = &encoding->imported_pmu;
    imported->layer = encoding->layer;
    imported->default_levels = encoding->default_levels;
    hl_encode_imported(imported, rest);
    if (takes_vendors(library, pmu, text, rest.text && rest.text[-1] == '.', encoding))
        return PFM_SUCCESS;
    encoding->pmu = pmu;
    encoding->event = NULL;
    encoding->index = index_of(pmu, imported->event.place);
    encoding->attributes = &imported->attributes;
    encoding->pmu_levels = imported->pmu->is.levels & HL_ALL_LEVELS;
    return PFM_SUCCESS;
}

static pfm_err_t encode_on_any(struct hl_pfm_library *library, const struct hl_pfm_pmu *const *pmus,
                               size_t count, struct hl_span text, struct hl_pfm_encoding *encoding)
{
    pfm_err_t result = PFM_ERR_NOTFOUND;
    for (size_t i = 0; result == PFM_ERR_NOTFOUND && i < count; i++)
        result = encode_on(library, pmus[i], text, encoding);
    /* Then perf's names. The table of a core has those of the uncore too. */
    for (size_t i = 0; result == PFM_ERR_NOTFOUND && i < count; i++)
        if (count == 1 ||
            (pmus[i]->type == PFM_PMU_TYPE_CORE && pmus[i]->number != PFM_PMU_INTEL_X86_ARCH))
            result = encode_from_table(library, pmus[i], text, true, encoding);
    return result;
}

/* Most strings name the core in use, which is first. */
static const struct hl_pfm_pmu *find_prefix(const struct hl_pfm_library *library,
                                            struct hl_span prefix)
{
    const struct hl_pfm_pmu *first = library->active.count > 0 ? library->active.items[0] : NULL;
    return first && hl_span_is(prefix, first->name) ? first : hl_pfm_find_pmu(library, prefix);
}

pfm_err_t hl_pfm_look_up(struct hl_pfm_library *library, const char *text,
                         struct hl_pfm_encoding *encoding)
{
    /* A list of events is for the caller to take apart. */
    struct hl_span whole = {text, strcspn(text, ", \t\n")};
    if (text[whole.length] != '\0')
        return PFM_ERR_INVAL;

    const char *colon = strchr(text, ':');
    while (colon && colon[1] != ':')
        colon = strchr(colon + 1, ':');
    if (!colon)
        return encode_on_any(library, library->active.items, library->active.count, whole,
                             encoding);
    const struct hl_pfm_pmu *pmu = find_prefix(library, hl_span_between(text, colon));
    if (!pmu || !pmu->answers)
        return PFM_ERR_NOTFOUND;
    return encode_on_any(library, &pmu, 1, hl_span_between(colon + 2, hl_span_end(whole)),
                         encoding);
}
