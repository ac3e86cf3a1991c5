/* How the values of keys are ordered and shown. */
#pragma once

#include "analysis/keys/key.h"
#include "base/table.h"

/* An order that depends only on what the values say. */
int hl_key_compare(struct hl_resolver *resolver, const struct hl_key *key, struct hl_key_value left,
                   struct hl_key_value right);

struct hl_column hl_key_column(const struct hl_key *key);

struct hl_key_room {
    char text[32];
};

/* The result may point into `room`. */
struct hl_value hl_key_show(struct hl_resolver *resolver, const struct hl_key *key,
                            struct hl_key_value value, struct hl_key_room *room);
