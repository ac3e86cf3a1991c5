/* What the fuzz targets share. Each is also built with replay.c, to run the inputs that once
 * failed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/table.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A file that holds the input until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t size);
/* The input as a string, until the next call. */
const char *fuzz_text(const uint8_t *bytes, size_t size);

/* Renders the table in every format, and frees it. It may be NULL. */
void fuzz_render(struct hl_table *table);
