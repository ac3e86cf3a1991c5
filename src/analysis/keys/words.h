/* One access in words, for those who take samples one by one. */
#pragma once

#include "analysis/keys/code.h"
#include "analysis/keys/data.h"
#include "analysis/keys/hardware.h"

/* Each lasts as long as the session, and is NULL when the sample does not tell. */
struct hl_access_words {
    const char *binary, *data, *op, *level, *locality;
};

/* Needs HL_NEED_IDENTITY. */
static inline struct hl_access_words hl_access_words(struct hl_resolver *resolver,
                                                     const struct hl_access *access)
{
    bool is_measured = resolver->session->measures[access->event].kind == HL_MEASURE_ACCESSES;
    return (struct hl_access_words){
        .binary = hl_access_label(resolver, &hl_dso_key, access),
        .data = access->address ? hl_access_label(resolver, &hl_data_key, access) : NULL,
        .op = hl_direction_name(hl_access_direction(access)),
        .level = is_measured ? hl_access_label(resolver, &hl_level_key, access) : NULL,
        .locality = is_measured ? hl_access_label(resolver, &hl_locality_key, access) : NULL,
    };
}
