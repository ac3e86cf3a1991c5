#include "symbols/fields.h"

#include "base/map.h"

enum { MOST_ALTERNATIVES = 4 };
/* Unions of unions could otherwise take time that is exponential in their depth. */
enum { MOST_VISITS = 256 };

const struct hl_type *hl_type_innermost(const struct hl_type *type)
{
    while (type->kind == HL_TYPE_ARRAY)
        type = type->element;
    return type;
}

static bool has_parts(const struct hl_type *type)
{
    return type->kind == HL_TYPE_ARRAY || hl_type_has_fields(type);
}

static bool spans(const struct hl_member *member, uint64_t offset)
{
    return offset >= member->offset && offset - member->offset < member->size;
}

struct hl_bit_extent hl_bits_at(uint64_t offset, struct hl_access_width width)
{
    if (width.bit_count == 0)
        return (struct hl_bit_extent){8 * offset, 8 * (offset + HL_MAX(width.size, 1)) - 1};
    uint64_t first = 8 * offset + (uint64_t)(int64_t)width.first_bit;
    /* The bits before an object are those of one that it lies in. */
    if (width.first_bit < 0 && first > 8 * offset)
        return hl_bits_at(offset, (struct hl_access_width){width.size});
    return (struct hl_bit_extent){first, first + width.bit_count - 1};
}

struct hl_bit_extent hl_member_bits(const struct hl_member *member)
{
    uint64_t first = 8 * member->offset + member->first_bit;
    if (member->size == UINT64_MAX)
        return (struct hl_bit_extent){first, UINT64_MAX};
    return member->size == 0
               ? (struct hl_bit_extent){1, 0}
               : (struct hl_bit_extent){
                     first, first + (member->bits ? member->bits : 8 * member->size) - 1};
}

/* The same bits, counted from a later byte. Those before it are left out. */
static struct hl_bit_extent from_byte(struct hl_bit_extent bits, uint64_t offset)
{
    return (struct hl_bit_extent){bits.first - HL_MIN(bits.first, 8 * offset),
                                  bits.last - 8 * offset};
}

static bool has_bit_field(const struct hl_type *type, struct hl_bit_extent bits, unsigned *visits)
{
    for (; type->kind == HL_TYPE_ARRAY; type = type->element)
        bits = from_byte(bits, bits.first / 8 - bits.first / 8 % type->element->size);
    for (size_t i = 0; i < type->member_count && *visits < MOST_VISITS; i++) {
        const struct hl_member *member = &type->members[i];
        if (!hl_bits_overlap(hl_member_bits(member), bits))
            continue;
        ++*visits;
        if (member->bits != 0 ||
            has_bit_field(member->type, from_byte(bits, member->offset), visits))
            return true;
    }
    return false;
}

bool hl_type_has_bit_field(const struct hl_type *type, struct hl_bit_extent bits)
{
    unsigned visits = 0;
    return has_bit_field(type, bits, &visits);
}

/* The padding of one alternative of a union leaves the byte to the others. */
static bool holds(const struct hl_type *record, const struct hl_member *member,
                  struct hl_bit_extent bits)
{
    uint64_t offset = bits.first / 8;
    if (member->offset > bits.last / 8)
        return false;
    if (member->bits != 0)
        return hl_bits_overlap(hl_member_bits(member), bits);
    if (!spans(member, offset))
        return member->offset > offset &&
               hl_type_has_bit_field(member->type, from_byte(bits, member->offset));
    if (!record->is_union || !hl_type_has_fields(member->type))
        return true;
    for (size_t i = 0; i < member->type->member_count; i++) {
        if (spans(&member->type->members[i], offset - member->offset))
            return true;
    }
    return false;
}

static struct hl_bit_extent byte_at(uint64_t offset)
{
    return hl_bits_at(offset, (struct hl_access_width){0});
}

/* How many members hold the bits, and the last of them. */
static size_t find_members(const struct hl_type *record, struct hl_bit_extent bits,
                           const struct hl_member **last)
{
    size_t count = 0;
    for (size_t i = 0; i < record->member_count; i++) {
        if (holds(record, &record->members[i], bits)) {
            *last = &record->members[i];
            count++;
        }
    }
    return count;
}

static uint64_t mix_name(uint64_t hash, const char *name)
{
    return hl_hash_mix(hash, hl_hash_bytes(name, strlen(name)));
}

static uint64_t add_alternatives(const struct hl_type *record, struct hl_bit_extent bits,
                                 uint64_t hash, struct hl_buffer *path)
{
    size_t count = 0;
    for (size_t i = 0; i < record->member_count && count <= MOST_ALTERNATIVES; i++) {
        const struct hl_member *member = &record->members[i];
        if (!holds(record, member, bits))
            continue;
        const char *name = count < MOST_ALTERNATIVES ? member->name : "...";
        hash = mix_name(hash, name);
        if (path)
            hl_buffer_format(path, "%s%s", count == 0 ? ".{" : "|", name);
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

uint64_t hl_type_path(const struct hl_type *type, uint64_t offset, struct hl_access_width width,
                      uint64_t most_elements, struct hl_buffer *path)
{
    struct hl_bit_extent bits = hl_bits_at(offset, width);
    uint64_t hash = HL_EMPTY_PATH, trimmed = hash;
    while (has_parts(type) && (type->kind != HL_TYPE_ARRAY || most_elements != HL_WHOLE_ARRAYS)) {
        const struct hl_member *member = NULL;
        if (type->kind == HL_TYPE_ARRAY) {
            uint64_t index = bits.first / 8 / type->element->size;
            bool shown = index < type->count && type->count <= most_elements;
            most_elements = shown ? most_elements / type->count : 0;
            hash = hl_hash_mix(hash, shown ? index : UINT64_MAX);
            trimmed = shown ? hash : trimmed;
            if (path)
                add_index(path, shown, index);
            bits = from_byte(bits, index * type->element->size);
            type = type->element;
        } else if (find_members(type, bits, &member) == 1) {
            hash = trimmed = mix_name(hash, member->name);
            if (path)
                hl_buffer_format(path, ".%s", member->name);
            bits = from_byte(bits, member->offset);
            type = member->type;
        } else {
            return add_alternatives(type, bits, hash, path);
        }
    }
    return trimmed;
}

bool hl_type_parts_at_array(const struct hl_type *type, uint64_t one, uint64_t other)
{
    while (has_parts(type)) {
        const struct hl_member *member = NULL, *others = NULL;
        if (type->kind == HL_TYPE_ARRAY) {
            type = type->element;
            if (one / type->size != other / type->size)
                return true;
            one %= type->size;
            other %= type->size;
        } else if (find_members(type, byte_at(one), &member) == 1 &&
                   find_members(type, byte_at(other), &others) == 1 && member == others) {
            one -= member->offset;
            other -= member->offset;
            type = member->type;
        } else {
            return false;
        }
    }
    return false;
}

const struct hl_type *hl_type_scalar_at(const struct hl_type *type, uint64_t offset)
{
    while (has_parts(type)) {
        const struct hl_member *member = NULL;
        if (type->kind == HL_TYPE_ARRAY) {
            offset %= type->element->size;
            type = type->element;
        } else if (find_members(type, byte_at(offset), &member) == 1) {
            offset -= member->offset;
            type = member->type;
        } else {
            return NULL;
        }
    }
    return offset == 0 ? type : NULL;
}

uint64_t hl_member_data_size(const struct hl_member *member)
{
    if (member->role != HL_MEMBER_BASE || member->type->kind != HL_TYPE_RECORD)
        return member->size;
    uint64_t end = 0;
    for (size_t at = 0; at < member->type->member_count; at++) {
        const struct hl_member *field = &member->type->members[at];
        end = HL_MAX(end, field->offset + (field->size == UINT64_MAX ? 0 : field->size));
    }
    return end;
}
