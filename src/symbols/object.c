#include "symbols/object.h"

#include "symbols/demangle.h"
#include "symbols/file_symbols.h"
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
        return !object->binary.handle || hl_file_symbols_load(object);
    }
}

static void advance(struct hl_object *object, enum hl_object_stage stage)
{
    if (HL_LIKELY(atomic_load_explicit(&object->stage, memory_order_acquire) >= stage))
        return;
    if (object->identity.kernel)
        advance(object->identity.kernel, stage);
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
    if (!hl_object_address(object, position, &address))
        return NULL;
    const struct hl_symbol *symbol = hl_object_symbol(object, address);
    if (!symbol && object->stripped && !object->had_unnamed_code)
        object->had_unnamed_code = true;
    return symbol;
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

const char *hl_object_path(const struct hl_object *object)
{
    return object->identity.path;
}
