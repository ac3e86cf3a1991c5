#include "pfm/encoding.h"

#include <string.h>

uint32_t hl_pfm_modifiers(const struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                          const struct hl_pfm_table *table, const struct hl_pfm_event *event,
                          enum hl_layer layer)
{
    if (pmu->number == PFM_PMU_PERF_EVENT_RAW)
        return HL_PERF_MODIFIERS & hl_modifiers_of_layer(layer);
    if (event->generic)
        return hl_generic_modifiers(event->generic, library->core_levels, layer);
    return hl_hardware_modifiers(table->target, event->entry, layer);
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

static pfm_err_t encode_on(struct hl_pfm_library *library, const struct hl_pfm_pmu *pmu,
                           struct hl_span text, enum hl_layer layer,
                           struct hl_pfm_encoding *encoding)
{
    const struct hl_pfm_table *table = hl_pfm_table(library, pmu);
    if (!table)
        return PFM_ERR_NOMEM;
    struct hl_span name = hl_take_word(&text);
    bool raw = pmu->number == PFM_PMU_PERF_EVENT_RAW;
    uint32_t place = raw ? 0 : hl_pfm_table_find(table, name);
    if (place == HL_NO_NAME || (raw && !hl_make_raw_event(name, &encoding->raw_event)))
        return PFM_ERR_NOTFOUND;

    const struct hl_pfm_event *named = &table->events.items[place];
    encoding->pmu = pmu;
    encoding->event = &table->events.items[named->meant];
    encoding->index = (int)((unsigned)pmu->number << HL_INDEX_SHIFT | named->meant);
    if (named->generic) {
        encoding->attributes = &encoding->generic.attributes;
        encoding->pmu_levels = raw ? HL_ALL_LEVELS : library->core_levels;
        hl_encode_generic(&encoding->generic, raw ? &encoding->raw_event : named->generic,
                          hl_pfm_modifiers(library, pmu, table, named, layer), text);
        return PFM_SUCCESS;
    }
    encoding->attributes = &encoding->hardware.attributes;
    encoding->pmu_levels = hl_hardware_levels(table->target);
    encoding->hardware.target = table->target;
    encoding->hardware.event = encoding->event->entry;
    encoding->hardware.layer = layer;
    encoding->hardware.ignores_default_mask = encoding->event->ignores_default_mask;
    encoding->hardware.only_libpfm_names = pmu->family->flags & HL_FAMILY_EXACT;
    hl_encode_hardware(&encoding->hardware, text);
    return PFM_SUCCESS;
}

static const struct hl_pfm_pmu *find_pmu(const struct hl_pfm_library *library, struct hl_span name)
{
    char folded[HL_PFM_NAME_LIMIT];
    if (name.length > sizeof(folded))
        return NULL;
    for (size_t i = 0; i < name.length; i++)
        folded[i] = hl_lower(name.text[i]);
    uint32_t place = hl_names_find(&library->names, folded, name.length);
    return place == HL_NO_NAME ? NULL : &library->pmus.items[place];
}

pfm_err_t hl_pfm_look_up(struct hl_pfm_library *library, const char *text, enum hl_layer layer,
                         struct hl_pfm_encoding *encoding)
{
    /* A list of events is for the caller to take apart. */
    struct hl_span whole = {text, strcspn(text, ", \t\n")};
    if (text[whole.length] != '\0')
        return PFM_ERR_INVAL;

    const char *colon = strchr(text, ':');
    while (colon && colon[1] != ':')
        colon = strchr(colon + 1, ':');
    if (colon) {
        struct hl_span prefix = {text, (size_t)(colon - text)};
        struct hl_span rest = {colon + 2, whole.length - prefix.length - 2};
        const struct hl_pfm_pmu *pmu = find_pmu(library, prefix);
        if (!pmu || !(pmu->active || library->encodes_inactive))
            return PFM_ERR_NOTFOUND;
        return encode_on(library, pmu, rest, layer, encoding);
    }
    pfm_err_t result = PFM_ERR_NOTFOUND;
    for (size_t i = 0; result == PFM_ERR_NOTFOUND && i < library->active.count; i++)
        result = encode_on(library, library->active.items[i], whole, layer, encoding);
    return result;
}
