#include "render/doctor.h"

#include <stdio.h>
#include <string.h>

#include "print/text.h"

enum { LABEL_WIDTH = 28 };

/* The paragraph is indented throughout, so the label overwrites the start of its first line. */
static void add_labelled(struct hl_output *output, const char *label, const char *text)
{
    size_t start = output->text.size;
    hl_text_paragraph(output, text, LABEL_WIDTH);
    if (output->text.size > start + LABEL_WIDTH)
        memcpy(output->text.data + start, label, strnlen(label, LABEL_WIDTH - 1));
}

void hl_render_examination(struct hl_output *output, const struct hl_table *table, size_t top)
{
    (void)top;
    for (size_t row = 0; row < table->row_count; row++) {
        struct hl_value section = hl_table_get(table, row, "section"),
                        works = hl_table_get(table, row, "works"),
                        remedy = hl_table_get(table, row, "remedy");
        if (row == 0 || !hl_value_equal(section, hl_table_get(table, row - 1, "section"))) {
            hl_buffer_add_text(&output->text, row > 0 ? "\n" : "");
            hl_text_heading(output, section.text, 0);
        }
        char label[LABEL_WIDTH];
        snprintf(label, sizeof(label), "  %s%s",
                 works.kind == HL_VALUE_NULL ? ""
                 : works.boolean             ? "yes  "
                                             : "no   ",
                 hl_table_get(table, row, "check").text);
        add_labelled(output, label, hl_table_get(table, row, "finding").text);
        if (remedy.kind == HL_VALUE_TEXT)
            add_labelled(output, "         remedy", remedy.text);
    }
    struct hl_value source = hl_table_fact(table, "source");
    if (source.kind == HL_VALUE_TEXT)
        hl_buffer_format(&output->text, "\n`hwlens record` will use the source '%s'.\n",
                         source.text);
    else
        hl_buffer_add_text(
            &output->text,
            "\n`hwlens record` cannot work here. Recordings from elsewhere can still be read.\n");
}
