#include "base/pages.h"

#include <stdint.h>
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

/* Half a huge page is worth a whole one, and the kernel aligns a mapping of whole ones. */
static size_t mapped_size(size_t size)
{
    return size < HUGE_PAGE / 2 ? size : (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

void *hl_map_pages(size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX - HUGE_PAGE)
        return NULL;
    size = mapped_size(size);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (size < HUGE_PAGE ? MAP_POPULATE : 0);
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void hl_release_pages(void *pages, size_t size)
{
    if (size >= HUGE_PAGE)
        madvise(pages, size / HUGE_PAGE * HUGE_PAGE, MADV_DONTNEED);
}

void hl_unmap_pages(void *pages, size_t size)
{
    munmap(pages, mapped_size(size));
}
