/*
 * C++'s operators new and delete, under their mangled names. jemalloc and tcmalloc define them
 * without calling malloc. Each is passed on to its own next definition, so a program keeps the
 * allocator, the new-handler and the exceptions that it would have had.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "heaptrace/allocation.h"
#include "heaptrace/writer.h"

#if __SIZEOF_SIZE_T__ == 8 /* the names below spell size_t as unsigned long */

/*
 * A C program may load C++ code with dlopen. Its runtime is then not among the next definitions,
 * though its calls come here.
 */
static void *find_operator(const char *name, void *last_resort)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++.so.1"};
    void *function = dlsym(RTLD_NEXT, name);
    for (size_t index = 0; !function && index < HL_COUNT(runtimes); index++) {
        void *runtime = dlopen(runtimes[index], RTLD_LAZY | RTLD_NOLOAD);
        function = runtime ? dlsym(runtime, name) : NULL;
    }
    return function ? function : last_resort;
}

/* Null unless a C++ runtime was loaded with the program. */
extern void __cxa_throw(void *, void *, void (*)(void *)) __attribute__((weak));

/* Defines next_NAME(). It is called at the start if it can be, for the reason given in next.c. */
#define NEXT_OPERATOR(name, last_resort)                                     \
    static __typeof__(&(name)) next_##name(void)                             \
    {                                                                        \
        static void *_Atomic cache;                                          \
        void *function = atomic_load_explicit(&cache, memory_order_relaxed); \
        if (HL_UNLIKELY(!function))                                          \
            cache = function = find_operator(#name, (void *)(last_resort));  \
        return (__typeof__(&(name)))function;                                \
    }                                                                        \
    __attribute__((constructor)) static void prepare_##name(void)            \
    {                                                                        \
        if (__cxa_throw)                                                     \
            next_##name();                                                   \
    }

/* Last resorts, for code that has its runtime linked in. Nothing here can throw its bad_alloc. */
static void *new_or_abort(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

static void *aligned_new_or_null(size_t size, size_t alignment)
{
    void *block;
    return posix_memalign(&block, HL_MAX(alignment, sizeof(void *)), size) == 0 ? block : NULL;
}

static void *aligned_new_or_abort(size_t size, size_t alignment)
{
    void *block = aligned_new_or_null(size, alignment);
    if (!block)
        abort();
    return block;
}

static HL_ALWAYS_INLINE void begin_new(struct hl_call call)
{
    if (!hl_allocation.outer_call.stack)
        hl_allocation.outer_call = call;
    hl_allocation.last_block = NULL;
}

/* Logs the block unless malloc, or an inner operator, has just done so. */
static HL_ALWAYS_INLINE void *end_new(void *block, size_t size, struct hl_call call)
{
    if (hl_allocation.outer_call.stack)
        call = hl_allocation.outer_call;
    hl_allocation.outer_call.stack = NULL;
    if (hl_allocation.last_block == block)
        return block;
    hl_allocation.last_block = block;
    return hl_tracker_created(HL_LOG_ALLOCATE, block, size, call);
}

#define OPERATOR_NEW(name, last_resort, parameters, ...)       \
    HL_INTERPOSE void *name parameters;                        \
    NEXT_OPERATOR(name, last_resort)                           \
    void *name parameters                                      \
    {                                                          \
        __typeof__(&(name)) next = next_##name();              \
        begin_new(HL_THIS_CALL);                               \
        return end_new(next(__VA_ARGS__), size, HL_THIS_CALL); \
    }

#define OPERATOR_DELETE(name, parameters, ...) \
    HL_INTERPOSE void name parameters;         \
    NEXT_OPERATOR(name, free)                  \
    void name parameters                       \
    {                                          \
        hl_tracker_freeing(block);             \
        next_##name()(__VA_ARGS__);            \
    }

/* Every form of one pair: new and delete, or new[] and delete[]. */
// clang-format off
#define OPERATORS(new, delete) \
    OPERATOR_NEW(new##m, new_or_abort, (size_t size), size) \
    OPERATOR_NEW(new##mRKSt9nothrow_t, malloc, (size_t size, void *tag), size, tag) \
    OPERATOR_NEW(new##mSt11align_val_t, aligned_new_or_abort, \
                 (size_t size, size_t alignment), size, alignment) \
    OPERATOR_NEW(new##mSt11align_val_tRKSt9nothrow_t, aligned_new_or_null, \
                 (size_t size, size_t alignment, void *tag), size, alignment, tag) \
    OPERATOR_DELETE(delete##Pv, (void *block), block) \
    OPERATOR_DELETE(delete##Pvm, (void *block, size_t size), block, size) \
    OPERATOR_DELETE(delete##PvRKSt9nothrow_t, (void *block, void *tag), block, tag) \
    OPERATOR_DELETE(delete##PvSt11align_val_t, (void *block, size_t alignment), block, alignment) \
    OPERATOR_DELETE(delete##PvmSt11align_val_t, \
                    (void *block, size_t size, size_t alignment), block, size, alignment) \
    OPERATOR_DELETE(delete##PvSt11align_val_tRKSt9nothrow_t, \
                    (void *block, size_t alignment, void *tag), block, alignment, tag)

OPERATORS(_Znw, _Zdl)
OPERATORS(_Zna, _Zda)
// clang-format on

#endif
