/* The definitions that ours hide: libc's, or those of jemalloc, tcmalloc or a sanitizer. */
#pragma once

#include <stdatomic.h>

#include "base/compiler.h"

// clang-format off
#define HL_INTERPOSED(each) \
    each(free) each(malloc) each(calloc) each(realloc) each(posix_memalign) each(aligned_alloc) \
    each(memalign) each(valloc) each(pvalloc) each(mmap) each(mmap64) each(munmap) each(mremap) \
    each(pthread_create)
// clang-format on

#define HL_NEXT_MEMBER(name) void *_Atomic name##_function;
extern struct hl_next {
    HL_INTERPOSED(HL_NEXT_MEMBER)
} hl_next;

void hl_find_next_definitions(void);

static inline void *hl_next_definition(void *_Atomic *member)
{
    if (HL_UNLIKELY(!atomic_load_explicit(member, memory_order_relaxed)))
        hl_find_next_definitions();
    return atomic_load_explicit(member, memory_order_relaxed);
}

#define HL_NEXT(name) ((__typeof__(&(name)))hl_next_definition(&hl_next.name##_function))
