/* The catalog's self-check. */
#pragma once

#include "base/progress.h"
#include "base/table.h"
#include "catalog/model.h"

/*
 * Encodes every event and compiles every metric of one model, or of all when `only` is NULL. The
 * result has a row for each finding, and the fact "errors" counts the grave ones.
 */
struct hl_table *hl_catalog_check(const struct hl_catalog *catalog, const struct hl_model *only,
                                  const struct hl_progress *progress, struct hl_error *error);
