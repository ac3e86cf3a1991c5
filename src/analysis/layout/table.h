/* Layouts as rows, for JSON, CSV and the C API. */
#pragma once

#include "analysis/layout/layout.h"
#include "base/table.h"

/* Fails if a type was asked for and none has that name. */
struct hl_table *hl_layouts_table(const struct hl_layouts *layouts, struct hl_error *error);
