/* Anonymous mappings. The kernel reports them too, but merged, and without their caller. */
#undef _FILE_OFFSET_BITS /* which would rename mmap to mmap64 */

#include <stdarg.h>
#include <sys/mman.h>

#include "heaptrace/next.h"
#include "heaptrace/writer.h"

static void unmapping(void *start, size_t size)
{
    if (hl_tracker_is_on())
        hl_tracker_log(HL_LOG_UNMAP, hl_tracker_stamp(), (uintptr_t)start, size, 0);
}

static void *mapped(void *start, size_t size, int flags, struct hl_call call)
{
    if (start != MAP_FAILED && (flags & MAP_ANONYMOUS))
        hl_tracker_created(HL_LOG_MAP, start, size, call);
    else if (start != MAP_FAILED && (flags & MAP_FIXED))
        unmapping(start, size);
    return start;
}

HL_INTERPOSE void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    return mapped(HL_NEXT(mmap)(addr, len, prot, flags, fd, offset), len, flags, HL_THIS_CALL);
}

HL_INTERPOSE void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
    return mapped(HL_NEXT(mmap64)(addr, len, prot, flags, fd, offset), len, flags, HL_THIS_CALL);
}

HL_INTERPOSE int munmap(void *addr, size_t len)
{
    unmapping(addr, len);
    return HL_NEXT(munmap)(addr, len);
}

HL_INTERPOSE void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    void *target = flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL;
    va_end(arguments);

    bool is_on = hl_tracker_is_on();
    uint64_t stamp = is_on ? hl_tracker_stamp() : 0;
    void *moved = HL_NEXT(mremap)(addr, old_len, new_len, flags, target);
    if (is_on && moved != MAP_FAILED)
        hl_tracker_log(HL_LOG_REMAP, stamp, (uintptr_t)addr, new_len, (uintptr_t)moved);
    return moved;
}
