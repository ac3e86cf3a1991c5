/* Everything that the HTML page shows, in a size that does not grow with the recording. */
#pragma once

#include "analysis/page/findings.h"

struct hl_page_options {
    struct hl_string_list source_folders;
    bool hides_source;
};

struct hl_page {
    struct hl_collector collector;
    struct hl_findings findings;

    struct hl_page_options options;
    struct hl_page_results results;
    struct hl_page_results judged; /* for findings and advice: the same, or the scaled scan's */
};

const struct hl_page *hl_collect_page(struct hl_scan *scan, const struct hl_page_options *options);

/* For the page's scripts: a row for each event that has samples, whose cells are tables. */
struct hl_table *hl_page_table(const struct hl_page *page, struct hl_error *error);

struct hl_table *hl_page_notes_table(const struct hl_warnings *warnings);

/* Says on a page which samples it was made of. */
void hl_page_add_selection(struct hl_table *table, const struct hl_filter *filter);
