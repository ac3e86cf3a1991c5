#include "base/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/* Not calloc: its pages would fault twice, once when a slot is read and again when it is filled. */
void *hl_allocate_table(size_t count, size_t item_size)
{
    size_t size;
    void *table;
    if (__builtin_mul_overflow(count, item_size, &size) ||
        posix_memalign(&table, size >= HUGE_PAGE ? HUGE_PAGE : HL_CACHE_LINE, size) != 0)
        return NULL;
    if (size >= HUGE_PAGE)
        madvise(table, size, MADV_HUGEPAGE);
    return memset(table, 0, size);
}
