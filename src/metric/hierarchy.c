#include "metric/hierarchy.h"

#include <string.h>

#include "base/text.h"

struct family {
    const char *group;
    const char *members; /* separated by spaces */
};

static const struct family families[] = {
    /* AMD */
    {HL_TOP_LEVEL_GROUP, "frontend_bound bad_speculation backend_bound smt_contention retiring"},

    /* Arm's telemetry method */
    {"frontend_bound_group", "frontend_core_bound frontend_mem_bound"},
    {"frontend_core_bound_group", "frontend_core_flush_bound frontend_core_flow_bound"},
    {"frontend_mem_bound_group", "frontend_mem_cache_bound frontend_mem_tlb_bound"},
    {"frontend_mem_cache_bound_group", "frontend_cache_l1i_bound frontend_cache_l2i_bound"},
    {"backend_bound_group", "backend_core_bound backend_mem_bound"},
    {"backend_core_bound_group", "backend_core_rename_bound"},
    {"backend_mem_bound_group",
     "backend_mem_cache_bound backend_mem_tlb_bound backend_mem_store_bound"},
    {"backend_mem_cache_bound_group", "backend_cache_l1d_bound backend_cache_l2d_bound"},

    /* POWER10's CPI stack */
    {HL_TOP_LEVEL_GROUP,
     "DISPATCH_STALL_CPI ISSUE_STALL_CPI EXECUTION_STALL_CPI COMPLETION_STALL_CPI"},
    {"DISPATCH_STALL_CPI_group",
     "DISPATCH_STALL_FLUSH_CPI DISPATCH_STALL_FETCH_CPI DISPATCH_STALL_TRANSLATION_CPI "
     "DISPATCH_STALL_IC_MISS_CPI DISPATCH_STALL_BR_MPRED_ICMISS_CPI DISPATCH_STALL_BR_MPRED_CPI "
     "DISPATCH_STALL_HELD_CPI"},
    {"DISPATCH_STALL_TRANSLATION_CPI_group",
     "DISPATCH_STALL_IERAT_ONLY_MISS_CPI DISPATCH_STALL_ITLB_MISS_CPI"},
    {"DISPATCH_STALL_IC_MISS_CPI_group",
     "DISPATCH_STALL_IC_L2_CPI DISPATCH_STALL_IC_L3_CPI DISPATCH_STALL_IC_L3MISS_CPI"},
    {"DISPATCH_STALL_BR_MPRED_ICMISS_CPI_group",
     "DISPATCH_STALL_BR_MPRED_IC_L2_CPI DISPATCH_STALL_BR_MPRED_IC_L3_CPI "
     "DISPATCH_STALL_BR_MPRED_IC_L3MISS_CPI"},
    {"DISPATCH_STALL_HELD_CPI_group",
     "DISPATCH_STALL_HELD_SYNC_CPI DISPATCH_STALL_HELD_SCOREBOARD_CPI "
     "DISPATCH_STALL_HELD_ISSQ_FULL_CPI DISPATCH_STALL_HELD_RENAME_CPI "
     "DISPATCH_STALL_HELD_HALT_CPI DISPATCH_STALL_HELD_OTHER_CPI"},
    {"DISPATCH_STALL_HELD_RENAME_CPI_group",
     "DISPATCH_STALL_HELD_STF_MAPPER_CPI DISPATCH_STALL_HELD_XVFC_MAPPER_CPI"},
    {"EXECUTION_STALL_CPI_group", "NTC_FLUSH_STALL_CPI FIN_AT_DISP_STALL_CPI BRU_STALL_CPI "
                                  "SIMPLE_FX_STALL_CPI VSU_STALL_CPI TRANSLATION_STALL_CPI "
                                  "LSU_STALL_CPI"},
    {"TRANSLATION_STALL_CPI_group", "DERAT_ONLY_MISS_STALL_CPI DERAT_DTLB_MISS_STALL_CPI"},
    {"LSU_STALL_CPI_group", "LOAD_STALL_CPI STORE_STALL_CPI"},
    {"LOAD_STALL_CPI_group",
     "DMISS_L2L3_STALL_CPI DMISS_L3MISS_STALL_CPI TLBIEL_STALL_CPI LOAD_FINISH_STALL_CPI"},
    {"DMISS_L2L3_STALL_CPI_group", "DMISS_L2L3_CONFLICT_STALL_CPI DMISS_L2L3_NOCONFLICT_STALL_CPI"},
    {"DMISS_L3MISS_STALL_CPI_group", "DMISS_L21_L31_STALL_CPI DMISS_LMEM_STALL_CPI "
                                     "DMISS_OFF_CHIP_STALL_CPI DMISS_OFF_NODE_STALL_CPI"},
    {"STORE_STALL_CPI_group",
     "STORE_PIPE_STALL_CPI STORE_MISS_STALL_CPI TLBIE_STALL_CPI PTESYNC_STALL_CPI"},
    {"COMPLETION_STALL_CPI_group",
     "EXCEPTION_COMPLETION_STALL_CPI MEM_ECC_COMPLETION_STALL_CPI STCX_COMPLETION_STALL_CPI "
     "LWSYNC_COMPLETION_STALL_CPI HWSYNC_COMPLETION_STALL_CPI SPECIAL_COMPLETION_STALL_CPI"},

    /* The names of Linux 6.1 */
    {HL_TOP_LEVEL_GROUP, "DISPATCHED_CPI"},
    {"DISPATCHED_CPI_group",
     "DISPATCHED_FLUSH_CPI DISPATCHED_FETCH_CPI DISPATCHED_TRANSLATION_CPI DISPATCHED_IC_MISS_CPI "
     "DISPATCHED_BR_MPRED_ICMISS_CPI DISPATCHED_BR_MPRED_CPI DISPATCHED_HELD_CPI"},
};

/* The top level of cores that count no slots, such as Neoverse N1. */
static const struct family stalled_cycles = {HL_TOP_LEVEL_GROUP,
                                             "frontend_stalled_cycles backend_stalled_cycles"};

static bool add_family(struct hl_metric_library *library, const struct family *family)
{
    struct hl_span rest = hl_span_of(family->members), member;
    while (hl_span_split(&rest, ' ', &member)) {
        char name[64] = {0};
        memcpy(name, member.text, HL_MIN(member.length, sizeof(name) - 1));
        uint32_t entry = hl_metric_library_find(library, name, NULL);
        if (entry == HL_NO_NAME)
            continue;
        struct hl_metric_definition *definition = &library->entries.items[entry].definition;
        if (definition->from_user || hl_metric_in_group(definition, family->group))
            continue;
        definition->groups = definition->groups ? hl_arena_format(&library->arena, "%s;%s",
                                                                  definition->groups, family->group)
                                                : family->group;
        if (!definition->groups)
            return false;
    }
    return true;
}

static bool has_own_top_level(const struct hl_metric_library *library)
{
    for (size_t at = 0; at < library->entries.count; at++) {
        const struct hl_metric_definition *definition = &library->entries.items[at].definition;
        if (hl_metric_in_group(definition, HL_TOP_LEVEL_GROUP) &&
            !hl_metric_in_group(definition, HL_BASIC_GROUP))
            return true;
    }
    return false;
}

bool hl_complete_hierarchy(struct hl_metric_library *library, struct hl_error *error)
{
    for (size_t at = 0; at < HL_COUNT(families); at++) {
        if (!add_family(library, &families[at]))
            return hl_fail_memory(error);
    }
    if (!has_own_top_level(library) && !add_family(library, &stalled_cycles))
        return hl_fail_memory(error);
    if (!has_own_top_level(library))
        return true;
    for (size_t at = 0; at < library->entries.count; at++) {
        struct hl_library_entry *entry = &library->entries.items[at];
        entry->is_spare = hl_metric_in_group(&entry->definition, HL_BASIC_GROUP);
    }
    return true;
}
