#include "symbols/allocation/site_types.h"

void hl_site_types_add(struct hl_site_types *types, struct hl_site_type found)
{
    if (!found.type || found.type->size == 0)
        return;
    for (size_t i = 0; i < types->count; i++) {
        if (types->items[i].type == found.type) {
            types->items[i].single &= found.single;
            return;
        }
    }
    if (types->count < HL_MOST_SITE_TYPES)
        types->items[types->count++] = found;
}

static bool fits(const struct hl_site_type *candidate, uint64_t size)
{
    const struct hl_type *type = candidate->type;
    if (size < candidate->header || size - candidate->header < type->size)
        return false;
    size -= candidate->header;
    if (size == type->size || type->open_ended)
        return true;
    return !candidate->single && size % type->size == 0;
}

/* The smaller ones are its first member, its base class, or its bytes. */
static size_t find_largest(const struct hl_site_types *types)
{
    size_t largest = 0;
    for (size_t i = 1; i < types->count; i++) {
        if (types->items[i].type->size > types->items[largest].type->size)
            largest = i;
    }
    return largest;
}

struct hl_site_type hl_site_type_for(const struct hl_site_types *types, uint64_t size)
{
    for (size_t i = 0; types->tables && i < HL_TABLE_SIZES; i++) {
        if (types->tables[i].size == size)
            return (struct hl_site_type){&types->tables[i], .single = true};
    }
    const struct hl_site_type *largest = &types->items[find_largest(types)];
    return types->count > 0 && fits(largest, size) ? *largest : (struct hl_site_type){0};
}

bool hl_site_types_rule_out_array(struct hl_site_types *types, uint64_t size)
{
    struct hl_site_type *largest = &types->items[find_largest(types)];
    if (types->count == 0 || largest->type->kind != HL_TYPE_RECORD || size < largest->type->size ||
        fits(largest, size))
        return false;
    largest->single = true;
    return true;
}

struct table_parts {
    struct hl_type arrays[2];
    struct hl_member members[2];
};

static void set_part(struct table_parts *parts, size_t at, const char *name,
                     const struct hl_type *element, uint64_t offset, uint64_t count)
{
    parts->arrays[at] =
        (struct hl_type){HL_TYPE_ARRAY,      element->name,      element->size * count,
                         element->alignment, .element = element, .count = count};
    parts->members[at] = (struct hl_member){name,   &parts->arrays[at],     HL_MEMBER_FIELD,
                                            offset, parts->arrays[at].size, element->alignment};
}

const struct hl_type *hl_hash_table_types(const char *name, const struct hl_type *bucket,
                                          uint64_t group_size, struct hl_arena *arena)
{
    static const struct hl_type byte = {HL_TYPE_SCALAR, "u8", 1, 1};
    struct hl_type *tables = hl_arena_alloc(arena, HL_TABLE_SIZES, sizeof(*tables));
    struct table_parts *parts = hl_arena_alloc(arena, HL_TABLE_SIZES, sizeof(*parts));
    uint64_t alignment = HL_MAX(group_size, bucket->alignment);
    for (size_t i = 0; tables && parts && i < HL_TABLE_SIZES; i++) {
        uint64_t count = UINT64_C(1) << i;
        uint64_t control = (count * bucket->size + alignment - 1) / alignment * alignment;
        set_part(&parts[i], 0, "buckets", bucket, control - count * bucket->size, count);
        set_part(&parts[i], 1, "control_bytes", &byte, control, count + group_size);
        tables[i] = (struct hl_type){
            HL_TYPE_RECORD,
            name,
            control + count + group_size,
            (uint32_t)alignment,
            .declared = parts[i].members,
            .declared_count = HL_COUNT(parts[i].members),
            .members = parts[i].members,
            .member_count = HL_COUNT(parts[i].members),
            .is_library = true,
            .is_synthetic = true,
        };
    }
    return parts ? tables : NULL;
}
