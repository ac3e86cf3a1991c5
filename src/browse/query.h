/* What a listing is asked for, and the part of its result that all listings share. */
#pragma once

#include "base/table.h"
#include "catalog/model.h"
#include "event/encoder.h"

struct hl_query {
    struct hl_encoder *encoder; /* for the model */
    struct hl_machine *machine;
    const char *pattern; /* NULL for everything */
    bool needs_no_terms; /* which spares spelling out each event's encoding */
};

/* A pattern with *, ? or [ must match all of a text; any other may be anywhere in it. Any case. */
bool hl_query_matches(const struct hl_query *query, const char *const *texts, size_t count);

/* The first adds the model's name, the second where the imported tables come from. */
void hl_query_add_facts(const struct hl_query *query, struct hl_table *table);
void hl_add_origin_facts(const struct hl_catalog *catalog, struct hl_table *table);

static inline struct hl_value hl_text_unless_empty(const char *text)
{
    return text && *text ? hl_text(text) : HL_NULL;
}
