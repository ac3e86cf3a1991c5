/* Allocation sites as the source has them. All call stacks that read alike share one. */
#pragma once

#include "analysis/data/site_reading.h"

/* NULL when memory runs out. */
struct hl_source_sites *hl_source_sites_new(void);
void hl_source_sites_free(struct hl_source_sites *sites);

/* Of one of the heap's sites. The first call, on any thread, finds all. NULL without memory. */
const struct hl_source_site *hl_source_site(const struct hl_session *session, uint32_t site);

/* After hl_source_site: the type of one of its blocks, if known. A line may allocate several. */
struct hl_site_type hl_site_type(const struct hl_session *session, uint32_t site, uint64_t size);
