/*
 * The result of `annotate`. One scan serves any number of annotations:
 *
 *     const struct hl_sampled_functions *functions = hl_collect_sampled_functions(scan);
 *     if (hl_scan_run(scan, error))
 *         annotation = hl_annotate(functions, &options, error);
 */
#pragma once

#include "analysis/annotate/listing.h"

struct hl_annotation_options {
    const char *name;                           /* NULL for the costliest function */
    const struct hl_sampled_function *function; /* or exactly this one */
    struct hl_string_list source_folders;
    bool hides_source;
};

struct hl_annotation {
    const struct hl_scan *scan;
    HL_ARRAY(struct hl_listing) listings; /* by event, the costliest first */
    struct hl_warnings warnings;

    /* Private. */
    struct hl_source_files source_files;
    struct hl_arena arena;
};

/* Free it before the scan. */
struct hl_annotation *hl_annotate(const struct hl_sampled_functions *functions,
                                  const struct hl_annotation_options *options,
                                  struct hl_error *error);
void hl_annotation_free(struct hl_annotation *annotation);

/* Sets `marks[i]` for the `top` costliest instructions. False when memory runs out. */
bool hl_mark_costliest(const struct hl_listing *listing, size_t top, bool *marks);
