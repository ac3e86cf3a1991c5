/*
 * The answer to "where does the cost go?" in one table. Each event has rows in several sections,
 * as far as it measured them: "level", "data", "code", "callers", "inclusive" and "address".
 */
#pragma once

#include "analysis/filter.h"
#include "analysis/session.h"
#include "base/table.h"

/* `top` limits each section of code or data; 0 is no limit. `filter` may be NULL. */
struct hl_table *hl_overview(const struct hl_session *session, const struct hl_filter *filter,
                             size_t top, struct hl_error *error);
