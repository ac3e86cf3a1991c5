/*
 * Writes a compiled catalog. Everything given is copied, and a NULL string counts as "". When
 * memory runs out the builder remembers it, so a run of additions needs one check, with
 * hl_builder_finish.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "catalog/entries.h"
#include "catalog/records.h"

struct hl_builder;

struct hl_builder *hl_builder_new(struct hl_error *error);
void hl_builder_free(struct hl_builder *builder);

/* Entries go to the latest table. Returns its index, which counts from 0. */
uint32_t hl_builder_begin_table(struct hl_builder *builder, const char *name);

/* `fields` has `pmu->field_count` items. */
void hl_builder_add_pmu(struct hl_builder *builder, const struct hl_catalog_pmu *pmu,
                        const struct hl_catalog_field *fields);

/*
 * A name with a dot is a mask, and joins the event that its first part names, wherever that comes
 * in the table. If it comes nowhere, the builder makes one. `mask` and `mask_count` are ignored.
 */
void hl_builder_add_event(struct hl_builder *builder, const struct hl_catalog_event *event);

void hl_builder_add_metric(struct hl_builder *builder, const struct hl_catalog_metric *metric);
void hl_builder_add_group(struct hl_builder *builder, const struct hl_catalog_group *group);

struct hl_model_heading {
    const char *name;
    const char *description;
    const char *architecture;
    unsigned flags; /* enum hl_model_flag */
};

/* Tables, identifiers and names go to the latest model. A name with no PMU is a plain alias. */
void hl_builder_begin_model(struct hl_builder *builder, const struct hl_model_heading *heading);
void hl_builder_add_model_table(struct hl_builder *builder, uint32_t table);
void hl_builder_add_model_identifier(struct hl_builder *builder, const char *pattern);
void hl_builder_add_model_name(struct hl_builder *builder, const struct hl_libpfm_name *name);

/* Appends the catalog to `output`. The same additions always give the same bytes. */
bool hl_builder_finish(struct hl_builder *builder, const char *source, const char *licence,
                       struct hl_buffer *output, struct hl_error *error);
