#include "symbols/allocation/allocator_code.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

/* Without the prefixes and suffixes that aliases and clones have. */
static struct hl_span plain_name(const char *name)
{
    static const char *const prefixes[] = {"__GI_", "__libc_", "__"};
    for (size_t i = 0; i < HL_COUNT(prefixes); i++)
        name += hl_starts_with(name, prefixes[i]) ? strlen(prefixes[i]) : 0;
    return (struct hl_span){name, strcspn(name, ".@")};
}

static bool is_allocator_function(const char *name)
{
    /* glibc's and musl's; then jemalloc's, mimalloc's and tcmalloc's, which may be linked in. */
    static const char *const names[] = {
        "malloc",
        "calloc",
        "realloc",
        "free",
        "cfree",
        "memalign",
        "aligned_alloc",
        "posix_memalign",
        "malloc_usable_size",
        "malloc_trim",
        "malloc_consolidate",
        "unlink_chunk",
        "sysmalloc",
        "systrim",
        "munmap_chunk",
        "mremap_chunk",
        "default_morecore",
        "malloc_impl",
        "nontrivial_free",
    };
    static const char *const prefixes[] = {
        "_int_malloc",  "_int_free", "_int_realloc", "_int_memalign", "tcache_get", "tcache_put",
        "tcache_init",  "je_",       "_rjem_",       "_mi_",          "mi_malloc",  "mi_free",
        "_ZN8tcmalloc", "tc_malloc", "tc_free",      "tc_new",        "tc_delete",  NULL,
    };
    struct hl_span plain = plain_name(name);
    for (size_t i = 0; i < HL_COUNT(names); i++) {
        if (hl_span_is(plain, names[i]))
            return true;
    }
    return hl_starts_with_any(name, prefixes);
}

bool hl_is_allocator_code(struct hl_object *object, uint64_t address)
{
    static const char *const allocators[] = {"libjemalloc", "libtcmalloc", "libmimalloc", NULL};
    static const char *const c_libraries[] = {"libc.so", "libc-2.", NULL};
    const char *file = hl_base_name(hl_object_path(object));
    if (hl_starts_with_any(file, allocators))
        return true;
    const struct hl_symbol *symbol = hl_object_symbol(object, address);
    if (symbol || !hl_starts_with_any(file, c_libraries))
        return symbol && is_allocator_function(symbol->name);

    /* A stripped glibc has malloc's helpers just before the functions that it exports. */
    size_t count;
    const struct hl_symbol *all = hl_object_symbols(object, &count);
    size_t next = hl_partition_point(i, count, all[i].address <= address);
    return next < count && is_allocator_function(all[next].name);
}
