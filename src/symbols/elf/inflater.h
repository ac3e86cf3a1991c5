/* Reads a zlib stream in pieces. It can be saved, and resumed from there any number of times. */
#pragma once

#include "base/cursor.h"

struct hl_inflater;

/* Each gives NULL when memory runs out. The input must outlive the inflater. */
struct hl_inflater *hl_inflater_new(struct hl_cursor input);
struct hl_inflater *hl_inflater_save(struct hl_inflater *inflater); /* only to resume or free */
struct hl_inflater *hl_inflater_resume(struct hl_inflater *saved);

/* False when the stream is damaged or ends before `size` bytes. */
bool hl_inflater_read(struct hl_inflater *inflater, void *bytes, size_t size);

/* The first byte of the input that has not been consumed. */
const uint8_t *hl_inflater_next_input(const struct hl_inflater *inflater);

/* Whether the stream ends here, with the right checksum. */
bool hl_inflater_is_complete(struct hl_inflater *inflater);

void hl_inflater_free(struct hl_inflater *inflater);
