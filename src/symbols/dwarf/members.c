#include "symbols/dwarf/members.h"

#include <dwarf.h>

#include "base/text.h"

enum { MOST_MEMBERS = 1 << 16 };

/* False for a virtual base, whose place depends on the whole object's class. */
static bool find_offset(Dwarf_Die *member, uint64_t *offset)
{
    Dwarf_Attribute location;
    Dwarf_Op *operations;
    size_t count;
    *offset = 0;
    if (!dwarf_attr(member, DW_AT_data_member_location, &location))
        return true;
    /* libdw presents a plain number as this expression too. */
    if (dwarf_getlocation(&location, &operations, &count) != 0 || count != 1 ||
        operations[0].atom != DW_OP_plus_uconst)
        return false;
    *offset = operations[0].number;
    return true;
}

static void place_bit_field(const struct hl_debug_info *info, Dwarf_Die *entry,
                            struct hl_member *member)
{
    uint64_t bits;
    uint64_t first = 0;
    if (!hl_entry_number(entry, DW_AT_bit_size, &bits))
        return;
    /* The older form counts from the most significant bit of a unit of storage. */
    uint64_t from_top;
    if (hl_entry_number(entry, DW_AT_bit_offset, &from_top)) {
        uint64_t unit = member->size;
        hl_entry_number(entry, DW_AT_byte_size, &unit);
        bool big_endian = info->object->binary.header.e_ident[EI_DATA] == ELFDATA2MSB;
        first = big_endian ? from_top : 8 * unit - from_top - bits;
    } else {
        hl_entry_number(entry, DW_AT_data_bit_offset, &first);
    }
    first += 8 * member->offset;
    member->offset = first / 8;
    member->size = (first % 8 + bits + 7) / 8;
    member->first_bit = (uint32_t)(first % 8);
    member->bits = (uint32_t)bits;
}

static bool declare(struct hl_debug_info *info, struct hl_record_members *members, Dwarf_Die *entry,
                    enum hl_member_role role, int depth)
{
    /* A static member. */
    if (dwarf_hasattr(entry, DW_AT_declaration))
        return true;
    struct hl_member member = {.name = dwarf_diename(entry), .role = role};
    if (!find_offset(entry, &member.offset)) {
        if (role != HL_MEMBER_BASE)
            return true;
        member.role = HL_MEMBER_VIRTUAL_BASE;
    }
    member.type = members->type_of(info, entry, depth);
    if (!member.type)
        return false;
    member.size = member.type->size;
    uint64_t alignment = 0;
    hl_entry_number(entry, DW_AT_alignment, &alignment);
    member.alignment = (uint32_t)alignment ? (uint32_t)alignment : member.type->alignment;
    place_bit_field(info, entry, &member);

    if (role == HL_MEMBER_TAG)
        member.name = "(tag)";
    if (member.name && hl_starts_with(member.name, "_vptr")) {
        member.name = "_vptr";
        member.role = HL_MEMBER_VTABLE;
    }
    return members->declared.count < MOST_MEMBERS && hl_array_push(&members->declared, member);
}

static bool declare_variants(struct hl_debug_info *info, struct hl_record_members *members,
                             Dwarf_Die *part, int depth)
{
    Dwarf_Die child;
    Dwarf_Die variant;
    HL_FOR_EACH_CHILD (child, part) {
        if (dwarf_tag(&child) == DW_TAG_member &&
            !declare(info, members, &child, HL_MEMBER_TAG, depth))
            return false;
        if (dwarf_tag(&child) == DW_TAG_variant && dwarf_child(&child, &variant) == 0 &&
            !declare(info, members, &variant, HL_MEMBER_VARIANT, depth))
            return false;
    }
    return true;
}

static bool declare_all(struct hl_debug_info *info, struct hl_record_members *members,
                        Dwarf_Die *entry, int depth, struct hl_type *record)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, entry) {
        int tag = dwarf_tag(&child);
        bool done = true;
        if (tag == DW_TAG_member || tag == DW_TAG_inheritance) {
            done = declare(info, members, &child,
                           tag == DW_TAG_member ? HL_MEMBER_FIELD : HL_MEMBER_BASE, depth);
        } else if (tag == DW_TAG_variant_part) {
            record->is_union = true;
            done = declare_variants(info, members, &child, depth);
        }
        if (!done)
            return false;
    }
    return true;
}

static void extend_opaque_members(struct hl_member_list *declared, uint64_t record_size)
{
    uint64_t end = record_size;
    for (size_t i = declared->count; i-- > 0;) {
        struct hl_member *member = &declared->items[i];
        if (member->role == HL_MEMBER_VIRTUAL_BASE)
            continue;
        if (member->type->kind == HL_TYPE_OPAQUE && member->bits == 0 && member->offset < end)
            member->size = end - member->offset;
        end = member->offset;
    }
}

/* DWARF does not say that a record is packed; a misplaced member or an odd size shows it. */
static void infer_alignment(const struct hl_member_list *declared, struct hl_type *record)
{
    record->alignment = 1;
    for (size_t i = 0; i < declared->count; i++) {
        const struct hl_member *member = &declared->items[i];
        record->alignment = HL_MAX(record->alignment, member->alignment);
        record->is_packed |= member->bits == 0 && member->offset % member->alignment != 0;
    }
    record->is_packed |= record->size % record->alignment != 0;
    if (record->is_packed)
        record->alignment = 1;
}

static bool add_inner_fields(struct hl_debug_info *info, struct hl_member_list *fields,
                             const struct hl_member *outer)
{
    const struct hl_type *type = outer->type;
    if (fields->count + type->member_count > MOST_MEMBERS)
        return false;
    for (size_t i = 0; i < type->member_count; i++) {
        struct hl_member field = type->members[i];
        field.offset += outer->offset;
        if (outer->role == HL_MEMBER_VARIANT && outer->name)
            field.name = hl_arena_format(&info->object->arena, "%s.%s", outer->name, field.name);
        if (!field.name || !hl_array_push(fields, field))
            return false;
    }
    return true;
}

static bool add_field(struct hl_debug_info *info, struct hl_member_list *fields,
                      struct hl_member member)
{
    const struct hl_type *type = member.type;
    bool is_record = type->kind == HL_TYPE_RECORD;
    bool is_inner = !member.name || member.role == HL_MEMBER_VARIANT;
    if (member.role == HL_MEMBER_VIRTUAL_BASE || member.role == HL_MEMBER_TAG)
        return true;
    if (is_inner && is_record)
        return add_inner_fields(info, fields, &member);
    bool is_empty = is_record ? type->member_count == 0 && type->size <= 1
                              : member.size == 0 && type->kind != HL_TYPE_ARRAY;
    if (member.role == HL_MEMBER_BASE)
        member.name = type->name;
    return !member.name || is_empty || hl_array_push(fields, member);
}

/* A tag that is kept in the spare values of a field, as in Option<Box<T>>, is that field. */
static bool add_tag(struct hl_member_list *fields, const struct hl_member *tag)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (tag->offset - fields->items[i].offset < fields->items[i].size)
            return true;
    }
    return hl_array_push(fields, *tag);
}

static bool flatten(struct hl_debug_info *info, struct hl_record_members *members)
{
    const struct hl_member_list *declared = &members->declared;
    for (size_t i = 0; i < declared->count; i++) {
        if (!add_field(info, &members->fields, declared->items[i]))
            return false;
    }
    return declared->count == 0 || declared->items[0].role != HL_MEMBER_TAG ||
           add_tag(&members->fields, &declared->items[0]);
}

bool hl_members_read(struct hl_debug_info *info, Dwarf_Die *entry, int depth,
                     struct hl_record_members *members, struct hl_type *record)
{
    record->is_union = dwarf_tag(entry) == DW_TAG_union_type;
    if (!declare_all(info, members, entry, depth, record))
        return false;
    extend_opaque_members(&members->declared, record->size);
    infer_alignment(&members->declared, record);
    if (!flatten(info, members))
        return false;

    struct hl_member_list *fields = &members->fields;
    for (size_t i = 0; i < fields->count; i++)
        record->has_vtable |= fields->items[i].role == HL_MEMBER_VTABLE;
    if (fields->count > 0) {
        struct hl_member *last = &fields->items[fields->count - 1];
        record->open_ended = last->type->kind == HL_TYPE_ARRAY && last->type->count == 0;
        last->size = record->open_ended ? UINT64_MAX : last->size;
    }
    record->declared = members->declared.items;
    record->declared_count = members->declared.count;
    record->members = fields->items;
    record->member_count = fields->count;
    return true;
}

void hl_record_members_free(struct hl_record_members *members)
{
    hl_array_free(&members->declared);
    hl_array_free(&members->fields);
}
