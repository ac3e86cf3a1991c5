#include "analysis/page/listing.h"

#include "analysis/annotate/table.h"
#include "analysis/page/parts.h"
#include "base/text.h"

enum { SHORT_FUNCTION = 60, COSTLY_INSTRUCTIONS = 40, INSTRUCTIONS_AROUND = 1 };
enum { COSTLY_LINES = 30, LINES_AROUND = 3 };

#define CODE_COST_COLUMNS                       \
    HL_PAGE_COST_COLUMNS, {"field"}, {"level"}, \
    {                                           \
        "level_estimated"                       \
    }
#define CODE_COST(cost)                                                                            \
    ((cost).samples ? hl_real((cost).percent) : HL_NULL), hl_unsigned_unless_zero((cost).samples), \
        ((cost).samples ? hl_real(round((cost).mean_latency)) : HL_NULL), hl_text((cost).field),   \
        hl_text((cost).level), hl_boolean((cost).is_level_estimated)

static bool is_near_cost(const struct hl_listing *listing, const bool *is_costly, size_t index)
{
    size_t end = HL_MIN(index + INSTRUCTIONS_AROUND + 1, listing->instructions.count);
    for (size_t at = index - HL_MIN(index, INSTRUCTIONS_AROUND); at < end; at++) {
        if (is_costly[at] && listing->instructions.items[at].cost.samples > 0)
            return true;
    }
    return false;
}

static void add_instructions(struct hl_table *table, const struct hl_listing *listing)
{
    size_t count = listing->instructions.count;
    bool *is_costly = calloc(count + 1, sizeof(*is_costly));
    table->failed |= !is_costly || !hl_mark_costliest(listing, COSTLY_INSTRUCTIONS, is_costly);
    struct hl_buffer inlining = {0};
    for (size_t at = 0; is_costly && at < count; at++) {
        const struct hl_listed_instruction *listed = &listing->instructions.items[at];
        if (count > SHORT_FUNCTION && !is_near_cost(listing, is_costly, at))
            continue;
        struct hl_source_line line = hl_listed_frame(listed, listed->own_frame).where;
        inlining.size = 0;
        hl_add_inlining(&inlining, listed, listed->own_frame);
        hl_table_add(table, CODE_COST(listed->cost), hl_unsigned(at), hl_hex(listed->address),
                     hl_text(listed->text), hl_text(line.file ? hl_base_name(line.file) : NULL),
                     hl_unsigned_unless_zero(line.line),
                     hl_text(inlining.size > 0 ? hl_buffer_string(&inlining) : NULL));
    }
    hl_page_add(table, "count", hl_unsigned(count));
    table->failed |= inlining.failed;
    hl_buffer_free(&inlining);
    free(is_costly);
}

static int compare_places(const void *left_pointer, const void *right_pointer)
{
    const struct hl_source_line *left = left_pointer, *right = right_pointer;
    int order = strcmp(left->file, right->file);
    return order != 0 ? order : HL_COMPARE(left->line, right->line);
}

static struct hl_code_cost cost_at(const struct hl_listing *listing, struct hl_source_line line)
{
    for (size_t at = 0; at < listing->lines.count; at++) {
        if (hl_same_source_line(listing->lines.items[at].frame.where, line))
            return listing->lines.items[at].cost;
    }
    return (struct hl_code_cost){0};
}

/* Returns how many it stored. Lines without text are no help as neighbours. */
static size_t choose_lines(const struct hl_listing *listing, const struct hl_source_files *source,
                           struct hl_source_line *lines)
{
    size_t count = 0;
    for (size_t at = 0; at < HL_MIN(listing->lines.count, COSTLY_LINES); at++) {
        struct hl_source_line costly = listing->lines.items[at].frame.where;
        size_t last = source ? hl_source_line_count(source, costly.file) : 0;
        for (int64_t line = (int64_t)costly.line - LINES_AROUND;
             line <= (int64_t)costly.line + LINES_AROUND; line++) {
            if (line == costly.line || (line > 0 && (size_t)line <= last))
                lines[count++] = (struct hl_source_line){costly.file, (unsigned)line};
        }
    }
    hl_sort(lines, count, sizeof(*lines), compare_places);
    return count;
}

static struct hl_table *source_table(const struct hl_listing *listing,
                                     struct hl_source_files *source)
{
    static const struct hl_column columns[] = {CODE_COST_COLUMNS, {"file"}, {"line"}, {"text"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    struct hl_source_line lines[COSTLY_LINES * (2 * LINES_AROUND + 1)];
    size_t count = choose_lines(listing, source, lines), left_out = listing->lines.count;
    for (size_t at = 0; at < count; at++) {
        if (at > 0 && hl_same_source_line(lines[at], lines[at - 1]))
            continue;
        struct hl_code_cost cost = cost_at(listing, lines[at]);
        const char *text =
            source ? hl_indented_source_text(source, listing->function->binary, lines[at]) : NULL;
        left_out -= cost.samples > 0;
        hl_table_add(table, CODE_COST(cost), hl_text(hl_base_name(lines[at].file)),
                     hl_unsigned(lines[at].line), hl_text(text));
    }
    hl_page_add(table, "left_out", hl_unsigned(left_out));
    return table;
}

struct hl_table *hl_listing_table(const struct hl_sampled_functions *functions,
                                  const struct hl_sampled_function *function,
                                  struct hl_source_files *source)
{
    static const struct hl_column columns[] = {CODE_COST_COLUMNS, {"index"}, {"address"}, {"text"},
                                               {"file"},          {"line"},  {"inlined"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    if (!table)
        return NULL;
    struct hl_arena arena = {0};
    struct hl_listing listing;
    if (hl_listing_make(&listing, &(struct hl_listing_context){functions, source, &arena},
                        (struct hl_chosen_function){function})) {
        add_instructions(table, &listing);
        hl_page_add(table, "source", hl_detail(source_table(&listing, source)));
    } else {
        table->failed = true;
    }
    hl_listing_free(&listing);
    hl_arena_free(&arena);
    return table;
}
