#include "symbols/object.h"

#include <unistd.h>

#include "base/file.h"
#include "symbols/demangle.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/elf/code.h"
#include "symbols/elf/plt.h"
#include "symbols/jit_map.h"
#include "symbols/kernel.h"
#include "symbols/search.h"

static bool has_offsets(const struct hl_object *object)
{
    return object->identity.kind == HL_OBJECT_FILE || object->identity.kind == HL_OBJECT_VDSO;
}

static void warn_of_memory(struct hl_object *object)
{
    hl_warn(&object->warnings, "no symbols for %s: out of memory", object->identity.path);
}

static void open_binary(struct hl_object *object)
{
    if (has_offsets(object) && hl_search_binary(object) &&
        !hl_segments_read(&object->segments, &object->binary))
        warn_of_memory(object);
}

bool hl_object_read_elf_symbols(struct hl_object *object)
{
    const struct hl_elf *binary = &object->binary;
    const struct hl_elf *full = binary;
    if (!hl_elf_has_symbol_table(binary) &&
        hl_search_debug_file(object, hl_elf_has_symbol_table, &object->symbol_file))
        full = &object->symbol_file;

    struct hl_elf_symbols *own = &object->own;
    if (!hl_elf_symbols_add(own, full, SHT_SYMTAB, binary) ||
        !hl_elf_symbols_add(own, binary, SHT_DYNSYM, binary) ||
        !hl_symbol_table_finish(&own->placed, HL_ALIAS_BEST) ||
        !hl_symbol_table_finish(&own->thread_local, HL_ALIAS_BEST) ||
        !hl_plt_add(&own->placed, binary, &object->arena))
        return false;
    if (own->placed.count == 0)
        hl_warn(&object->warnings, "no symbols for %s: the file is stripped or damaged",
                object->identity.path);
    if (binary->header.e_type != ET_REL)
        hl_clip_data_symbols(&own->placed, binary);
    object->got = hl_got_find(binary);
    object->table = &own->placed;
    return true;
}

bool hl_object_read_text(struct hl_object *object, const char *path)
{
    struct hl_error error;
    object->text.size = 0;
    int descriptor = hl_open_regular(path, NULL, &error);
    if (descriptor >= 0) {
        close(descriptor);
        if (hl_read_file(path, HL_LARGEST_SYMBOL_LIST, &object->text, &error))
            return true;
    }
    if (error.kind != HL_ERROR_NOT_FOUND)
        hl_warn(&object->warnings, "symbols cannot be read: %s", error.message);
    return false;
}

static bool read_symbols(struct hl_object *object)
{
    switch (object->identity.kind) {
    case HL_OBJECT_JIT:
        return hl_jit_map_load(object);
    case HL_OBJECT_KERNEL:
        return hl_kernel_load(object);
    case HL_OBJECT_MODULE:
        return hl_kernel_module_load(object);
    default:
        return !object->binary.handle || hl_object_read_elf_symbols(object);
    }
}

static void advance(struct hl_object *object, enum hl_object_stage stage)
{
    if (HL_LIKELY(atomic_load_explicit(&object->stage, memory_order_acquire) >= stage))
        return;
    pthread_mutex_lock(&object->lock);
    if (object->stage == HL_OBJECT_DECLARED) {
        open_binary(object);
        object->stage = HL_OBJECT_OPENED;
    }
    if (object->stage < stage) {
        if (!read_symbols(object))
            warn_of_memory(object);
        object->stage = HL_OBJECT_LOADED;
    }
    pthread_mutex_unlock(&object->lock);
}

void hl_object_load(struct hl_object *object)
{
    advance(object, HL_OBJECT_LOADED);
}

bool hl_object_address(struct hl_object *object, uint64_t position, uint64_t *address)
{
    hl_object_load(object);
    if (has_offsets(object))
        return hl_segments_address(&object->segments, position, address);
    *address = position + object->shift;
    return object->table != NULL;
}

const struct hl_symbol *hl_object_symbol(struct hl_object *object, uint64_t address)
{
    hl_object_load(object);
    return object->table ? hl_symbol_table_find(object->table, address) : NULL;
}

const struct hl_symbol *hl_object_symbol_at(struct hl_object *object, uint64_t position)
{
    uint64_t address;
    return hl_object_address(object, position, &address) ? hl_object_symbol(object, address) : NULL;
}

bool hl_object_is_got(struct hl_object *object, uint64_t address)
{
    hl_object_load(object);
    return hl_got_holds(&object->got, address);
}

const char *hl_object_function(struct hl_object *object, uint64_t address)
{
    const struct hl_symbol *symbol = hl_object_symbol(object, address);
    if (!symbol)
        return NULL;
    pthread_mutex_lock(&object->lock);
    const char *name = hl_demangle(symbol->name, &object->arena);
    pthread_mutex_unlock(&object->lock);
    return name;
}

const struct hl_symbol *hl_object_symbols(struct hl_object *object, size_t *count)
{
    hl_object_load(object);
    *count = object->table ? object->table->count : 0;
    return object->table ? object->table->items : NULL;
}

bool hl_object_image(struct hl_object *object, uint64_t start, uint64_t length,
                     uint64_t file_offset, bool executable, struct hl_image *image)
{
    advance(object, HL_OBJECT_OPENED);
    return hl_segments_image(&object->segments, start, length, file_offset, executable, image);
}

void hl_object_free(struct hl_object *object)
{
    hl_elf_code_free(object->code);
    hl_debug_info_free(object->debug_info);
    hl_kernel_modules_free(&object->modules);
    hl_array_free(&object->own.placed);
    hl_array_free(&object->own.thread_local);
    hl_array_free(&object->segments.loaded);
    hl_buffer_free(&object->text);
    hl_elf_close(&object->symbol_file);
    hl_elf_close(&object->binary);
    hl_warnings_free(&object->warnings);
    hl_arena_free(&object->arena);
    pthread_mutex_destroy(&object->lock);
}

const char *hl_object_path(const struct hl_object *object)
{
    return object->identity.path;
}
