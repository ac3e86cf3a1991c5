#include "symbols/dwarf/declarator.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/text.h"
#include "symbols/dwarf/layout.h"
#include "symbols/dwarf/type_name.h"
#include "symbols/spelling.h"

enum { MOST_STEPS = 100000 };

static void declare(struct hl_declarator *writer, struct hl_buffer *out, Dwarf_Die *owner,
                    const char *name, int depth);
static void declare_field(struct hl_declarator *writer, struct hl_buffer *out, Dwarf_Die *member,
                          int depth);

bool hl_entry_is_data_member(Dwarf_Die *entry)
{
    return dwarf_tag(entry) == DW_TAG_member && !dwarf_hasattr(entry, DW_AT_declaration);
}

static void surround(struct hl_buffer *text, const char *before, const char *after)
{
    struct hl_buffer whole = {.failed = text->failed};
    hl_buffer_format(&whole, "%s%s%s", before, hl_buffer_string(text), after);
    hl_buffer_free(text);
    *text = whole;
}

static const char *keyword_of(const struct hl_declarator *writer, int tag)
{
    switch (tag) {
    case DW_TAG_const_type:
        return "const ";
    case DW_TAG_volatile_type:
        return "volatile ";
    case DW_TAG_restrict_type:
        return writer->is_cxx ? "__restrict " : "restrict ";
    case DW_TAG_atomic_type:
        return "_Atomic ";
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return "struct ";
    case DW_TAG_union_type:
        return "union ";
    case DW_TAG_enumeration_type:
        return "enum ";
    default:
        return "";
    }
}

/* True only the first time. */
static bool mark_defined(struct hl_declarator *writer, Dwarf_Die *type)
{
    for (size_t at = 0; at < writer->defined.count; at++) {
        if (writer->defined.items[at] == hl_entry_key(type))
            return false;
    }
    writer->gave_up |= !hl_array_push(&writer->defined, hl_entry_key(type));
    return true;
}

static void add_enumerator(struct hl_buffer *out, Dwarf_Die *enumerator)
{
    uint64_t value = 0;
    hl_entry_number(enumerator, DW_AT_const_value, &value);
    if (dwarf_diename(enumerator))
        hl_buffer_format(out, " %s = %" PRId64 ",", dwarf_diename(enumerator), (int64_t)value);
}

static void add_body(struct hl_declarator *writer, struct hl_buffer *out, Dwarf_Die *type,
                     int depth)
{
    const char *name = dwarf_diename(type);
    hl_buffer_format(out, "%s%s%s{", keyword_of(writer, dwarf_tag(type)), name ? name : "",
                     name ? " " : "");
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, type) {
        if (dwarf_tag(&child) == DW_TAG_enumerator) {
            add_enumerator(out, &child);
        } else if (hl_entry_is_data_member(&child)) {
            hl_buffer_add_char(out, ' ');
            declare_field(writer, out, &child, depth + 1);
            hl_buffer_add_char(out, ';');
        }
    }
    hl_buffer_add_text(out, " }");
    const struct hl_type *layout = hl_layout_of_type(writer->info, type);
    bool is_small_enum = layout && !hl_entry_is_record(type) && layout->size < sizeof(int32_t);
    if (is_small_enum || (layout && layout->is_packed))
        hl_buffer_add_text(out, " __attribute__((packed))");
    if (layout && dwarf_hasattr(type, DW_AT_alignment))
        hl_buffer_format(out, " __attribute__((aligned(%" PRIu32 ")))", layout->alignment);
}

static bool comes_after(Dwarf_Die *entry, Dwarf_Die *other)
{
    uint64_t places[2][3] = {{0}};
    const unsigned attributes[] = {DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column};
    for (size_t at = 0; at < HL_COUNT(attributes); at++) {
        hl_entry_number(entry, attributes[at], &places[0][at]);
        hl_entry_number(other, attributes[at], &places[1][at]);
    }
    return places[0][0] == places[1][0] &&
           (places[0][1] != places[1][1] ? places[0][1] > places[1][1]
                                         : places[0][2] > places[1][2]);
}

/* A type that is held whole, and starts after the record does, is defined inside it. */
static void define_if_inner(struct hl_declarator *writer, Dwarf_Die *type, int depth)
{
    if (!comes_after(type, &writer->record) || !mark_defined(writer, type))
        return;
    struct hl_buffer body = {0};
    add_body(writer, &body, type, depth);
    hl_buffer_format(&writer->inner_types, "%s;\n", hl_buffer_string(&body));
    writer->inner_types.failed |= body.failed;
    hl_buffer_free(&body);
}

static void add_specifier(struct hl_declarator *writer, struct hl_buffer *out, Dwarf_Die *type,
                          bool is_held_whole, int depth)
{
    hl_entry_reference(type, DW_AT_signature, type);
    const char *keyword = keyword_of(writer, dwarf_tag(type));
    const char *name = hl_entry_qualified_name(writer->info, type);
    if (!name && dwarf_tag(type) == DW_TAG_enumeration_type && !mark_defined(writer, type)) {
        declare(writer, out, type, "", depth + 1);
    } else if (!name) {
        add_body(writer, out, type, depth);
    } else if (hl_starts_with(name, "complex") && dwarf_tag(type) == DW_TAG_base_type) {
        /* clang leaves out what it is made of. */
        int size = dwarf_bytesize(type);
        hl_buffer_format(out, "_Complex %s",
                         size == 2 * sizeof(float)    ? "float"
                         : size == 2 * sizeof(double) ? "double"
                                                      : "long double");
    } else if (writer->is_cxx) {
        hl_spell_cxx(out, name);
    } else {
        if (*keyword && is_held_whole)
            define_if_inner(writer, type, depth);
        hl_buffer_format(out, "%s%s", keyword, name);
    }
}

static void add_dimensions(struct hl_buffer *out, Dwarf_Die *array)
{
    Dwarf_Die range;
    HL_FOR_EACH_CHILD (range, array) {
        uint64_t number;
        if (hl_entry_number(&range, DW_AT_count, &number))
            hl_buffer_format(out, "[%" PRIu64 "]", number);
        else if (hl_entry_number(&range, DW_AT_upper_bound, &number))
            hl_buffer_format(out, "[%" PRIu64 "]", number + 1);
        else
            hl_buffer_add_text(out, "[]");
    }
}

static bool points_to_const(Dwarf_Die *parameter)
{
    Dwarf_Die type;
    return hl_entry_reference(parameter, DW_AT_type, &type) && dwarf_peel_type(&type, &type) == 0 &&
           hl_entry_reference(&type, DW_AT_type, &type) && dwarf_tag(&type) == DW_TAG_const_type;
}

static void add_parameters(struct hl_declarator *writer, struct hl_buffer *out, Dwarf_Die *function,
                           int depth)
{
    bool is_first = true, is_const = false;
    bool has_prototype = writer->is_cxx || dwarf_hasattr(function, DW_AT_prototyped);
    hl_buffer_add_char(out, '(');
    Dwarf_Die parameter;
    HL_FOR_EACH_CHILD (parameter, function) {
        int tag = dwarf_tag(&parameter);
        if (dwarf_hasattr(&parameter, DW_AT_artificial)) {
            is_const |= points_to_const(&parameter);
        } else if (tag == DW_TAG_formal_parameter) {
            hl_buffer_add_text(out, is_first ? "" : ", ");
            declare(writer, out, &parameter, "", depth + 1);
            is_first = false;
        } else if (tag == DW_TAG_unspecified_parameters && has_prototype) {
            hl_buffer_add_text(out, is_first ? "..." : ", ...");
            is_first = false;
        }
    }
    hl_buffer_add_text(out, is_first && has_prototype && !writer->is_cxx ? "void)" : ")");
    hl_buffer_add_text(out, is_const ? " const" : "");
}

/* NULL for a type that is no pointer or reference. */
static const char *sign_of(int tag)
{
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_ptr_to_member_type)
        return "*";
    return tag == DW_TAG_reference_type ? "&" : tag == DW_TAG_rvalue_reference_type ? "&&" : NULL;
}

/* What has been read of a type, from the name outwards. */
struct declaration {
    struct hl_buffer declarator;
    struct hl_buffer qualifiers; /* that wait for the next pointer, or for the specifier */
    bool follows_pointer, is_indirect;
};

static void add_pointer(struct hl_declarator *writer, struct declaration *so_far, Dwarf_Die *type)
{
    surround(&so_far->declarator, hl_buffer_string(&so_far->qualifiers), "");
    surround(&so_far->declarator, sign_of(dwarf_tag(type)), "");
    Dwarf_Die class;
    if (hl_entry_reference(type, DW_AT_containing_type, &class) && dwarf_diename(&class)) {
        surround(&so_far->declarator, "::", "");
        surround(&so_far->declarator, hl_entry_qualified_name(writer->info, &class), "");
    }
    so_far->qualifiers.size = 0;
    so_far->follows_pointer = so_far->is_indirect = true;
}

/* False for the specifier, which ends the way. */
static bool derive(struct hl_declarator *writer, struct declaration *so_far, Dwarf_Die *type,
                   int depth)
{
    int tag = dwarf_tag(type);
    if (hl_entry_is_qualifier(type)) {
        if (!strstr(hl_buffer_string(&so_far->qualifiers), keyword_of(writer, tag)))
            hl_buffer_add_text(&so_far->qualifiers, keyword_of(writer, tag));
    } else if (sign_of(tag)) {
        add_pointer(writer, so_far, type);
    } else if (tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type) {
        if (so_far->follows_pointer)
            surround(&so_far->declarator, "(", ")");
        so_far->follows_pointer = false;
        writer->gave_up |= dwarf_hasattr(type, DW_AT_GNU_vector);
        if (tag == DW_TAG_array_type)
            add_dimensions(&so_far->declarator, type);
        else
            add_parameters(writer, &so_far->declarator, type, depth);
    } else {
        return false;
    }
    return true;
}

/* Declares `name` with the type of `owner`. */
static void declare(struct hl_declarator *writer, struct hl_buffer *out, Dwarf_Die *owner,
                    const char *name, int depth)
{
    struct declaration so_far = {.is_indirect = dwarf_tag(owner) != DW_TAG_member};
    hl_buffer_add_text(&so_far.declarator, name);
    Dwarf_Die type = *owner;
    bool has_type;
    do {
        writer->gave_up |= ++depth > HL_DEEPEST_ENTRY || ++writer->steps > MOST_STEPS;
        has_type = !writer->gave_up && hl_entry_reference(&type, DW_AT_type, &type);
    } while (has_type && derive(writer, &so_far, &type, depth));

    hl_buffer_add_text(out, hl_buffer_string(&so_far.qualifiers));
    if (has_type)
        add_specifier(writer, out, &type, !so_far.is_indirect, depth);
    else
        hl_buffer_add_text(out, "void");
    if (so_far.declarator.size > 0)
        hl_buffer_format(out, " %s", hl_buffer_string(&so_far.declarator));
    out->failed |= so_far.declarator.failed || so_far.qualifiers.failed;
    hl_buffer_free(&so_far.declarator);
    hl_buffer_free(&so_far.qualifiers);
}

static void declare_field(struct hl_declarator *writer, struct hl_buffer *out, Dwarf_Die *member,
                          int depth)
{
    declare(writer, out, member, dwarf_diename(member) ? dwarf_diename(member) : "", depth);
    const struct hl_type *type = hl_layout_of_value(writer->info, member);
    uint64_t number;
    if (hl_entry_number(member, DW_AT_bit_size, &number))
        hl_buffer_format(out, " : %" PRIu64, number);
    if (type && hl_entry_number(member, DW_AT_alignment, &number) && number > type->alignment)
        hl_buffer_format(out, " __attribute__((aligned(%" PRIu64 ")))", number);
}

void hl_declare_member(struct hl_declarator *writer, struct hl_buffer *out, Dwarf_Die *member)
{
    const char *name = dwarf_diename(member);
    if (dwarf_tag(member) != DW_TAG_subprogram || !name) {
        declare_field(writer, out, member, 0);
        return;
    }
    struct hl_buffer signature = {0};
    hl_buffer_add_text(&signature, name);
    add_parameters(writer, &signature, member, 0);
    if (name[0] == '~')
        hl_buffer_add_text(out, hl_buffer_string(&signature));
    else
        declare(writer, out, member, hl_buffer_string(&signature), 0);
    out->failed |= signature.failed;
    hl_buffer_free(&signature);
}
