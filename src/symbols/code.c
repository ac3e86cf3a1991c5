#include "symbols/code.h"

#include "symbols/elf/code.h"
#include "symbols/object.h"
#include "symbols/object_state.h"

/* Takes no lock, since a caller may hold the object's. Of two threads that race, one gives way. */
static struct hl_elf_code *code_of(struct hl_object *object)
{
    hl_object_load(object);
    struct hl_elf_code *known = object->code;
    if (known)
        return known;
    struct hl_elf_code *made = hl_elf_code_new(&object->binary, &object->segments);
    if (atomic_compare_exchange_strong(&object->code, &known, made))
        return made;
    hl_elf_code_free(made);
    return known;
}

const struct hl_code *hl_object_code(struct hl_object *object)
{
    return hl_elf_code(code_of(object));
}

const struct hl_function *hl_object_function_at(struct hl_object *object, uint64_t address)
{
    return hl_elf_function_at(code_of(object), address);
}

const struct hl_code_range *hl_object_function_range(struct hl_object *object, uint64_t address)
{
    return hl_elf_function_range(code_of(object), address);
}

bool hl_object_open_binary(struct hl_object *object, struct hl_elf *elf)
{
    struct hl_error ignored;
    hl_object_load(object);
    const struct hl_elf *binary = &object->binary;
    if (!binary->copy)
        return hl_elf_open_again(elf, binary, &ignored);
    size_t size;
    const char *bytes = elf_rawfile(binary->handle, &size);
    void *copy = bytes ? malloc(size) : NULL;
    return copy && hl_elf_open_bytes(elf, memcpy(copy, bytes, size), size);
}
