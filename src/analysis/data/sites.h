/* Allocation sites as the source has them. All call stacks that lead from one line share one. */
#pragma once

#include "analysis/session/session.h"
#include "symbols/allocation/site.h"

struct hl_source_site {
    enum hl_site_kind kind;
    struct hl_source_frame frame;
    /* Without a line: the function or else the binary, if either is known, and how far into it. */
    const char *code_name;
    uint64_t code_offset;
    const struct hl_type *type; /* of its usual allocation; NULL when not known */
    struct hl_object *module;   /* of thread-local data */
    unsigned rank;              /* from 1, among the sites that differ only in their line */
    uint64_t count, bytes;      /* over the whole run */
};

/* NULL when memory runs out. */
struct hl_source_sites *hl_source_sites_new(void);
void hl_source_sites_free(struct hl_source_sites *sites);

/* Of one of the heap's sites. The first call, on any thread, finds all. NULL without memory. */
const struct hl_source_site *hl_source_site(const struct hl_session *session, uint32_t site);

/* After hl_source_site: the type of one of its blocks, if known. A line may allocate several. */
struct hl_site_type hl_site_type(const struct hl_session *session, uint32_t site, uint64_t size);
