#include "symbols/dwarf/skim.h"

#include <dwarf.h>

enum { DEEPEST_SCOPE = 64, DEEPEST_OUTLINE = 1024 };

struct hl_declared_name {
    uint64_t offset; /* in the unit */
    uint64_t hash;
};

struct walk {
    struct hl_skimmer *skimmer;
    const struct hl_raw_unit *unit;
    struct hl_cursor cursor;
    struct hl_dwarf_encoding encoding;
    const struct hl_abbreviations *abbreviations;
    struct hl_cursor string_offsets, addresses;
    bool out_of_memory;
};

/* The attributes that matter here. One that is absent has form 0. */
struct entry {
    uint64_t offset;
    struct hl_form_value name, location, specification, size;
    struct hl_form_value string_offsets_base, address_base, lists_base;
};

uint64_t hl_hash_scoped_name(uint64_t scope, const char *name)
{
    return hl_hash_mix(scope, hl_hash_bytes(name, strlen(name)));
}

static uint64_t position(const struct walk *walk)
{
    return walk->unit->bytes.left - walk->cursor.left;
}

/* NULL for the entry that ends a list of children, and for damage. */
static HL_ALWAYS_INLINE const struct hl_abbreviation *read_code(struct walk *walk)
{
    uint64_t code = hl_read_uleb128(&walk->cursor);
    if (code == 0)
        return NULL;
    const struct hl_abbreviation *abbreviation = hl_abbreviation_find(walk->abbreviations, code);
    if (!abbreviation)
        hl_cursor_bytes(&walk->cursor, UINT64_MAX);
    return abbreviation;
}

static struct hl_form_value *slot_for(struct entry *entry, unsigned attribute)
{
    switch (attribute) {
    case DW_AT_name:
        return &entry->name;
    case DW_AT_location:
        return &entry->location;
    case DW_AT_specification:
        return &entry->specification;
    case DW_AT_byte_size:
        return &entry->size;
    case DW_AT_str_offsets_base:
        return &entry->string_offsets_base;
    case DW_AT_loclists_base:
        return &entry->lists_base;
    case DW_AT_addr_base:
        return &entry->address_base;
    default:
        return NULL;
    }
}

static void read_attributes(struct walk *walk, const struct hl_abbreviation *abbreviation,
                            struct entry *entry)
{
    for (size_t i = 0; i < abbreviation->attribute_count; i++) {
        const struct hl_attribute_layout *attribute = &abbreviation->attributes[i];
        struct hl_form_value *slot = slot_for(entry, attribute->name);
        if (!slot && attribute->size != HL_FORM_VARIES) {
            hl_cursor_bytes(&walk->cursor, (uint64_t)attribute->size);
            continue;
        }
        struct hl_form_value value = hl_form_read(&walk->cursor, attribute->form, &walk->encoding);
        value.number += attribute->constant;
        if (slot)
            *slot = value;
    }
}

/* Steps over the attributes, and gives the offset of the entry's sibling, or 0. */
static uint64_t skip_attributes(struct walk *walk, const struct hl_abbreviation *abbreviation)
{
    struct hl_cursor *cursor = &walk->cursor;
    if (abbreviation->size != HL_FORM_VARIES) {
        const uint8_t *bytes = hl_cursor_bytes(cursor, (uint64_t)abbreviation->size);
        return bytes && abbreviation->sibling >= 0
                   ? hl_load_u32(bytes + abbreviation->sibling, cursor->swapped)
                   : 0;
    }
    uint64_t sibling = 0;
    for (size_t i = 0; i < abbreviation->attribute_count; i++) {
        const struct hl_attribute_layout *attribute = &abbreviation->attributes[i];
        if (attribute->name == DW_AT_sibling && attribute->form == DW_FORM_ref4)
            sibling = hl_cursor_u32(cursor);
        else if (attribute->size != HL_FORM_VARIES)
            hl_cursor_bytes(cursor, (uint64_t)attribute->size);
        else
            hl_form_read(cursor, attribute->form, &walk->encoding);
    }
    return sibling;
}

/* Gives the offset of the unit's abbreviations. */
static uint64_t read_header(struct walk *walk)
{
    struct hl_cursor *cursor = &walk->cursor;
    struct hl_dwarf_encoding *encoding = &walk->encoding;
    uint8_t kind = walk->unit->is_in_debug_types ? DW_UT_type : DW_UT_compile;
    hl_read_initial_length(cursor, encoding);
    encoding->version = hl_cursor_u16(cursor);
    if (encoding->version >= 5) {
        kind = hl_cursor_u8(cursor);
        encoding->address_size = hl_cursor_u8(cursor);
    }
    uint64_t abbreviations = hl_read_sized(cursor, encoding->offset_size);
    if (encoding->version < 5)
        encoding->address_size = hl_cursor_u8(cursor);

    walk->skimmer->is_type_unit = kind == DW_UT_type || kind == DW_UT_split_type;
    if (walk->skimmer->is_type_unit)
        hl_cursor_bytes(cursor, sizeof(uint64_t) + encoding->offset_size);
    else if (kind == DW_UT_skeleton || kind == DW_UT_split_compile)
        hl_cursor_u64(cursor);
    if (encoding->version < 2 || encoding->version > 5)
        hl_cursor_bytes(cursor, UINT64_MAX);
    return abbreviations;
}

static void note_location_list(struct walk *walk, struct hl_form_value value)
{
    if (value.form == DW_FORM_sec_offset && walk->encoding.version >= 5)
        walk->skimmer->location_list = value.number;
}

/* Reads the header and the unit's own entry. False when memory runs out. */
static bool start(struct walk *walk, struct hl_skimmer *skimmer, const struct hl_raw_unit *unit)
{
    const struct hl_section_contents *sections = unit->sections->of;
    *walk = (struct walk){.skimmer = skimmer, .unit = unit, .cursor = unit->bytes};
    struct hl_cursor table = hl_contents_at(&sections[HL_DEBUG_ABBREV], read_header(walk));
    walk->abbreviations = hl_abbreviations_read(&skimmer->abbreviations, table, &walk->encoding);
    if (!walk->abbreviations)
        return false;

    struct entry own = {0};
    /* A split unit states no base: its offsets follow the section's header, if there is one. */
    if (walk->encoding.version >= 5)
        own.string_offsets_base.number = UINT64_C(2) * walk->encoding.offset_size;
    const struct hl_abbreviation *abbreviation = read_code(walk);
    if (abbreviation)
        read_attributes(walk, abbreviation, &own);
    walk->string_offsets =
        hl_contents_at(&sections[HL_DEBUG_STR_OFFSETS], own.string_offsets_base.number);
    walk->addresses = own.address_base.form
                          ? hl_contents_at(&sections[HL_DEBUG_ADDR], own.address_base.number)
                          : unit->addresses;
    skimmer->head_size = (size_t)position(walk);
    skimmer->refers_to_other_units = walk->abbreviations->refers_to_other_units;
    skimmer->location_list = HL_NO_POSITION;
    note_location_list(walk, own.lists_base);
    return true;
}

static bool look_up(struct hl_cursor table, uint64_t index, size_t size, uint64_t *value)
{
    hl_cursor_items(&table, index, size);
    *value = hl_read_sized(&table, size);
    return !table.overrun;
}

static const char *string_of(const struct walk *walk, struct hl_form_value value)
{
    if (value.form == DW_FORM_strx || value.form == DW_FORM_GNU_str_index ||
        (value.form >= DW_FORM_strx1 && value.form <= DW_FORM_strx4)) {
        value.form = DW_FORM_strp;
        if (!look_up(walk->string_offsets, value.number, walk->encoding.offset_size, &value.number))
            return NULL;
    }
    return hl_dwarf_sections_string(walk->unit->sections, value);
}

static bool read_constant(const struct walk *walk, struct hl_cursor *expression, uint64_t *value)
{
    size_t address_size = walk->encoding.address_size;
    switch (hl_cursor_u8(expression)) {
    case DW_OP_addr:
        *value = hl_read_sized(expression, address_size);
        return true;
    case DW_OP_const4u:
        *value = hl_cursor_u32(expression);
        return true;
    case DW_OP_const8u:
        *value = hl_cursor_u64(expression);
        return true;
    case DW_OP_constu:
        *value = hl_read_uleb128(expression);
        return true;
    case DW_OP_addrx:
    case DW_OP_constx:
    case DW_OP_GNU_addr_index:
    case DW_OP_GNU_const_index:
        return look_up(walk->addresses, hl_read_uleb128(expression), address_size, value);
    default:
        return false;
    }
}

static void add_finding(struct walk *walk, const struct entry *entry, enum hl_finding_kind kind,
                        uint64_t key)
{
    struct hl_finding finding = {kind, key, entry->size.number, walk->unit->place + entry->offset};
    walk->out_of_memory |= !hl_array_push(&walk->skimmer->findings, finding);
}

static void note_variable(struct walk *walk, const struct entry *entry)
{
    struct hl_cursor expression =
        hl_cursor_over(entry->location.bytes, (size_t)entry->location.number, walk->cursor.swapped);
    uint64_t value;
    if (!entry->location.bytes || !read_constant(walk, &expression, &value) || expression.overrun)
        return;
    uint8_t last = expression.left == 1 ? hl_cursor_u8(&expression) : 0;
    if (last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address)
        add_finding(walk, entry, HL_FINDING_THREAD_LOCAL, value);
    else if (last == 0 && expression.left == 0)
        add_finding(walk, entry, HL_FINDING_VARIABLE, value);
}

/* A class or variable may be defined outside its scope, with a reference to its declaration there.
 */
static const struct hl_declared_name *declaration_of(const struct walk *walk,
                                                     const struct entry *entry)
{
    const struct hl_declared_name *declared = walk->skimmer->declared.items;
    uint64_t offset = entry->specification.number;
    if (entry->specification.form < DW_FORM_ref1 || entry->specification.form > DW_FORM_ref_udata)
        return NULL;
    size_t after =
        hl_partition_point(i, walk->skimmer->declared.count, declared[i].offset <= offset);
    return after > 0 && declared[after - 1].offset == offset ? &declared[after - 1] : NULL;
}

/* Gives the hash of its qualified name. */
static uint64_t note_by_name(struct walk *walk, const struct entry *entry,
                             enum hl_finding_kind kind, bool is_declaration, uint64_t scope)
{
    const struct hl_declared_name *declaration = declaration_of(walk, entry);
    const char *name = string_of(walk, entry->name);
    uint64_t hash = declaration ? declaration->hash : hl_hash_scoped_name(scope, name ? name : "");
    if (is_declaration)
        walk->out_of_memory |= !hl_array_push(&walk->skimmer->declared,
                                              (struct hl_declared_name){entry->offset, hash});
    else if (name || declaration)
        add_finding(walk, entry, kind, hash);
    return hash;
}

/*
 * Reads an entry, and gives the hash of the scope that it opens. What is in a function or an
 * unnamed scope gets a hash that no declaration has.
 */
static uint64_t visit(struct walk *walk, const struct hl_abbreviation *abbreviation,
                      uint64_t offset, uint64_t scope, bool is_local)
{
    struct entry entry = {.offset = offset};
    read_attributes(walk, abbreviation, &entry);
    if (abbreviation->tag == DW_TAG_variable) {
        if (entry.location.form == 0 && !is_local)
            note_by_name(walk, &entry, HL_FINDING_UNPLACED, abbreviation->is_declaration, scope);
        note_variable(walk, &entry);
        note_location_list(walk, entry.location);
        return scope + 1;
    }
    if (abbreviation->tag != DW_TAG_namespace)
        return note_by_name(walk, &entry, HL_FINDING_RECORD, abbreviation->is_declaration, scope);
    const char *name = string_of(walk, entry.name);
    return hl_hash_scoped_name(scope, name ? name : "");
}

static bool is_record(unsigned tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool is_wanted(const struct hl_abbreviation *abbreviation)
{
    unsigned tag = abbreviation->tag;
    return is_record(tag) || tag == DW_TAG_namespace || tag == DW_TAG_variable;
}

/* Whether static variables, classes or functions may be among its children. */
static bool may_hold_definitions(const struct hl_abbreviation *abbreviation)
{
    unsigned tag = abbreviation->tag;
    return is_record(tag) || tag == DW_TAG_namespace || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_module || (tag == DW_TAG_subprogram && !abbreviation->is_declaration);
}

/* Steps over the attributes, and over children of no interest. True if children come next. */
static bool skip_entry(struct walk *walk, const struct hl_abbreviation *abbreviation)
{
    uint64_t sibling = skip_attributes(walk, abbreviation);
    if (sibling <= position(walk) || may_hold_definitions(abbreviation))
        return abbreviation->has_children;
    hl_cursor_bytes(&walk->cursor, sibling - position(walk));
    return false;
}

bool hl_skim_definitions(struct hl_skimmer *skimmer, const struct hl_raw_unit *unit)
{
    struct walk walk;
    skimmer->findings.count = skimmer->declared.count = 0;
    if (!start(&walk, skimmer, unit))
        return false;
    struct scope {
        uint64_t hash;
        bool is_local; /* in a function */
    } scopes[DEEPEST_SCOPE] = {0};
    for (size_t depth = 0; walk.cursor.left > 0;) {
        uint64_t offset = position(&walk);
        const struct hl_abbreviation *abbreviation = read_code(&walk);
        if (!abbreviation) {
            depth -= depth > 0;
            continue;
        }
        struct scope scope = scopes[HL_MIN(depth, DEEPEST_SCOPE - 1)];
        struct scope inner = {scope.hash + 1, true};
        if (is_wanted(abbreviation))
            inner = (struct scope){visit(&walk, abbreviation, offset, scope.hash, scope.is_local),
                                   scope.is_local};
        else if (!skip_entry(&walk, abbreviation))
            continue;
        if (abbreviation->has_children && ++depth < DEEPEST_SCOPE)
            scopes[depth] = inner;
    }
    skimmer->is_damaged = walk.cursor.overrun;
    return !walk.out_of_memory;
}

/* Up to the end of a list of children. `parent` is as in struct hl_outline_scope. */
static void outline_children(struct walk *walk, uint32_t parent, bool lists_scopes, int depth)
{
    struct hl_skimmer *skimmer = walk->skimmer;
    for (;;) {
        uint32_t offset = (uint32_t)position(walk);
        const struct hl_abbreviation *abbreviation = read_code(walk);
        if (!abbreviation)
            return;
        if (abbreviation->tag == DW_TAG_subprogram && abbreviation->has_code)
            walk->out_of_memory |= !hl_array_push(&skimmer->functions, offset);
        if (!skip_entry(walk, abbreviation))
            continue;
        bool is_listed = lists_scopes && (may_hold_definitions(abbreviation) ||
                                          abbreviation->tag == DW_TAG_enumeration_type);
        if (is_listed &&
            !hl_array_push(&skimmer->scopes, (struct hl_outline_scope){offset, 0, parent}))
            walk->out_of_memory = true;
        if (walk->out_of_memory || depth == DEEPEST_OUTLINE) {
            hl_cursor_bytes(&walk->cursor, UINT64_MAX);
            return;
        }
        uint32_t number = (uint32_t)skimmer->scopes.count;
        outline_children(walk, number, is_listed && abbreviation->tag == DW_TAG_namespace,
                         depth + 1);
        if (is_listed)
            skimmer->scopes.items[number - 1].end = (uint32_t)position(walk);
    }
}

bool hl_skim_outline(struct hl_skimmer *skimmer, const struct hl_raw_unit *unit,
                     struct hl_arena *arena, struct hl_unit_outline *outline)
{
    struct walk walk;
    skimmer->scopes.count = skimmer->functions.count = 0;
    if (!start(&walk, skimmer, unit))
        return false;
    if (unit->bytes.left <= UINT32_MAX)
        outline_children(&walk, 0, true, 0);
    struct hl_unit_outline result = {
        .unit = unit->place,
        .scope_count = skimmer->scopes.count,
        .function_count = skimmer->functions.count,
    };
    if (result.scope_count > 0 &&
        !(result.scopes = hl_arena_copy(arena, skimmer->scopes.items,
                                        result.scope_count * sizeof(*result.scopes))))
        return false;
    if (result.function_count > 0 &&
        !(result.functions = hl_arena_copy(arena, skimmer->functions.items,
                                           result.function_count * sizeof(uint32_t))))
        return false;
    *outline = result;
    return !walk.out_of_memory;
}

static void note_references(struct walk *walk, const struct hl_abbreviation *abbreviation)
{
    for (size_t i = 0; i < abbreviation->attribute_count; i++) {
        const struct hl_attribute_layout *attribute = &abbreviation->attributes[i];
        struct hl_form_value value = hl_form_read(&walk->cursor, attribute->form, &walk->encoding);
        if (value.form == DW_FORM_ref_addr)
            walk->out_of_memory |= !hl_array_push(&walk->skimmer->references, value.number);
        else if (attribute->name == DW_AT_location || attribute->name == DW_AT_frame_base)
            note_location_list(walk, value);
    }
}

bool hl_skim_references(struct hl_skimmer *skimmer, const struct hl_raw_unit *unit)
{
    struct walk walk;
    skimmer->references.count = 0;
    if (!start(&walk, skimmer, unit))
        return false;
    while (walk.cursor.left > 0) {
        const struct hl_abbreviation *abbreviation = read_code(&walk);
        if (abbreviation && abbreviation->points_outside)
            note_references(&walk, abbreviation);
        else if (abbreviation)
            skip_attributes(&walk, abbreviation);
    }
    return !walk.out_of_memory;
}

void hl_skimmer_free(struct hl_skimmer *skimmer)
{
    hl_array_free(&skimmer->findings);
    hl_array_free(&skimmer->references);
    hl_array_free(&skimmer->declared);
    hl_array_free(&skimmer->scopes);
    hl_array_free(&skimmer->functions);
    hl_abbreviation_cache_free(&skimmer->abbreviations);
}
