/* Reads a zlib stream in pieces. A copy of an inflater resumes where the original stood. */
#pragma once

#include "base/cursor.h"

struct hl_inflater;

/* Both give NULL when memory runs out. The input must outlive the inflater. */
struct hl_inflater *hl_inflater_new(struct hl_cursor input);
struct hl_inflater *hl_inflater_copy(struct hl_inflater *inflater);

/* False when the stream is damaged or ends before `size` bytes. */
bool hl_inflater_read(struct hl_inflater *inflater, void *bytes, size_t size);

/* The first byte of the input that has not been consumed. */
const uint8_t *hl_inflater_next_input(const struct hl_inflater *inflater);

/* Whether the stream ends here, with the right checksum. */
bool hl_inflater_is_complete(struct hl_inflater *inflater);

void hl_inflater_free(struct hl_inflater *inflater);
