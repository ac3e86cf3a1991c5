/* Compiles the event tables of a libpfm4 release into a catalog file. */
#pragma once

#include "base/table.h"
#include "import/libpfm/sources.h"

/*
 * `origin` says where the sources came from. `destination` keeps its vendors' tables, and changes
 * only if something was imported. A broken entry is left out with a warning that gives its file
 * and line. The result has a row for each architecture.
 */
struct hl_table *hl_libpfm_import(const struct hl_libpfm_sources *sources, const char *origin,
                                  const char *destination, struct hl_error *error);
