/* Records as they lie in memory, what each field costs, and a better order where there is one. */
#pragma once

#include "analysis/layout/type_layout.h"
#include "analysis/scan/scan.h"

struct hl_layout_options {
    const char *type;     /* with or without its keyword; NULL for the costliest */
    size_t top;           /* of the costliest; 0 for all */
    double least_percent; /* cheaper types are left out, unless one is asked for */
};

struct hl_layouts {
    struct hl_collector collector;
    HL_ARRAY(struct hl_type_layout) types; /* the costliest first */
    size_t left_out;                       /* by `top` */
    size_t event;                          /* that the shares are of */
    uint32_t line_size;
    struct hl_layout_options options;

    /* Private. */
    const struct hl_record_uses *uses;
    const struct hl_footprints *footprints;
    struct hl_arena arena;
};

const struct hl_layouts *hl_collect_layouts(struct hl_scan *scan,
                                            const struct hl_layout_options *options);
