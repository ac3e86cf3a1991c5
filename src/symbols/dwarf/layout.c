#include "symbols/dwarf/layout.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/text.h"
#include "symbols/dwarf/arrays.h"
#include "symbols/dwarf/index.h"
#include "symbols/dwarf/library_types.h"
#include "symbols/dwarf/members.h"
#include "symbols/dwarf/type_name.h"
#include "symbols/fields.h"

enum { LARGEST_NATURAL_ALIGNMENT = 16 };

/* Pointers are followed only on request, or one variable would pull in every type. */
struct layout {
    struct hl_type type;
    bool is_unnamed;
    Dwarf_Die target; /* of a pointer; zeroed for void */
    Dwarf_Die record; /* the first definition that was met */
    struct hl_object *object;
};

static const struct hl_type *convert(struct hl_debug_info *info, Dwarf_Die *entry, int depth);

static const struct hl_type *convert_value(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    Dwarf_Die type;
    return hl_entry_reference(entry, DW_AT_type, &type) ? convert(info, &type, depth + 1) : NULL;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hl_hash_mix(hash, text ? hl_hash_bytes(text, strlen(text)) : 0);
}

static const struct hl_member *copy_members(struct hl_arena *arena, const struct hl_member *members,
                                            size_t count, bool *copied)
{
    const struct hl_member *copy =
        count > 0 ? hl_arena_copy(arena, members, count * sizeof(*members)) : NULL;
    *copied &= copy || count == 0;
    return copy;
}

/* The one copy of a type. `detail` tells apart those of one kind, name and size. */
static const struct hl_type *intern(struct hl_debug_info *info, struct layout layout,
                                    uint64_t detail)
{
    struct hl_arena *arena = &info->object->arena;
    struct hl_type *type = &layout.type;
    layout.object = info->object;
    uint64_t key = hash_text(hl_hash_mix(hl_hash_mix(type->kind, type->size), detail), type->name);
    const struct layout **known = type->name ? hl_map_insert(&info->distinct, &key, NULL) : NULL;
    if (known && !*known) {
        type->name = hl_arena_string(arena, type->name);
        bool copied = type->name != NULL;
        type->declared = copy_members(arena, type->declared, type->declared_count, &copied);
        type->members = copy_members(arena, type->members, type->member_count, &copied);
        *known = copied ? hl_arena_copy(arena, &layout, sizeof(layout)) : NULL;
    }
    if (known && *known)
        return &(*known)->type;
    hl_debug_info_out_of_memory(info);
    return NULL;
}

static const struct hl_type *intern_as(struct hl_debug_info *info, Dwarf_Die *entry,
                                       struct layout layout, uint64_t detail)
{
    struct hl_buffer name = {0};
    hl_type_name_add(&name, info, entry);
    layout.type.name = name.failed ? NULL : hl_buffer_string(&name);
    layout.is_unnamed = !dwarf_diename(entry);
    uint64_t alignment;
    if (hl_entry_number(entry, DW_AT_alignment, &alignment) && alignment > 0 &&
        alignment <= UINT32_MAX)
        layout.type.alignment = (uint32_t)alignment;
    const struct hl_type *type = intern(info, layout, hash_text(detail, dwarf_diename(entry)));
    hl_buffer_free(&name);
    return type;
}

static const struct hl_type *convert_member(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    const struct hl_type *readable = convert_value(info, entry, depth);
    if (readable)
        return readable;
    struct layout layout = {.type = {.kind = HL_TYPE_OPAQUE, .name = "(unknown)", .alignment = 1}};
    Dwarf_Die type;
    return hl_entry_reference(entry, DW_AT_type, &type) ? intern_as(info, &type, layout, 0)
                                                        : intern(info, layout, 0);
}

static uint32_t natural_alignment(const struct hl_debug_info *info, uint64_t size)
{
    uint64_t most = info->object->binary.header.e_machine == EM_386 ? 4 : LARGEST_NATURAL_ALIGNMENT;
    return size == 0 ? 1 : (uint32_t)HL_MIN(size & -size, most);
}

static uint8_t address_size(Dwarf_Die *entry)
{
    Dwarf_Die unit;
    uint8_t size = 0;
    dwarf_diecu(entry, &unit, &size, NULL);
    return size;
}

/* Compilers do not state it. One to a function also holds an adjustment of `this`. */
static uint64_t member_pointer_size(Dwarf_Die *entry)
{
    Dwarf_Die target;
    bool is_to_function = hl_entry_reference(entry, DW_AT_type, &target) &&
                          dwarf_peel_type(&target, &target) == 0 &&
                          dwarf_tag(&target) == DW_TAG_subroutine_type;
    return (uint64_t)address_size(entry) * (is_to_function ? 2 : 1);
}

static const struct hl_type *convert_scalar(struct hl_debug_info *info, Dwarf_Die *entry)
{
    struct hl_type scalar = {0};
    if (dwarf_tag(entry) == DW_TAG_ptr_to_member_type)
        scalar.size = member_pointer_size(entry);
    else if (dwarf_aggregate_size(entry, &scalar.size) != 0)
        return NULL;
    uint64_t encoding = 0;
    hl_entry_number(entry, DW_AT_encoding, &encoding);
    bool is_pair =
        encoding == DW_ATE_complex_float ||
        (dwarf_tag(entry) == DW_TAG_ptr_to_member_type && scalar.size > address_size(entry));
    scalar.alignment = natural_alignment(info, is_pair ? scalar.size / 2 : scalar.size);
    return intern_as(info, entry, (struct layout){.type = scalar}, 0);
}

/* Units of C may each have a `struct node` of their own, and pointers to them must stay apart. */
static uint64_t hash_target(Dwarf_Die target)
{
    for (int depth = 0; depth < HL_DEEPEST_ENTRY && !hl_entry_is_record(&target); depth++) {
        if (!hl_entry_reference(&target, DW_AT_type, &target))
            break;
    }
    uint64_t size = 0;
    uint64_t line = 0;
    hl_entry_number(&target, DW_AT_byte_size, &size);
    hl_entry_number(&target, DW_AT_decl_line, &line);
    return hash_text(hl_hash_mix(size, line), dwarf_diename(&target));
}

static const struct hl_type *convert_pointer(struct hl_debug_info *info, Dwarf_Die *entry,
                                             uint64_t size)
{
    struct layout layout = {.type = {.kind = HL_TYPE_POINTER, .size = size}};
    layout.type.alignment = natural_alignment(info, address_size(entry));
    if (!hl_entry_reference(entry, DW_AT_type, &layout.target))
        layout.target = (Dwarf_Die){0};
    return intern_as(info, entry, layout, layout.target.addr ? hash_target(layout.target) : 0);
}

/* A scalar, a pointer or an unnamed record goes by its typedef; other types keep their own name. */
static const struct hl_type *convert_typedef(struct hl_debug_info *info, Dwarf_Die *entry,
                                             int depth)
{
    const struct hl_type *type = convert_value(info, entry, depth);
    const char *name = dwarf_diename(entry);
    if (!type || !name)
        return type;
    struct layout renamed = *(const struct layout *)type;
    bool is_value = type->kind == HL_TYPE_RECORD && hl_is_library_typedef(name);
    if (!is_value &&
        (type->kind == HL_TYPE_ARRAY || (type->kind == HL_TYPE_RECORD && !renamed.is_unnamed)))
        return type;
    renamed.type.is_value |= is_value;
    return intern_as(info, entry, renamed, (uintptr_t)type);
}

static const struct hl_type *array_of(struct hl_debug_info *info, const struct hl_type *element,
                                      uint64_t count, bool is_vector)
{
    struct hl_type array = {.kind = HL_TYPE_ARRAY, .element = element, .count = count};
    if (!element || element->size == 0 || __builtin_mul_overflow(count, element->size, &array.size))
        return NULL;
    array.alignment = is_vector ? natural_alignment(info, array.size) : element->alignment;
    /* An outer dimension is written before the inner ones. */
    const struct hl_type *innermost = hl_type_innermost(element);
    struct hl_buffer name = {0};
    hl_buffer_format(&name, "%s[%.0" PRIu64 "]%s", innermost->name, count,
                     element->name + strlen(innermost->name));
    array.name = name.failed ? NULL : hl_buffer_string(&name);
    const struct hl_type *type =
        intern(info, (struct layout){.type = array}, (uintptr_t)element + is_vector);
    hl_buffer_free(&name);
    return type;
}

static const struct hl_type *convert_array(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    if (dwarf_hasattr(entry, DW_AT_data_location)) {
        uint64_t size = hl_array_descriptor_size(entry, address_size(entry));
        return size > 0 ? convert_pointer(info, entry, size) : NULL;
    }
    struct hl_dimensions dimensions;
    const struct hl_type *type =
        hl_array_dimensions(entry, &dimensions) ? convert_value(info, entry, depth) : NULL;
    for (size_t at = dimensions.count; at-- > 0;)
        type = array_of(info, type, dimensions.lengths[at], dwarf_hasattr(entry, DW_AT_GNU_vector));
    return type;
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

/* By the names of its members' types, since one unit may only declare what another defines. */
static uint64_t hash_record(Dwarf_Die *entry, const struct hl_type *record)
{
    uint64_t hash = 0;
    hl_entry_number(entry, DW_AT_decl_line, &hash);
    for (size_t i = 0; i < record->declared_count; i++) {
        const struct hl_member *member = &record->declared[i];
        hash = hl_hash_mix(hl_hash_mix(hash, member->offset), member->size);
        hash = hl_hash_mix(hl_hash_mix(hash, member->bits), member->first_bit);
        hash = hash_text(hash_text(hash, member->name), member->type->name);
    }
    return hash;
}

static const struct hl_type *convert_record(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    Dwarf_Die full;
    if (hl_entry_reference(entry, DW_AT_signature, &full))
        return convert(info, &full, depth + 1);
    if (dwarf_hasattr(entry, DW_AT_declaration))
        return hl_index_definition(info, entry, &full) ? convert(info, &full, depth + 1) : NULL;

    struct hl_type record = {.kind = HL_TYPE_RECORD};
    if (!hl_entry_number(entry, DW_AT_byte_size, &record.size))
        return NULL;
    const char *name = hl_entry_qualified_name(info, entry);
    if (hl_is_library_storage(name))
        return first_template_type(info, entry, depth);

    struct hl_record_members members = {.type_of = convert_member};
    const struct hl_type *type = NULL;
    if (hl_members_read(info, entry, depth, &members, &record)) {
        record.is_library = hl_is_library_type(name);
        record.is_value = hl_is_library_value(name, &record);
        type = hl_is_library_wrapper(name, &record)
                   ? record.members[0].type
                   : intern_as(info, entry, (struct layout){.type = record, .record = *entry},
                               hash_record(entry, &record));
    }
    hl_record_members_free(&members);
    return type;
}

static const struct hl_type *convert_new(struct hl_debug_info *info, Dwarf_Die *entry, int depth)
{
    if (hl_entry_is_qualifier(entry))
        return convert_value(info, entry, depth);
    if (hl_entry_is_record(entry))
        return convert_record(info, entry, depth);
    switch (dwarf_tag(entry)) {
    case DW_TAG_typedef:
        return convert_typedef(info, entry, depth);
    case DW_TAG_array_type:
        return convert_array(info, entry, depth);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return convert_pointer(info, entry, address_size(entry));
    default:
        return convert_scalar(info, entry);
    }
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
    if (!type || type->kind != HL_TYPE_POINTER)
        return false;
    Dwarf_Die target = ((const struct layout *)type)->target;
    return !target.addr || dwarf_peel_type(&target, &target) == 1;
}

struct hl_object *hl_layout_definition(const struct hl_type *record, Dwarf_Die *entry)
{
    const struct layout *layout = (const struct layout *)record;
    *entry = layout->record;
    return layout->object;
}
