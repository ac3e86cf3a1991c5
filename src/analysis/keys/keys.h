/* The keys that users can name. */
#pragma once

#include "analysis/keys/key.h"
#include "base/text.h"

/* Fails with a usage error that lists the keys. */
const struct hl_key *hl_key_find(struct hl_span name, struct hl_error *error);

/* NULL after the last. */
const struct hl_key *hl_key_at(size_t index);

/* Adds "mem,sym,dso" to a list. A key that is there already is not repeated. */
bool hl_keys_parse(struct hl_key_list *keys, const char *text, struct hl_error *error);
