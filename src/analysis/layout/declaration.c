#include "analysis/layout/declaration.h"

#include <inttypes.h>

enum { COMMENT_COLUMN = 44 };

struct writer {
    struct hl_buffer *out;
    const struct hl_record_source *source;
    const struct hl_packing *packing;
    const struct hl_type *type;
    enum hl_declared_part part;
    uint32_t alignment; /* that has to be stated, or 0 */
};

static void add_name(const struct writer *writer)
{
    const char *name = writer->source->name;
    if (writer->part != HL_DECLARE_COLD_PART) {
        hl_buffer_add_text(writer->out, name);
        return;
    }
    enum hl_language language = writer->source->language;
    hl_buffer_add(writer->out, name, strcspn(name, "<["));
    hl_buffer_add_text(
        writer->out, language == HL_LANGUAGE_RUST || language == HL_LANGUAGE_GO ? "Cold" : "_cold");
}

static void add_padding(const struct writer *writer, const struct hl_packed_slot *slot)
{
    if (writer->source->language == HL_LANGUAGE_GO)
        hl_buffer_format(writer->out, "_ [%" PRIu64 "]byte", slot->size);
    else if (writer->source->language == HL_LANGUAGE_RUST)
        hl_buffer_format(writer->out, "_pad_%" PRIu64 ": [u8; %" PRIu64 "]", slot->offset,
                         slot->size);
    else
        hl_buffer_format(writer->out, "char pad_%" PRIu64 "[%" PRIu64 "]", slot->offset,
                         slot->size);
}

static void add_slot(const struct writer *writer, const struct hl_packed_slot *slot,
                     const char *separator)
{
    struct hl_buffer *out = writer->out;
    size_t start = out->size;
    hl_buffer_add_text(out, "    ");
    if (slot->member == HL_PADDING)
        add_padding(writer, slot);
    else
        hl_buffer_add_text(out, writer->source->members[slot->member].text);
    hl_buffer_add_text(out, separator);
    hl_buffer_repeat(out, ' ', COMMENT_COLUMN - HL_MIN(out->size - start, COMMENT_COLUMN - 1));
    hl_buffer_format(out, "/* %" PRIu64 " */\n", slot->offset);
}

static void add_plain_body(const struct writer *writer, const char *separator)
{
    for (size_t at = 0; at < writer->packing->slot_count; at++)
        add_slot(writer, &writer->packing->slots[at], separator);
}

static void add_go(const struct writer *writer)
{
    hl_buffer_add_text(writer->out, "type ");
    add_name(writer);
    hl_buffer_add_text(writer->out, " struct {\n");
    add_plain_body(writer, "");
    hl_buffer_add_text(writer->out, "}\n");
}

/* Without repr(C), Rust chooses the order itself. */
static void add_rust(const struct writer *writer)
{
    hl_buffer_add_text(writer->out, writer->type->is_packed ? "#[repr(C, packed" : "#[repr(C");
    if (writer->alignment)
        hl_buffer_format(writer->out, ", align(%" PRIu32 ")", writer->alignment);
    hl_buffer_add_text(writer->out, ")]\nstruct ");
    add_name(writer);
    hl_buffer_add_text(writer->out, " {\n");
    add_plain_body(writer, ",");
    hl_buffer_add_text(writer->out, "}\n");
}

static void add_bases(const struct writer *writer)
{
    const char *separator = " :";
    for (size_t at = 0; at < writer->type->declared_count; at++) {
        enum hl_member_role role = writer->type->declared[at].role;
        if (role != HL_MEMBER_BASE && role != HL_MEMBER_VIRTUAL_BASE)
            continue;
        const struct hl_member_source *base = &writer->source->members[at];
        hl_buffer_format(writer->out, "%s %s%s %s", separator,
                         role == HL_MEMBER_VIRTUAL_BASE ? "virtual " : "", base->access,
                         base->text);
        separator = ",";
    }
}

static void add_class_body(const struct writer *writer, bool is_class)
{
    const struct hl_record_source *source = writer->source;
    const char *access = is_class ? "private" : "public";
    if (writer->part != HL_DECLARE_COLD_PART && source->has_other_members) {
        hl_buffer_format(writer->out,
                         "%s    /* Keep its functions, types and static members. */\n%s",
                         is_class ? "public:\n" : "", source->virtual_functions);
        access = "public";
    }
    for (size_t at = 0; at < writer->packing->slot_count; at++) {
        const struct hl_packed_slot *slot = &writer->packing->slots[at];
        if (writer->part != HL_DECLARE_COLD_PART && slot->member != HL_PADDING &&
            strcmp(source->members[slot->member].access, access) != 0) {
            access = source->members[slot->member].access;
            hl_buffer_format(writer->out, "%s:\n", access);
        }
        add_slot(writer, slot, ";");
    }
}

static void add_c(const struct writer *writer)
{
    const struct hl_record_source *source = writer->source;
    struct hl_buffer *out = writer->out;
    bool is_cold = writer->part == HL_DECLARE_COLD_PART, is_class = source->is_class && !is_cold;
    if (!is_cold)
        hl_buffer_add_text(out, source->inner_types);
    if (!is_cold && strchr(source->name, '<'))
        hl_buffer_add_text(out, "template <>\n");
    hl_buffer_format(out, "%s%s", source->is_typedef ? "typedef " : "",
                     is_class ? "class" : "struct");
    if (writer->type->is_packed)
        hl_buffer_add_text(out, " __attribute__((packed))");
    if (writer->alignment)
        hl_buffer_format(out, " __attribute__((aligned(%" PRIu32 ")))", writer->alignment);
    if (!source->is_typedef) {
        hl_buffer_add_char(out, ' ');
        add_name(writer);
    }
    if (!is_cold)
        add_bases(writer);
    hl_buffer_add_text(out, " {\n");
    add_class_body(writer, is_class);
    hl_buffer_add_text(out, source->is_typedef ? "} " : "}");
    if (source->is_typedef)
        add_name(writer);
    hl_buffer_add_text(out, ";\n");
}

void hl_declaration_add(struct hl_buffer *out, const struct hl_record_source *source,
                        const struct hl_packing *packing, enum hl_declared_part part)
{
    const struct hl_type *type = packing->frame->type;
    bool states_alignment = part == HL_DECLARE_WHOLE && type->alignment > packing->alignment;
    struct writer writer = {out,  source, packing,
                            type, part,   states_alignment ? type->alignment : 0};
    if (source->language == HL_LANGUAGE_GO)
        add_go(&writer);
    else if (source->language == HL_LANGUAGE_RUST)
        add_rust(&writer);
    else
        add_c(&writer);
}
