/* The locks in a contended line. Each is one thing, whichever of its fields a sample fell on. */
#pragma once

#include "analysis/sharing/verdict.h"

/* The name of the lock that a use is part of, as a label; or NULL. */
const char *hl_lock_of_use(struct hl_resolver *resolver, const struct hl_line *line,
                           const struct hl_use *use);

/* Takes back a verdict of false sharing between the parts of one lock. */
void hl_join_lock_fields(struct hl_resolver *resolver, struct hl_line *line);

/* A sentence on a lock of the line that several threads take, and who does. False without one. */
bool hl_describe_shared_lock(struct hl_buffer *out, const struct hl_line_uses *found,
                             const struct hl_line *line);
