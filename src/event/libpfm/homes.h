/* Which of libpfm4's PMUs a CPU has. */
#pragma once

#include "catalog/identifier.h"
#include "catalog/libpfm.h"
#include "catalog/model.h"

/* Asks about one CPU. The model must outlive it. */
struct hl_home {
    const struct hl_model *model;
    struct hl_identifier identifier;
    bool has_identifier;

    /* Instances of a unit come in a row, and share the answer. */
    struct hl_span last_unit;
    bool last_answer;
};

/* `cpuid` is NULL when only the model is known. */
void hl_home_open(struct hl_home *home, const struct hl_model *model, const char *cpuid);

/* `name` must outlive `home`. `cpus` are those that its table names, or "". */
bool hl_home_has(struct hl_home *home, const char *name, const char *cpus);

/* The model that a PMU stands for when nothing else tells. False when no model has it. */
bool hl_model_of_home(const struct hl_catalog *catalog, const char *name, struct hl_model *model);

/* Separated by commas. Empty for the only kind of core that a CPU has. */
static inline struct hl_span hl_libpfm_kernel_names(const struct hl_libpfm_pmu *pmu)
{
    return hl_span_of(hl_libpfm_text(pmu, pmu->is.kernel_names));
}
