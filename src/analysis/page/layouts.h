/* The costliest types, as the page draws them on cache lines. */
#pragma once

#include "analysis/layout/layout.h"
#include "base/table.h"

/* A row for each type, which its rank identifies. "members" has the type's own fields. */
struct hl_table *hl_page_layouts_table(const struct hl_layouts *layouts, size_t event);

/* Null for a type that the table lacks. `type` may be NULL. */
struct hl_value hl_layout_rank(const struct hl_layouts *layouts, size_t event,
                               const struct hl_type *type);
