/* Names for allocation sites. All call stacks that lead from one line of source share one. */
#pragma once

#include "symbols/allocation/site.h"
#include "symbols/object.h"

struct hl_session;

struct hl_site_name {
    const char *label;         /* "struct order, allocated in load_book at book.c:88" */
    const char *lasting_label; /* for the line, which edits move, its rank among its like: #2 */
    struct hl_source_frame place;
    uint64_t count, bytes;    /* over the whole run */
    struct hl_object *module; /* of thread-local data */
};

struct hl_site_names *hl_site_names_new(struct hl_error *error);
void hl_site_names_free(struct hl_site_names *names);

/* For any thread. The first call names every site. NULL when memory runs out. */
const struct hl_site_name *hl_site_name(const struct hl_session *session, uint32_t site);

/* The type of one object of a site that has been named, if known. A line may allocate several. */
struct hl_site_type hl_site_type(const struct hl_session *session, uint32_t site, uint64_t size);

/* NULL unless this is the label of a site that has been named. */
const struct hl_site_name *hl_site_with_label(const struct hl_session *session, const char *label);
