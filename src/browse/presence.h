/* Whether the machine at hand can count an event, judged from its PMUs and its settings. */
#pragma once

#include "browse/query.h"
#include "catalog/entries.h"
#include "machine/pmu.h"

/* The machine's first PMU that a table means by this name and compat, or NULL. */
const struct hl_pmu *hl_present_pmu(const struct hl_query *query, const char *table_pmu,
                                    const char *compat);

/* These give the reason why an event cannot be opened, or NULL if it can. */
const char *hl_obstacle_on_pmu(const struct hl_query *query, bool is_present, bool is_uncore);

/* `pmu` is what hl_present_pmu gave for the entry. */
const char *hl_obstacle_to_entry(const struct hl_query *query, const struct hl_catalog_event *entry,
                                 const struct hl_pmu *pmu);
