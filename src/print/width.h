/* How many columns of a terminal escaped text takes, whatever the user's locale. */
#pragma once

#include <stddef.h>

size_t hl_text_width(const char *text, size_t length);

/* The size in bytes of the longest start of `text` that fits in `columns`. */
size_t hl_text_fitting(const char *text, size_t length, size_t columns);
