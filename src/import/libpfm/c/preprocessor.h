/* Follows the directives of a C file. Headers from outside the release count as empty. */
#pragma once

#include "import/libpfm/c/macros.h"
#include "import/libpfm/sources.h"

/* Zero it, then set `sources` and `macros.work`. */
struct hl_preprocessor {
    const struct hl_libpfm_sources *sources;
    struct hl_macros macros;
    struct hl_token_list output;
    HL_ARRAY(struct hl_token_list) files; /* which the macros point into */
    size_t token_count;
    unsigned depth;
};

/* Appends to the output. `path` and `text` must outlive the preprocessor. */
bool hl_preprocess(struct hl_preprocessor *preprocessor, const char *path, struct hl_span text,
                   struct hl_error *error);

void hl_preprocessor_free(struct hl_preprocessor *preprocessor);
