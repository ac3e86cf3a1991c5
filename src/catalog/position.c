#include "catalog/position.h"

static struct hl_range range_of(const struct hl_model_table *table, enum hl_section section)
{
    switch (section) {
    case HL_SECTION_EVENTS:
        return (struct hl_range){table->first_event, table->event_count};
    case HL_SECTION_PMUS:
        return hl_image_table(table->image, table->index).pmus;
    case HL_SECTION_METRICS:
        return hl_image_table(table->image, table->index).metrics;
    default:
        return hl_image_table(table->image, table->index).groups;
    }
}

bool hl_model_position(const struct hl_model *model, enum hl_section section, size_t index,
                       struct hl_position *position)
{
    for (unsigned i = 0; i < model->table_count; i++) {
        struct hl_range range = range_of(&model->tables[i], section);
        if (index < range.count) {
            *position = (struct hl_position){model->tables[i], range.first + (uint32_t)index};
            return true;
        }
        index -= range.count;
    }
    return false;
}
