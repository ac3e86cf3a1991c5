/* A catalog has two halves, the vendors' tables and libpfm4's. An import replaces one of them. */
#pragma once

#include "base/error.h"
#include "catalog/image.h"

/*
 * Atomically writes the half that `image` has to `path`, and makes its folders. The other half is
 * that of the file which is replaced. Where there is none, and the new file takes the place of the
 * catalog in use, it is that one's.
 */
bool hl_catalog_store(const struct hl_catalog_image *image, const char *path,
                      struct hl_error *error);
