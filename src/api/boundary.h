/* Where callers' arguments come in, and our errors and tables go out. */
#pragma once

#include "base/table.h"
#include <hwlens/hwlens.h>

/* Each passes `cause` on, if the caller wants it. */
int hl_api_fail(struct hwlens_error *error, const struct hl_error *cause);
void *hl_api_null(struct hwlens_error *error, const struct hl_error *cause);
struct hwlens_table *hl_api_table(struct hl_table *table, struct hwlens_error *error,
                                  const struct hl_error *cause);

/* `name` is the parameter's. */
static inline bool hl_api_require(const void *argument, const char *name, struct hl_error *cause)
{
    return argument || hl_fail(cause, HL_ERROR_USAGE, "%s is NULL", name);
}

/* Checks a name or path, which may be NULL, without reading an endless one to its end. */
bool hl_api_check_text(const char *text, const char *name, struct hl_error *cause);

/*
 * Copies the caller's options, which may be NULL, into ours. A larger struct, from a later release,
 * is accepted as long as it asks for nothing that this one does not know.
 */
bool hl_api_options(void *ours, size_t our_size, const void *theirs, struct hl_error *cause);
