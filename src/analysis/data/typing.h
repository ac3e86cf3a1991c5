/* Decides which type an access went to, and where in it. */
#pragma once

#include "analysis/resolve/resolver.h"

/* Completes `identity`, for a batch at most, whose object and block have been found. */
void hl_type_accesses(struct hl_resolver *resolver, struct hl_access *accesses, size_t count);
