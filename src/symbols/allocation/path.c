#include "symbols/allocation/path.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/dwarf/layout.h"

bool hl_type_is_container(const struct hl_type *type)
{
    static const char *const names[] = {
        "std::vector<",    "std::deque<",        "std::list<",  "std::forward_list<",
        "std::map<",       "std::multimap<",     "std::set<",   "std::multiset<",
        "std::unordered_", "std::stack<",        "std::queue<", "std::priority_queue<",
        "std::valarray<",  "std::basic_string<", "Vec<",        "VecDeque<",
        "LinkedList<",     "BinaryHeap<",        "HashMap<",    "HashSet<",
        "BTreeMap<",       "BTreeSet<",          NULL,
    };
    return type->is_value &&
           (hl_starts_with_any(type->name, names) || strcmp(type->name, "std::string") == 0 ||
            strcmp(type->name, "String") == 0);
}

const struct hl_member *hl_type_sole_pointer(const struct hl_type *record)
{
    const struct hl_member *first = NULL;
    for (size_t i = 0; i < record->member_count; i++) {
        const struct hl_member *member = &record->members[i];
        if (member->type->kind == HL_TYPE_RECORD)
            return NULL;
        if (member->type->kind != HL_TYPE_POINTER || member->role == HL_MEMBER_VTABLE)
            continue;
        if (first && strcmp(first->type->name, member->type->name) != 0)
            return NULL;
        first = first ? first : member;
    }
    return first;
}

struct walk {
    struct hl_buffer name;
    const struct hl_type *type;
    struct hl_target *target;
    bool is_pointee; /* the last step was from a variable to the pointer that it points to */
    bool is_hidden; /* within a container or a smart pointer, whose members mean nothing to users */
};

/* Of a union's members, the pointer if there is just one. */
static const struct hl_member *member_at(const struct hl_type *record, uint64_t offset)
{
    const struct hl_member *any = NULL;
    const struct hl_member *pointer = NULL;
    size_t count = 0;
    size_t pointers = 0;
    for (size_t i = 0; i < record->member_count; i++) {
        const struct hl_member *member = &record->members[i];
        if (offset < member->offset || offset - member->offset >= member->size)
            continue;
        any = member;
        count++;
        pointer = member->type->kind == HL_TYPE_POINTER ? member : pointer;
        pointers += member->type->kind == HL_TYPE_POINTER;
    }
    return count == 1 ? any : pointers == 1 ? pointer : NULL;
}

static void enter_record(struct walk *walk)
{
    const struct hl_type *record = walk->type;
    if (!walk->target->container && hl_type_is_container(record))
        walk->target->container = record;
    if (!walk->is_hidden && !record->is_value && strchr(record->name, '<') &&
        hl_type_sole_pointer(record))
        walk->target->is_in_own_container = true;
    walk->is_hidden |= record->is_value || walk->target->is_in_own_container;
}

/* Goes down to the scalar at an offset, and says whether it is a pointer that starts there. */
static bool descend(struct walk *walk, uint64_t offset)
{
    while (walk->type->kind == HL_TYPE_ARRAY || walk->type->kind == HL_TYPE_RECORD) {
        if (walk->type->kind == HL_TYPE_ARRAY) {
            walk->type = walk->type->element;
            offset %= walk->type->size;
            hl_buffer_add_text(&walk->name, walk->is_hidden ? "" : "[]");
        } else {
            enter_record(walk);
            const struct hl_member *member = member_at(walk->type, offset);
            if (!member)
                return false;
            if (!walk->is_hidden)
                hl_buffer_format(&walk->name, ".%s", member->name);
            offset -= member->offset;
            walk->type = member->type;
        }
        walk->target->is_plain &= walk->is_hidden;
    }
    return offset == 0 && walk->type->kind == HL_TYPE_POINTER;
}

static bool dereference(struct walk *walk, struct hl_debug_info *info, uint64_t *offset,
                        bool is_indexed)
{
    const struct hl_type *type = hl_layout_pointed_to(info, walk->type);
    if (!type || type->size == 0 || (int64_t)*offset < 0)
        return false;
    bool is_beyond = *offset >= type->size && !type->open_ended;
    /* Beyond a record there may be a derived class, or the struct that it is part of. */
    if (is_beyond && type->kind == HL_TYPE_RECORD && !is_indexed && !walk->is_hidden)
        return false;
    size_t length_before = walk->name.size;
    if (is_beyond || walk->target->container || walk->target->is_in_own_container ||
        (is_indexed && (type->kind == HL_TYPE_POINTER || type->is_value)))
        hl_buffer_add_text(&walk->name, "[]");
    walk->is_pointee =
        walk->target->is_plain && walk->name.size == length_before && type->kind == HL_TYPE_POINTER;
    *offset = is_beyond ? *offset % type->size : *offset;
    *walk->target = (struct hl_target){0};
    walk->is_hidden = false;
    walk->type = type;
    return true;
}

static bool add_root_name(struct walk *walk, struct hl_debug_info *info, const struct hl_path *path)
{
    static const char *const selves[] = {"this", "self"};
    static const char *const keywords[] = {"struct ", "class ", NULL};
    Dwarf_Die variable = path->variable;
    const char *name = path->root == HL_ROOT_GLOBAL ? hl_entry_qualified_name(info, &variable)
                                                    : hl_entry_text(&variable, DW_AT_name);
    if (!name)
        return false;
    const struct hl_type *class = hl_layout_pointed_to(info, walk->type);
    for (size_t i = 0; i < HL_COUNT(selves) && class; i++) {
        if (strcmp(name, selves[i]) == 0)
            name = hl_starts_with_any(class->name, keywords) ? strchr(class->name, ' ') + 1
                                                             : class->name;
    }
    hl_buffer_add_text(&walk->name, name);
    return true;
}

bool hl_path_target(struct hl_debug_info *info, const struct hl_path *path, struct hl_arena *arena,
                    struct hl_target *target)
{
    Dwarf_Die variable = path->variable;
    struct walk walk = {.type = hl_layout_of_value(info, &variable), .target = target};
    const struct hl_steps *steps = &path->steps;
    *target = (struct hl_target){.is_plain = true};
    bool is_valid =
        walk.type && steps->offsets[0] < walk.type->size && add_root_name(&walk, info, path);
    bool is_pointer = is_valid && descend(&walk, steps->offsets[0]);
    for (uint32_t i = 1; is_valid && i < steps->count; i++) {
        uint64_t offset = steps->offsets[i];
        is_valid = is_pointer && dereference(&walk, info, &offset, steps->indexed >> i & 1);
        is_pointer = is_valid && descend(&walk, offset);
    }
    target->pointer = is_pointer ? walk.type : NULL;
    if (is_valid && !walk.name.failed)
        target->name = hl_arena_format(arena, "%s%s", walk.is_pointee ? "*" : "",
                                       hl_buffer_string(&walk.name));
    hl_buffer_free(&walk.name);
    return target->name != NULL;
}
