/* One access in words, for those who take samples one by one. */
#pragma once

#include "analysis/key_values.h"

/* Each lasts as long as the session, and is NULL when the sample does not tell. */
struct hl_access_words {
    const char *binary, *data, *op, *level, *locality;
};

/* Needs HL_NEED_DATUM. */
static inline struct hl_access_words hl_access_words(struct hl_resolver *resolver,
                                                     const struct hl_access *access)
{
    bool is_measured = resolver->session->measures[access->event].kind == HL_MEASURE_ACCESSES;
    return (struct hl_access_words){
        .binary = hl_key_text(hl_key_dso(resolver, access)),
        .data = access->address ? hl_key_text(hl_key_data(resolver, access)) : NULL,
        .op = hl_direction_name(hl_access_direction(access)),
        .level = is_measured ? hl_key_text(hl_key_level(resolver, access)) : NULL,
        .locality = is_measured ? hl_key_text(hl_key_locality(resolver, access)) : NULL,
    };
}
