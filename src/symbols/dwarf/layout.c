#include "symbols/dwarf/layout.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/text.h"
#include "symbols/dwarf/index.h"
#include "symbols/dwarf/type_name.h"
#include "symbols/fields.h"

enum { MOST_MEMBERS = 1 << 16, MOST_DIMENSIONS = 16 };

/* Pointers are followed only on request, or one variable would pull in every type. */
struct layout {
    struct hl_type type;
    bool is_pointer;
    Dwarf_Die target; /* zeroed for void */
};

struct members HL_ARRAY_OF(struct hl_member);

static const struct hl_type *convert(struct hl_debug_info *info, Dwarf_Die *entry, int depth);

static const struct hl_type *convert_value(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    Dwarf_Die type;
    return hl_entry_reference(entry, DW_AT_type, &type) ? convert(info, &type, depth + 1) : NULL;
}

static const struct hl_type *keep(struct hl_debug_info *info, struct layout layout)
{
    const struct layout *copy = hl_arena_copy(&info->object->arena, &layout, sizeof(layout));
    if (copy && layout.type.name)
        return &copy->type;
    hl_debug_info_out_of_memory(info);
    return NULL;
}

static const char *name_of(struct hl_debug_info *info, Dwarf_Die *entry)
{
    struct hl_buffer text = {0};
    hl_type_name_add(&text, info, entry);
    const char *name =
        text.failed ? NULL : hl_arena_string(&info->object->arena, hl_buffer_string(&text));
    hl_buffer_free(&text);
    return name;
}

static const struct hl_type *convert_scalar(struct hl_debug_info *info, Dwarf_Die *entry)
{
    struct layout layout = {0};
    if (dwarf_aggregate_size(entry, &layout.type.size) != 0)
        return NULL;
    layout.type.name = name_of(info, entry);
    layout.is_pointer =
        dwarf_tag(entry) == DW_TAG_pointer_type || dwarf_tag(entry) == DW_TAG_reference_type;
    if (layout.is_pointer && !hl_entry_reference(entry, DW_AT_type, &layout.target))
        layout.target = (Dwarf_Die){0};
    return keep(info, layout);
}

/* A scalar or an unnamed record goes by its typedef; other types keep their own name. */
static const struct hl_type *convert_typedef(struct hl_debug_info *info, Dwarf_Die *entry,
                                             int depth)
{
    const struct hl_type *type = convert_value(info, entry, depth);
    const char *name = dwarf_diename(entry);
    if (!type || !name)
        return type;
    if (hl_starts_with(name, "pthread_") || strcmp(name, "sem_t") == 0 ||
        strcmp(name, "mtx_t") == 0 || strcmp(name, "cnd_t") == 0)
        return keep(info, (struct layout){.type = {.name = name, .size = type->size}});
    if (type->kind != HL_TYPE_SCALAR && !hl_ends_with(type->name, "(unnamed)"))
        return type;
    struct layout renamed = *(const struct layout *)type;
    renamed.type.name = name_of(info, entry);
    return keep(info, renamed);
}

static uint64_t count_of(Dwarf_Die *range)
{
    uint64_t count;
    uint64_t lower = 0;
    if (hl_entry_number(range, DW_AT_count, &count))
        return count;
    hl_entry_number(range, DW_AT_lower_bound, &lower);
    return hl_entry_number(range, DW_AT_upper_bound, &count) ? count - lower + 1 : 0;
}

static const struct hl_type *array_of(struct hl_debug_info *info, const struct hl_type *element,
                                      uint64_t count)
{
    struct hl_type array = {.kind = HL_TYPE_ARRAY, .element = element, .count = count};
    if (!element || element->size == 0 || __builtin_mul_overflow(count, element->size, &array.size))
        return NULL;
    /* An outer dimension is written before the inner ones. */
    const struct hl_type *innermost = hl_type_innermost(element);
    array.name = hl_arena_format(&info->object->arena, "%s[%.0" PRIu64 "]%s", innermost->name,
                                 count, element->name + strlen(innermost->name));
    return keep(info, (struct layout){.type = array});
}

static const struct hl_type *convert_array(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    uint64_t counts[MOST_DIMENSIONS];
    size_t dimensions = 0;
    Dwarf_Die range;
    HL_FOR_EACH_CHILD (range, entry) {
        if (dimensions == MOST_DIMENSIONS)
            return NULL;
        counts[dimensions++] = count_of(&range);
    }
    const struct hl_type *type = convert_value(info, entry, depth);
    while (dimensions > 0)
        type = array_of(info, type, counts[--dimensions]);
    return type;
}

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
    member->bits = (uint32_t)bits;
}

static bool add_inherited(struct members *members, const struct hl_member *outer)
{
    const struct hl_type *type = outer->type;
    if (members->count + type->member_count > MOST_MEMBERS)
        return false;
    for (size_t i = 0; i < type->member_count; i++) {
        struct hl_member member = type->members[i];
        member.offset += outer->offset;
        if (!hl_array_push(members, member))
            return false;
    }
    return true;
}

static bool add_member(struct hl_debug_info *info, struct members *members, Dwarf_Die *entry,
                       int depth)
{
    struct hl_member member = {.name = dwarf_diename(entry)};
    if (dwarf_hasattr(entry, DW_AT_declaration) || !find_offset(entry, &member.offset))
        return true;
    member.type = convert_value(info, entry, depth);
    if (!member.type)
        return true;
    member.size = member.type->size;
    place_bit_field(info, entry, &member);

    if (!member.name && member.type->kind == HL_TYPE_RECORD)
        return add_inherited(members, &member);
    if (!member.name && dwarf_tag(entry) == DW_TAG_inheritance)
        member.name = member.type->name;
    if (member.name && hl_starts_with(member.name, "_vptr"))
        member.name = "_vptr";
    bool is_empty = member.type->kind == HL_TYPE_RECORD && member.type->member_count == 0;
    return !member.name || is_empty || hl_array_push(members, member);
}

static bool add_members(struct hl_debug_info *info, struct hl_type *record, Dwarf_Die *entry,
                        int depth)
{
    struct members members = {0};
    bool added = true;
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, entry) {
        if (added &&
            (dwarf_tag(&child) == DW_TAG_member || dwarf_tag(&child) == DW_TAG_inheritance))
            added = add_member(info, &members, &child, depth);
    }
    for (size_t i = 0; i < members.count; i++)
        record->has_vtable |= strcmp(members.items[i].name, "_vptr") == 0;
    if (added && members.count > 0) {
        struct hl_member *last = &members.items[members.count - 1];
        record->open_ended = last->type->kind == HL_TYPE_ARRAY && last->type->count == 0;
        last->size = record->open_ended ? UINT64_MAX : last->size;
        record->member_count = members.count;
        record->members =
            hl_arena_copy(&info->object->arena, members.items, members.count * sizeof(*last));
        added = record->members != NULL;
    }
    hl_array_free(&members);
    return added;
}

static const struct hl_type *first_template_type(struct hl_debug_info *info, Dwarf_Die *entry,
                                                 int depth)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, entry) {
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
            return convert_value(info, &child, depth);
    }
    return NULL;
}

/* People know `hits`, not `hits._M_i`. The library's nodes and pairs hold their data, though. */
static bool is_library_value(const char *name)
{
    static const char *const holders[] = {"pair<", "_node<", "_node_value_base<", "_inplace<"};
    if (!hl_starts_with(name, "std::") && !hl_starts_with(name, "struct core::sync::atomic::") &&
        !hl_starts_with(name, "struct alloc::"))
        return false;
    const char *arguments = strchr(name, '<');
    for (size_t i = 0; arguments && i < HL_COUNT(holders); i++) {
        const char *found = strstr(name, holders[i]);
        if (found && found < arguments)
            return false;
    }
    return true;
}

static const struct hl_type *convert_record(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    Dwarf_Die full;
    if (hl_entry_reference(entry, DW_AT_signature, &full))
        return convert(info, &full, depth + 1);
    if (dwarf_hasattr(entry, DW_AT_declaration))
        return hl_index_definition(info, entry, &full) ? convert(info, &full, depth + 1) : NULL;

    struct hl_type record = {.kind = HL_TYPE_RECORD, .name = name_of(info, entry)};
    if (!record.name || !hl_entry_number(entry, DW_AT_byte_size, &record.size))
        return NULL;
    /* Room for one value that is constructed later. */
    if (hl_starts_with(record.name, "struct __gnu_cxx::__aligned_"))
        return first_template_type(info, entry, depth);
    if (!add_members(info, &record, entry, depth))
        return NULL;
    if (record.member_count == 1 && hl_starts_with(record.name, "std::") &&
        record.members[0].type->kind == HL_TYPE_ARRAY && strstr(record.name, "::array<"))
        return record.members[0].type;
    /* One that has bytes and no members, such as a Rust enum, is a value too. */
    if (record.member_count > 0 ? is_library_value(record.name) : record.size > 1)
        record = (struct hl_type){.name = record.name, .size = record.size};
    return keep(info, (struct layout){.type = record});
}

static const struct hl_type *convert_new(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    if (hl_entry_is_qualifier(entry))
        return convert_value(info, entry, depth);
    if (hl_entry_is_record(entry))
        return convert_record(info, entry, depth);
    if (dwarf_tag(entry) == DW_TAG_typedef)
        return convert_typedef(info, entry, depth);
    if (dwarf_tag(entry) == DW_TAG_array_type)
        return convert_array(info, entry, depth);
    return convert_scalar(info, entry);
}

/* A type that is being converted is known as NULL, so none can come to contain itself. */
static const struct hl_type *convert(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    uint64_t key = hl_entry_key(entry);
    bool added;
    const struct hl_type **known =
        depth < HL_DEEPEST_ENTRY ? hl_map_insert(&info->types, &key, &added) : NULL;
    if (!known || !added)
        return known ? *known : NULL;
    const struct hl_type *type = convert_new(info, entry, depth);
    known = hl_map_find(&info->types, &key);
    return *known = type;
}

const struct hl_type *hl_layout_of_type(struct hl_debug_info *info, Dwarf_Die *type)
{
    return convert(info, type, 0);
}

const struct hl_type *hl_layout_of_value(struct hl_debug_info *info, Dwarf_Die *entry)
{
    return convert_value(info, entry, 0);
}

const struct hl_type *hl_layout_pointed_to(struct hl_debug_info *info, const struct hl_type *type)
{
    Dwarf_Die target = type ? ((const struct layout *)type)->target : (Dwarf_Die){0};
    return target.addr ? convert(info, &target, 0) : NULL;
}

bool hl_layout_is_void_pointer(const struct hl_type *type)
{
    const struct layout *layout = (const struct layout *)type;
    return layout && layout->is_pointer && !layout->target.addr;
}
