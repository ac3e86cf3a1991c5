/* The inside of a catalog, for this module alone. */
#pragma once

#include "catalog/image.h"
#include "catalog/model.h"

struct hl_catalog {
    struct hl_catalog_image built_in;
    struct hl_catalog_image imported; /* empty when nothing is imported */
    void *mapping;
    size_t mapping_size;
    char *path;
};

/* Made from data/ by the build. */
extern const unsigned char hl_built_in_catalog[];
extern const size_t hl_built_in_catalog_size;

/* One record of a model's tables, taken end to end. */
struct hl_position {
    struct hl_model_table table;
    uint32_t index;
};

/* `section` holds PMUs, events, metrics or groups. False when `index` is past the last. */
bool hl_model_position(const struct hl_model *model, enum hl_section section, size_t index,
                       struct hl_position *position);
