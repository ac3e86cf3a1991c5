/* The instructions that used each offset of the lines that are shown. */
#pragma once

#include "analysis/sharing/verdict.h"

/* Zeroed is empty. */
struct hl_busiest_code {
    struct hl_map by_memory;
};

/* Uses up the tally of code. False when memory runs out. Free `code` either way. */
bool hl_find_busiest_code(struct hl_busiest_code *code, struct hl_line_uses *found,
                          const struct hl_line *lines, size_t line_count);
void hl_busiest_code_free(struct hl_busiest_code *code);

/* A label of the first few, as "count (sharing.c:31), ...", for the bytes of a use. */
const char *hl_name_busiest_code(const struct hl_busiest_code *code, struct hl_resolver *resolver,
                                 const struct hl_use *use);
