/* Calls the definition that ours hides: libc's, or that of jemalloc, tcmalloc or a sanitizer. */
#pragma once

#include <dlfcn.h>
#include <stdatomic.h>

#include "base/compiler.h"

static inline void *hl_next_definition(void *_Atomic *cache, const char *name)
{
    void *function = atomic_load_explicit(cache, memory_order_relaxed);
    if (HL_UNLIKELY(!function)) {
        function = dlsym(RTLD_NEXT, name);
        atomic_store_explicit(cache, function, memory_order_relaxed);
    }
    return function;
}

/* NULL when there is none. */
#define HL_NEXT(function)                                                 \
    ({                                                                    \
        static void *_Atomic cache;                                       \
        (__typeof__(&(function)))hl_next_definition(&cache, #function);   \
    })
