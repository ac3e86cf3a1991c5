/* Finds the PMUs that a name in perf's syntax means, and adds an event on each. */
#pragma once

#include "event/request.h"

/* NAME and NAME/TERMS/: a generic, vendor or sysfs name, or a raw code such as r1d1. */
enum hl_read_verdict hl_read_name(struct hl_request *request, struct hl_span name,
                                  const struct hl_terms *terms);

/* PMU/TERMS/ */
enum hl_read_verdict hl_read_pmu(struct hl_request *request, struct hl_span name,
                                 const struct hl_terms *terms);

/* Adds an entry on each of its PMUs. Declines when the machine's PMUs show that it is not theirs.
 */
enum hl_read_verdict hl_read_entry(struct hl_request *request, const char *place,
                                   const struct hl_catalog_event *entry,
                                   const struct hl_terms *terms);

/* Adds a generic hardware or cache event on each core PMU. */
bool hl_add_generic(struct hl_request *request, enum hl_attr_type type, uint64_t config,
                    const struct hl_terms *terms);

/* Adds an event whose type and config are given as numbers. */
bool hl_add_numbers(struct hl_request *request, uint32_t type, uint64_t config,
                    const struct hl_terms *terms);

/* Of a name's expansions, from `first` on, keeps the ones that are meant, in order of their PMUs.
 */
void hl_choose_expansions(struct hl_request *request, size_t first);

/* The tool's "slots" is a constant of Arm CPUs. Bare, the name is Intel's counter. */
bool hl_needs_its_pmu(const struct hl_catalog_event *entry);
