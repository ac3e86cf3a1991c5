#include "base/array.h"

#include <string.h>

enum { FIRST_CAPACITY = 8 };

bool hl_array_grow(void *items_pointer, size_t *capacity, size_t count, size_t more,
                   size_t item_size)
{
    size_t needed;
    if (__builtin_add_overflow(count, more, &needed))
        return false;
    size_t wanted = HL_MAX(needed, HL_MAX(*capacity * 2, (size_t)FIRST_CAPACITY));

    /* The pointer's real type is the caller's, so it is copied rather than dereferenced. */
    void *items;
    memcpy(&items, items_pointer, sizeof(items));
    items = reallocarray(items, wanted, item_size);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof(items));
    *capacity = wanted;
    return true;
}

void hl_sort(void *items, size_t count, size_t item_size,
             int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
