#include "browse/query.h"

#include <fnmatch.h>
#include <string.h>

#include "catalog/libpfm.h"

bool hl_query_matches(const struct hl_query *query, const char *const *texts, size_t count)
{
    if (!query->pattern)
        return true;
    bool is_glob = strpbrk(query->pattern, "*?[") != NULL;
    for (size_t i = 0; i < count; i++) {
        if (texts[i] && (is_glob ? fnmatch(query->pattern, texts[i], FNM_CASEFOLD) == 0
                                 : strcasestr(texts[i], query->pattern) != NULL))
            return true;
    }
    return false;
}

void hl_add_origin_facts(const struct hl_catalog *catalog, struct hl_table *table)
{
    struct hl_catalog_origin origin = {0};
    hl_catalog_origin(catalog, &origin);
    hl_table_add_fact(table, (struct hl_column){"catalog", "Catalog", HL_COLUMN_OPTIONAL},
                      hl_text(origin.path));
    hl_table_add_fact(table, (struct hl_column){"source", "Imported from", HL_COLUMN_OPTIONAL},
                      hl_text(origin.source));
    hl_table_add_fact(table, (struct hl_column){"licence", "Licence", HL_COLUMN_OPTIONAL},
                      hl_text(origin.licence));
    struct hl_catalog_origin libpfm = {0};
    hl_libpfm_origin(catalog, &libpfm, NULL);
    hl_table_add_fact(table,
                      (struct hl_column){"libpfm_source", "libpfm4's from", HL_COLUMN_OPTIONAL},
                      hl_text(libpfm.source));
}

void hl_query_add_facts(const struct hl_query *query, struct hl_table *table)
{
    const struct hl_model *model = hl_encoder_model(query->encoder);
    hl_table_add_fact(table, (struct hl_column){"model", "Model"}, hl_text(model->name));
    if (!table)
        return;
    if (query->pattern && table->row_count == 0)
        hl_warn(&table->warnings, "nothing for %s matches '%.200s'", model->name, query->pattern);

    struct hl_catalog_origin origin;
    if (*model->architecture && !hl_catalog_origin(model->catalog, &origin))
        hl_warn(&table->warnings, "only the built-in tables are here; `hwlens catalog import` adds "
                                  "the vendors' from the kernel's sources");
}
