/* The names that locks, their functions and reference counts go by. */
#pragma once

#include "symbols/types.h"

/* Each takes NULL. */
bool hl_is_lock_function(const char *name);
bool hl_is_lock_type(const struct hl_type *type);

/* For a lock that is a plain integer: "queue.spin_lock", but not "queue.block". */
bool hl_is_lock_field(const char *path);

bool hl_is_reference_count(const char *path);
