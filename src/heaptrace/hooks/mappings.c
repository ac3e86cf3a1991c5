/* Anonymous mappings. The kernel reports them too, but merged, and without their caller. */
#include <stdarg.h>
#include <sys/mman.h>

#include "heaptrace/loader/redirect.h"
#include "heaptrace/objects.h"
#include "heaptrace/writer.h"

#define MAPS(name)                                                                           \
    HL_HOOK(HL_FIRST, void *, name,                                                          \
            (void *hint, size_t size, int protection, int flags, int file, off_t offset))    \
    {                                                                                        \
        return mapped(real_##name(hint, size, protection, flags, file, offset), size, flags, \
                      HL_THIS_CALL);                                                         \
    }

/* A file ends whatever was known to be there, such as the stack of a thread that has ended. */
static void *mapped(void *start, size_t size, int flags, struct hl_call call)
{
    if (start != MAP_FAILED && (flags & MAP_ANONYMOUS))
        hl_log_mapping(start, size, call);
    else if (start != MAP_FAILED)
        hl_log(HL_LOG_UNMAP, (uintptr_t)start, size, 0);
    return start;
}

MAPS(mmap)
MAPS(mmap64)

HL_HOOK(HL_FIRST, int, munmap, (void *start, size_t size))
{
    hl_log(HL_LOG_UNMAP, (uintptr_t)start, size, 0);
    return real_munmap(start, size);
}

HL_HOOK(HL_FIRST, void *, mremap, (void *start, size_t size, size_t new_size, int flags, ...))
{
    va_list arguments;
    va_start(arguments, flags);
    void *target = va_arg(arguments, void *);
    va_end(arguments);
    void *moved = real_mremap(start, size, new_size, flags, target);
    if (moved != MAP_FAILED)
        hl_log(HL_LOG_REMAP, (uintptr_t)start, new_size, (uintptr_t)moved);
    return moved;
}
