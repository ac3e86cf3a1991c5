#include "analysis/data/object.h"

#include <elf.h>
#include <inttypes.h>

#include "base/text.h"
#include "symbols/demangle.h"

/* A compiler names the statics of functions buffer.0, buffer.1 and so on. */
static bool has_namesake(struct hl_object *binary, const struct hl_symbol *symbol)
{
    size_t count, length = strcspn(symbol->name, ".");
    const struct hl_symbol *all = hl_object_symbols(binary, &count);
    for (size_t at = 0; symbol->binding == STB_LOCAL && length > 0 && at < count; at++) {
        if (all[at].type == symbol->type && all[at].name[0] == symbol->name[0] &&
            &all[at] != symbol && strncmp(all[at].name, symbol->name, length) == 0 &&
            (all[at].name[length] == '\0' || all[at].name[length] == '.'))
            return true;
    }
    return false;
}

static void add_variable_name(struct hl_buffer *out, const struct hl_data_object *object)
{
    struct hl_arena scratch = {0};
    const char *declared = object->variable.name;
    hl_buffer_add_text(out, declared ? declared : hl_demangle(object->symbol->name, &scratch));
    hl_arena_free(&scratch);
}

static void add_code_place(struct hl_buffer *out, const struct hl_source_site *site, bool with_line)
{
    const struct hl_source_frame *frame = &site->frame;
    if (frame->where.file) {
        hl_buffer_format(out, "%s at %s", frame->function ? frame->function : "?",
                         hl_base_name(frame->where.file));
        if (with_line)
            hl_buffer_format(out, ":%u", frame->where.line);
    } else if (site->code_name) {
        hl_buffer_format(out, "%s+0x%" PRIx64, site->code_name, site->code_offset);
    } else {
        hl_buffer_add_text(out, "unknown code");
    }
}

static void add_site(struct hl_buffer *out, const struct hl_source_site *site, bool with_line)
{
    bool is_mapping = site->kind == HL_SITE_MAPPING;
    const char *untyped = is_mapping ? "anonymous memory" : "heap";
    hl_buffer_format(out, "%s, %s in ", site->type ? site->type->name : untyped,
                     is_mapping ? "mapped" : "allocated");
    add_code_place(out, site, with_line);
}

void hl_data_add_name(struct hl_buffer *out, const struct hl_data_object *object)
{
    switch (object->kind) {
    case HL_DATA_NO_ADDRESS:
        hl_buffer_add_text(out, HL_NO_ADDRESS_NAME);
        break;
    case HL_DATA_UNMAPPED:
        hl_buffer_add_text(out, HL_UNMAPPED_NAME);
        break;
    case HL_DATA_TRACKER:
        hl_buffer_add_text(out, "[hwlens heap tracker]");
        break;
    case HL_DATA_MAPPING:
        hl_buffer_format(out, object->mapping_name[0] == '[' ? "%s" : "[%s]", object->mapping_name);
        break;
    case HL_DATA_ANONYMOUS:
        hl_buffer_format(out, "[anonymous at 0x%" PRIx64 "]", object->start);
        break;
    case HL_DATA_BSS:
        hl_buffer_format(out, "[.bss of %s]", hl_base_name(hl_object_path(object->binary)));
        break;
    case HL_DATA_STACK:
        hl_buffer_format(out, "[stack of thread %" PRIu32 "]", object->tid);
        break;
    case HL_DATA_THREAD_BLOCK:
        hl_buffer_format(out, "[thread-local data of %s]",
                         object->site->code_name ? object->site->code_name : "unknown code");
        break;
    case HL_DATA_VARIABLE:
        add_variable_name(out, object);
        if (has_namesake(object->binary, object->symbol))
            hl_buffer_format(out, "@0x%" PRIx64, object->symbol->address);
        break;
    case HL_DATA_ALLOCATION:
        add_site(out, object->site, true);
        break;
    }
}

void hl_data_add_stable_name(struct hl_buffer *out, const struct hl_data_object *object)
{
    switch (object->kind) {
    case HL_DATA_ANONYMOUS:
        hl_buffer_add_text(out, "[anonymous]");
        break;
    case HL_DATA_STACK:
        hl_buffer_add_text(out, "[stack]");
        break;
    case HL_DATA_VARIABLE:
        add_variable_name(out, object);
        break;
    case HL_DATA_ALLOCATION:
        add_site(out, object->site, false);
        if (object->site->rank > 1)
            hl_buffer_format(out, " #%u", object->site->rank);
        break;
    default:
        hl_data_add_name(out, object);
        break;
    }
}
