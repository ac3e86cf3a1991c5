/* The options and the last step that all commands that print a table share. */
#pragma once

#include "cli/options.h"
#include "print/table.h"

struct hl_presentation {
    enum hl_format format;
    bool as_page; /* html, which the command lays out itself */
    const char *path;
    uint64_t top;            /* 0 when --top was not given */
    size_t default_text_top; /* the rows that text shows without --top; 0 for all */
    /* A layout of the command's own, or NULL for hl_text_table. */
    void (*render_text)(struct hl_output *output, const struct hl_table *table, size_t top);
};

bool hl_parse_format(const char *value, void *format, struct hl_error *error);
bool hl_parse_page_format(const char *value, void *presentation, struct hl_error *error);

// clang-format off
#define HL_PAGE_FORMAT_OPTION(presentation) \
    {0, "format", "FORMAT", "text (the default), json, csv or html", \
     .parse = hl_parse_page_format, .target = (presentation)}

#define HL_FORMAT_OPTION(presentation) \
    {0, "format", "FORMAT", "text (the default), json or csv", .parse = hl_parse_format, \
     .target = &(presentation)->format}

#define HL_OUTPUT_OPTIONS(presentation) \
    {'o', "output", "FILE", "write the result to FILE", .text = &(presentation)->path}, \
    {0, "top", "N", "show only the first N rows", .number = &(presentation)->top}, \
    {.name = "stdio"}

#define HL_TABLE_OPTIONS(presentation) \
    HL_FORMAT_OPTION(presentation), HL_OUTPUT_OPTIONS(presentation)
// clang-format on

/*
 * Prints the table, says its warnings, frees it and returns the exit status. A NULL table is a
 * failure that `error` explains.
 */
int hl_present(const struct hl_presentation *presentation, struct hl_table *table,
               struct hl_error *error);

/*
 * The two halves of hl_present, for a screen that is laid out from a typed result. When the first
 * fails it has said why and freed the table, and `*status` is the exit status.
 */
bool hl_begin_screen(const struct hl_presentation *presentation, struct hl_output *output,
                     struct hl_table *table, struct hl_error *error, int *status);
int hl_end_screen(struct hl_output *output, struct hl_table *table);
