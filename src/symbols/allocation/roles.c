#include "symbols/allocation/roles.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/allocation/self.h"
#include "symbols/dwarf/layout.h"
#include "symbols/source.h"

enum { DW_AT_LLVM_ALLOC_TYPE = 0x3e0e };

static bool is_named_like_allocator(const char *function)
{
    static const char *const others[] = {"operator new", "memalign", "mmap", NULL};
    return function && (strcasestr(function, "alloc") || hl_starts_with_any(function, others));
}

/* With no return type to go by, only such names as xmalloc and g_realloc are safe. */
static bool is_named_like_malloc(const char *function)
{
    return function && (hl_ends_with(function, "malloc") || hl_ends_with(function, "calloc") ||
                        hl_ends_with(function, "realloc") || strcmp(function, "g_malloc0") == 0);
}

/* "shop::book<long>::book" */
static bool is_constructor(const char *function)
{
    const char *colon = function ? strrchr(function, ':') : NULL;
    size_t length = colon ? strcspn(colon + 1, "<") : 0;
    for (const char *at = function; length > 0 && at < colon; at++) {
        if ((at == function || at[-1] == ':') && strncmp(at, colon + 1, length) == 0 &&
            (at[length] == '<' || at + length + 1 == colon))
            return true;
    }
    return false;
}

struct hl_role hl_role_of_name(const char *function)
{
    return (struct hl_role){
        .is_library = hl_is_standard_library(&(struct hl_source_frame){function}),
        .is_allocator = is_named_like_malloc(function),
        .is_named_like_allocator = is_named_like_allocator(function),
        .is_constructor = is_constructor(function),
    };
}

static bool is_array_method(struct hl_debug_info *info, Dwarf_Die *function)
{
    Dwarf_Die origin = *function;
    Dwarf_Die self;
    hl_entry_reference(function, DW_AT_abstract_origin, &origin);
    const struct hl_type *class = hl_find_mutable_self(&origin, &self)
                                      ? hl_layout_pointed_to(info, hl_layout_of_value(info, &self))
                                      : NULL;
    return class && strchr(class->name, '<') && hl_type_sole_pointer(class);
}

struct hl_role hl_role_of(struct hl_debug_info *info, struct hl_scope_frame *frame)
{
    const char *name = dwarf_diename(&frame->entry);
    struct hl_role role = {
        .is_library = hl_is_standard_library(&frame->source),
        .is_named_like_allocator = is_named_like_allocator(name),
        .is_constructor = is_constructor(frame->source.function),
    };
    if (role.is_library)
        return role;
    const struct hl_type *returned = hl_layout_of_value(info, &frame->entry);
    role.is_allocator = role.is_named_like_allocator && hl_layout_is_void_pointer(returned);
    role.is_template = frame->source.function && *frame->source.function &&
                       strchr(frame->source.function + 1, '<');
    role.is_array_method = role.is_template && is_array_method(info, &frame->entry);
    role.returns_pointer = returned && returned->kind == HL_TYPE_POINTER;
    role.pointee = hl_layout_pointed_to(info, returned);
    return role;
}

static const struct hl_type *first_type_argument(struct hl_debug_info *info, Dwarf_Die function)
{
    for (int depth = 0; depth < HL_DEEPEST_ENTRY; depth++) {
        Dwarf_Die child;
        HL_FOR_EACH_CHILD (child, &function) {
            if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
                return hl_layout_of_value(info, &child);
        }
        if (!hl_entry_reference(&function, DW_AT_abstract_origin, &function) &&
            !hl_entry_reference(&function, DW_AT_specification, &function))
            break;
    }
    return NULL;
}

struct hl_requested_type hl_requested_type_of(struct hl_debug_info *info,
                                              struct hl_scope_frame *frame, bool is_inlined)
{
    static const char *const holders[] = {"alloc::boxed::Box<", "alloc::vec::Vec<",
                                          "alloc::collections::vec_deque::VecDeque<", NULL};
    const char *name = dwarf_diename(&frame->entry);
    const char *function = frame->source.function;
    if (!name || !function)
        return (struct hl_requested_type){0};
    if (strcmp(name, "allocate") == 0)
        return (struct hl_requested_type){
            hl_layout_pointed_to(info, hl_layout_of_value(info, &frame->entry))};

    function += function[0] == '<';
    bool is_table = hl_starts_with(function, "hashbrown::raw::RawTable<");
    /* One copy of RawVec's code serves all the types of a size, and names just one of them. */
    bool is_vector = is_inlined && hl_starts_with(function, "alloc::raw_vec::RawVec<");
    if (!is_table && !is_vector &&
        (!hl_starts_with_any(function, holders) || strstr(function, " as ")))
        return (struct hl_requested_type){0};
    return (struct hl_requested_type){first_type_argument(info, frame->entry), is_table};
}

static bool find_noted_type(Dwarf_Die *scope, uint64_t return_address, Dwarf_Die *type, int depth)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, scope) {
        Dwarf_Attribute attribute;
        Dwarf_Addr address;
        if (hl_entry_reference(&child, DW_AT_LLVM_ALLOC_TYPE, type) &&
            dwarf_formaddr(dwarf_attr(&child, DW_AT_call_return_pc, &attribute), &address) == 0 &&
            address == return_address)
            return true;
        if (depth < HL_DEEPEST_ENTRY && dwarf_haspc(&child, return_address - 1) > 0 &&
            find_noted_type(&child, return_address, type, depth + 1))
            return true;
    }
    return false;
}

const struct hl_type *hl_noted_type(struct hl_debug_info *info, Dwarf_Die *function,
                                    uint64_t return_address)
{
    Dwarf_Die type;
    return find_noted_type(function, return_address, &type, 0) ? hl_layout_of_type(info, &type)
                                                               : NULL;
}
