#include "render/html/page.h"

#include <string.h>

#include "analysis/page/parts.h"
#include "analysis/scan/summary.h"
#include "render/html/assets.h"
#include "render/html/packing.h"

/* With the style, the scripts and the findings, a page stays under 2 MB. */
enum { MOST_DATA_BYTES = 1750000, MOST_FINDINGS = 30, LONGEST_SENTENCE = 800 };

static void add_markup_text(struct hl_buffer *out, const char *original)
{
    struct hl_buffer text = {0};
    for (const char *at = hl_page_text(&text, original, LONGEST_SENTENCE); *at; at++) {
        if (strchr("<>&\"'", *at))
            hl_buffer_format(out, "&#%d;", *at);
        else
            hl_buffer_add_char(out, *at);
    }
    out->failed |= text.failed;
    hl_buffer_free(&text);
}

static void begin_page(struct hl_buffer *out, const char *path)
{
    hl_buffer_add_text(out,
                       "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                       "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>hwlens: ");
    add_markup_text(out, hl_base_name(path));
    hl_buffer_format(out, "</title>\n<style>\n%s</style></head>\n<body><header></header><main>\n",
                     (const char *)hl_page_style);
}

static void end_page(struct hl_buffer *out, const struct hl_table *table)
{
    hl_buffer_add_text(out, "<noscript><p>The pictures and tables need JavaScript.</p></noscript>"
                            "</main>\n<script type=\"application/json\" id=\"profile\">");
    hl_pack_table(out, table, MOST_DATA_BYTES);
    hl_buffer_format(out, "</script>\n<script>\n%s</script></body></html>\n",
                     (const char *)hl_page_script);
}

/* These are markup, so that they can be read where scripts do not run. */
static void add_findings(struct hl_buffer *out, const struct hl_page *page)
{
    const struct hl_scan *scan = page->collector.scan;
    size_t count = page->findings.count;
    hl_buffer_add_text(out, "<section id=\"findings\"><h2>Findings</h2><ul>\n");
    for (size_t at = 0; at < HL_MIN(count, MOST_FINDINGS); at++) {
        const struct hl_finding *finding = &page->findings.items[at];
        hl_buffer_add_text(out, "<li>");
        if (hl_sampled_events(scan) > 1 && finding->event != HL_WHOLE_RECORDING) {
            hl_buffer_add_text(out, "<b>");
            add_markup_text(out, hl_session_event_name(scan->session, finding->event));
            hl_buffer_add_text(out, "</b> ");
        }
        add_markup_text(out, finding->text);
        hl_buffer_add_text(out, "</li>\n");
    }
    if (count > MOST_FINDINGS)
        hl_buffer_format(out, "<li>%zu more need JavaScript.</li>\n", count - MOST_FINDINGS);
    hl_buffer_add_text(out, "</ul></section>\n");
}

void hl_render_page(struct hl_output *output, const struct hl_page *page,
                    const struct hl_table *table)
{
    begin_page(&output->text, page->collector.scan->session->recording->name);
    add_findings(&output->text, page);
    end_page(&output->text, table);
}

void hl_render_comparison_page(struct hl_output *output, struct hl_table *table, const char *before,
                               const char *after)
{
    bool have_one_name = strcmp(hl_base_name(before), hl_base_name(after)) == 0;
    hl_page_add(table, "file_before", hl_text(have_one_name ? before : hl_base_name(before)));
    hl_page_add(table, "file_after", hl_text(have_one_name ? after : hl_base_name(after)));
    hl_page_add(table, "notes", hl_detail(hl_page_notes_table(&table->warnings)));
    hl_page_list(table, table->row_count);
    output->text.failed |= table->failed;
    begin_page(&output->text, after);
    if (!table->failed)
        end_page(&output->text, table);
}
