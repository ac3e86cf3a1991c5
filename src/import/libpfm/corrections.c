#include "import/libpfm/corrections.h"

#include "event/libpfm/hardware.h"

enum { SPR = 1 << 0, GNR = 1 << 1, ADL = 1 << 2, ICL = 1 << 3, GRT = 1 << 4, GLM = 1 << 5 };

static const struct {
    const char *name;
    unsigned bit;
} pmus[] = {{"spr", SPR}, {"emr", SPR}, {"gnr", GNR},     {"adl_glc", ADL},
            {"icl", ICL}, {"icx", ICL}, {"adl_grt", GRT}, {"glm", GLM}};

static const struct right_row {
    const char *event;
    const char *mask;
    unsigned pmus;
    uint32_t config;
    uint32_t config1;
} right_rows[] = {
    {"ARITH", "IDIV_ACTIVE", SPR, 0x10008b0},
    {"ARITH", "INT_DIVIDER_ACTIVE", SPR, 0x10008b0},
    {"CPU_CLK_UNHALTED", "C01", ADL, 0x10ec},
    {"CPU_CLK_UNHALTED", "C02", ADL, 0x20ec},
    {"CPU_CLK_UNHALTED", "C0_WAIT", ADL, 0x70ec},
    {"CPU_CLK_UNHALTED", "CORE", GRT | GLM, 0x3c},
    {"CPU_CLK_UNHALTED", "CORE_P", GLM, 0x3c},
    {"CPU_CLK_UNHALTED", "DISTRIBUTED", ADL, 0x2ec},
    {"CPU_CLK_UNHALTED", "PAUSE", ADL, 0x40ec},
    {"CPU_CLK_UNHALTED", "PAUSE_INST", ADL, 0x10440ec},
    {"CPU_CLK_UNHALTED", "REF", GLM, 0x300},
    {"CPU_CLK_UNHALTED", "REF_TSC", ADL, 0x300},
    {"CPU_CLK_UNHALTED", "THREAD", SPR | GNR | ADL | GRT, 0x3c},
    {"EXE", "AMX_BUSY", SPR | GNR, 0x2b7},
    {"FRONTEND_RETIRED", "MISP_ANT", GNR, 0x2c6, 0x9},
    {"INST_RETIRED", "ANY", SPR | ADL, 0xc0},
    {"INST_RETIRED", "PREC_DIST", ADL, 0x100},
    {"INT_MISC", "UNKNOWN_BRANCH_CYCLES", SPR | GNR | ADL, 0x40ad, 0x7},
    {"MEM_LOAD_MISC_RETIRED", "UC", ICL, 0x4d4},
    {"MEM_TRANS_RETIRED", "LOAD_LATENCY_GT_512", ADL, 0x1cd, 0x200},
    {"MEM_TRANS_RETIRED", "STORE_SAMPLE", SPR | GNR | ADL, 0x2cd},
    {"TOPDOWN", "BACKEND_BOUND_SLOTS", SPR | GNR | ICL, 0x2a4},
    {"TOPDOWN", "BAD_SPEC_SLOTS", SPR | GNR, 0x4a4},
    {"TOPDOWN", "BR_MISPREDICT_SLOTS", SPR | GNR, 0x8a4},
    {"TOPDOWN", "MEMORY_BOUND_SLOTS", SPR | GNR, 0x10a4},
    {"UOPS_RETIRED", "MS", SPR | GNR | ADL, 0x4c2, 0x8},
};

bool hl_corrections_choose(struct hl_corrections *corrections, const char *pmu)
{
    corrections->chosen = 0;
    for (size_t i = 0; i < HL_COUNT(pmus); i++)
        corrections->chosen |= strcmp(pmu, pmus[i].name) == 0 ? pmus[i].bit : 0;
    return corrections->chosen != 0;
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

/* The modifiers of HL_SCHEME_INTEL_CORE are numbered as the built-in ones. */
static void put_right(struct hl_libpfm_mask_record *mask, const struct right_row *row)
{
    enum { EDGE = 1 << 18, COUNTER_MASK_SHIFT = 24 };
    mask->flags &= HL_ROW_DEFAULT | HL_ROW_PRECISE | HL_ROW_DEPRECATED;
    mask->flags |= HL_ROW_ALONE | HL_ROW_WHOLE_CODE;
    mask->fixed_modifiers = (row->config >> COUNTER_MASK_SHIFT ? HL_LIBPFM_CMASK : 0) |
                            (row->config & EDGE ? HL_LIBPFM_EDGE : 0);
    mask->code = hl_wide_of(row->config);
    mask->filters[0] = hl_wide_of(row->config1);
}

static void correct_rows(const struct hl_corrections *corrections, const char *event,
                         struct hl_mask_records *masks)
{
    for (const struct right_row *row = right_rows; row < right_rows + HL_COUNT(right_rows); row++) {
        if (!(row->pmus & corrections->chosen) || strcmp(event, row->event) != 0)
            continue;
        for (size_t i = 0; i < masks->count; i++)
            if (strcmp(hl_sections_string(corrections->sections, masks->items[i].name),
                       row->mask) == 0)
                put_right(&masks->items[i], row);
    }
}

static uint32_t flags_of(const struct hl_catalog_event *entry)
{
    return (entry->flags & HL_CATALOG_PRECISE ? HL_ROW_PRECISE : 0) |
           (entry->flags & HL_CATALOG_SPECULATIVE ? HL_ROW_SPECULATIVE : 0) |
           (entry->flags & HL_CATALOG_ALONE ? HL_ROW_ALONE : 0);
}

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

static bool restore_mask(const struct hl_corrections *corrections,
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

    if (!has_default && (own->flags & HL_CATALOG_DEFAULT_MASK))
        masks->items[place].flags |= HL_ROW_DEFAULT;
    return true;
}

bool hl_correct_event(const struct hl_corrections *corrections,
                      struct hl_libpfm_event_record *event, struct hl_mask_records *masks)
{
    struct hl_catalog_event own;
    struct hl_catalog_event mask;
    const char *name = hl_sections_string(corrections->sections, event->name);
    correct_rows(corrections, name, masks);
    if (corrections->chosen != SPR || event->same_as != 0 ||
        !hl_find_hardware_event(corrections->core, hl_span_of(name), &own))
        return true;
    for (size_t i = 0; hl_catalog_event_mask(&own, i, &mask); i++) {
        event->group_count = HL_MAX(event->group_count, 1);
        if (!restore_mask(corrections, &mask, masks))
            return false;
    }
    return true;
}

bool hl_next_built_in_event(const struct hl_corrections *corrections, size_t *at,
                            struct hl_libpfm_event_record *event)
{
    struct hl_catalog_event own;
    do {
        if (corrections->chosen != SPR || !hl_model_event(&corrections->view.model, *at, &own))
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
