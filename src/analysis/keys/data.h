/*
 * Keys for the object that was touched, its type and its field. The value of each is a part of the
 * access's identity, with the rest left out, interned so that one row has one pointer.
 */
#pragma once

#include "analysis/keys/key.h"

extern const struct hl_key hl_data_key, hl_type_key, hl_field_key, hl_evidence_key;

/* Like those, but with labels that match from run to run. Several values may share one. */
extern const struct hl_key hl_stable_data_key, hl_stable_type_key, hl_stable_field_key;

static inline const struct hl_data_identity *hl_key_identity(struct hl_key_value value)
{
    return hl_pointer_in(value.name);
}
