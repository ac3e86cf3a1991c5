#include "event/libpfm/homes.h"

#include <string.h>

#include "base/compiler.h"

#define INTEL "GenuineIntel-6-"
#define AMD "AuthenticAMD-"
#define MIDR "0x00000000"

/*
 * What the `libpfm` lines of data/models cannot say. The first rule whose `start` begins the PMU's
 * name holds. The PMU belongs to its `models` too; but where it has `cpus` and the CPU is known,
 * those alone decide.
 */
static const struct rule {
    const char *start;
    const char *models;
    const char *cpus;
} rules[] = {
    {"amd64_fam10h_barcelona", "", AMD "16-[0-37A-F]"},
    {"amd64_fam10h_istanbul", "", AMD "16-[89]"},
    {"amd64_fam10h_shanghai", "", AMD "16-[456]"},
    {"amd64_fam11h", "", AMD "17-*"},
    {"amd64_fam12h", "", AMD "18-*"},
    {"amd64_fam14h", "", AMD "20-*"},
    {"amd64_fam15h", "", AMD "21-*"},
    {"amd64_fam16h", "", AMD "22-*"},
    {"amd64_k7", "", AMD "6-*"},
    {"amd64_k8_revb", "", AMD "15-5-[01] " AMD "15-4-0"},
    {"amd64_k8_revc", "", AMD "15-?"},
    {"amd64_k8_revd", "", AMD "15-1?"},
    {"amd64_k8_reve", "", AMD "15-[23]?"},
    {"amd64_k8_revf", "", AMD "15-[45C]?"},
    {"amd64_k8_revg", "", AMD "15-[678]?"},
    {"amd64_rapl", "amdzen2 amdzen3 amdzen4 amdzen5 amdzen6"},
    {"arm_ac57", "", MIDR "410fd070"},
    {"arm_ac72", "", MIDR "410fd080"},
    {"arm_n2", "", MIDR "410fd490"},
    {"arm_v2", "", MIDR "410fd4f0"},
    {"bdw_ep", "broadwellde"},
    {"bdx_unc_", "broadwellx broadwellde"},
    {"glm", "goldmontplus"},
    {"gnr_unc_", "graniterapids"},
    {"hisi_sccl", "hip08"},
    {"icl", "tigerlake rocketlake"},
    {"icx_unc_", "icelakex"},
    {"ix86arch", "", INTEL "* GenuineIntel-1[6-9]-*"},
    {"knl", "", INTEL "57"},
    {"knm", "", INTEL "85"},
    {"nhm_unc", "nehalemep"},
    {"power5p", "", "0x003b????"},
    {"power5", "", "0x003a????"},
    {"power6", "", "0x003e????"},
    {"power7", "", "0x003f???? 0x004a????"},
    {"powerpc_nest", "power8"},
    {"rapl", "", INTEL "* GenuineIntel-1[6-9]-*"},
    {"skx_unc_", "skylakex cascadelakex"},
    {"spr_unc_", "sapphirerapids emeraldrapids"},
    {"spr", "emeraldrapids"},
    {"tmt", "elkhartlake"},
    {"tx2_", "thunderx2"},
    {"wsm_dp", "westmereex"},
    {"wsm_unc", "westmereep-dp westmereex"},
};

static const struct rule *rule_for(const char *name)
{
    for (const struct rule *rule = rules; rule < rules + HL_COUNT(rules); rule++)
        if (rule->start[0] == name[0] && hl_starts_with(name, rule->start))
            return rule;
    return NULL;
}

static bool is_among_models(const struct hl_home *home, const char *models)
{
    struct hl_span rest = hl_span_of(models);
    for (struct hl_span model; hl_span_split(&rest, ' ', &model);)
        if (hl_span_is(model, home->model->name))
            return true;
    return false;
}

static bool is_among_cpus(const struct hl_home *home, const char *cpus)
{
    struct hl_span rest = hl_span_of(cpus);
    for (struct hl_span cpu; home->has_identifier && hl_span_split(&rest, ' ', &cpu);) {
        char pattern[sizeof(home->identifier.text)] = {0};
        memcpy(pattern, cpu.text, HL_MIN(cpu.length, sizeof(pattern) - 1));
        if (pattern[0] == home->identifier.text[0] &&
            hl_identifier_matches_glob(&home->identifier, pattern))
            return true;
    }
    return false;
}

void hl_home_open(struct hl_home *home, const struct hl_model *model, const char *cpuid)
{
    *home = (struct hl_home){.model = model};
    home->has_identifier = cpuid && hl_identifier_read(&home->identifier, cpuid);
}

static bool decide(const struct hl_home *home, const char *name, const char *cpus)
{
    const struct rule *rule = rule_for(name);
    if (rule && rule->cpus && home->has_identifier)
        return is_among_cpus(home, rule->cpus);
    struct hl_libpfm_name meaning;
    if ((rule && is_among_models(home, rule->models)) ||
        hl_model_has_libpfm_name(home->model, hl_span_of(name), &meaning))
        return true;
    /* A release of libpfm4 may know a CPU better than ours does. */
    return *cpus != '\0' && !hl_model_libpfm_name(home->model, 0, &meaning) &&
           is_among_cpus(home, cpus);
}

bool hl_home_has(struct hl_home *home, const char *name, const char *cpus)
{
    struct hl_span unit = hl_span_of(name);
    while (unit.length > 0 && hl_is_digit(name[unit.length - 1]))
        unit.length--;
    if (unit.length == 0 || unit.length != home->last_unit.length ||
        memcmp(name, home->last_unit.text, unit.length) != 0) {
        home->last_answer = decide(home, name, cpus);
        home->last_unit = strstr(name, "_unc_") ? unit : (struct hl_span){0};
    }
    return home->last_answer;
}

bool hl_model_of_home(const struct hl_catalog *catalog, const char *name, struct hl_model *model)
{
    struct hl_libpfm_name meaning;
    if (hl_model_of_libpfm_name(catalog, hl_span_of(name), model, &meaning))
        return true;
    const struct rule *rule = rule_for(name);
    char first[32] = {0};
    struct hl_error ignored;
    if (rule)
        memcpy(first, rule->models, HL_MIN(strcspn(rule->models, " "), sizeof(first) - 1));
    return *first != '\0' && hl_model_find(catalog, first, model, &ignored);
}
