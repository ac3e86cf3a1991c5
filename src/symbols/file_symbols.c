#include "symbols/file_symbols.h"

#include "base/text.h"
#include "symbols/elf/mini_debug_info.h"
#include "symbols/elf/plt.h"
#include "symbols/search.h"

static void warn_unless_absent(struct hl_object *object, const struct hl_error *error)
{
    if (error->kind != HL_ERROR_NOT_FOUND)
        hl_warn(&object->warnings, "some symbols of %s cannot be read: %s",
                hl_base_name(object->identity.path), error->message);
}

/* NULL when there is none. */
static const struct hl_elf *find_symbol_table(struct hl_object *object)
{
    struct hl_error error;
    if (hl_elf_has_symbol_table(&object->binary))
        return &object->binary;
    if (hl_search_debug_file(object, hl_elf_has_symbol_table, &object->symbol_file) ||
        hl_mini_debug_info_open(&object->symbol_file, &object->binary, &error))
        return &object->symbol_file;
    warn_unless_absent(object, &error);
    return NULL;
}

bool hl_file_symbols_load(struct hl_object *object)
{
    const struct hl_elf *binary = &object->binary;
    const struct hl_elf *full = find_symbol_table(object);
    struct hl_elf_symbols *own = &object->own;
    struct hl_error error;
    if (!hl_go_table_open(&object->go_table, binary, &error) && !full)
        warn_unless_absent(object, &error);

    if (!(full ? hl_elf_symbols_add(own, full, SHT_SYMTAB, binary)
               : hl_go_table_add_functions(&object->go_table, &own->placed)) ||
        !hl_elf_symbols_add(own, binary, SHT_DYNSYM, binary) ||
        !hl_symbol_table_finish(&own->placed, HL_ALIAS_BEST) ||
        !hl_symbol_table_finish(&own->thread_local, HL_ALIAS_BEST) ||
        !hl_plt_add(&own->placed, binary, &object->arena))
        return false;
    if (own->placed.count == 0)
        hl_warn(&object->warnings, "no symbols for %s: the file is stripped or damaged",
                object->identity.path);
    object->stripped = !full && own->placed.count > 0 && object->identity.kind == HL_OBJECT_FILE;
    if (binary->header.e_type != ET_REL)
        hl_clip_data_symbols(&own->placed, binary);
    object->got = hl_got_find(binary);
    object->table = &own->placed;
    return true;
}
