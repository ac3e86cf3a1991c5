#include "analysis/annotate/listing.h"

#include "analysis/keys/data.h"
#include "symbols/code.h"
#include "symbols/typing/typing.h"

struct maker {
    struct hl_listing *listing;
    const struct hl_listing_context *context;
    const struct hl_sampled_function *function;
    size_t next_row;            /* of the function's */
    struct hl_sample_rows rows; /* to be summed */
};

static int compare_texts(const char *one, const char *other)
{
    return one == other ? 0 : strcmp(one ? one : "", other ? other : "");
}

static int compare_places(struct hl_source_line one, struct hl_source_line other)
{
    int order = HL_COMPARE(one.line, other.line);
    return order != 0 ? order : compare_texts(one.file, other.file);
}

bool hl_same_source_line(struct hl_source_line one, struct hl_source_line other)
{
    return compare_places(one, other) == 0;
}

/* Appends the function's samples at an address to those that are to be summed. */
static bool gather(struct maker *maker, uint64_t address)
{
    const struct hl_instruction_samples *rows = maker->function->rows;
    size_t count = maker->function->row_count;
    for (size_t at = hl_partition_point(i, count, rows[i].address < address);
         at < count && rows[at].address == address; at++) {
        if (!hl_array_push(&maker->rows, &rows[at]))
            return false;
    }
    return true;
}

static bool sum_gathered(struct maker *maker, struct hl_code_cost *cost)
{
    bool done =
        hl_sum_code_cost(cost, maker->context->functions, maker->function->event, &maker->rows);
    maker->rows.count = 0;
    return done;
}

static const char *field_by_code(const struct maker *maker, uint64_t address)
{
    const struct hl_access_type *access = hl_object_access_type(maker->function->binary, address);
    if (!access->type || !hl_type_has_fields(access->type))
        return NULL;
    struct hl_buffer text = {0};
    hl_field_key.describe(
        &text, &(struct hl_data_identity){.type = access->type, .offset = access->offset}, 0);
    return hl_label_take(&maker->context->functions->collector.scan->resolver->labeler, &text);
}

static bool is_wanted(const struct hl_source_frame *frames, size_t count, const char *inlined)
{
    for (size_t depth = 0; inlined && depth + 1 < count; depth++) {
        if (compare_texts(frames[depth].function, inlined) == 0)
            return true;
    }
    return !inlined;
}

static bool add_instruction(struct maker *maker, uint64_t address, const char *text)
{
    const struct hl_listing_context *context = maker->context;
    struct hl_object *binary = maker->function->binary;
    struct hl_source_frame frames[HL_MOST_INLINED_FRAMES];
    size_t count = binary ? hl_object_frames(binary, address, frames, HL_COUNT(frames)) : 0;
    if (!is_wanted(frames, count, maker->listing->inlined))
        return true;

    struct hl_listed_instruction listed = {address, text, .frame_count = count};
    while (listed.own_frame + 1 < count && hl_is_library(&frames[listed.own_frame]))
        listed.own_frame++;
    if (count > 0) {
        listed.frames = hl_arena_copy(context->arena, frames, count * sizeof(*frames));
        if (!listed.frames)
            return false;
    }
    if (count > 0 && context->source_files)
        listed.source =
            hl_source_text(context->source_files, binary, frames[listed.own_frame].where);
    if (!gather(maker, address) || !sum_gathered(maker, &listed.cost))
        return false;
    /* Such a sample's field is that of the instruction before. */
    const struct hl_measure *measure =
        &context->functions->collector.scan->session->measures[maker->function->event];
    if (measure->kind == HL_MEASURE_CODE && measure->ip_accuracy != HL_IP_EXACT)
        listed.cost.field = listed.cost.data = NULL;
    if (text && !listed.cost.field)
        listed.cost.field = field_by_code(maker, address);
    return hl_array_push(&maker->listing->instructions, listed);
}

/* Samples where no instruction was decoded still get their row. */
static bool add_sampled_up_to(struct maker *maker, uint64_t last, bool last_is_listed)
{
    const struct hl_instruction_samples *rows = maker->function->rows;
    for (; maker->next_row < maker->function->row_count; maker->next_row++) {
        const struct hl_instruction_samples *row = &rows[maker->next_row];
        if (row->address > last)
            break;
        bool has_row = (row > rows && row[-1].address == row->address) ||
                       (last_is_listed && row->address == last);
        if (!has_row && !add_instruction(maker, row->address, NULL))
            return false;
    }
    return true;
}

/* With the name of the function that it calls or jumps to. */
static const char *keep_text(const struct maker *maker, const char *text, uint64_t target)
{
    const struct hl_sampled_function *function = maker->function;
    const char *callee = target && !hl_range_holds(function->range, target)
                             ? hl_object_function(function->binary, target)
                             : NULL;
    return callee ? hl_arena_format(maker->context->arena, "%s <%s>", text, callee)
                  : hl_arena_string(maker->context->arena, text);
}

static bool add_instructions(struct maker *maker)
{
    struct hl_code_range range = maker->function->range;
    const struct hl_code *code = range.size > 0 && range.size <= HL_LARGEST_FUNCTION
                                     ? hl_object_code(maker->function->binary)
                                     : NULL;
    struct hl_instruction instruction;
    char text[HL_INSTRUCTION_TEXT_SIZE];
    for (uint64_t address = range.start;
         code && hl_range_holds(range, address) && hl_code_decode(code, address, &instruction) &&
         hl_code_format(code, address, text);
         address = hl_instruction_end(&instruction)) {
        const char *kept = keep_text(maker, text, instruction.outline.target);
        if (!kept || !add_sampled_up_to(maker, address, true) ||
            !add_instruction(maker, address, kept))
            return false;
    }
    return add_sampled_up_to(maker, UINT64_MAX, false);
}

static struct hl_source_line own_line(const struct hl_listed_instruction *listed)
{
    return hl_listed_frame(listed, listed->own_frame).where;
}

static int compare_by_line(const void *left_pointer, const void *right_pointer)
{
    const struct hl_listed_instruction *left = left_pointer, *right = right_pointer;
    int order = compare_places(own_line(left), own_line(right));
    return order != 0 ? order : HL_COMPARE(left->address, right->address);
}

static int compare_lines(const void *left_pointer, const void *right_pointer)
{
    const struct hl_listed_line *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(right->cost.weight, left->cost.weight);
    return order != 0 ? order : compare_places(left->frame.where, right->frame.where);
}

static bool add_lines(struct maker *maker)
{
    struct hl_listing *listing = maker->listing;
    HL_ARRAY(struct hl_listed_instruction) sampled = {0};
    bool done = true;
    for (size_t at = 0; done && at < listing->instructions.count; at++) {
        const struct hl_listed_instruction *listed = &listing->instructions.items[at];
        if (listed->cost.samples > 0 && own_line(listed).file)
            done = hl_array_push(&sampled, *listed);
    }
    hl_array_sort(&sampled, compare_by_line);
    for (size_t at = 0; done && at < sampled.count; at++) {
        const struct hl_listed_instruction *listed = &sampled.items[at];
        done = gather(maker, listed->address);
        if (at + 1 < sampled.count && hl_same_source_line(own_line(listed), own_line(listed + 1)))
            continue;
        struct hl_listed_line line = {listed->frames[listed->own_frame], listed->source};
        done = done && sum_gathered(maker, &line.cost) && hl_array_push(&listing->lines, line);
    }
    hl_array_free(&sampled);
    hl_array_sort(&listing->lines, compare_lines);
    return done;
}

static bool add_total(struct maker *maker)
{
    for (size_t at = 0; at < maker->listing->instructions.count; at++) {
        if (!gather(maker, maker->listing->instructions.items[at].address))
            return false;
    }
    return sum_gathered(maker, &maker->listing->cost);
}

bool hl_listing_make(struct hl_listing *listing, const struct hl_listing_context *context,
                     struct hl_chosen_function chosen)
{
    *listing = (struct hl_listing){chosen.function, chosen.inlined};
    struct maker maker = {listing, context, chosen.function};
    bool done = add_instructions(&maker) && add_lines(&maker) && add_total(&maker);
    hl_array_free(&maker.rows);
    return done;
}

void hl_listing_free(struct hl_listing *listing)
{
    hl_array_free(&listing->instructions);
    hl_array_free(&listing->lines);
}
