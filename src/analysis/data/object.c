#include "analysis/data/object.h"

#include <elf.h>
#include <inttypes.h>

#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/spelling.h"

/*
 * Its place by address among the symbols of its name, from 1; 0 if it has no namesake. A compiler
 * names the statics of functions buffer.0, buffer.1 and so on.
 */
static size_t rank_among_namesakes(struct hl_object *binary, const struct hl_symbol *symbol)
{
    size_t count, earlier = 0, later = 0, length = strcspn(symbol->name, ".");
    const struct hl_symbol *all = hl_object_symbols(binary, &count);
    for (size_t at = 0; symbol->binding == STB_LOCAL && length > 0 && at < count; at++) {
        if (all[at].type == symbol->type && all[at].name[0] == symbol->name[0] &&
            &all[at] != symbol && strncmp(all[at].name, symbol->name, length) == 0 &&
            (all[at].name[length] == '\0' || all[at].name[length] == '.'))
            ++*(&all[at] < symbol ? &earlier : &later);
    }
    return earlier + later > 0 ? earlier + 1 : 0;
}

static void add_variable_name(struct hl_buffer *out, const struct hl_data_object *object)
{
    struct hl_arena scratch = {0};
    const char *declared = object->variable.name;
    hl_buffer_add_text(out, declared ? declared : hl_demangle(object->symbol->name, &scratch));
    hl_arena_free(&scratch);
}

static void add_code_place(struct hl_buffer *out, const struct hl_code_place *place, bool with_line)
{
    const struct hl_source_frame *frame = &place->frame;
    if (frame->where.file) {
        hl_spell_cxx(out, frame->function ? frame->function : "?");
        hl_buffer_format(out, " at %s", hl_base_name(frame->where.file));
        if (with_line)
            hl_buffer_format(out, ":%u", frame->where.line);
    } else if (place->name) {
        hl_buffer_format(out, "%s+0x%" PRIx64, place->name, place->offset);
    } else {
        hl_buffer_add_text(out, "unknown code");
    }
}

static void add_block_name(struct hl_buffer *out, const struct hl_source_site *site)
{
    const char *untyped = site->kind == HL_SITE_MAPPING ? "anonymous memory" : "heap";
    if (!site->holder)
        hl_buffer_add_text(out, site->type ? site->type->name : untyped);
    else if (site->container)
        hl_buffer_format(out, "%s (%s)", site->holder, site->container->name);
    else if (site->type)
        hl_buffer_format(out, "%s (%s%s)", site->holder, site->type->name,
                         site->is_array ? "[]" : "");
    else
        hl_buffer_add_text(out, site->holder);
}

static void add_site(struct hl_buffer *out, const struct hl_source_site *site, bool with_lines)
{
    add_block_name(out, site);
    hl_buffer_add_text(out, site->kind == HL_SITE_MAPPING ? ", mapped in " : ", allocated in ");
    add_code_place(out, &site->function, with_lines);
    if (site->has_caller) {
        hl_buffer_add_text(out, ", from ");
        add_code_place(out, &site->caller, with_lines);
    }
}

static const char *module_name(const struct hl_source_site *site)
{
    return site->function.name ? site->function.name : "unknown code";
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
    case HL_DATA_LOCAL:
        hl_buffer_format(out, "%s, local variable of %s", object->variable.name, object->function);
        break;
    case HL_DATA_THREAD_BLOCK:
        hl_buffer_format(out, "[thread-local data of %s]", module_name(object->site));
        break;
    case HL_DATA_GOT:
        hl_buffer_format(out, "[GOT of %s]", hl_base_name(hl_object_path(object->binary)));
        break;
    case HL_DATA_ALLOCATOR:
        hl_buffer_add_text(out, "[allocator: free blocks and headers]");
        break;
    case HL_DATA_ALLOCATOR_HEAP:
        hl_buffer_format(out, "[heap of %s]", module_name(object->site));
        break;
    case HL_DATA_UNTRACKED:
        hl_buffer_add_text(out, "[heap, allocated too fast to track]");
        break;
    case HL_DATA_VARIABLE:
        add_variable_name(out, object);
        if (rank_among_namesakes(object->binary, object->symbol) > 0)
            hl_buffer_format(out, "@0x%" PRIx64, object->symbol->address);
        break;
    case HL_DATA_ALLOCATION:
        add_site(out, object->site, true);
        break;
    case HL_DATA_NAMED:
        hl_buffer_add_text(out, object->mapping_name);
        break;
    }
}

/* A function's statics already differ by its name. */
static void add_variable_rank(struct hl_buffer *out, const struct hl_data_object *object)
{
    bool has_scope = object->variable.name && strstr(object->variable.name, "::");
    size_t rank = has_scope ? 0 : rank_among_namesakes(object->binary, object->symbol);
    if (rank > 0)
        hl_buffer_format(out, " #%zu", rank);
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
        add_variable_rank(out, object);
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
