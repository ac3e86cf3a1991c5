/* The contended lines as a table, with a table of offsets in each row. */
#pragma once

#include "analysis/sharing/sharing.h"

struct hl_table *hl_sharing_table(const struct hl_sharing *sharing, struct hl_error *error);
