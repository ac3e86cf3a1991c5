/* Finds the loaded binary that data addresses belong to, even where no mapping of it is stored. */
#pragma once

#include "analysis/session/session.h"

struct hl_loaded_image {
    struct hl_object *object; /* NULL when there is none */
    struct hl_image extent;   /* may cover only the start of the region */
};

/* Shortens the region's validity to that of the answer. */
struct hl_loaded_image hl_image_of_region(const struct hl_session *session,
                                          const struct hl_space *space, uint32_t moment,
                                          struct hl_region *region);
