#include "symbols/fields.h"

#include "base/map.h"

/* Unions of unions multiply, so that a few damaged entries could describe billions of fields. */
enum { MOST_STEPS = 1 << 16, MOST_ALTERNATIVES = 4 };

const struct hl_type *hl_type_innermost(const struct hl_type *type)
{
    while (type->kind == HL_TYPE_ARRAY)
        type = type->element;
    return type;
}

static bool holds(const struct hl_member *member, uint64_t offset)
{
    return offset >= member->offset && offset - member->offset < member->size;
}

/* How many members hold the byte, and the last of them. */
static size_t find_members(const struct hl_type *record, uint64_t offset,
                           const struct hl_member **last)
{
    size_t count = 0;
    for (size_t i = 0; i < record->member_count; i++) {
        if (holds(&record->members[i], offset)) {
            *last = &record->members[i];
            count++;
        }
    }
    return count;
}

static uint64_t add_alternatives(const struct hl_type *record, uint64_t offset, uint64_t hash,
                                 struct hl_buffer *path)
{
    size_t count = 0;
    for (size_t i = 0; i < record->member_count && count <= MOST_ALTERNATIVES; i++) {
        const struct hl_member *member = &record->members[i];
        if (!holds(member, offset))
            continue;
        hash = hl_hash_mix(hash, (uintptr_t)member);
        if (path)
            hl_buffer_format(path, "%s%s", count == 0 ? ".{" : "|",
                             count < MOST_ALTERNATIVES ? member->name : "...");
        count++;
    }
    if (path)
        hl_buffer_add_text(path, count > 0 ? "}" : ".(no field)");
    return hl_hash_mix(hash, count + 1);
}

static void add_index(struct hl_buffer *path, bool shown, uint64_t index)
{
    hl_buffer_add_char(path, '[');
    if (shown)
        hl_buffer_add_decimal(path, index, 0);
    hl_buffer_add_char(path, ']');
}

uint64_t hl_type_path(const struct hl_type *type, uint64_t offset, uint64_t most_elements,
                      struct hl_buffer *path)
{
    uint64_t hash = 1;
    while (type->kind != HL_TYPE_SCALAR) {
        const struct hl_member *member;
        if (type->kind == HL_TYPE_ARRAY) {
            uint64_t index = offset / type->element->size;
            bool shown = index < type->count && type->count <= most_elements;
            most_elements = shown ? most_elements / type->count : 0;
            hash = hl_hash_mix(hash, shown ? index : UINT64_MAX);
            if (path)
                add_index(path, shown, index);
            offset %= type->element->size;
            type = type->element;
        } else if (find_members(type, offset, &member) == 1) {
            hash = hl_hash_mix(hash, (uintptr_t)member);
            if (path)
                hl_buffer_format(path, ".%s", member->name);
            offset -= member->offset;
            type = member->type;
        } else {
            return add_alternatives(type, offset, hash, path);
        }
    }
    return hash;
}

const struct hl_type *hl_type_scalar_at(const struct hl_type *type, uint64_t offset)
{
    while (type->kind != HL_TYPE_SCALAR) {
        const struct hl_member *member;
        if (type->kind == HL_TYPE_ARRAY) {
            offset %= type->element->size;
            type = type->element;
        } else if (find_members(type, offset, &member) == 1) {
            offset -= member->offset;
            type = member->type;
        } else {
            return NULL;
        }
    }
    return offset == 0 ? type : NULL;
}

struct walk {
    uint64_t start, end; /* of the bytes asked about */
    hl_field_visitor *visit;
    void *context;
    struct hl_buffer path;
    size_t steps;
};

static bool walk_field(struct walk *walk, struct hl_field field);

static bool walk_elements(struct walk *walk, const struct hl_field *array)
{
    const struct hl_type *element = array->type->element;
    size_t path_size = walk->path.size;
    uint64_t first = walk->start > array->offset ? walk->start - array->offset : 0;
    uint64_t last = HL_MIN(walk->end - array->offset, array->size) - 1;
    for (uint64_t i = first / element->size; i <= last / element->size; i++) {
        add_index(&walk->path, true, i);
        if (!walk_field(walk, (struct hl_field){.type = element,
                                                .offset = array->offset + i * element->size,
                                                .size = element->size}))
            return false;
        walk->path.size = path_size;
    }
    return true;
}

static bool walk_members(struct walk *walk, const struct hl_field *record)
{
    size_t path_size = walk->path.size;
    for (size_t i = 0; i < record->type->member_count; i++) {
        const struct hl_member *member = &record->type->members[i];
        if (member->offset >= record->size)
            continue;
        struct hl_field field = {
            .type = member->type,
            .offset = record->offset + member->offset,
            .size = HL_MIN(member->size, record->size - member->offset),
            .bits = member->bits,
        };
        hl_buffer_add_char(&walk->path, '.');
        hl_buffer_add_text(&walk->path, member->name);
        if (!walk_field(walk, field))
            return false;
        walk->path.size = path_size;
    }
    return true;
}

static bool walk_field(struct walk *walk, struct hl_field field)
{
    if (field.size == 0 || field.offset >= walk->end || field.offset + field.size <= walk->start)
        return true;
    if (++walk->steps > MOST_STEPS)
        return false;
    if (field.type->kind == HL_TYPE_ARRAY)
        return walk_elements(walk, &field);
    if (field.type->kind == HL_TYPE_RECORD)
        return walk_members(walk, &field);
    field.path = hl_buffer_string(&walk->path);
    return !walk->path.failed && walk->visit(walk->context, &field);
}

bool hl_type_fields(const struct hl_type *type, uint64_t offset, uint64_t size,
                    hl_field_visitor *visit, void *context)
{
    struct walk walk = {.start = offset, .end = offset + size, .visit = visit, .context = context};
    bool unbounded = type->open_ended || (type->kind == HL_TYPE_ARRAY && type->count == 0);
    bool whole = size == 0 ||
                 walk_field(&walk, (struct hl_field){.type = type,
                                                     .size = unbounded ? UINT64_MAX : type->size});
    hl_buffer_free(&walk.path);
    return whole;
}
