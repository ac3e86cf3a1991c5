/* What the user should know about a result that is still worth having. Zeroed is empty. */
#pragma once

#include "base/names.h"

struct hl_warnings {
    struct hl_names messages;
    size_t dropped; /* beyond the limit, or for lack of memory */
};

/* A message that is there already is not repeated. `warnings` may be NULL. */
void hl_warn(struct hl_warnings *warnings, const char *format, ...) HL_PRINTF(2, 3);

void hl_warnings_merge(struct hl_warnings *into, const struct hl_warnings *from);

static inline size_t hl_warnings_count(const struct hl_warnings *warnings)
{
    return warnings->messages.list.count;
}

static inline const char *hl_warnings_at(const struct hl_warnings *warnings, size_t index)
{
    return warnings->messages.list.items[index].text;
}

void hl_warnings_free(struct hl_warnings *warnings);
