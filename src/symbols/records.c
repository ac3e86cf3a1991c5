#include "symbols/records.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/dwarf/layout.h"
#include "symbols/dwarf/type_name.h"
#include "symbols/dwarf/units.h"

static const char *without_keyword(const char *name)
{
    static const char *const keywords[] = {"struct ", "class ", "union ", NULL};
    return hl_starts_with_any(name, keywords) ? strchr(name, ' ') + 1 : name;
}

static bool equal_but_for_spaces(const char *left, const char *right)
{
    for (;; left++, right++) {
        left += strspn(left, " ");
        right += strspn(right, " ");
        if (*left != *right || !*left)
            return *left == *right;
    }
}

bool hl_type_is_called(const char *name, const char *wanted)
{
    name = without_keyword(name);
    wanted = without_keyword(wanted);
    while (!equal_but_for_spaces(name, wanted)) {
        name += strcspn(name, ":./<[");
        if (!*name || strchr("<[", *name))
            return false;
        name++;
    }
    return true;
}

/* Its `visit` sees each named record or typedef, and returns false to end the walk. */
struct walk {
    struct hl_debug_info *info;
    bool (*visit)(struct walk *walk, Dwarf_Die *entry);
    struct hl_map imported;
};

static bool walk_scope(struct walk *walk, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child, unit;
    HL_FOR_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        bool is_record = hl_entry_is_record(&child), is_new = false;
        if ((is_record || tag == DW_TAG_typedef) && dwarf_diename(&child) &&
            !dwarf_hasattr(&child, DW_AT_declaration) && !walk->visit(walk, &child))
            return false;
        if (tag == DW_TAG_imported_unit && hl_entry_reference(&child, DW_AT_import, &unit))
            hl_map_insert(&walk->imported, &(uint64_t){hl_entry_key(&unit)}, &is_new);
        bool is_scope = is_record || tag == DW_TAG_namespace || tag == DW_TAG_module ||
                        tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        if (depth < HL_DEEPEST_ENTRY && (is_scope || is_new) &&
            !walk_scope(walk, is_new ? &unit : &child, depth + 1))
            return false;
    }
    return true;
}

struct name_search {
    struct walk walk;
    const char *wanted;
    struct hl_type_list *found;
};

/* A quick test of the last word before any template arguments. */
static bool may_be_called(const char *name, const char *wanted)
{
    size_t length = strcspn(name, "<["), wanted_length = strcspn(wanted, "<[");
    size_t common = HL_MIN(length, wanted_length);
    return memcmp(name + length - common, wanted + wanted_length - common, common) == 0;
}

static bool add_if_called(struct walk *walk, Dwarf_Die *entry)
{
    struct name_search *search = (struct name_search *)walk;
    if (!may_be_called(dwarf_diename(entry), without_keyword(search->wanted)))
        return true;
    struct hl_buffer name = {0};
    hl_type_name_add(&name, walk->info, entry);
    bool matches = hl_type_is_called(hl_buffer_string(&name), search->wanted) ||
                   hl_type_is_called(dwarf_diename(entry), search->wanted);
    hl_buffer_free(&name);
    const struct hl_type *type = matches ? hl_layout_of_type(walk->info, entry) : NULL;
    for (size_t at = 0; type && at < search->found->count; at++)
        type = search->found->items[at] == type ? NULL : type;
    return !type || type->kind != HL_TYPE_RECORD || hl_array_push(search->found, type);
}

bool hl_object_find_records(struct hl_object *object, const char *wanted,
                            struct hl_type_list *found)
{
    struct hl_debug_info *info = hl_debug_info_lock(object);
    if (!info)
        return true;
    struct name_search search = {{info, add_if_called, hl_map_make(1, 0)}, wanted, found};
    bool done = true;
    for (size_t at = 0; done && at < info->units.count; at++)
        done = walk_scope(&search.walk, hl_unit_contents(info, &info->units.items[at]), 0);
    hl_map_free(&search.walk.imported);
    hl_debug_info_unlock(info);
    return done;
}

struct header_search {
    struct walk walk;
    const struct hl_type *record;
    size_t longest;
};

/* An array ends a header: records that share one are more likely versions of each other. */
static bool is_same_member(const struct hl_member *left, const struct hl_member *right)
{
    return left->name && right->name && strcmp(left->name, right->name) == 0 &&
           left->offset == right->offset && left->size == right->size &&
           left->bits == right->bits && left->type->kind != HL_TYPE_ARRAY;
}

static bool compare_header(struct walk *walk, Dwarf_Die *entry)
{
    struct header_search *search = (struct header_search *)walk;
    const struct hl_type *record = search->record;
    Dwarf_Die type, first;
    if (dwarf_peel_type(entry, &type) != 0 || dwarf_tag(&type) != DW_TAG_structure_type ||
        dwarf_child(&type, &first) != 0 || !dwarf_diename(&first) ||
        strcmp(dwarf_diename(&first), record->declared[0].name) != 0)
        return true;
    const struct hl_type *other = hl_layout_of_type(walk->info, entry);
    if (!other || strcmp(other->name, record->name) == 0)
        return true;
    size_t count = 0, most = HL_MIN(record->declared_count, other->declared_count);
    while (count < most && is_same_member(&record->declared[count], &other->declared[count]))
        count++;
    search->longest = HL_MAX(search->longest, count);
    return true;
}

size_t hl_object_shared_header(struct hl_object *object, uint64_t code,
                               const struct hl_type *record)
{
    bool may_have_one = record->declared_count > 0 && record->declared[0].name;
    struct hl_debug_info *info = may_have_one ? hl_debug_info_lock(object) : NULL;
    if (!info)
        return 0;
    struct header_search search = {{info, compare_header, hl_map_make(1, 0)}, record};
    struct hl_unit *unit = hl_unit_at(info, code);
    if (unit)
        walk_scope(&search.walk, hl_unit_contents(info, unit), 0);
    hl_map_free(&search.walk.imported);
    hl_debug_info_unlock(info);
    return search.longest;
}
