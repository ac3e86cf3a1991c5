/*
 * What the standard libraries' types are to those who use them. Names are qualified, without a
 * keyword, and may be NULL.
 */
#pragma once

#include "symbols/types.h"

/* People know `hits`, not `hits._M_i`. The library's nodes and pairs hold their data, though. */
bool hl_is_library_value(const char *name, const struct hl_type *record);
bool hl_is_library_typedef(const char *name); /* of a value, such as pthread_mutex_t */

/* It stands for its only field, as std::array and UnsafeCell do. */
bool hl_is_library_wrapper(const char *name, const struct hl_type *record);

/* Bytes in which a value of its first template argument is constructed later. */
bool hl_is_library_storage(const char *name);

bool hl_is_library_type(const char *name);
