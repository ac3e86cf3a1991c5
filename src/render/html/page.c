#include "render/html/page.h"

#include <string.h>

#include "analysis/scan/summary.h"
#include "render/escape.h"
#include "render/html/assets.h"
#include "render/json.h"

/* With the bounds on rows, these keep the page small whatever the recording holds. */
enum { LONGEST_NAME = 200, LONGEST_SENTENCE = 700, MOST_ROWS = 4000 };

/* Escaped as for a terminal, so that direction overrides and broken UTF-8 show as what they are. */
static const char *plain_text(struct hl_buffer *text, const char *original, size_t longest)
{
    text->size = 0;
    hl_escape_terminal(text, original);
    size_t kept = 0;
    for (size_t cost = 0;
         kept < text->size && (cost < longest || (text->data[kept] & 0xc0) == 0x80); kept++)
        cost += strchr("<>&\"\\", text->data[kept]) ? 3 : 1;
    if (kept < text->size) {
        text->size = kept;
        hl_buffer_add_text(text, "…");
    }
    return hl_buffer_string(text);
}

static void add_markup_text(struct hl_buffer *out, struct hl_buffer *scratch, const char *original)
{
    for (const char *at = plain_text(scratch, original, LONGEST_SENTENCE); *at; at++) {
        if (strchr("<>&\"'", *at))
            hl_buffer_format(out, "&#%d;", *at);
        else
            hl_buffer_add_char(out, *at);
    }
}

static void add_table(struct hl_buffer *out, struct hl_buffer *scratch,
                      const struct hl_table *table);

static void add_value(struct hl_buffer *out, struct hl_buffer *scratch, const char *key,
                      struct hl_value value)
{
    if (value.kind == HL_VALUE_TABLE)
        add_table(out, scratch, value.table);
    else if (value.kind == HL_VALUE_TEXT)
        hl_escape_json(out,
                       plain_text(scratch, value.text,
                                  strcmp(key, "remedy") == 0 ? LONGEST_SENTENCE : LONGEST_NAME));
    else
        hl_json_value(out, value);
}

/* {"columns": [...], "rows": [[...]], and the facts}: without a key on every value. */
static void add_table(struct hl_buffer *out, struct hl_buffer *scratch,
                      const struct hl_table *table)
{
    hl_buffer_add_text(out, "{\"columns\":[");
    for (size_t column = 0; column < table->columns.count; column++)
        hl_buffer_format(out, "%s\"%s\"", column ? "," : "", table->columns.items[column].key);
    hl_buffer_add_text(out, "],\"rows\":[");
    for (size_t row = 0; row < HL_MIN(table->row_count, MOST_ROWS); row++) {
        for (size_t column = 0; column < table->columns.count; column++) {
            hl_buffer_add_text(out, column ? "," : row ? ",[" : "[");
            add_value(out, scratch, table->columns.items[column].key,
                      hl_table_row(table, row)[column]);
        }
        hl_buffer_add_char(out, ']');
    }
    hl_buffer_add_char(out, ']');
    for (const struct hl_fact *fact = table->facts.items;
         fact && fact < table->facts.items + table->facts.count; fact++) {
        hl_buffer_format(out, ",\"%s\":", fact->column.key);
        add_value(out, scratch, fact->column.key, fact->value);
    }
    hl_buffer_add_text(out, "}\n");
}

/* These are markup, so that they can be read where scripts do not run. */
static void add_findings(struct hl_buffer *out, struct hl_buffer *scratch,
                         const struct hl_page *page, const struct hl_warnings *warnings)
{
    bool names_events = hl_sampled_events(page->collector.scan) > 1;
    hl_buffer_add_text(out, "<section id=\"findings\"><h2>Findings</h2><ul>\n");
    for (size_t at = 0; at < page->findings.count; at++) {
        const struct hl_finding *finding = &page->findings.items[at];
        hl_buffer_add_text(out, "<li>");
        if (names_events && finding->event) {
            hl_buffer_add_text(out, "<b>");
            add_markup_text(out, scratch, finding->event);
            hl_buffer_add_text(out, "</b> ");
        }
        add_markup_text(out, scratch, finding->text);
        hl_buffer_add_text(out, "</li>\n");
    }
    for (size_t at = 0; at < hl_warnings_count(warnings); at++) {
        hl_buffer_add_text(out, "<li class=\"muted\">Note: ");
        add_markup_text(out, scratch, hl_warnings_at(warnings, at));
        hl_buffer_add_text(out, "</li>\n");
    }
    hl_buffer_add_text(out, "</ul></section>\n");
}

void hl_render_page(struct hl_output *output, const struct hl_page *page,
                    const struct hl_table *table)
{
    struct hl_buffer *out = &output->text, scratch = {0};
    hl_buffer_add_text(out,
                       "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                       "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>hwlens: ");
    add_markup_text(out, &scratch, hl_base_name(page->collector.scan->session->recording->name));
    hl_buffer_format(out, "</title>\n<style>\n%s</style></head>\n<body><header></header><main>\n",
                     (const char *)hl_page_style);
    add_findings(out, &scratch, page, &table->warnings);
    hl_buffer_add_text(
        out,
        "<div id=\"panels\"><noscript>The pictures and tables need "
        "JavaScript.</noscript></div></main>\n<script type=\"application/json\" id=\"profile\">");
    add_table(out, &scratch, table);
    hl_buffer_format(out, "</script>\n<script>\n%s</script></body></html>\n",
                     (const char *)hl_page_script);
    out->failed |= scratch.failed;
    hl_buffer_free(&scratch);
}
