/* Finds what each access went to: its object, the block of it, and the type there. */
#pragma once

#include "analysis/data/object.h"
#include "analysis/resolve/resolver.h"

/* Sets `identity` and `block`, for accesses whose code and data have been resolved. */
void hl_identify_data(struct hl_resolver *resolver, struct hl_access *accesses, size_t count);

/* For one access whose thread has been resolved: resolves its code and data too. */
void hl_identify_alone(struct hl_resolver *resolver, struct hl_access *access);

/* The label of hl_data_add_name. */
const char *hl_data_label(struct hl_labeler *labeler, const struct hl_data_object *object);
