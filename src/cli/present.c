#include "cli/present.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/messages.h"
#include "cli/progress_bar.h"

bool hl_parse_format(const char *value, void *format, struct hl_error *error)
{
    static const char *const names[] = {
        [HL_FORMAT_TEXT] = "text", [HL_FORMAT_JSON] = "json", [HL_FORMAT_CSV] = "csv"};
    for (size_t index = 0; index < HL_COUNT(names); index++) {
        if (hl_equal_ignoring_case(value, names[index])) {
            *(enum hl_format *)format = (enum hl_format)index;
            return true;
        }
    }
    return hl_fail(error, HL_ERROR_USAGE, "'%s' is not text, json or csv", value);
}

bool hl_parse_page_format(const char *value, void *presentation, struct hl_error *error)
{
    struct hl_presentation *chosen = presentation;
    chosen->as_page = hl_equal_ignoring_case(value, "html");
    return chosen->as_page || hl_parse_format(value, &chosen->format, error) ||
           hl_fail(error, HL_ERROR_USAGE, "'%s' is not text, json, csv or html", value);
}

bool hl_begin_screen(const struct hl_presentation *presentation, struct hl_output *output,
                     struct hl_table *table, struct hl_error *error, int *status)
{
    hl_progress_bar_erase();
    if (table && hl_output_open(output, presentation->path, STDOUT_FILENO, error))
        return true;
    hl_table_free(table);
    *status = hl_say_error(error);
    return false;
}

int hl_end_screen(struct hl_output *output, struct hl_table *table)
{
    struct hl_error error;
    bool printed = hl_output_close(output, &error);
    hl_say_warnings(&table->warnings);
    hl_table_free(table);
    return printed ? HL_EXIT_DONE : hl_say_error(&error);
}

int hl_present(const struct hl_presentation *presentation, struct hl_table *table,
               struct hl_error *error)
{
    struct hl_output output;
    int status;
    if (!hl_begin_screen(presentation, &output, table, error, &status))
        return status;
    bool is_text = presentation->format == HL_FORMAT_TEXT;
    size_t top = is_text && presentation->top == 0 ? presentation->default_text_top
                                                   : (size_t)presentation->top;
    if (is_text && presentation->render_text)
        presentation->render_text(&output, table, top);
    else
        hl_render_table(&output, table, presentation->format, top);
    return hl_end_screen(&output, table);
}
