#include "catalog/compile/builder.h"

#include "catalog/compile/families.h"
#include "catalog/compile/sections.h"

struct hl_builder {
    struct hl_sections sections;
    struct hl_families families; /* the latest table's events */
};

struct hl_builder *hl_builder_new(struct hl_error *error)
{
    struct hl_builder *builder = calloc(1, sizeof(*builder));
    if (!builder)
        hl_error_set_memory(error);
    return builder;
}

void hl_builder_free(struct hl_builder *builder)
{
    if (!builder)
        return;
    hl_sections_free(&builder->sections);
    hl_families_free(&builder->families);
    free(builder);
}

static struct hl_range open_range(const struct hl_sections *sections, enum hl_section section)
{
    return (struct hl_range){.first = hl_sections_count(sections, section)};
}

static void close_range(const struct hl_sections *sections, enum hl_section section,
                        struct hl_range *range)
{
    range->count = hl_sections_count(sections, section) - range->first;
}

static void end_table(struct hl_builder *builder)
{
    struct hl_sections *sections = &builder->sections;
    hl_families_store(&builder->families, sections);
    struct hl_table_record *table = hl_sections_last(sections, HL_SECTION_TABLES);
    if (!table)
        return;
    close_range(sections, HL_SECTION_PMUS, &table->pmus);
    close_range(sections, HL_SECTION_EVENTS, &table->events);
    close_range(sections, HL_SECTION_METRICS, &table->metrics);
    close_range(sections, HL_SECTION_GROUPS, &table->groups);
}

uint32_t hl_builder_begin_table(struct hl_builder *builder, const char *name)
{
    struct hl_sections *sections = &builder->sections;
    end_table(builder);
    struct hl_table_record table = {
        .name = hl_sections_text(sections, name),
        .pmus = open_range(sections, HL_SECTION_PMUS),
        .events = open_range(sections, HL_SECTION_EVENTS),
        .metrics = open_range(sections, HL_SECTION_METRICS),
        .groups = open_range(sections, HL_SECTION_GROUPS),
    };
    uint32_t index = hl_sections_count(sections, HL_SECTION_TABLES);
    hl_sections_add(sections, HL_SECTION_TABLES, &table);
    return index;
}

/*
 * Strings are stored by statements rather than in initializers, whose order C leaves open: the
 * bytes must not depend on the compiler.
 */
void hl_builder_add_pmu(struct hl_builder *builder, const struct hl_catalog_pmu *pmu,
                        const struct hl_catalog_field *fields)
{
    struct hl_sections *sections = &builder->sections;
    struct hl_pmu_record record = {
        .flags = pmu->flags,
        .type = pmu->type,
        .counters = pmu->counters,
        .fixed_counters = pmu->fixed_counters,
        .fields = {hl_sections_count(sections, HL_SECTION_FIELDS), pmu->field_count},
    };
    record.name = hl_sections_text(sections, pmu->name);
    record.description = hl_sections_text(sections, pmu->description);
    hl_sections_add(sections, HL_SECTION_PMUS, &record);

    for (unsigned i = 0; i < pmu->field_count; i++) {
        struct hl_field_record field = {.word = fields[i].word, .bits = hl_wide_of(fields[i].bits)};
        field.name = hl_sections_text(sections, fields[i].name);
        field.description = hl_sections_text(sections, fields[i].description);
        hl_sections_add(sections, HL_SECTION_FIELDS, &field);
    }
}

static struct hl_range add_terms(struct hl_sections *sections, const struct hl_catalog_event *event)
{
    struct hl_range range = {hl_sections_count(sections, HL_SECTION_TERMS), event->term_count};
    for (unsigned i = 0; i < event->term_count; i++) {
        struct hl_term_record term = {hl_sections_text(sections, event->terms[i].name),
                                      hl_wide_of(event->terms[i].value)};
        hl_sections_add(sections, HL_SECTION_TERMS, &term);
    }
    return range;
}

static uint32_t mask_offset(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot && dot > name && dot[1] ? (uint32_t)(dot + 1 - name) : 0;
}

void hl_builder_add_event(struct hl_builder *builder, const struct hl_catalog_event *event)
{
    struct hl_sections *sections = &builder->sections;
    uint64_t latency_bits;
    memcpy(&latency_bits, &event->retirement_latency, sizeof(latency_bits));
    struct hl_event_record record = {
        .mask_offset = mask_offset(event->name),
        .flags = event->flags,
        .modifiers = event->modifiers,
        .fixed_modifiers = event->fixed_modifiers,
        .extra_register = event->extra_register,
        .counters = hl_wide_of(event->counters),
        .period = hl_wide_of(event->period),
        .retirement_latency = hl_wide_of(latency_bits),
        .terms = add_terms(sections, event),
    };
    record.name = hl_sections_text(sections, event->name);
    record.pmu = hl_sections_text(sections, event->pmu);
    record.description = hl_sections_text(sections, event->description);
    record.details = hl_sections_text(sections, event->details);
    record.topic = hl_sections_text(sections, event->topic);
    record.same_as = hl_sections_text(sections, event->same_as);
    record.unit = hl_sections_text(sections, event->unit);
    record.compat = hl_sections_text(sections, event->compat);
    record.errata = hl_sections_text(sections, event->errata);
    if (!sections->failed)
        hl_families_add(&builder->families, sections, &record);
}

void hl_builder_add_metric(struct hl_builder *builder, const struct hl_catalog_metric *metric)
{
    struct hl_sections *sections = &builder->sections;
    struct hl_metric_record record;
    record.name = hl_sections_text(sections, metric->name);
    record.formula = hl_sections_text(sections, metric->formula);
    record.threshold = hl_sections_text(sections, metric->threshold);
    record.groups = hl_sections_text(sections, metric->groups);
    record.unit = hl_sections_text(sections, metric->unit);
    record.constraint = hl_sections_text(sections, metric->constraint);
    record.description = hl_sections_text(sections, metric->description);
    record.details = hl_sections_text(sections, metric->details);
    record.note = hl_sections_text(sections, metric->note);
    record.pmu = hl_sections_text(sections, metric->pmu);
    record.compat = hl_sections_text(sections, metric->compat);
    record.default_group = hl_sections_text(sections, metric->default_group);
    record.ungrouped_within = hl_sections_text(sections, metric->ungrouped_within);
    hl_sections_add(sections, HL_SECTION_METRICS, &record);
}

void hl_builder_add_group(struct hl_builder *builder, const struct hl_catalog_group *group)
{
    struct hl_group_record record;
    record.name = hl_sections_text(&builder->sections, group->name);
    record.description = hl_sections_text(&builder->sections, group->description);
    hl_sections_add(&builder->sections, HL_SECTION_GROUPS, &record);
}

static void end_model(struct hl_sections *sections)
{
    struct hl_model_record *model = hl_sections_last(sections, HL_SECTION_MODELS);
    if (!model)
        return;
    close_range(sections, HL_SECTION_MODEL_TABLES, &model->tables);
    close_range(sections, HL_SECTION_MODEL_IDENTIFIERS, &model->identifiers);
    close_range(sections, HL_SECTION_MODEL_NAMES, &model->names);
}

void hl_builder_begin_model(struct hl_builder *builder, const struct hl_model_heading *heading)
{
    struct hl_sections *sections = &builder->sections;
    end_model(sections);
    struct hl_model_record record = {
        .flags = heading->flags,
        .tables = open_range(sections, HL_SECTION_MODEL_TABLES),
        .identifiers = open_range(sections, HL_SECTION_MODEL_IDENTIFIERS),
        .names = open_range(sections, HL_SECTION_MODEL_NAMES),
    };
    record.name = hl_sections_text(sections, heading->name);
    record.description = hl_sections_text(sections, heading->description);
    record.architecture = hl_sections_text(sections, heading->architecture);
    hl_sections_add(sections, HL_SECTION_MODELS, &record);
    hl_builder_add_model_name(builder, &(struct hl_libpfm_name){heading->name, "", -1});
}

void hl_builder_add_model_table(struct hl_builder *builder, uint32_t table)
{
    hl_sections_add(&builder->sections, HL_SECTION_MODEL_TABLES, &table);
}

void hl_builder_add_model_identifier(struct hl_builder *builder, const char *pattern)
{
    uint32_t text = hl_sections_text(&builder->sections, pattern);
    hl_sections_add(&builder->sections, HL_SECTION_MODEL_IDENTIFIERS, &text);
}

void hl_builder_add_model_name(struct hl_builder *builder, const struct hl_libpfm_name *name)
{
    struct hl_sections *sections = &builder->sections;
    struct hl_model_name_record record = {
        .model = hl_sections_count(sections, HL_SECTION_MODELS) - 1,
        .instance_plus_one = (uint32_t)(name->instance + 1),
    };
    record.name = hl_sections_text(sections, name->name);
    record.pmu = hl_sections_text(sections, name->pmu);
    hl_sections_add(sections, HL_SECTION_MODEL_NAMES, &record);
}

bool hl_builder_finish(struct hl_builder *builder, const char *source, const char *licence,
                       struct hl_buffer *output, struct hl_error *error)
{
    struct hl_sections *sections = &builder->sections;
    end_table(builder);
    end_model(sections);
    struct hl_origin_record origin;
    origin.source = hl_sections_text(sections, source);
    origin.licence = hl_sections_text(sections, licence);
    hl_sections_add(sections, HL_SECTION_ORIGIN, &origin);
    return hl_sections_write(sections, output, error);
}
