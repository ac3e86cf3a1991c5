/* Growable arrays. A zeroed one is empty. Growing moves the items. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/compiler.h"

/* Use as a member's type, or name it: struct mapping_list HL_ARRAY_OF(struct mapping); */
#define HL_ARRAY_OF(type) \
    {                     \
        type *items;      \
        size_t count;     \
        size_t capacity;  \
    }
#define HL_ARRAY(type) struct HL_ARRAY_OF(type)

/* Makes room for `more` items after the last. False when memory runs out. */
#define hl_array_reserve(array, more)                                                   \
    ((array)->capacity - (array)->count >= (size_t)(more) ||                            \
     hl_array_grow(&(array)->items, &(array)->capacity, (array)->count, (size_t)(more), \
                   sizeof(*(array)->items)))

/* Appends an item, which may be a compound literal. False when memory runs out. */
#define hl_array_push(array, ...) \
    (hl_array_reserve(array, 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#define hl_array_sort(array, compare) \
    hl_sort((array)->items, (array)->count, sizeof(*(array)->items), compare)

#define hl_array_free(array) \
    (free((void *)(array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

HL_MUST_CHECK bool hl_array_grow(void *items_pointer, size_t *capacity, size_t count, size_t more,
                                 size_t item_size);

/* qsort, but `items` may be NULL when there are none. */
void hl_sort(void *items, size_t count, size_t item_size,
             int (*compare)(const void *, const void *));

/*
 * Binary search. `condition` must hold for each `index` below some point and for none after it;
 * gives that point, from 0 to `count`: hl_partition_point(at, count, items[at].start <= address)
 * Samples arrive in no order, so it is written to compile without branches.
 */
#define hl_partition_point(index, count, condition)           \
    __extension__({                                           \
        size_t point_ = 0;                                    \
        for (size_t left_ = (count); left_ > 0; left_ /= 2) { \
            size_t index = point_ + left_ / 2;                \
            point_ += (condition) ? left_ - left_ / 2 : 0;    \
        }                                                     \
        point_;                                               \
    })

struct hl_string_list HL_ARRAY_OF(const char *);
