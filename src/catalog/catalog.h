/*
 * The built-in tables and, over them, the imported ones. Opening maps a file and reads only its
 * header. An open catalog never changes, so any number of threads may share it.
 */
#pragma once

#include "base/error.h"
#include "base/warnings.h"

struct hl_catalog;

/*
 * Finds the imported tables by itself (see locate.h). If they cannot be used, a warning says why
 * and the built-in ones remain. NULL only when memory runs out. `warnings` may be NULL.
 */
struct hl_catalog *hl_catalog_open(struct hl_warnings *warnings, struct hl_error *error);

/* With the imported tables of `path`, which must be usable, or with none when it is NULL. */
struct hl_catalog *hl_catalog_open_file(const char *path, struct hl_error *error);

void hl_catalog_close(struct hl_catalog *catalog);

struct hl_catalog_origin {
    const char *path;   /* of the compiled file */
    const char *source; /* what it was compiled from */
    const char *licence;
};

/* Of the vendors' tables. False when none are imported. */
bool hl_catalog_origin(const struct hl_catalog *catalog, struct hl_catalog_origin *origin);
