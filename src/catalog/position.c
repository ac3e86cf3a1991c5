#include "catalog/position.h"

static struct hl_range range_of(const struct hl_table_record *table, enum hl_section section)
{
    switch (section) {
    case HL_SECTION_PMUS:
        return table->pmus;
    case HL_SECTION_EVENTS:
        return table->events;
    case HL_SECTION_METRICS:
        return table->metrics;
    default:
        return table->groups;
    }
}

bool hl_model_position(const struct hl_model *model, enum hl_section section, size_t index,
                       struct hl_position *position)
{
    for (unsigned i = 0; i < model->table_count; i++) {
        struct hl_model_table table = model->tables[i];
        struct hl_table_record record = hl_image_table(table.image, table.index);
        struct hl_range range = range_of(&record, section);
        if (index < range.count) {
            *position = (struct hl_position){table, range.first + (uint32_t)index};
            return true;
        }
        index -= range.count;
    }
    return false;
}
