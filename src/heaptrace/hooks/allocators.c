/*
 * The malloc family, C++'s operators, and the allocators' own entry points. None takes more than
 * four words, so every hook passes four on, and only says which are the size and the old block.
 */
#include <string.h>

#include "heaptrace/loader/redirect.h"
#include "heaptrace/objects.h"

#define WORDS (size_t first, size_t second, size_t third, size_t fourth)

static HL_ALWAYS_INLINE void *allocated(void *block, size_t size, struct hl_call call)
{
    if (HL_LIKELY(hl_may_skip_allocation(block, size, call)))
        return block;
    return hl_log_allocation(block, size, call.return_address, call.stack_pointer,
                             call.frame_pointer);
}

static HL_ALWAYS_INLINE void freeing(size_t block)
{
    if (!hl_may_skip_free((void *)block))
        hl_log_free((void *)block);
}

/* Apart, so that a free that is skipped saves no registers. */
__attribute__((noinline)) static void log_and_free(size_t first, size_t second, size_t third,
                                                   size_t fourth, void(*real) WORDS)
{
    hl_log_free((void *)first);
    real(first, second, third, fourth);
}

/* The old block is logged as freed beforehand, so it loses its name if the call fails. */
#define REALLOCATES(rule, name, old, size)                                      \
    HL_ALLOCATES static void *hook_##name WORDS;                                \
    HL_HOOK(rule, void *, name, WORDS)                                          \
    {                                                                           \
        freeing(old);                                                           \
        void *block = real_##name(first, second, third, fourth);                \
        return HL_LIKELY(block) ? allocated(block, size, HL_THIS_CALL) : block; \
    }

#define ALLOCATES(rule, name, size) REALLOCATES(rule, name, 0, size)

/* As posix_memalign. */
#define ALLOCATES_INTO(name)                                     \
    HL_ALLOCATES static int hook_##name WORDS;                   \
    HL_HOOK(HL_FIRST, int, name, WORDS)                          \
    {                                                            \
        int failure = real_##name(first, second, third, fourth); \
        if (!failure && *(void **)first)                         \
            allocated(*(void **)first, third, HL_THIS_CALL);     \
        return failure;                                          \
    }

#define FREES(rule, name)                                            \
    HL_HOOK(rule, void, name, WORDS)                                 \
    {                                                                \
        if (HL_LIKELY(hl_may_skip_free((void *)first)))              \
            real_##name(first, second, third, fourth);               \
        else                                                         \
            log_and_free(first, second, third, fourth, real_##name); \
    }

// clang-format off
#define MALLOC_FAMILY(prefix) \
    ALLOCATES(HL_FIRST, prefix##malloc, first) \
    ALLOCATES(HL_FIRST, prefix##calloc, first * second) \
    ALLOCATES(HL_FIRST, prefix##aligned_alloc, second) \
    ALLOCATES(HL_FIRST, prefix##memalign, second) \
    ALLOCATES(HL_FIRST, prefix##valloc, first) \
    ALLOCATES(HL_FIRST, prefix##pvalloc, first) \
    ALLOCATES_INTO(prefix##posix_memalign) \
    REALLOCATES(HL_FIRST, prefix##realloc, first, second) \
    REALLOCATES(HL_UNLESS_RUNTIME, prefix##reallocarray, first, second * third) \
    FREES(HL_FIRST, prefix##free) \
    FREES(HL_FIRST, prefix##free_sized) \
    FREES(HL_FIRST, prefix##free_aligned_sized)

#define JEMALLOC(prefix) \
    ALLOCATES(HL_FIRST, prefix##mallocx, first) \
    REALLOCATES(HL_FIRST, prefix##rallocx, first, second) \
    FREES(HL_FIRST, prefix##dallocx) \
    FREES(HL_FIRST, prefix##sdallocx)

/* Every form of new and delete, or of new[] and delete[], under its mangled name. */
#define OPERATORS(new, delete) \
    ALLOCATES(HL_UNLESS_RUNTIME, new##m, first) \
    ALLOCATES(HL_UNLESS_RUNTIME, new##mRKSt9nothrow_t, first) \
    ALLOCATES(HL_UNLESS_RUNTIME, new##mSt11align_val_t, first) \
    ALLOCATES(HL_UNLESS_RUNTIME, new##mSt11align_val_tRKSt9nothrow_t, first) \
    FREES(HL_UNLESS_RUNTIME, delete##Pv) \
    FREES(HL_UNLESS_RUNTIME, delete##Pvm) \
    FREES(HL_UNLESS_RUNTIME, delete##PvRKSt9nothrow_t) \
    FREES(HL_UNLESS_RUNTIME, delete##PvSt11align_val_t) \
    FREES(HL_UNLESS_RUNTIME, delete##PvmSt11align_val_t) \
    FREES(HL_UNLESS_RUNTIME, delete##PvSt11align_val_tRKSt9nothrow_t)

/* mimalloc has each of these for its default heap, and with a heap as the first argument. */
#define MIMALLOC(prefix, one, two) \
    ALLOCATES(HL_FIRST, prefix##zalloc, one) \
    ALLOCATES(HL_FIRST, prefix##mallocn, (one) * (two)) \
    ALLOCATES(HL_FIRST, prefix##malloc_small, one) \
    ALLOCATES(HL_FIRST, prefix##malloc_aligned, one) \
    ALLOCATES(HL_FIRST, prefix##zalloc_aligned, one) \
    ALLOCATES(HL_FIRST, prefix##calloc_aligned, (one) * (two)) \
    REALLOCATES(HL_FIRST, prefix##rezalloc, one, two) \
    REALLOCATES(HL_FIRST, prefix##realloc_aligned, one, two)

MALLOC_FAMILY()
OPERATORS(_Znw, _Zdl)
OPERATORS(_Zna, _Zda)
ALLOCATES(HL_UNLESS_RUNTIME, strdup, strlen(block) + 1)
ALLOCATES(HL_UNLESS_RUNTIME, strndup, strlen(block) + 1)

JEMALLOC()
JEMALLOC(je_)
MALLOC_FAMILY(je_)

MALLOC_FAMILY(tc_)
ALLOCATES(HL_FIRST, tc_new, first)
ALLOCATES(HL_FIRST, tc_newarray, first)
FREES(HL_FIRST, tc_delete)
FREES(HL_FIRST, tc_deletearray)

MALLOC_FAMILY(mi_)
MIMALLOC(mi_, first, second)
MIMALLOC(mi_heap_, second, third)
ALLOCATES(HL_FIRST, mi_heap_malloc, second)
ALLOCATES(HL_FIRST, mi_heap_calloc, second * third)
REALLOCATES(HL_FIRST, mi_heap_realloc, second, third)
ALLOCATES(HL_FIRST, mi_zalloc_small, first)
ALLOCATES(HL_FIRST, mi_strdup, strlen(block) + 1)
ALLOCATES(HL_FIRST, mi_new, first)
ALLOCATES(HL_FIRST, mi_new_n, first * second)
ALLOCATES(HL_FIRST, mi_new_aligned, first)
FREES(HL_FIRST, mi_free_size)
FREES(HL_FIRST, mi_free_aligned)
FREES(HL_FIRST, mi_free_size_aligned)
// clang-format on
