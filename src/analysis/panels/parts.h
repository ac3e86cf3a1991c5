/* The panels that need an analysis of their own. Each is NULL on failure. */
#pragma once

#include "analysis/filter.h"
#include "analysis/session.h"
#include "base/table.h"

/* A row for each event, whose "cells" are bands of addresses by stretches of time. */
struct hl_table *hl_heat_panel(const struct hl_session *session, const struct hl_filter *filter,
                               struct hl_error *error);

/* The heaviest nodes of the call tree, each after its parent. */
struct hl_table *hl_flame_panel(const struct hl_session *session, const struct hl_filter *filter,
                                size_t most_nodes, struct hl_error *error);

/* Adds sentences to a table whose columns are "event" and "finding". */
void hl_add_findings(struct hl_table *findings, const struct hl_table *overview,
                     const struct hl_table *localities, const struct hl_table *sharing);
