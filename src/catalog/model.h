/*
 * A CPU model: its built-in and imported tables seen as one. A model is a small value that points
 * into its catalog. It may be copied, needs no freeing, and finding one by name is a hashed lookup.
 * Names never depend on case.
 */
#pragma once

#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/entries.h"

#define HL_MODEL_MOST_TABLES 24

struct hl_model_table {
    const struct hl_catalog_image *image;
    uint32_t index;
    uint32_t first_event;
    uint32_t event_count; /* many hold only PMUs or metrics, and a search for an event skips them */
};

struct hl_model {
    const char *name; /* sapphirerapids, neoverse-n1, power10; "generic" for an unknown CPU */
    const char *description;
    const char *architecture; /* x86, arm64, powerpc, riscv, s390; "" for generic */
    const char *vendor_table; /* the name of its imported table, or "" when it has none */

    /* The rest is the catalog's own. Built-in tables come first. */
    const struct hl_catalog *catalog;
    uint32_t record;
    unsigned built_in_count;
    unsigned table_count;
    struct hl_model_table tables[HL_MODEL_MOST_TABLES];
};

/*
 * By table name, libpfm4 name or CPU identifier. An identifier is written as perf does:
 * GenuineIntel-6-55-4 (or GenuineIntel,6,85,4), an MIDR, a PVR, RISC-V's 0x489-0x8...07-0x0, or
 * IBM,3931,704,A01,3.7,002f. The error suggests near names.
 */
bool hl_model_find(const struct hl_catalog *catalog, const char *name, struct hl_model *model,
                   struct hl_error *error);

/*
 * For the identifier of a real CPU. One that no table lists gets the model of its maker or
 * architecture (intel, amd, armv8...), and failing that "generic"; the result is then false.
 */
bool hl_model_of_cpu(const struct hl_catalog *catalog, const char *identifier,
                     struct hl_model *model);

/* Only what every machine has: the generic hardware, cache, software and tool events. */
void hl_model_generic(const struct hl_catalog *catalog, struct hl_model *model);

struct hl_model hl_model_without_imports(const struct hl_model *model);

/* For the PMU prefix of libpfm4's syntax: spr, skx_unc_imc0. */
bool hl_model_of_libpfm_name(const struct hl_catalog *catalog, struct hl_span name,
                             struct hl_model *model, struct hl_libpfm_name *found);

/* Whether the prefix is one of this model's. Several models can have the same. */
bool hl_model_has_libpfm_name(const struct hl_model *model, struct hl_span name,
                              struct hl_libpfm_name *found);

/* for (size_t at = 0; hl_catalog_next_model(catalog, &at, &model);) ... */
bool hl_catalog_next_model(const struct hl_catalog *catalog, size_t *at, struct hl_model *model);

/* libpfm4's first name for one of the model's PMUs, or NULL. */
const char *hl_model_libpfm_prefix(const struct hl_model *model, const char *pmu);

/* These count from 0, and give false or NULL past the last. */
bool hl_model_libpfm_name(const struct hl_model *model, size_t index, struct hl_libpfm_name *name);
const char *hl_model_identifier(const struct hl_model *model, size_t index); /* a pattern */
