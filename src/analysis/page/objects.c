#include "analysis/page/objects.h"

#include "analysis/page/layouts.h"
#include "analysis/page/parts.h"
#include "base/text.h"
#include "symbols/code.h"

/* The costliest objects get many rows in each list, and the others few. */
enum { DETAILED_OBJECTS = 24, MANY_ROWS = 60, FEW_ROWS = 4, ROWS_FOR_EACH_FIELD = 2 };

struct maker {
    const struct hl_page_results *results;
    size_t event;
    uint64_t whole;
    struct hl_source_files *source;
    const struct hl_sampled_function *functions;
    struct hl_table *fields, *lines, *callers;
    size_t field_total, line_total, caller_total;
};

struct object {
    size_t rank, most_rows;
    struct hl_step_list fields, lines, callers;
};

static size_t shown_fields(const struct object *object)
{
    return HL_MIN(object->fields.count, object->most_rows);
}

/* The number of those shown for one that is not. */
static size_t field_rank(const struct object *object, const struct hl_step *step)
{
    size_t rank = 0;
    while (rank < shown_fields(object) && object->fields.items[rank].field != step->field)
        rank++;
    return rank;
}

static size_t count_with_field(struct hl_step_list steps, const struct hl_data_identity *field)
{
    size_t count = 0;
    for (size_t at = 0; at < steps.count; at++)
        count += steps.items[at].field == field;
    return count;
}

static void add_fields(struct maker *maker, const struct object *object)
{
    for (size_t rank = 0; rank < shown_fields(object); rank++) {
        const struct hl_step *step = &object->fields.items[rank];
        const struct hl_data_identity *field = step->field;
        const char *name = hl_step_field_name(maker->results->steps, step);
        hl_table_add(maker->fields, HL_PAGE_COST(*step, maker->whole), hl_unsigned(object->rank),
                     hl_unsigned(rank), hl_text(name),
                     hl_layout_rank(maker->results->layouts, maker->event, field->type),
                     hl_unsigned(count_with_field(object->lines, field)),
                     hl_unsigned(count_with_field(object->callers, field)));
    }
}

static void add_code(struct maker *maker, const struct object *object, const struct hl_step *step)
{
    const struct hl_sampled_function *function = step->function;
    bool is_line = !step->callers;
    const struct hl_code *code =
        is_line && function->binary ? hl_object_code(function->binary) : NULL;
    char instruction[HL_INSTRUCTION_TEXT_SIZE];
    bool has_instruction = code && hl_code_format(code, step->address, instruction);
    const char *source = is_line && maker->source && object->rank < DETAILED_OBJECTS
                             ? hl_source_text(maker->source, function->binary, step->line)
                             : NULL;
    hl_table_add(is_line ? maker->lines : maker->callers, HL_PAGE_COST(*step, maker->whole),
                 hl_unsigned(object->rank), hl_unsigned(field_rank(object, step)),
                 hl_text(hl_step_field_name(maker->results->steps, step)),
                 hl_unsigned((size_t)(function - maker->functions)), hl_text(function->name),
                 hl_text(function->dso),
                 hl_text(step->line.file ? hl_base_name(step->line.file) : NULL),
                 hl_unsigned_unless_zero(step->line.line), hl_text(step->callers),
                 hl_text(has_instruction ? instruction : NULL), hl_text(source));
}

/* The costliest, and enough that each field leads somewhere. */
static void add_code_rows(struct maker *maker, const struct object *object,
                          struct hl_step_list steps)
{
    size_t rows_by_field[MANY_ROWS + 1] = {0};
    for (size_t at = 0; at < steps.count; at++) {
        size_t field = field_rank(object, &steps.items[at]);
        bool needs_row =
            rows_by_field[field]++ < ROWS_FOR_EACH_FIELD && field < shown_fields(object);
        if (at < object->most_rows || needs_row)
            add_code(maker, object, &steps.items[at]);
    }
}

static uint64_t weight_of(struct hl_step_list steps)
{
    uint64_t weight = 0;
    for (size_t at = 0; at < steps.count; at++)
        weight += steps.items[at].weight;
    return weight;
}

static void add_object(struct maker *maker, struct hl_table *table, size_t rank)
{
    const struct hl_page_results *results = maker->results;
    const struct hl_data_identity *data = hl_object_at(results, maker->event, rank);
    const struct object object = {
        rank, rank < hl_rows_for_event(results, DETAILED_OBJECTS) ? MANY_ROWS : FEW_ROWS,
        hl_steps_from(results->steps, HL_FIELDS_OF_DATA, maker->event, data),
        hl_steps_from(results->steps, HL_LINES_OF_DATA, maker->event, data),
        hl_steps_from(results->steps, HL_CALLERS_OF_DATA, maker->event, data)};
    add_fields(maker, &object);
    add_code_rows(maker, &object, object.lines);
    add_code_rows(maker, &object, object.callers);
    maker->field_total += object.fields.count;
    maker->line_total += object.lines.count;
    maker->caller_total += object.callers.count;

    const uint64_t *row = results->objects->events[maker->event].rows.items[rank].row;
    struct hl_sums sums = hl_row_sums(results->objects->grouping, row);
    struct hl_footprint footprint =
        hl_footprint_of(results->verdicts->footprints, maker->event, data);
    bool was_missed = object.fields.count == 0 && results->steps->functions->stride > 1;
    uint64_t unmapped = was_missed ? 0 : sums.weight - weight_of(object.fields);
    hl_table_add(table, HL_PAGE_COST(sums, maker->whole), hl_unsigned(rank),
                 hl_text(hl_row_label(results->objects->grouping, row, 0)),
                 hl_text(hl_row_evidence(results->evidence, row)),
                 hl_unsigned_unless_zero(footprint.bytes), hl_text(hl_fit_name(footprint.fits)),
                 hl_text(hl_pattern_name(footprint.pattern)), hl_text(footprint.note),
                 hl_unsigned(object.fields.count), hl_unsigned(object.lines.count),
                 hl_unsigned(object.callers.count), hl_real(hl_percent(unmapped, maker->whole)));
}

struct hl_table *hl_objects_table(const struct hl_page_results *results, size_t event,
                                  struct hl_source_files *source)
{
    static const struct hl_column columns[] = {
        HL_PAGE_COST_COLUMNS, {"id"},         {"name"},         {"evidence"},
        {"footprint"},        {"fits"},       {"pattern"},      {"note"},
        {"field_count"},      {"line_count"}, {"caller_count"}, {"unmapped_percent"}};
    static const struct hl_column field_columns[] = {
        HL_PAGE_COST_COLUMNS, {"object"},     {"id"},          {"name"},
        {"layout"},           {"line_count"}, {"caller_count"}};
    static const struct hl_column code_columns[] = {
        HL_PAGE_COST_COLUMNS, {"object"}, {"field"}, {"field_name"}, {"function"},
        {"function_name"},    {"dso"},    {"file"},  {"line"},       {"callers"},
        {"instruction"},      {"source"}};
    struct maker maker = {results,
                          event,
                          results->scan->totals.events[event].weight,
                          source,
                          hl_event_functions(results->steps, event, &(size_t){0}),
                          hl_table_new(field_columns, HL_COUNT(field_columns)),
                          hl_table_new(code_columns, HL_COUNT(code_columns)),
                          hl_table_new(code_columns, HL_COUNT(code_columns))};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    size_t count = hl_object_count(results, event);
    for (size_t rank = 0; rank < count; rank++)
        add_object(&maker, table, rank);
    hl_page_add(table, "fields", hl_detail(hl_page_list(maker.fields, maker.field_total)));
    hl_page_add(table, "lines", hl_detail(hl_page_list(maker.lines, maker.line_total)));
    hl_page_add(table, "callers", hl_detail(hl_page_list(maker.callers, maker.caller_total)));
    hl_page_add(table, "leading", hl_unsigned(hl_leading_object(results, event)));
    return hl_page_list(table, count > 0 ? count + results->objects->events[event].left_out : 0);
}
