/* The malloc family. */
#include <malloc.h>
#include <stdlib.h>

#include "heaptrace/allocation.h"
#include "heaptrace/next.h"
#include "heaptrace/writer.h"

_Thread_local struct hl_allocation_in_progress hl_allocation;

static HL_ALWAYS_INLINE void *allocated(void *block, size_t size, struct hl_call call)
{
    if (hl_allocation.outer_call.stack) {
        call = hl_allocation.outer_call;
        hl_allocation.outer_call.stack = NULL;
    }
    hl_allocation.last_block = block;
    return hl_tracker_created(HL_LOG_ALLOCATE, block, size, call);
}

HL_INTERPOSE void *malloc(size_t size)
{
    return allocated(HL_NEXT(malloc)(size), size, HL_THIS_CALL);
}

HL_INTERPOSE void *calloc(size_t nmemb, size_t size)
{
    /* Before glibc 2.34, dlsym calls calloc, and copes if that fails. */
    __typeof__(&calloc) next = HL_NEXT(calloc);
    return next ? allocated(next(nmemb, size), nmemb * size, HL_THIS_CALL) : NULL;
}

/* libc's reallocarray comes here too. */
HL_INTERPOSE void *realloc(void *ptr, size_t size)
{
    /* The old block is gone as of now, but only if the call succeeds. */
    uintptr_t old = hl_tracker_may_be_large(ptr) ? (uintptr_t)ptr : 0;
    uint64_t stamp = old ? hl_tracker_stamp() : 0;
    void *moved = HL_NEXT(realloc)(ptr, size);
    if (old && (moved || size == 0))
        hl_tracker_log(HL_LOG_FREE, stamp, old, 0, 0);
    return allocated(moved, size, HL_THIS_CALL);
}

HL_INTERPOSE void free(void *ptr)
{
    hl_tracker_freeing(ptr);
    HL_NEXT(free)(ptr);
}

HL_INTERPOSE int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    int failure = HL_NEXT(posix_memalign)(memptr, alignment, size);
    allocated(failure ? NULL : *memptr, size, HL_THIS_CALL);
    return failure;
}

HL_INTERPOSE void *aligned_alloc(size_t alignment, size_t size)
{
    return allocated(HL_NEXT(aligned_alloc)(alignment, size), size, HL_THIS_CALL);
}

HL_INTERPOSE void *memalign(size_t alignment, size_t size)
{
    return allocated(HL_NEXT(memalign)(alignment, size), size, HL_THIS_CALL);
}

HL_INTERPOSE void *valloc(size_t size)
{
    return allocated(HL_NEXT(valloc)(size), size, HL_THIS_CALL);
}

HL_INTERPOSE void *pvalloc(size_t size)
{
    return allocated(HL_NEXT(pvalloc)(size), size, HL_THIS_CALL);
}

/* AddressSanitizer would otherwise refuse to start a program in which it is not loaded first. */
HL_INTERPOSE const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
