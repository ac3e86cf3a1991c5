/* What the data files say, gathered in memory, and the statements that say it. */
#pragma once

#include "catalog/compile/builder.h"
#include "statement.h"

struct hl_data_format {
    const char *name;
    HL_ARRAY(struct hl_catalog_field) fields;
};

struct hl_data_pmu {
    struct hl_catalog_pmu pmu;
    size_t format;
};

/* A model is a table that also has a heading. */
struct hl_data_table {
    const struct hl_statement *statement;
    const char *models; /* the patterns that choose the models that have it */
    HL_ARRAY(struct hl_data_pmu) pmus;
    HL_ARRAY(struct hl_catalog_event) events;
    HL_ARRAY(struct hl_catalog_metric) metrics;
    HL_ARRAY(struct hl_catalog_group) groups;

    struct hl_model_heading heading; /* its name is NULL for a plain table */
    const char *kinds;
    struct hl_string_list identifiers;
    HL_ARRAY(struct hl_libpfm_name) names;
};

struct hl_data {
    struct hl_arena arena;
    HL_ARRAY(struct hl_data_format) formats;
    HL_ARRAY(struct hl_data_table) tables;
    struct hl_catalog_event defaults; /* for the events of the latest table */
    size_t latest_event;              /* its index plus one, or 0 */
};

/* `table` is the latest one; it is NULL only for the statements that need none. */
typedef bool hl_statement_handler(struct hl_data *data, struct hl_data_table *table,
                                  const struct hl_statement *statement, struct hl_error *error);

/* pmu_statements.c */
hl_statement_handler hl_read_format, hl_read_field, hl_read_pmu;

/* model_statements.c */
hl_statement_handler hl_read_table, hl_read_model, hl_read_cpu, hl_read_alias, hl_read_libpfm;

/* event_statements.c */
hl_statement_handler hl_read_defaults, hl_read_event, hl_read_mask, hl_read_use;

/* metric_statements.c */
hl_statement_handler hl_read_group, hl_read_metric, hl_read_metric_text;

bool hl_data_read(struct hl_data *data, const struct hl_statements *statements,
                  struct hl_error *error);
bool hl_data_build(const struct hl_data *data, struct hl_builder *builder, struct hl_error *error);
void hl_data_free(struct hl_data *data);
