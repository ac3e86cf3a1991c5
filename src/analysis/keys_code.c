/* Which code ran, and who called it. */
#include <inttypes.h>

#include "analysis/key_values.h"
#include "base/text.h"
#include "symbols/source.h"

enum { CALLERS_SHOWN = 4 };

struct hl_key_value hl_key_dso(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_mapping_label(resolver, access->code.mapping);
}

static uint64_t code_position(const struct hl_access *access)
{
    const struct hl_mapping *mapping = access->code.mapping;
    return mapping ? hl_mapping_position(mapping, access->ip) : access->ip;
}

struct hl_key_value hl_key_symbol(struct hl_resolver *resolver, const struct hl_access *access)
{
    if (access->code.name)
        return hl_key_of_place(&access->code);
    if (access->flags & HL_ACCESS_NO_IP)
        return hl_key_label(hl_label_text(&resolver->labeler, HL_NO_ADDRESS_NAME));
    return hl_key_number(code_position(access));
}

HL_DEFINE_FILLER(hl_fill_dso, hl_key_dso, false)
HL_DEFINE_FILLER(hl_fill_symbol, hl_key_symbol, true)

struct hl_key_value hl_key_function_name(struct hl_resolver *resolver,
                                         const struct hl_access *access)
{
    struct hl_key_value value = hl_key_symbol(resolver, access);
    return value.label ? value : hl_key_label(hl_label_text(&resolver->labeler, "[no symbol]"));
}

/* Empty when the object has no line for the position. */
static void describe_line(struct hl_buffer *out, const void *subject, uint64_t position)
{
    struct hl_object *object = *(struct hl_object *const *)subject;
    struct hl_source_line line;
    uint64_t address;
    if (hl_object_address(object, position, &address) && hl_object_line(object, address, &line)) {
        hl_buffer_format(out, "%s:%u", hl_base_name(line.file), line.line);
    }
}

static void describe_symbol_offset(struct hl_buffer *out, const void *name, uint64_t offset)
{
    hl_buffer_format(out, "%s+%" PRIu64, (const char *)name, offset);
}

static void describe_dso_offset(struct hl_buffer *out, const void *name, uint64_t position)
{
    hl_buffer_format(out, "%s[%" PRIx64 "]", (const char *)name, position);
}

struct hl_key_value hl_key_source_line(struct hl_resolver *resolver, const struct hl_access *access)
{
    struct hl_labeler *labeler = &resolver->labeler;
    const struct hl_place *code = &access->code;
    if (!code->mapping)
        return hl_key_label(hl_label_text(labeler, "??:0"));

    struct hl_object *const *object = &resolver->session->objects[code->mapping->backing->index];
    uint64_t position = code_position(access);
    const char *line = *object ? hl_label(labeler, describe_line, object, position) : "";
    if (*line)
        return hl_key_label(line);
    uint64_t address;
    if (code->symbol && hl_object_address(*object, position, &address))
        return hl_key_label(
            hl_label(labeler, describe_symbol_offset, code->name, address - code->symbol->address));
    return hl_key_label(
        hl_label(labeler, describe_dso_offset, code->mapping->backing->name, position));
}

static void describe_nameless_frame(struct hl_buffer *out, const void *dso, uint64_t number)
{
    (void)number;
    hl_buffer_format(out, *(const char *)dso == '[' ? "%s" : "[%s]", (const char *)dso);
}

const char *hl_frame_label(struct hl_resolver *resolver, const struct hl_place *place)
{
    if (place->name)
        return place->name;
    return hl_label(&resolver->labeler, describe_nameless_frame,
                    hl_key_text(hl_mapping_label(resolver, place->mapping)), 0);
}

static void describe_longer_path(struct hl_buffer *out, const void *path, uint64_t caller)
{
    hl_buffer_format(out, "%s <- %s", (const char *)path,
                     hl_key_text((struct hl_key_value){.label = caller}));
}

/* The nearest few, with each run of one name, as in recursion, counted as one. */
struct hl_key_value hl_key_callers(struct hl_resolver *resolver, const struct hl_access *access)
{
    const char *path = NULL, *previous = NULL;
    size_t shown = 0;
    for (size_t i = 0; i < access->caller_count && shown < CALLERS_SHOWN; i++) {
        const char *caller = hl_frame_label(resolver, &access->callers[i].place);
        if (caller == previous)
            continue;
        path = path ? hl_label(&resolver->labeler, describe_longer_path, path, (uintptr_t)caller)
                    : caller;
        previous = caller;
        shown++;
    }
    return hl_key_label(path ? path : hl_label_text(&resolver->labeler, HL_NO_CALLERS_NAME));
}
