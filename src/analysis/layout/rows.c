#include "analysis/layout/rows.h"

#include "symbols/fields.h"

/* Past this many rows, members are no longer opened. */
enum { MOST_OPENED_ROWS = 4096 };

struct drawing {
    const struct hl_rows_request *request;
    HL_ARRAY(struct hl_layout_row) rows;
    HL_ARRAY(struct hl_bit_extent) extents; /* of each row */
    bool failed;
};

static void add_row(struct drawing *drawing, struct hl_layout_row row, struct hl_bit_extent extent)
{
    drawing->failed |=
        !hl_array_push(&drawing->extents, extent) || !hl_array_push(&drawing->rows, row);
}

static void add_hole(struct drawing *drawing, const struct hl_layout_row *parent, unsigned depth,
                     uint64_t from, uint64_t to)
{
    if (from < to)
        add_row(drawing,
                (struct hl_layout_row){HL_LAYOUT_HOLE, .depth = depth, parent->offset + from,
                                       to - from, HL_NO_OFFSET},
                hl_bits_of((struct hl_extent){parent->offset + from, parent->offset + to - 1}));
}

static int compare_members(const void *left_pointer, const void *right_pointer)
{
    const struct hl_member *left = *(const struct hl_member *const *)left_pointer;
    const struct hl_member *right = *(const struct hl_member *const *)right_pointer;
    int order = HL_COMPARE(left->offset, right->offset);
    return order != 0 ? order : HL_COMPARE(left, right);
}

static struct hl_layout_row row_of(const struct hl_layout_row *parent, unsigned depth,
                                   const struct hl_member *member)
{
    bool is_group = !member->name && member->type->kind == HL_TYPE_RECORD;
    return (struct hl_layout_row){
        .kind = is_group ? HL_LAYOUT_GROUP : HL_LAYOUT_FIELD,
        .member = member,
        .name = is_group || member->name ? member->name : member->type->name,
        .depth = depth,
        .offset = parent->offset + member->offset,
        .size = member->bits ? member->type->size : member->size,
        .new_offset = parent->new_offset + member->offset,
        .split_offset = parent->split_offset + member->offset,
        .is_cold = parent->is_cold,
    };
}

static void add_members(struct drawing *drawing, const struct hl_type *type,
                        const struct hl_layout_row *parent, unsigned depth, uint64_t size);

static void add_member(struct drawing *drawing, const struct hl_type *type,
                       const struct hl_layout_row *parent, unsigned depth, size_t index)
{
    const struct hl_rows_request *request = drawing->request;
    const struct hl_member *member = &type->declared[index];
    struct hl_layout_row row = row_of(parent, depth, member);
    if (depth == 0 && request->new_offsets)
        row.new_offset = request->new_offsets[index];
    if (depth == 0 && request->is_cold) {
        row.is_cold = request->is_cold[index];
        row.split_offset = request->split_offsets[index];
    }
    struct hl_extent extent = {row.offset, row.offset + hl_member_data_size(member) - 1};
    if (depth == 0)
        extent = hl_member_extent(type, index);
    else if (hl_member_data_size(member) == 0)
        extent = (struct hl_extent){1, 0};
    struct hl_bit_extent bits = hl_bits_of(extent);
    if (member->bits != 0) {
        bits.first += member->first_bit;
        bits.last = bits.first + member->bits - 1;
    }
    add_row(drawing, row, bits);
    if (drawing->rows.count < MOST_OPENED_ROWS &&
        (row.kind == HL_LAYOUT_GROUP || hl_type_has_fields(member->type)))
        add_members(drawing, member->type, &row, depth + 1, hl_member_data_size(member));
}

static void add_members(struct drawing *drawing, const struct hl_type *type,
                        const struct hl_layout_row *parent, unsigned depth, uint64_t size)
{
    HL_ARRAY(const struct hl_member *) sorted = {0};
    const struct hl_member *virtual_base = NULL;
    for (const struct hl_member *member = type->declared;
         member != type->declared + type->declared_count; member++) {
        if (member->role == HL_MEMBER_VIRTUAL_BASE)
            virtual_base = member;
        else
            drawing->failed |= !hl_array_push(&sorted, member);
    }
    hl_array_sort(&sorted, compare_members);
    uint64_t end = 0;
    for (size_t at = 0; !drawing->failed && at < sorted.count; at++) {
        const struct hl_member *member = sorted.items[at];
        /* A variant spans its enum, whose tag is no hole. */
        if (!parent->member || parent->member->role != HL_MEMBER_VARIANT)
            add_hole(drawing, parent, depth, end, member->offset);
        add_member(drawing, type, parent, depth, (size_t)(member - type->declared));
        end = HL_MAX(end, member->offset + hl_member_data_size(member));
    }
    hl_array_free(&sorted);
    if (!virtual_base || end >= size) {
        add_hole(drawing, parent, depth, end, size);
        return;
    }
    /* Only the running program knows where in these bytes each lies. */
    add_row(drawing,
            (struct hl_layout_row){HL_LAYOUT_FIELD, virtual_base, "(virtual bases)", depth,
                                   parent->offset + end, size - end, parent->new_offset + end},
            hl_bits_of((struct hl_extent){parent->offset + end, parent->offset + size - 1}));
}

static bool holds(const struct drawing *drawing, size_t row, struct hl_bit_extent bits)
{
    return hl_bits_overlap(drawing->extents.items[row], bits);
}

/* A byte may be a field of one member of a union, and a hole of another. */
static bool holds_in_field(const struct drawing *drawing, size_t row, struct hl_bit_extent bits)
{
    const struct hl_layout_row *rows = drawing->rows.items;
    if (!holds(drawing, row, bits) || rows[row].kind == HL_LAYOUT_HOLE)
        return false;
    size_t at = row + 1;
    for (; at < drawing->rows.count && rows[at].depth > rows[row].depth; at++) {
        if (rows[at].depth == rows[row].depth + 1 && holds_in_field(drawing, at, bits))
            return true;
    }
    return at == row + 1;
}

/* Among the rows of one depth from `first` on, and then among the members of each. */
static void share_out(struct drawing *drawing, size_t first, unsigned depth,
                      struct hl_bit_extent bits, double percent)
{
    struct hl_layout_row *rows = drawing->rows.items;
    size_t in_fields = 0, all = 0, end = first;
    for (; end < drawing->rows.count && rows[end].depth >= depth; end++) {
        all += rows[end].depth == depth && holds(drawing, end, bits);
        in_fields += rows[end].depth == depth && holds_in_field(drawing, end, bits);
    }
    for (size_t at = first; at < end; at++) {
        if (rows[at].depth != depth || !(in_fields ? holds_in_field : holds)(drawing, at, bits))
            continue;
        double part = percent / (double)(in_fields ? in_fields : all);
        rows[at].percent += part;
        share_out(drawing, at + 1, depth + 1, bits, part);
    }
}

/* An access is charged to its first byte, unless it may be for any of some bit fields. */
static struct hl_bit_extent charged_bits(const struct hl_type *type,
                                         const struct hl_placed_use *placed)
{
    struct hl_bit_extent bits = hl_bits_at(placed->offset, placed->use->width);
    if (!hl_type_has_bit_field(type, bits))
        bits.last = bits.first;
    return bits;
}

/* The uses are in order of offset. */
static void add_costs(struct drawing *drawing)
{
    const struct hl_rows_request *request = drawing->request;
    const struct hl_placed_use *uses = request->subject->uses.items;
    size_t count = request->subject->uses.count;
    uint64_t weight = 0;
    for (size_t at = 0; at < count; at++) {
        weight += uses[at].use->event == request->event ? uses[at].use->weight : 0;
        struct hl_bit_extent bits = charged_bits(request->subject->type, &uses[at]);
        if (at + 1 < count) {
            struct hl_bit_extent next = charged_bits(request->subject->type, &uses[at + 1]);
            if (next.first == bits.first && next.last == bits.last)
                continue;
        }
        share_out(drawing, 0, 0, bits, hl_percent(weight, request->event_weight));
        weight = 0;
    }
}

static void add_use(const struct hl_visits *visits, struct hl_bit_extent extent,
                    uint8_t *thread_ops, struct hl_layout_row *row)
{
    unsigned hot = hl_hot_op(visits, extent);
    if (!hot)
        return;
    memset(thread_ops, 0, visits->thread_count);
    for (const struct hl_visit *visit = visits->items; visit < visits->items + visits->count;
         visit++) {
        unsigned op = hl_visit_op(visit, extent, true);
        for (size_t at = 0; op && at < visit->visitor_count; at++)
            thread_ops[visit->visitors[at].thread] |= op;
    }
    row->is_used = true;
    row->is_read = hot & HL_OP_LOAD;
    row->is_written = hot & HL_OP_STORE;
    for (size_t thread = 0; thread < visits->thread_count; thread++) {
        row->readers += row->is_read && thread_ops[thread] & HL_OP_LOAD;
        row->writers += row->is_written && thread_ops[thread] & HL_OP_STORE;
    }
}

bool hl_layout_rows_make(const struct hl_rows_request *request, struct hl_arena *arena,
                         struct hl_type_layout *layout)
{
    struct drawing drawing = {request};
    add_members(&drawing, layout->type, &(struct hl_layout_row){0}, 0, layout->type->size);
    uint8_t *thread_ops = calloc(request->visits->thread_count + 1, 1);
    struct hl_layout_row *rows = hl_arena_alloc(arena, drawing.rows.count + 1, sizeof(*rows));
    bool done = !drawing.failed && thread_ops && rows;
    if (done)
        add_costs(&drawing);
    for (size_t at = 0; done && at < drawing.rows.count; at++) {
        rows[at] = drawing.rows.items[at];
        if (rows[at].kind != HL_LAYOUT_HOLE)
            add_use(request->visits, drawing.extents.items[at], thread_ops, &rows[at]);
    }
    layout->rows = rows;
    layout->row_count = drawing.rows.count;
    free(thread_ops);
    hl_array_free(&drawing.rows);
    hl_array_free(&drawing.extents);
    return done;
}
