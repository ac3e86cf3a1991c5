/* The inside of a catalog, for this module alone. */
#pragma once

#include "catalog/image.h"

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
