#include "import/libpfm/corrections.h"

#include "event/libpfm/hardware.h"

/* docs/libpfm.md has the values. */
static const char *const wrong_rows[] = {
    "ARITH.IDIV_ACTIVE",
    "ARITH.INT_DIVIDER_ACTIVE",
    "CPU_CLK_UNHALTED.THREAD",
    "EXE.AMX_BUSY",
    "INST_RETIRED.ANY",
    "INT_MISC.UNKNOWN_BRANCH_CYCLES",
    "MEM_TRANS_RETIRED.STORE_SAMPLE",
    "TOPDOWN.BACKEND_BOUND_SLOTS",
    "TOPDOWN.BAD_SPEC_SLOTS",
    "TOPDOWN.BR_MISPREDICT_SLOTS",
    "TOPDOWN.MEMORY_BOUND_SLOTS",
    "UOPS_RETIRED.MS",
};

bool hl_has_corrections(const char *pmu)
{
    return strcmp(pmu, "spr") == 0 || strcmp(pmu, "emr") == 0;
}

bool hl_corrections_open(struct hl_corrections *corrections, struct hl_sections *sections,
                         struct hl_error *error)
{
    *corrections = (struct hl_corrections){sections, hl_catalog_open_file(NULL, error)};
    struct hl_targets cores;
    if (!corrections->catalog ||
        !hl_model_find(corrections->catalog, "spr", &corrections->view.model, error))
        return false;
    if (!hl_view_cores(&corrections->view, &cores))
        return hl_fail_memory(error);
    corrections->core = cores.items[0];
    return true;
}

void hl_corrections_close(struct hl_corrections *corrections)
{
    hl_view_free(&corrections->view);
    hl_catalog_close(corrections->catalog);
}

static bool is_wrong(const struct hl_catalog_event *mask)
{
    for (size_t i = 0; i < HL_COUNT(wrong_rows); i++)
        if (strcmp(mask->name, wrong_rows[i]) == 0)
            return true;
    return false;
}

static uint32_t flags_of(const struct hl_catalog_event *entry)
{
    return (entry->flags & HL_CATALOG_PRECISE ? HL_ROW_PRECISE : 0) |
           (entry->flags & HL_CATALOG_SPECULATIVE ? HL_ROW_SPECULATIVE : 0) |
           (entry->flags & HL_CATALOG_ALONE ? HL_ROW_ALONE : 0);
}

/* The built-in modifiers are numbered as those of HL_SCHEME_INTEL_CORE. */
static struct hl_libpfm_mask_record record_of_mask(const struct hl_corrections *corrections,
                                                   const struct hl_catalog_event *mask)
{
    uint64_t words[HL_CONFIG_WORDS] = {0};
    hl_target_place_terms(corrections->core, mask, words, words);
    return (struct hl_libpfm_mask_record){
        .name = hl_sections_text(corrections->sections, mask->mask),
        .description = hl_sections_text(corrections->sections, mask->description),
        .same_as = hl_sections_text(corrections->sections, mask->same_as),
        .flags = flags_of(mask) | HL_ROW_WHOLE_CODE,
        .fixed_modifiers = mask->fixed_modifiers,
        .code = hl_wide_of(words[0]),
        .filters = {hl_wide_of(words[1])},
    };
}

static bool correct_mask(const struct hl_corrections *corrections,
                         const struct hl_catalog_event *own, struct hl_mask_records *masks)
{
    struct hl_libpfm_mask_record right = record_of_mask(corrections, own);
    size_t place = 0;
    bool has_default = false;
    for (size_t i = 0; i < masks->count; i++)
        has_default |= masks->items[i].flags & HL_ROW_DEFAULT;
    while (place < masks->count && masks->items[place].name != right.name)
        place++;
    if (place == masks->count && !hl_array_push(masks, right))
        return false;

    struct hl_libpfm_mask_record *mask = &masks->items[place];
    if (is_wrong(own)) {
        right.description = mask->description;
        right.flags |= mask->flags & HL_ROW_DEFAULT;
        *mask = right;
    }
    if (!has_default && (own->flags & HL_CATALOG_DEFAULT_MASK))
        mask->flags |= HL_ROW_DEFAULT;
    mask->counters = hl_wide_of(own->counters);
    return true;
}

bool hl_correct_event(const struct hl_corrections *corrections,
                      struct hl_libpfm_event_record *event, struct hl_mask_records *masks)
{
    struct hl_catalog_event own;
    struct hl_catalog_event mask;
    const char *name = hl_sections_string(corrections->sections, event->name);
    if (event->same_as != 0 || !hl_find_hardware_event(corrections->core, hl_span_of(name), &own))
        return true;
    if (own.mask_count == 0)
        event->counters = hl_wide_of(own.counters);
    for (size_t i = 0; hl_catalog_event_mask(&own, i, &mask); i++) {
        event->group_count = HL_MAX(event->group_count, 1);
        if (!correct_mask(corrections, &mask, masks))
            return false;
    }
    return true;
}

bool hl_next_built_in_event(const struct hl_corrections *corrections, size_t *at,
                            struct hl_libpfm_event_record *event)
{
    struct hl_catalog_event own;
    do {
        if (!hl_model_event(&corrections->view.model, *at, &own))
            return false;
        *at += 1 + own.mask_count;
    } while ((own.flags & HL_CATALOG_KERNEL_ALIAS) || !hl_target_counts(corrections->core, &own));

    uint64_t words[HL_CONFIG_WORDS] = {0};
    hl_target_place_terms(corrections->core, &own, words, words);
    *event = (struct hl_libpfm_event_record){
        .name = hl_sections_text(corrections->sections, own.name),
        .description = hl_sections_text(corrections->sections, own.description),
        .same_as = hl_sections_text(corrections->sections, own.same_as),
        .flags = flags_of(&own),
        .modifiers = own.modifiers,
        .code = hl_wide_of(words[0]),
    };
    return true;
}
