/* Numbers the records of a model's tables, for this module alone. */
#pragma once

#include "catalog/image.h"
#include "catalog/model.h"

/* One record of a model's tables, taken end to end. */
struct hl_position {
    struct hl_model_table table;
    uint32_t index;
};

/* `section` holds PMUs, events, metrics or groups. False when `index` is past the last. */
bool hl_model_position(const struct hl_model *model, enum hl_section section, size_t index,
                       struct hl_position *position);
