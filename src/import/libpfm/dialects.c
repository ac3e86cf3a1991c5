#include "import/libpfm/dialects.h"

#include <stdio.h>

const struct hl_flag_name hl_common_pmu_flags[] = {
    {"PFMLIB_PMU_FL_RAW_UMASK", HL_PMU_TAKES_RAW_MASKS},
    {"PFMLIB_PMU_FL_ARCH_DFL", HL_PMU_IS_DEFAULT},
    {"PFMLIB_PMU_FL_NO_SMPL", HL_PMU_CANNOT_SAMPLE},
    {"PFMLIB_PMU_FL_SPEC", HL_PMU_MARKS_SPECULATION},
    {"PFMLIB_PMU_FL_DEPR", HL_PMU_IS_SUPERSEDED},
    {0},
};

static const struct hl_flag_name intel_core_flags[] = {
    {"INTEL_X86_PMU_FL_ECMASK", HL_PMU_EDGE_NEEDS_THRESHOLD},
    {"INTEL_X86_PMU_FL_EXTPEBS", HL_PMU_SAMPLES_ALL_IN_HARDWARE},
    {0},
};

static const struct hl_flag_name intel_uncore_flags[] = {
    {"INTEL_PMU_FL_UNC_OCC", HL_PMU_HAS_OCCUPANCY},
    {"INTEL_PMU_FL_UNC_CHA", HL_PMU_FILTERS_TOR},
    {0},
};

static const struct hl_flag_name intel_rows[] = {
    {"INTEL_X86_DFL", HL_ROW_DEFAULT},
    {"INTEL_X86_NCOMBO", HL_ROW_ALONE},
    {"INTEL_X86_GRP_DFL_NONE", HL_ROW_OPTIONAL_GROUP},
    {"INTEL_X86_GRP_EXCL", HL_ROW_ONE_GROUP},
    {"INTEL_X86_EXCL_GRP_GT", HL_ROW_LAST_GROUP},
    {"INTEL_X86_EXCL_GRP_BUT_0", HL_ROW_ONLY_WITH_GROUP_0},
    {"INTEL_X86_GRP_REQ", HL_ROW_NEEDS_GROUP},
    {"INTEL_X86_CODE_OVERRIDE", HL_ROW_SETS_SELECT},
    {"INTEL_X86_NHM_OFFCORE", HL_ROW_OFFCORE},
    {"INTEL_X86_FRONTEND", HL_ROW_FRONTEND},
    {"INTEL_X86_LDLAT", HL_ROW_TAKES_LDLAT},
    {"INTEL_X86_FETHR", HL_ROW_TAKES_FE_THRES},
    {"INTEL_X86_NO_MODS", HL_ROW_TAKES_NO_MODIFIERS},
    {"INTEL_X86_FORCE_FILT0", HL_ROW_ALWAYS_FILTERS},
    {"INTEL_X86_PEBS", HL_ROW_PRECISE},
    {"INTEL_X86_SPEC", HL_ROW_SPECULATIVE},
    {"INTEL_X86_DEPRECATED", HL_ROW_DEPRECATED},
    {"INTEL_X86_NO_AUTOENCODE", HL_ROW_INCOMPLETE},
    {"INTEL_X86_FILT_UMASK", HL_ROW_FILTER_IN_SELECT},
    /* These change no encoding. */
    {"INTEL_X86_FIXED"},
    {"INTEL_X86_FALLBACK_GEN"},
    {"INTEL_X86_CODE_DUP"},
    {0},
};

static const struct hl_flag_name amd_rows[] = {
    {"AMD64_FL_DFL", HL_ROW_DEFAULT},         {"AMD64_FL_NCOMBO", HL_ROW_ALONE},
    {"AMD64_FL_OMIT", HL_ROW_OPTIONAL_GROUP}, {"AMD64_FL_IBSFE", HL_ROW_IBS_FETCH},
    {"AMD64_FL_IBSOP", HL_ROW_IBS_OP},        {0},
};

static const char *const intel_core_modifiers[] = {"K",     "U",    "E",      "I",     "C", "T",
                                                   "LDLAT", "INTX", "INTXCP", "FETHR", NULL};
static const char *const nehalem_uncore_modifiers[] = {"E", "I", "C", "O", NULL};
static const char *const intel_uncore_modifiers[] = {
    "E",    "I",    "T8",     "T5",  "TF",    "CF",    "NF",  "FF",  "A",
    "NF1",  "ISOC", "NC",     "CF1", "TF1",   "CF2",   "LOC", "REM", "LMEM",
    "RMEM", "DNID", "RCSNID", "T6",  "OCC_I", "OCC_E", NULL};
static const char *const amd_modifiers[] = {"K", "U", "E", "I", "C", "H", "G", NULL};
static const char *const arm_modifiers[] = {"K", "U", "HV", NULL};

static const struct hl_dialect dialects[] = {
    {"pfm_intel_x86_get_encoding", HL_SCHEME_INTEL_CORE, intel_core_flags, intel_rows,
     "_INTEL_X86_ATTR_", intel_core_modifiers},
    {"pfm_nhm_unc_get_encoding", HL_SCHEME_NEHALEM_UNCORE, NULL, intel_rows, "_NHM_UNC_ATTR_",
     nehalem_uncore_modifiers},
    {"pfm_intel_snbep_unc_get_encoding", HL_SCHEME_INTEL_SERVER_UNCORE, intel_uncore_flags,
     intel_rows, "_SNBEP_UNC_ATTR_", intel_uncore_modifiers},
    {"pfm_amd64_get_encoding", HL_SCHEME_AMD, NULL, amd_rows, "_AMD64_ATTR_", amd_modifiers},
    {"pfm_arm_get_encoding", HL_SCHEME_ARM, NULL, NULL, "_ARM_ATTR_", arm_modifiers,
     HL_PMU_TAKES_HYPERVISOR},
    {"pfm_gen_powerpc_get_encoding", HL_SCHEME_PLAIN, .flags = HL_PMU_TAKES_HYPERVISOR,
     .is_powers = true},
    {"pfm_intel_rapl_get_encoding", HL_SCHEME_PLAIN},
    {"pfm_amd64_rapl_get_encoding", HL_SCHEME_PLAIN, .flags = HL_PMU_TAKES_HYPERVISOR},
    {"pfm_tx2_unc_get_event_encoding", HL_SCHEME_PLAIN, .flags = HL_PMU_TAKES_HYPERVISOR},
    {"pfm_kunpeng_unc_get_event_encoding", HL_SCHEME_PLAIN, .flags = HL_PMU_TAKES_HYPERVISOR},
};

const struct hl_dialect *hl_dialect_of(struct hl_span encoder)
{
    for (size_t i = 0; i < HL_COUNT(dialects); i++)
        if (hl_span_is(encoder, dialects[i].encoder))
            return &dialects[i];
    return NULL;
}

static void add_bit(struct hl_bit_map *map, uint64_t theirs, uint32_t ours)
{
    if (theirs == 0 || theirs > UINT32_MAX)
        return;
    map->known |= UINT32_C(1) << __builtin_ctzll(theirs);
    map->ours[__builtin_ctzll(theirs)] = ours;
}

void hl_map_flags(struct hl_bit_map *map, struct hl_c_unit *unit, const struct hl_flag_name *names)
{
    for (; names && names->macro; names++)
        add_bit(map, hl_c_constant(unit, names->macro), names->flags);
}

void hl_map_modifiers(struct hl_bit_map *map, struct hl_c_unit *unit,
                      const struct hl_dialect *dialect)
{
    for (size_t i = 0; dialect->modifiers && dialect->modifiers[i]; i++) {
        char macro[64];
        snprintf(macro, sizeof(macro), "%s%s", dialect->modifier_prefix, dialect->modifiers[i]);
        add_bit(map, hl_c_constant(unit, macro), UINT32_C(1) << i);
    }
}

uint32_t hl_map_bits(const struct hl_bit_map *map, uint64_t theirs)
{
    uint32_t ours = 0;
    for (theirs &= map->known; theirs != 0; theirs &= theirs - 1)
        ours |= map->ours[__builtin_ctzll(theirs)];
    return ours;
}
