/*
 * Where the imported tables are kept. The first of these that applies holds:
 *
 *  1. $HWLENS_CATALOG, where the empty string means that there are none;
 *  2. share/hwlens/vendor.catalog beside the program or library, as in a build tree;
 *  3. hwlens/vendor.catalog in the user's data folder;
 *  4. share/hwlens/vendor.catalog up to three folders above the program or library, as in an
 *     installation under any prefix;
 *  5. the same under /usr/local and /usr, for programs that link the static library.
 */
#pragma once

#include <limits.h>

#include "base/error.h"

struct hl_catalog_path {
    char text[PATH_MAX];
};

bool hl_catalog_locate(struct hl_catalog_path *path);

/* Where an import goes: 1, or 2 in a build tree or if it exists, or else 3. */
bool hl_catalog_destination(struct hl_catalog_path *path, struct hl_error *error);
