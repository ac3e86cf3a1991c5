#include "analysis/results/footprint_columns.h"

#include <string.h>

void hl_footprint_columns_add(struct hl_table *table)
{
    static const struct hl_column columns[HL_FOOTPRINT_COLUMNS] = {
        {"footprint", "~Footprint", HL_COLUMN_OPTIONAL | HL_COLUMN_ROUGH_BYTES},
        {"fits", "~Fits", HL_COLUMN_OPTIONAL},
        {"pattern", "~Pattern", HL_COLUMN_OPTIONAL},
        {"pages", "~Pages", HL_COLUMN_OPTIONAL},
        {"huge_pages", "Huge", HL_COLUMN_OPTIONAL},
        {"estimated", NULL, HL_COLUMN_DATA_ONLY},
    };
    for (size_t at = 0; at < HL_COUNT(columns); at++)
        hl_table_add_column(table, columns[at]);
}

size_t hl_footprint_columns_fill(const struct hl_footprint *footprint, struct hl_value *values)
{
    const struct hl_value filled[HL_FOOTPRINT_COLUMNS] = {
        hl_unsigned_unless_zero(footprint->bytes),
        hl_text(hl_fit_name(footprint->fits)),
        hl_text(hl_pattern_name(footprint->pattern)),
        hl_unsigned_unless_zero(footprint->pages),
        footprint->knows_page_size ? hl_boolean(footprint->has_huge_pages) : HL_NULL,
        footprint->bytes || footprint->fits ? hl_boolean(true) : HL_NULL,
    };
    memcpy(values, filled, sizeof(filled));
    return HL_COUNT(filled);
}
