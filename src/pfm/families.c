#include "pfm/families.h"

#include <string.h>

#include "base/compiler.h"

// clang-format off
/* Number, name, instances, general counters, fixed counters, most codes. */
#define CORE(number, name, instances, counters, fixed, codes) \
    PFM_PMU_##number, name, instances, PFM_PMU_TYPE_CORE, counters, fixed, codes, \
    .architecture = "x86", .description = "Core counters (" name ")"
#define UNCORE(number, name, instances, counters, fixed, codes) \
    PFM_PMU_##number, name, instances, PFM_PMU_TYPE_UNCORE, counters, fixed, codes, \
    .architecture = "x86", .description = "Uncore counters (" name ")"
#define OTHER_CORE(number, name, its_architecture, counters, fixed) \
    PFM_PMU_##number, name, 0, PFM_PMU_TYPE_CORE, counters, fixed, 1, \
    .architecture = (its_architecture), .description = "Core counters (" name ")"
#define KERNEL(number, name, its_description) \
    PFM_PMU_##number, name, 0, PFM_PMU_TYPE_OS_GENERIC, 0, 0, 1, \
    .architecture = "", .description = (its_description)

const struct hl_family hl_families[] = {
    {CORE(INTEL_NETBURST, "netburst", 0, 18, 0, 3)},
    {CORE(INTEL_NETBURST_P, "netburst_p", 0, 18, 0, 3)},
    {CORE(INTEL_CORE, "core", 0, 2, 3, 1)},
    {CORE(INTEL_ATOM, "atom", 0, 2, 3, 1)},
    {CORE(INTEL_NHM, "nhm", 0, 4, 3, 2)},
    {CORE(INTEL_NHM_EX, "nhm_ex", 0, 4, 3, 2)},
    {UNCORE(INTEL_NHM_UNC, "nhm_unc", 0, 8, 1, 1)},
    {CORE(INTEL_WSM, "wsm", 0, 4, 3, 2)},
    {CORE(INTEL_WSM_DP, "wsm_dp", 0, 4, 3, 2)},
    {UNCORE(INTEL_WSM_UNC, "wsm_unc", 0, 8, 1, 1)},
    {CORE(AMD64_K7, "amd64_k7", 0, 4, 0, 1)},
    {CORE(AMD64_K8_REVB, "amd64_k8_revb", 0, 4, 0, 1)},
    {CORE(AMD64_K8_REVC, "amd64_k8_revc", 0, 4, 0, 1)},
    {CORE(AMD64_K8_REVD, "amd64_k8_revd", 0, 4, 0, 1)},
    {CORE(AMD64_K8_REVE, "amd64_k8_reve", 0, 4, 0, 1)},
    {CORE(AMD64_K8_REVF, "amd64_k8_revf", 0, 4, 0, 1)},
    {CORE(AMD64_K8_REVG, "amd64_k8_revg", 0, 4, 0, 1)},
    {CORE(AMD64_FAM10H_BARCELONA, "amd64_fam10h_barcelona", 0, 4, 0, 1)},
    {CORE(AMD64_FAM10H_SHANGHAI, "amd64_fam10h_shanghai", 0, 4, 0, 1)},
    {CORE(AMD64_FAM10H_ISTANBUL, "amd64_fam10h_istanbul", 0, 4, 0, 1)},
    {CORE(INTEL_SNB, "snb", 0, 8, 3, 2)},
    {CORE(AMD64_FAM14H_BOBCAT, "amd64_fam14h_bobcat", 0, 4, 0, 1)},
    {CORE(AMD64_FAM15H_INTERLAGOS, "amd64_fam15h_interlagos", 0, 6, 0, 1)},
    {CORE(INTEL_SNB_EP, "snb_ep", 0, 8, 3, 2)},
    {CORE(AMD64_FAM12H_LLANO, "amd64_fam12h_llano", 0, 4, 0, 1)},
    {CORE(AMD64_FAM11H_TURION, "amd64_fam11h_turion", 0, 4, 0, 1)},
    {CORE(INTEL_IVB, "ivb", 0, 8, 3, 2)},
    {UNCORE(INTEL_SNB_UNC_CB0, "snb_unc_cbo", 4, 2, 1, 1)},
    {UNCORE(INTEL_SNBEP_UNC_CB0, "snbep_unc_cbo", 8, 4, 0, 2)},
    {UNCORE(INTEL_SNBEP_UNC_HA, "snbep_unc_ha", 0, 4, 0, 3)},
    {UNCORE(INTEL_SNBEP_UNC_IMC0, "snbep_unc_imc", 4, 4, 1, 1)},
    {UNCORE(INTEL_SNBEP_UNC_PCU, "snbep_unc_pcu", 0, 4, 0, 2)},
    {UNCORE(INTEL_SNBEP_UNC_QPI0, "snbep_unc_qpi", 2, 4, 0, 3)},
    {UNCORE(INTEL_SNBEP_UNC_UBOX, "snbep_unc_ubo", 0, 2, 1, 1)},
    {UNCORE(INTEL_SNBEP_UNC_R2PCIE, "snbep_unc_r2pcie", 0, 4, 0, 1)},
    {UNCORE(INTEL_SNBEP_UNC_R3QPI0, "snbep_unc_r3qpi", 2, 3, 0, 1)},
    {CORE(INTEL_KNC, "knc", 0, 2, 0, 1)},
    {CORE(INTEL_IVB_EP, "ivb_ep", 0, 8, 3, 2)},
    {CORE(INTEL_HSW, "hsw", 0, 8, 3, 2)},
    {UNCORE(INTEL_IVB_UNC_CB0, "ivb_unc_cbo", 4, 2, 1, 1)},
    {UNCORE(INTEL_RAPL, "rapl", 0, 0, 3, 1)},
    {CORE(INTEL_SLM, "slm", 0, 4, 3, 2)},
    {UNCORE(AMD64_FAM15H_NB, "amd64_fam15h_nb", 0, 4, 0, 1)},
    {UNCORE(INTEL_IVBEP_UNC_CB0, "ivbep_unc_cbo", 15, 4, 0, 2)},
    {UNCORE(INTEL_IVBEP_UNC_HA0, "ivbep_unc_ha", 2, 4, 0, 3)},
    {UNCORE(INTEL_IVBEP_UNC_IMC0, "ivbep_unc_imc", 8, 4, 1, 1)},
    {UNCORE(INTEL_IVBEP_UNC_PCU, "ivbep_unc_pcu", 0, 4, 0, 2)},
    {UNCORE(INTEL_IVBEP_UNC_QPI0, "ivbep_unc_qpi", 3, 4, 0, 3)},
    {UNCORE(INTEL_IVBEP_UNC_UBOX, "ivbep_unc_ubo", 0, 2, 1, 1)},
    {UNCORE(INTEL_IVBEP_UNC_R2PCIE, "ivbep_unc_r2pcie", 0, 4, 0, 1)},
    {UNCORE(INTEL_IVBEP_UNC_R3QPI0, "ivbep_unc_r3qpi", 3, 3, 0, 1)},
    {UNCORE(INTEL_IVBEP_UNC_IRP, "ivbep_unc_irp", 0, 4, 0, 3)},
    {CORE(INTEL_HSW_EP, "hsw_ep", 0, 8, 3, 2)},
    {CORE(INTEL_BDW, "bdw", 0, 8, 3, 2)},
    {UNCORE(INTEL_HSWEP_UNC_CB0, "hswep_unc_cbo", 18, 4, 0, 2)},
    {UNCORE(INTEL_HSWEP_UNC_HA0, "hswep_unc_ha", 2, 4, 0, 3)},
    {UNCORE(INTEL_HSWEP_UNC_IMC0, "hswep_unc_imc", 8, 4, 1, 1)},
    {UNCORE(INTEL_HSWEP_UNC_PCU, "hswep_unc_pcu", 0, 4, 0, 2)},
    {UNCORE(INTEL_HSWEP_UNC_QPI0, "hswep_unc_qpi", 2, 4, 0, 3)},
    {UNCORE(INTEL_HSWEP_UNC_UBOX, "hswep_unc_ubo", 0, 2, 1, 1)},
    {UNCORE(INTEL_HSWEP_UNC_R2PCIE, "hswep_unc_r2pcie", 0, 4, 0, 1)},
    {UNCORE(INTEL_HSWEP_UNC_R3QPI0, "hswep_unc_r3qpi", 3, 3, 0, 1)},
    {UNCORE(INTEL_HSWEP_UNC_IRP, "hswep_unc_irp", 0, 4, 0, 3)},
    {UNCORE(INTEL_HSWEP_UNC_SB0, "hswep_unc_sbo", 4, 4, 0, 3)},
    {CORE(INTEL_SKL, "skl", 0, 8, 3, 2)},
    {CORE(INTEL_BDW_EP, "bdw_ep", 0, 8, 3, 2)},
    {CORE(INTEL_GLM, "glm", 0, 4, 3, 2)},
    {CORE(INTEL_KNL, "knl", 0, 2, 3, 2)},
    {UNCORE(INTEL_KNL_UNC_IMC0, "knl_unc_imc", 6, 4, 1, 1)},
    {UNCORE(INTEL_KNL_UNC_IMC_UCLK0, "knl_unc_imc_uclk", 2, 4, 1, 1)},
    {UNCORE(INTEL_KNL_UNC_EDC_ECLK0, "knl_unc_edc_eclk", 8, 4, 0, 1)},
    {UNCORE(INTEL_KNL_UNC_EDC_UCLK0, "knl_unc_edc_uclk", 8, 4, 0, 1)},
    {UNCORE(INTEL_KNL_UNC_CHA0, "knl_unc_cha", 38, 4, 0, 1)},
    {UNCORE(INTEL_KNL_UNC_M2PCIE, "knl_unc_m2pcie", 0, 4, 0, 1)},
    {UNCORE(INTEL_BDX_UNC_CB0, "bdx_unc_cbo", 24, 4, 0, 2)},
    {UNCORE(INTEL_BDX_UNC_HA0, "bdx_unc_ha", 2, 4, 0, 3)},
    {UNCORE(INTEL_BDX_UNC_IMC0, "bdx_unc_imc", 8, 4, 1, 1)},
    {UNCORE(INTEL_BDX_UNC_PCU, "bdx_unc_pcu", 0, 4, 0, 2)},
    {UNCORE(INTEL_BDX_UNC_QPI0, "bdx_unc_qpi", 3, 4, 0, 3)},
    {UNCORE(INTEL_BDX_UNC_UBOX, "bdx_unc_ubo", 0, 2, 1, 1)},
    {UNCORE(INTEL_BDX_UNC_R2PCIE, "bdx_unc_r2pcie", 0, 4, 0, 1), .flags = HL_FAMILY_EXACT},
    {UNCORE(INTEL_BDX_UNC_R3QPI0, "bdx_unc_r3qpi", 3, 3, 0, 1)},
    {UNCORE(INTEL_BDX_UNC_IRP, "bdx_unc_irp", 0, 4, 0, 3)},
    {UNCORE(INTEL_BDX_UNC_SB0, "bdx_unc_sbo", 4, 4, 0, 3)},
    {CORE(AMD64_FAM17H, "amd64_fam17h", 0, 6, 0, 1), .flags = HL_FAMILY_SUPERSEDED},
    {CORE(AMD64_FAM16H, "amd64_fam16h", 0, 4, 0, 1)},
    {CORE(INTEL_SKX, "skx", 0, 8, 3, 2)},
    {UNCORE(INTEL_SKX_UNC_CHA0, "skx_unc_cha", 28, 4, 0, 2)},
    {UNCORE(INTEL_SKX_UNC_IIO0, "skx_unc_iio", 6, 4, 0, 3)},
    {UNCORE(INTEL_SKX_UNC_IMC0, "skx_unc_imc", 6, 4, 1, 1)},
    {UNCORE(INTEL_SKX_UNC_IRP, "skx_unc_irp", 0, 4, 0, 3)},
    {UNCORE(INTEL_SKX_UNC_M2M0, "skx_unc_m2m", 2, 4, 0, 1)},
    {UNCORE(INTEL_SKX_UNC_M3UPI0, "skx_unc_m3upi", 3, 4, 0, 1)},
    {UNCORE(INTEL_SKX_UNC_PCU, "skx_unc_pcu", 0, 4, 0, 2)},
    {UNCORE(INTEL_SKX_UNC_UBOX, "skx_unc_ubo", 0, 2, 1, 1)},
    {UNCORE(INTEL_SKX_UNC_UPI0, "skx_unc_upi", 3, 4, 0, 3)},
    {CORE(INTEL_KNM, "knm", 0, 2, 3, 2)},
    {UNCORE(INTEL_KNM_UNC_IMC0, "knm_unc_imc", 6, 4, 1, 1)},
    {UNCORE(INTEL_KNM_UNC_IMC_UCLK0, "knm_unc_imc_uclk", 2, 4, 1, 1)},
    {UNCORE(INTEL_KNM_UNC_EDC_ECLK0, "knm_unc_edc_eclk", 8, 4, 0, 1)},
    {UNCORE(INTEL_KNM_UNC_EDC_UCLK0, "knm_unc_edc_uclk", 8, 4, 0, 1)},
    {UNCORE(INTEL_KNM_UNC_CHA0, "knm_unc_cha", 38, 4, 0, 1)},
    {UNCORE(INTEL_KNM_UNC_M2PCIE, "knm_unc_m2pcie", 0, 4, 0, 1)},
    {CORE(INTEL_CLX, "clx", 0, 8, 3, 2)},
    {CORE(AMD64_FAM17H_ZEN1, "amd64_fam17h_zen1", 0, 6, 0, 1)},
    {CORE(AMD64_FAM17H_ZEN2, "amd64_fam17h_zen2", 0, 6, 0, 1)},
    {CORE(INTEL_TMT, "tmt", 0, 4, 3, 2)},
    {CORE(INTEL_ICL, "icl", 0, 16, 4, 2)},
    {CORE(AMD64_FAM19H_ZEN3, "amd64_fam19h_zen3", 0, 6, 0, 1)},
    {UNCORE(AMD64_RAPL, "amd64_rapl", 0, 0, 3, 1)},
    {UNCORE(AMD64_FAM19H_ZEN3_L3, "amd64_fam19h_zen3_l3", 0, 4, 0, 1)},
    {CORE(INTEL_ICX, "icx", 0, 16, 4, 2)},
    {CORE(INTEL_SPR, "spr", 0, 16, 4, 2), .flags = HL_FAMILY_EXACT},
    {CORE(AMD64_FAM19H_ZEN4, "amd64_fam19h_zen4", 0, 6, 0, 1)},
    {CORE(INTEL_X86_ARCH, "ix86arch", 0, 0, 0, 1)},
    {OTHER_CORE(POWER8, "power8", "powerpc", 4, 2)},
    {OTHER_CORE(POWER9, "power9", "powerpc", 4, 2)},
    {OTHER_CORE(POWER10, "power10", "powerpc", 4, 2)},
    {OTHER_CORE(ARM_CORTEX_A53, "arm_ac53", "arm64", 6, 0)},
    {OTHER_CORE(ARM_CORTEX_A57, "arm_ac57", "arm64", 6, 0)},
    {OTHER_CORE(ARM_XGENE, "arm_xgene", "arm64", 4, 0)},
    {OTHER_CORE(ARM_THUNDERX2, "arm_thunderx2", "arm64", 6, 0)},
    {OTHER_CORE(ARM_A64FX, "arm_a64fx", "arm64", 6, 0)},
    {OTHER_CORE(ARM_KUNPENG, "arm_kunpeng", "arm64", 12, 0)},
    {OTHER_CORE(ARM_N1, "arm_n1", "arm64", 6, 0)},
    {OTHER_CORE(ARM_N2, "arm_n2", "arm64", 6, 0)},
    {OTHER_CORE(ARM_V1, "arm_v1", "arm64", 6, 0)},
    {OTHER_CORE(ARM_V2, "arm_v2", "arm64", 6, 0)},
    {KERNEL(PERF_EVENT, "perf", "The kernel's generic events")},
    {KERNEL(PERF_EVENT_RAW, "perf_raw", "Any core event, by its code")},
};
// clang-format on

const size_t hl_family_count = HL_COUNT(hl_families);

bool hl_family_also_serves(const struct hl_family *family, const char *model)
{
    static const struct {
        const char *family, *model;
    } pairs[] = {
        {"glm", "goldmontplus"},  {"tmt", "elkhartlake"},    {"tmt", "snowridgex"},
        {"wsm_dp", "westmereex"}, {"bdw_ep", "broadwellde"}, {"icl", "tigerlake"},
        {"icl", "rocketlake"},    {"spr", "emeraldrapids"},
    };
    for (size_t at = 0; at < HL_COUNT(pairs); at++) {
        if (strcmp(family->name, pairs[at].family) == 0 && strcmp(model, pairs[at].model) == 0)
            return true;
    }
    return false;
}
